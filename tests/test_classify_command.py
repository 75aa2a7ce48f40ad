import json
import subprocess
import sys

import pytest


def test_the_verdict_is_one_json_object_and_the_exit_is_0_even_for_a_failure(turntape, bundled):
    entry = bundled.entry("codex/0.145.0/spent-window-resets-today")
    options = ["--stderr", entry.path / "stderr", "--exit-code=1", f"--started-at={entry.manifest.started_at}"]
    done = turntape("classify", "--cli=codex", "--json", *options, entry.path / "stdout", "--", *entry.argv)
    verdict = json.loads(done.stdout)
    assert (done.returncode, verdict["cause"], verdict["resets_at"]) == (0, "exhausted", entry.expect["resets_at"])


def test_arguments_may_be_pasted_with_the_programs_name(turntape, bundled):
    stdout = bundled.entry("codex/0.145.0/answer-app-server").stdout.decode()
    assert turntape("classify", "--cli=codex", "--", "codex", "app-server", input=stdout).stdout.startswith("ok\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--cli=codex"], "output of claude, not of codex"), (["--cli=claude", "--started-at=2027-01-02"], "its zone")],
)
def test_bad_usage_exits_2_and_says_why(options, message, turntape, bundled):
    done = turntape("classify", *options, bundled.entry("claude/2.1.205/answer").path / "stdout")
    assert done.returncode == 2
    assert message in done.stderr


def test_events_are_printed_while_the_pipe_is_still_open(bundled):
    first, rest = bundled.entry("claude/2.1.205/answer").stdout.split(b"\n", 1)
    command = ["timeout", "60"] * (sys.platform == "linux") + [sys.executable, "-m", "turntape", "classify"]
    with subprocess.Popen([*command, "--cli=claude", "--events"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdin.write(first + b"\n")
        run.stdin.flush()
        assert json.loads(run.stdout.readline())["type"] == "started"
        assert json.loads(run.communicate(rest)[0].splitlines()[-1])["kind"] == "ok"

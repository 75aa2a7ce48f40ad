"""The live suites run only when asked for, and a suite that was asked for cannot pass by running nothing."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# It says what Claude's probe says when logged out, and notes every call.
LOGGED_OUT = """#!/bin/sh
echo "$*" >> "$0.calls"
if [ "$1" = --version ]; then echo 9.9.9; else echo '{"loggedIn": false}'; exit 1; fi
"""


@pytest.fixture
def live(tmp_path):
    """Runs the live tests with nothing on PATH but a logged-out stand-in for claude."""
    (tmp_path / "claude").write_text(LOGGED_OUT)
    (tmp_path / "claude").chmod(0o755)

    def run(*options, **variables):
        env = {"PATH": str(tmp_path), "HOME": str(tmp_path), **variables}
        command = [sys.executable, "-m", "pytest", "tests/live", "-q", "-p", "no:cacheprovider", *options]
        done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=300)
        calls = tmp_path / "claude.calls"
        return done.returncode, done.stdout, calls.read_text().splitlines() if calls.exists() else []

    return run


def test_a_credential_opens_no_gate_and_each_skip_has_its_reason(live):
    status, out, calls = live(ANTHROPIC_API_KEY="dummy", CODEX_API_KEY="dummy", LIVE="hosted")
    assert (status, calls) == (0, [])
    assert "passed" not in out
    assert "--live=scripted runs the pinned CLIs" in out
    assert "--live=hosted runs the installed CLIs" in out


def test_an_open_gate_fails_when_nothing_ran(live):
    status, out, _ = live("--live=scripted", "--live-cli=gemini", "-k", "test_hosted.py")
    assert status == 1
    assert "--live=scripted was given, and none of its tests ran" in out


def test_hosted_probes_the_login_warns_of_a_version_that_is_no_pin_and_keeps_to_its_cap(live):
    status, out, calls = live("--live=hosted", "--live-max-runs=0")
    assert (status, calls) == (1, ["--version", "auth status"])
    for said in ("claude is not logged in", "9.9.9 is installed, and is not a pin", "codex is not on PATH", "cap of 0"):
        assert said in out


def test_the_example_workflow_passes_actionlint(need):
    need(actionlint := shutil.which("actionlint"), "actionlint is not on PATH")
    done = subprocess.run([actionlint, ROOT / "docs/examples/turntape.yml"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")

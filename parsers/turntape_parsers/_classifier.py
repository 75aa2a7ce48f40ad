"""Decides a turn's verdict from the facts that its dialect gathered. docs/verdict.md states the rules of reading."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from ._dialect import Cli, Dialect
from ._framing import KEPT_LINE
from ._resets import reset_time, wait_seconds
from ._rules import SHARED, Rule
from ._turn import Failure, Line
from ._verdict import CAUSES, KIND_OF, Basis, Block, Cause, Evidence, Verdict

_BLOCKS: dict[str, Block] = {
    "exhausted": "exhausted",
    "credential_rejected": "rejected",
    "credit_exhausted": "out_of_credit",
}
_SIGNAL_EXITS = (130, 137, 143)
_TURNED_AWAY = (401, 402, 403, 429)
_LONG_WAIT = 3600
_PRECEDENCE = {"not_authenticated": 0, "rate_limited": 1, "flag_rejected": 2}
_STATES_AN_ERROR = r"(?i)^(?:\S{1,40} {1,3})?\W{0,3}(?:\w{0,40}error|fatal)\b"

_LOGIN, _LIMIT = CAUSES["not_authenticated"], ("rate_limited", *CAUSES["rate_limited"])
_REQUEST = ("model_unavailable", "context_overflow", "invalid_request", "refused")
# The causes among which wording may choose, for each status. Any other 4xx is as 400.
_ALLOWED: dict[int, tuple[str, ...]] = {
    400: (*_LOGIN, "exhausted", "credit_exhausted", *_REQUEST),
    401: _LOGIN,
    402: ("exhausted", "credit_exhausted"),
    403: (*_LOGIN, *_LIMIT, "agent_error", "model_unavailable", "refused"),
    429: _LIMIT,
    500: ("provider_error",),
}


def unreadable(rule: str, message: str) -> Verdict:
    return Verdict("failed", "unreadable", Evidence(rule, "typed"), message=message)


def classify_turn(
    cli: Cli, reader: Dialect, diagnostics: Callable[[], list[Line]], exit_code: int | None, started_at: datetime | None
) -> Verdict:
    turn = reader.turn
    if turn.end and turn.failure is None:
        return _completed(reader, exit_code)
    said = [] if reader.silenced else diagnostics()
    lines = [line for line in said if not re.search(cli.narration, line.text) and not line.text.startswith('{"')]
    if turn.failure:
        return _reported(cli, reader, turn.failure, lines, exit_code, started_at)
    stated = _stated_error(lines)
    if exit_code is not None and (exit_code < 0 or exit_code in _SIGNAL_EXITS):
        ending = f"signal {-exit_code}" if exit_code < 0 else f"a signal (exit code {exit_code})"
        return _failed(reader, "interrupted", Evidence("signal", "exit"), f"The CLI was ended by {ending}.")
    if not exit_code:
        message = _why_unreadable(reader, exit_code) + (f" It said: {stated.text}" if stated else "")
        return _failed(reader, "unreadable", Evidence("no-terminal-record", "exit"), message)
    if found := _in_diagnostics(cli, lines):
        rule, line = found
        return _explained(cli, reader, rule, Failure(line.number, line.text.strip(), stream=line.stream), started_at)
    if stated:
        return _failed(reader, None, Evidence("exit-code", "exit", stated.stream, stated.number), stated.text.strip())
    last = turn.failed_call.message if turn.failed_call else lines[-1].text.strip() if lines else None
    return _failed(reader, None, Evidence("exit-code", "exit"), _unexplained(exit_code, last))


def _completed(reader: Dialect, exit_code: int | None) -> Verdict:
    turn = reader.turn
    answer, warnings = turn.answer, turn.warnings
    if turn.damaged_line:
        if turn.damaged_line > turn.answer_line and turn.damaged_line < turn.end:
            evidence = Evidence("damaged-record", "typed", "stdout", turn.damaged_line)
            return _failed(reader, "unreadable", evidence, "A line that may hold the answer could not be read.")
        warnings += (f"Line {turn.damaged_line} could not be read.",)
    if turn.structured is None:
        if not answer and turn.unknown_line:
            evidence = Evidence("unknown-items", "typed", "stdout", turn.unknown_line)
            return _failed(reader, "unreadable", evidence, "The turn ended with unknown items and no answer.")
        if reader.schema:
            evidence = Evidence("no-schema-value", "typed", "stdout", turn.end)
            return _failed(reader, "schema_unmet", evidence, "A schema was asked for, and no value came back.")
        if not answer:
            warnings += ("The turn completed with no answer.",)
    if exit_code and exit_code > 0 and exit_code not in _SIGNAL_EXITS:
        warnings += (f"The turn completed, and then the CLI exited with code {exit_code}.",)
    evidence = Evidence("completed-turn", turn.basis, "stdout", turn.end)
    return Verdict(
        "ok", None, evidence, answer or "", turn.structured, reader.session_id, reader.model, turn.usage, warnings
    )


def _reported(
    cli: Cli, reader: Dialect, failure: Failure, lines: list[Line], exit_code: int | None, started_at: datetime | None
) -> Verdict:
    """The CLI said that the turn failed. Its last failed call and its diagnostics speak only if that says no more."""
    for candidate in filter(None, (failure, reader.turn.failed_call)):
        if rule := _matching(cli, candidate):
            return _explained(cli, reader, rule, candidate, started_at, failure.message)
    if found := _in_diagnostics(cli, lines):
        rule, line = found
        said = Failure(line.number, line.text.strip(), failure.status, stream=line.stream)
        return _explained(cli, reader, rule, said, started_at, failure.message)
    stated = _stated_error(lines)
    message = failure.message or (stated.text.strip() if stated else _unexplained(failure.exit_code or exit_code, None))
    evidence = Evidence("reported-failure", "typed" if reader.records else "wording", failure.stream, failure.line)
    return _failed(reader, "agent_error", evidence, message, status=failure.status)


def _matching(cli: Cli, failure: Failure) -> Rule | None:
    """A specific code, else the wording within what the status allows, else a generic code, else the status."""
    rules, status = (*cli.rules, *SHARED), failure.status or 0
    allowed = _ALLOWED.get(status) or _ALLOWED.get(status // 100 * 100)
    fitting = [rule for rule in rules if allowed is None or rule.gives in allowed]
    coded = [rule for rule in rules if any(code in failure.codes for code in rule.codes)]
    if specific := next((rule for rule in coded if not rule.generic), None):
        return specific
    generic = next((rule for rule in coded if rule in fitting), None)
    worded = _worded(fitting, f"{(failure.message or '')[:KEPT_LINE]}\n{failure.detail[:KEPT_LINE]}")
    if worded and not (generic and generic.gives == worded.gives):
        return worded
    return generic or next((rule for rule in rules if status in rule.statuses), None)


def _worded(rules: Iterable[Rule], text: str) -> Rule | None:
    text = text.replace("\xa0", " ")  # A log that was copied from a web page.
    ranked = sorted((rule for rule in rules if rule.wording), key=_rank)
    return next((rule for rule in ranked if re.search(f"(?im){rule.wording}", text)), None)


def _rank(rule: Rule) -> int:
    return _PRECEDENCE.get(KIND_OF[rule.gives], len(_PRECEDENCE))


def _in_diagnostics(cli: Cli, lines: list[Line]) -> tuple[Rule, Line] | None:
    if rule := _worded((*cli.rules, *SHARED), "\n".join(line.text for line in lines)):
        matching = [line for line in lines if _worded([rule], line.text)]
        line = _stated_error(matching) or (matching or lines)[0]
        if line.text.endswith(":") and line is not lines[-1]:  # A heading.
            line = Line(line.stream, line.number, f"{line.text} {lines[lines.index(line) + 1].text.strip()}")
        return rule, line
    return None


def _stated_error(lines: list[Line]) -> Line | None:
    return next((line for line in reversed(lines) if re.search(_STATES_AN_ERROR, line.text)), None)


def _explained(
    cli: Cli, reader: Dialect, rule: Rule, failure: Failure, started_at: datetime | None, message: str | None = None
) -> Verdict:
    word, words = rule.gives, f"{failure.message or ''}\n{failure.detail}"[: 2 * KEPT_LINE]
    basis: Basis = "typed" if failure.typed and not rule.wording else "wording"
    resets_at = None
    if KIND_OF[word] == "rate_limited":
        if word in ("throttled", "rate_limited") and wait_seconds(words) >= _LONG_WAIT:
            word, basis = "exhausted", "wording"
        resets_at = failure.resets_at or reset_time(words, cli.reset_zone, started_at)
    block = _BLOCKS.get("credential_rejected" if word == "no_credential" and failure.status else word)
    return _failed(
        reader,
        word,
        Evidence(rule.name, basis, failure.stream, failure.line),
        message or failure.message or f"The CLI ended the turn without a message: {word.replace('_', ' ')}.",
        status=failure.status,
        hint=cli.login_hint if KIND_OF[word] == "not_authenticated" else None,
        blocked=block if block in reader.blocks and _vouched(cli, rule, failure) else None,
        resets_at=resets_at,
    )


def _vouched(cli: Cli, rule: Rule, failure: Failure) -> bool:
    """Whether a typed field shows that the request was turned away. Wording may then say why, but never shows that."""
    if not failure.typed:
        return False
    alike = (other for other in (*cli.rules, *SHARED) if KIND_OF[other.gives] == KIND_OF[rule.gives])
    return failure.status in _TURNED_AWAY or any(code in failure.codes for other in alike for code in other.codes)


def _failed(reader: Dialect, word: Any, evidence: Evidence, message: str, **more: Any) -> Verdict:
    """`word` is a cause, a kind whose cause is not known, or None."""
    kind = KIND_OF[word or "failed"]
    cause: Cause | None = None if word == kind else word
    turn = reader.turn
    return Verdict(
        kind, cause, evidence, None, None, reader.session_id, reader.model, turn.usage, turn.warnings, message, **more
    )


def _why_unreadable(reader: Dialect, exit_code: int | None) -> str:
    if reader.records:
        return "The output ends without a terminal record."
    if reader.format != "text":
        return "This is not the output of a turn."
    return (
        "The output has no records, and plain text shows success only with its exit code."
        if exit_code is None
        else "The CLI printed no answer."
    )


def _unexplained(exit_code: int | None, last: str | None) -> str:
    ending = f"exited with code {exit_code}" if exit_code else "reported a failure"
    return f"The CLI {ending} and gave no reason." + (f" Its last words: {last}" if last else "")

"""Whether turntape's parser reads a field or a type of record. It is tried, not looked up."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from turntape.records import pieces, tags
from turntape.run import Run
from turntape.shape import Trail, step_to
from turntape_parsers import CLIS, Parser, to_json
from turntape_parsers.events import Unknown

_SPOILT = [["spoilt"]]


class Reading:
    """The parser reads something if spoiling it changes an event or the verdict.

    A typed field that is spoilt fails to decode, and a spoilt tag makes its record unknown.
    """

    def __init__(self, cli: str, run: Run) -> None:
        self._cli, self._run = cli, run

    def reads(self, trail: Trail) -> bool:
        if self._cli not in CLIS or trail[0].name not in ("stdout", "stderr"):
            return False
        steps = tuple(step for step in trail[1:] if step.name or step.kind != "type")
        return bool(steps) and self._parsed(trail[0].name, lambda record: _spoilt(record, steps)) != self._untouched

    @cached_property
    def _untouched(self) -> list[Any]:
        return self._parsed("", lambda record: record)

    def _parsed(self, spoilt_stream: str, spoil: Callable[[Any], Any]) -> list[Any]:
        parser = Parser(self._cli, self._run.argv, self._run.started_at)
        out, err = (
            b"\n".join(
                (value if isinstance(value, str) else _written(value, spoil, name == spoilt_stream)).encode()
                for value in values
            )
            for name, values in self._values.items()
        )
        parser.feed_stderr(err)
        events = [*parser.feed(out), *parser.close(self._run.exit_code)]
        # An unknown event only passes its record on.
        return [parser.verdict, *(event.line if isinstance(event, Unknown) else event for event in events)]

    @cached_property
    def _values(self) -> dict[str, list[Any]]:
        return {name: list(pieces(self._run.streams[name])) for name in ("stdout", "stderr")}


def _written(value: Any, spoil: Callable[[Any], Any], chosen: bool) -> str:
    if chosen:
        value = [spoil(record) for record in value] if isinstance(value, list) else spoil(value)
    return to_json(value)


def _spoilt(value: Any, steps: Trail) -> Any:
    """A copy with what lies at the end of the steps spoilt."""
    if not steps:
        return _SPOILT
    if isinstance(value, list) and steps[0].kind == "items":
        return [_spoilt(item, steps[1:]) for item in value]
    if not isinstance(value, dict):
        return value
    for key, name in tags(value):
        if steps[0] != ("type", name):
            return value
        if not (steps := steps[1:]):
            return value | {key: "spoilt"}
    return {key: _spoilt(item, steps[1:]) if step_to(key) == steps[0] else item for key, item in value.items()}

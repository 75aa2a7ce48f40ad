"""The events that every dialect is read into. `line` is the line of stdout, counted from 1."""

from typing import Any

from msgspec import Struct

from ._verdict import Usage, Verdict


class Event(Struct, frozen=True, gc=False, tag_field="type"):
    line: int


class Started(Event, frozen=True, tag="started"):
    session_id: str | None = None
    model: str | None = None


class Text(Event, frozen=True, tag="text"):
    """A piece of what the model said. Each piece arrives once, as a delta or as a finished message."""

    text: str


class Thinking(Event, frozen=True, tag="thinking"):
    text: str


class Abandoned(Event, frozen=True, tag="abandoned"):
    """The text and thinking events from `first_line` up to here belong to an attempt that the CLI gave up."""

    first_line: int


class ToolCall(Event, frozen=True, tag="tool_call"):
    id: str | None
    name: str | None
    input: Any = None


class ToolResult(Event, frozen=True, tag="tool_result"):
    id: str | None
    output: str | None = None
    failed: bool = False


class UsageReport(Event, frozen=True, tag="usage"):
    usage: Usage


class RateLimit(Event, frozen=True, tag="rate_limit"):
    """The state of a usage window. Healthy runs print these too, so none is a failure by itself."""

    status: str | None = None
    window: str | None = None
    resets_at: int | None = None


class Retry(Event, frozen=True, tag="retry"):
    """A request failed, and the CLI may try it again."""

    message: str | None = None
    status: int | None = None


class Error(Event, frozen=True, tag="error"):
    """The CLI reported an error. Only the verdict says whether the turn failed."""

    message: str | None = None
    status: int | None = None


class Unknown(Event, frozen=True, tag="unknown"):
    """A JSON record of a type, or in a shape, that the dialect does not know."""

    record: Any


class Unreadable(Event, frozen=True, tag="unreadable"):
    """A line that is not JSON, or is past a limit. `excerpt` is its beginning."""

    reason: str
    excerpt: str


class TurnEnded(Event, frozen=True, tag="turn_ended"):
    """A turn's terminal record, with the verdict that stdout gives up to that line."""

    verdict: Verdict

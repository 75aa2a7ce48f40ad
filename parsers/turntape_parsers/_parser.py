"""The incremental parser: bytes in any chunking go in, events come out, and the end gives a verdict. It never raises on output."""

import re
from collections import deque
from collections.abc import Sequence
from datetime import datetime
from functools import cache, lru_cache
from io import BytesIO
from typing import Any

import msgspec

from ._changed import salvaged
from ._classifier import classify_turn, unreadable
from ._dialect import Cli, Dialect, record_type
from ._framing import KEPT_LINE, KEPT_STDERR, MAX_LINE, OVERLONG, Framer, Tail, diagnostic_lines, without_escapes
from ._json import load_json
from ._turn import Line, Turn
from ._verdict import Verdict
from .dialects import cli_named, describe_call, dialect_for, owner_of
from .events import Error, Event, Text, TurnEnded, Unknown, Unreadable

_KEPT_STRAYS = 1000


@cache
def _decoder(dialect: type[Dialect], events: bool) -> Any:
    return msgspec.json.Decoder(record_type(dialect, Any if events else msgspec.Raw)).decode


@lru_cache(maxsize=64)
def _opening(name: str, argv: tuple[str, ...]) -> tuple[Cli, type[Dialect], bool]:
    cli = cli_named(name)
    if not argv:
        return cli, cli.dialects[0], False
    call = describe_call(name, argv)
    return cli, dialect_for(cli, call.format), call.schema


class Parser(Framer):
    """Reads one run of one CLI.

    `argv`, without the program, tells the output format and whether a schema was asked for. Without it the format is
    read from the output. `started_at`, with the zone in which the CLI ran, fixes reset times that are printed as prose.
    """

    _line = 0
    _recognised = False
    _foreign: str | None = None
    _verdict: Verdict | None = None
    _stderr: Tail | None = None
    _strays: deque[Line] | None = None
    _document: bytearray | None = None
    _document_line = 0
    _reported: Turn | None = None
    _text: bytearray | None = None

    def __init__(
        self, cli: str, argv: Sequence[str] = (), started_at: datetime | None = None, events: bool = True
    ) -> None:
        if started_at is not None and started_at.utcoffset() is None:
            raise ValueError("started_at needs a time zone")
        if isinstance(argv, str):
            raise TypeError("argv is a list of words, not one string")
        self._name, self._started_at, self._guessing = cli, started_at, not argv
        self._events: list[Event] | None = [] if events else None
        self._cli, dialect, schema = _opening(cli, tuple(argv))
        self._use(dialect, schema)

    @property
    def format(self) -> str:
        """The output format, as far as it is known."""
        return self._reader.format

    @property
    def verdict(self) -> Verdict:
        """The last turn's verdict."""
        if self._verdict is None:
            raise RuntimeError("there is no verdict until close() has been called")
        return self._verdict

    def feed(self, data: bytes) -> list[Event]:
        """Takes the next bytes of stdout, and returns the events that they complete."""
        if isinstance(data, str):
            raise TypeError("the parser reads bytes: run the CLI without text=True, or encode its output")
        if len(data) > MAX_LINE:
            pieces = (data[start : start + MAX_LINE] for start in range(0, len(data), MAX_LINE))
            return [event for piece in pieces for event in self.feed(piece)]
        if self._reader.records:
            self._read_lines(self.lines(data))
        if not self._recognised and (self._guessing or not self._reader.records):
            self._text = self._text or bytearray()
            self._text += data[: MAX_LINE + 1 - len(self._text)]
            return []
        return self._take() if self._events else []

    def feed_stderr(self, data: bytes) -> None:
        """Takes the next bytes of stderr. They make no events, but may explain a failure."""
        self._stderr = self._stderr or Tail()
        self._stderr.add(data)

    def close(self, exit_code: int | None = None) -> list[Event]:
        """Ends the run, and returns the last events. `exit_code` is negative for a signal and None if unknown."""
        if self._held:
            self._read_lines(self.rest())
        if self._document:
            self._drop_document()
        if self._recognised:
            self._verdict = self._concluded("", exit_code)
        else:
            self._verdict = self._without_records(bytes(self._text or b""), exit_code)
        if self._events is None:
            return []
        if self._reported is not self._reader.turn:
            self._events.append(TurnEnded(max(self._line, 1), self._verdict))
        return self._take()

    def _use(self, dialect: type[Dialect], schema: bool) -> None:
        reader = self._reader = dialect()
        reader.turn, reader.schema = Turn(), schema
        if self._events is not None:
            reader.emit, reader.report = self._events.append, self._report
            reader.deltas = []

    def _take(self) -> list[Event]:
        assert self._events is not None
        taken = self._events.copy()
        self._events.clear()
        return taken

    def _emit(self, event: Event) -> None:
        if self._events is not None:
            self._events.append(event)

    def _report(self) -> None:
        verdict = classify_turn(self._cli, self._reader, list, None, self._started_at)
        self._reported = self._reader.turn
        self._emit(TurnEnded(self._reported.end, verdict))

    def _read_lines(self, block: bytes) -> None:
        reader, number, events = self._reader, self._line, self._events is not None
        decode, skipped = _decoder(type(reader), events), () if events else reader.content_prefixes
        read = False
        for line in BytesIO(block):
            number += 1
            if not (skipped and line.startswith(skipped)):
                try:
                    record = decode(line)
                except (ValueError, RecursionError):
                    self._recognised |= read
                    self._read_odd_line(line, number)
                    if reader is not self._reader:
                        reader = self._reader
                        decode, skipped = _decoder(type(reader), events), () if events else reader.content_prefixes
                    continue
                record.read(reader, number)
            read = True
        self._line = number
        self._recognised |= read

    def _read_odd_line(self, line: bytes, number: int) -> None:
        """A line that the decoder refused: blank, part of an indented document, wrapped in escapes, changed, or prose."""
        if line.startswith(self._reader.content_prefixes):
            self._recognised = True
            turn, self._reader.turn = self._reader.turn, Turn()  # It is skipped with events off, so it must not count.
            self._read_json(line, number)
            self._reader.turn = turn
            return
        if line.startswith(OVERLONG):
            if not line.startswith(self._reader.content_prefixes, len(OVERLONG)):
                self._reader.turn.damaged_line = number
            self._emit(Unreadable(number, "past the limit for a line", _excerpt(line.removeprefix(OVERLONG))))
            return
        line = without_escapes(line).rstrip()
        if line in (b"{", b"["):
            self._drop_document()
            self._document, self._document_line = bytearray(line), number
        elif self._document and (line in (b"}", b"]") or line[:1] in b" \t"):
            self._document += b"\n" + line
            if line in (b"}", b"]"):
                document, self._document = bytes(self._document), None
                self._read_json(document, self._document_line)
            elif len(self._document) > MAX_LINE:
                self._drop_document()
        elif line:
            self._read_json(line, number)

    def _drop_document(self) -> None:
        if self._document:
            self._stray(bytes(self._document), self._document_line, "an unfinished document")
        self._document = None

    def _read_json(self, data: bytes, number: int) -> None:
        if not data.lstrip().startswith((b"{", b"[")):
            self._stray(data, number, "not JSON")
            return
        try:
            value = load_json(data)
        except ValueError as error:
            self._stray(data, number, "nested too deeply" if "too deeply" in str(error) else "not JSON")
            return
        if isinstance(value, list) and value and isinstance(value[-1], dict):
            self._adopt(value[-1])
        for record in value if isinstance(value, list) else [value]:
            if not (isinstance(record, dict) and self._read_record(record, number)):
                self._reader.unknown(record, number)

    def _adopt(self, record: dict[str, Any]) -> bool:
        """The first record that only one dialect prints settles the format. False if that is another CLI's."""
        if not self._recognised and (owner := owner_of(record, self._name)):
            if owner[0] != self._name:
                self._foreign = self._foreign or owner[0]
                return False
            self._recognised = True
            if type(self._reader) is not owner[1]:
                self._use(owner[1], self._reader.schema)
        return True

    def _read_record(self, record: dict[str, Any], number: int) -> bool:
        if not self._adopt(record):
            return False
        typed, changed = salvaged(record, record_type(type(self._reader), Any))
        if typed is not None:
            if changed:
                self._reader.turn.unknown_line = number
                self._emit(Unknown(number, record))
            typed.read(self._reader, number)
        elif not self._reader.read_untagged(record, number):
            return False
        self._recognised = True
        return True

    def _stray(self, data: bytes, number: int, reason: str) -> None:
        self._emit(Unreadable(number, reason, _excerpt(data)))
        if re.match(
            rb'\[\s*+$|\[?\s*+\{\s*+(?:"|$)', data
        ):  # A damaged record may hold the model's words: no diagnostic.
            self._reader.turn.damaged_line = number
        else:
            self._strays = self._strays or deque(maxlen=_KEPT_STRAYS)
            self._strays.extend(diagnostic_lines("stdout", data[:KEPT_LINE], number))

    def _diagnostics(self) -> list[Line]:
        return [*(self._stderr.lines() if self._stderr else ()), *(self._strays or ())]

    def _concluded(self, text: str, exit_code: int | None) -> Verdict:
        reader = self._reader
        reader.conclude(text, self._diagnostics, exit_code)
        if self._foreign and not reader.turn.end:
            return self._of_other_cli(self._foreign)
        return classify_turn(self._cli, reader, self._diagnostics, exit_code, self._started_at)

    def _of_other_cli(self, name: str) -> Verdict:
        return unreadable("other-cli", f"This is the output of {name}, not of {self._name}.")

    def _without_records(self, stdout: bytes, exit_code: int | None) -> Verdict:
        """No record was read: a plain-text format, or a JSON run that failed before its first record."""
        turn = self._reader.turn
        if self._reader.records and (
            not self._guessing or turn.damaged_line or turn.unknown_line or not stdout.strip()
        ):
            return self._concluded("", exit_code)
        if len(stdout) > MAX_LINE:
            return unreadable("past-limit", f"The plain-text output is longer than {MAX_LINE >> 20} MiB.")
        if owner := _opening_owner(stdout, self._name):
            if owner[0] != self._name:
                return self._of_other_cli(owner[0])
            return unreadable("other-format", f"The output is {owner[1].format}, which the arguments do not ask for.")
        if self._reader.records:
            self._use(self._cli.dialects[-1], False)
        if self._events:
            self._events.clear()
        self._strays = deque(
            diagnostic_lines("stdout", stdout[-KEPT_STDERR:], stdout.count(b"\n", 0, -KEPT_STDERR) + 1)
        )
        self._reader.report = None
        verdict = self._concluded(without_escapes(stdout).decode(errors="replace"), exit_code)
        self._emit(Text(1, verdict.text) if verdict.text else Error(1, verdict.message, verdict.status))
        return verdict


def _excerpt(data: bytes) -> str:
    return data[:200].decode(errors="replace").rstrip()


def _opening_owner(stdout: bytes, name: str) -> tuple[str, type[Dialect]] | None:
    try:
        first = load_json(stdout.partition(b"\n")[0]) if stdout.startswith(b'{"') else None
    except ValueError:
        return None
    return owner_of(first, name) if isinstance(first, dict) else None


def classify(
    cli: str,
    stdout: bytes,
    stderr: bytes = b"",
    exit_code: int | None = None,
    argv: Sequence[str] = (),
    started_at: datetime | None = None,
) -> Verdict:
    """The verdict of a finished run. See `Parser` for the arguments."""
    parser = Parser(cli, argv, started_at, False)
    parser.feed(stdout)
    if stderr:
        parser.feed_stderr(stderr)
    parser.close(exit_code)
    return parser.verdict


def detect_format(cli: str, stdout: bytes) -> str:
    """The output format that these bytes are in."""
    parser = Parser(cli, events=False)
    # Line by line as if each were odd, since formats that share their records differ only in which comes first.
    for number, line in enumerate(BytesIO(stdout), 1):
        parser._read_odd_line(line, number)
        if parser._recognised:
            return parser.format
    parser = Parser(cli, events=False)
    parser.feed(stdout)
    parser.close()
    return parser.format

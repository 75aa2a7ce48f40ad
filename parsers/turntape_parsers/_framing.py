"""Cuts bytes into lines at LF and nowhere else. Any chunking gives the same lines, in linear time."""

import re
from io import BytesIO

from ._turn import Line
from ._verdict import Stream

MAX_LINE = 256 * 2**20
"""A longer line is reported as unreadable, and the parse goes on."""
KEPT_STDERR = 2**20
"""Diagnostics are read from this much of the end of stderr."""
KEPT_LINE = 2**14
"""A line of diagnostics is read this far."""
OVERLONG = b"\0overlong\0"
"""Opens the short line that takes the place of one past the limit."""

_ESCAPES = rb"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[()]?[0-~])"


class Framer:
    _held: BytesIO | None = None
    _overlong = False

    def _blocks(self, data: bytes) -> tuple[bytes, ...]:
        """The whole lines that `data`, of at most MAX_LINE bytes, completes, in blocks. The rest is held."""
        cut = data.rfind(b"\n") + 1
        if self._held is None or not cut:
            blocks: tuple[bytes, ...] = (data[:cut],)
        else:
            first = data.find(b"\n") + 1
            self._hold(data[: first - 1])
            blocks = (self._rest(), data[first:cut])
        if cut < len(data):
            self._hold(data[cut:])
        return blocks

    def _rest(self) -> bytes:
        """Ends the line that is held. By itself in a block, a long one is not copied again."""
        held, self._held, self._overlong = self._held or BytesIO(), None, False
        held.write(b"\n")
        return held.getvalue()

    def _hold(self, data: bytes) -> None:
        held = self._held = self._held or BytesIO()
        if self._overlong:
            return
        if held.tell() + len(data) <= MAX_LINE:
            held.write(data)
        else:
            self._held, self._overlong = BytesIO(), True
            self._held.write(OVERLONG + (held.getvalue()[:200] + data[:200])[:200])


class Tail:
    """The end of stderr, which is split into lines only if a failure needs explaining."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._dropped_lines = 0

    def add(self, data: bytes) -> None:
        self._data += data
        if (excess := len(self._data) - KEPT_STDERR) > 0:
            self._dropped_lines += self._data.count(b"\n", 0, excess)
            del self._data[:excess]

    def lines(self) -> list[Line]:
        return diagnostic_lines("stderr", bytes(self._data), self._dropped_lines + 1)


def without_escapes(data: bytes) -> bytes:
    """`data` without terminal escapes or a byte order mark."""
    return (re.sub(_ESCAPES, b"", data) if b"\x1b" in data else data).removeprefix(b"\xef\xbb\xbf")


def diagnostic_lines(stream: Stream, data: bytes, first: int = 1) -> list[Line]:
    lines = without_escapes(data).decode(errors="replace").split("\n")
    return [Line(stream, number, text[:KEPT_LINE].rstrip()) for number, text in enumerate(lines, first) if text.strip()]

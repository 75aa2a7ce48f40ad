"""Cuts bytes into lines at LF and nowhere else. Any chunking gives the same lines, in linear time."""

import re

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
    _held: bytearray | None = None
    _overlong = False

    def lines(self, data: bytes) -> bytes:
        """The whole lines that `data`, of at most MAX_LINE bytes, completes. The rest is held."""
        cut = data.rfind(b"\n") + 1
        whole = data[:cut]
        if self._held is not None and cut:
            first = data.find(b"\n")
            self._hold(data[:first])
            whole = b"".join((self._held, memoryview(whole)[first:]))
            self._held, self._overlong = None, False
        if cut < len(data):
            self._hold(data[cut:])
        return whole

    def rest(self) -> bytes:
        """The last line, if no LF ended it."""
        return self.lines(b"\n") if self._held else b""

    def _hold(self, data: bytes) -> None:
        if self._held is None:
            self._held = bytearray(data)
        elif self._overlong:
            pass
        elif len(self._held) + len(data) <= MAX_LINE:
            self._held += data
        else:
            self._held, self._overlong = bytearray(OVERLONG + (self._held[:200] + data[:200])[:200]), True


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

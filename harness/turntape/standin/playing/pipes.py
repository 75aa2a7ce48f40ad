"""The stand-in's ends of its caller's pipes."""

from __future__ import annotations

import _thread
import os
import select
import sys
import time
from _queue import Empty, SimpleQueue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

STDIN, STDOUT, STDERR = range(3)
_MOST_INPUT = 1 << 28  # past this it reads no more, so that endless input cannot fill the disk
_BETWEEN_PIECES = 0.0001  # without a pause, the pipe joins the pieces again before the caller wakes


class Stopped(Exception):
    """As much has been written as was asked for."""


class Input:
    """Reads and logs stdin all the time, so that a caller who writes before reading is never blocked."""

    def __init__(self, log: BinaryIO, *, two_way: bool) -> None:
        self._arrived: SimpleQueue[bytes] = SimpleQueue()
        if sys.stdin is None or (os.isatty(STDIN) and not two_way):
            self._arrived.put(b"")
        else:
            _thread.start_new_thread(self._pump, (log,))

    def read(self, seconds: float) -> bytes | None:
        """The next bytes: empty once stdin is closed, None if it stays silent for so long."""
        try:
            data = self._arrived.get(timeout=seconds)
        except Empty:
            return None
        if not data:
            self._arrived.put(b"")
        return data

    def _pump(self, log: BinaryIO) -> None:
        try:
            while select.select([STDIN], [], []) and (data := os.read(STDIN, 1 << 16)):
                if log.tell() > _MOST_INPUT:
                    return
                log.write(data)
                self._arrived.put(data)
        except OSError:
            pass  # a reset socket, or a stdin that is not open for reading, is as good as closed
        self._arrived.put(b"")


class Output:
    """Writes at the pace, in the pieces and up to the point that the playback asks for."""

    def __init__(self, playback: dict[str, Any]) -> None:
        self._pace, self._size, self._left = playback["pace"], playback["chunk_size"], playback["stop_after"]
        self.resume(0)

    def resume(self, at: float) -> None:
        """The recording's clock now reads `at`."""
        self._origin = time.monotonic() - at * self._pace

    def write(self, stream: int, data: bytes, at: float = 0) -> None:
        if (early := self._origin + at * self._pace - time.monotonic()) > 0:
            time.sleep(early)
        if stream == STDOUT and self._left is not None:
            data = data[: self._left]
            self._left -= len(data)
        if self._size:
            for start in range(0, len(data), self._size):
                write_all(stream, data[start : start + self._size])
                time.sleep(_BETWEEN_PIECES)
        else:
            write_all(stream, data)
        if stream == STDOUT and self._left == 0:
            raise Stopped


def write_all(stream: int, data: bytes) -> None:
    rest = memoryview(data)
    # If the caller closed the stream, its number may by now be a file of the log.
    while rest and (sys.stdout if stream == STDOUT else sys.stderr):
        try:
            rest = rest[os.write(stream, rest) :]
        except BlockingIOError:
            select.select([], [stream], [])

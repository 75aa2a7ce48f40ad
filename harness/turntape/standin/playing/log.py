"""The log of calls: `N.json` and `N.stdin` for the Nth, written as they happen since a caller may kill the stand-in."""
# ruff: noqa: PTH103, PTH105, PTH109

from __future__ import annotations

import fcntl
import os
from _json import encode_basestring_ascii as quoted

_LITERALS = {None: "null", True: "true", False: "false"}


class Log:
    """One call's part of the log. From its making until `start`, other calls wait."""

    def __init__(self, folder: str, argv: list[str]) -> None:
        os.makedirs(folder, exist_ok=True)
        self._counts = os.open(f"{folder}/.counts", os.O_RDWR | os.O_CREAT, 0o666)
        fcntl.flock(self._counts, fcntl.LOCK_EX)
        calls, self.played = map(int, os.read(self._counts, 64).split() or (0, 0))
        self._number = calls + 1
        self._path = f"{folder}/{self._number}"
        self._fields = {
            "argv": f"[{', '.join(map(quoted, argv))}]",
            "cwd": quoted(os.getcwd()),
            "pid": str(os.getpid()),
        }
        self.stdin = open(f"{self._path}.stdin", "wb", 0)  # noqa: SIM115  (it is written until the process ends)

    def start(self, entry: str | None, *, unfinished: bool = False) -> None:
        os.pwrite(self._counts, f"{self._number} {self.played + bool(entry)}".encode(), 0)
        os.close(self._counts)
        self.note(entry=entry, unfinished=unfinished, refusal=None)

    def note(self, **news: str | bool | None) -> None:
        for key, value in news.items():
            self._fields[key] = quoted(value) if isinstance(value, str) else _LITERALS[value]
        fields = ", ".join(f'"{key}": {value}' for key, value in self._fields.items())
        with open(f"{self._path}.part", "wb") as file:
            file.write(f"{{{fields}}}\n".encode())
        os.replace(f"{self._path}.part", f"{self._path}.json")

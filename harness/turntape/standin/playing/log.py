"""The log of calls: `N.json` and `N.stdin` for the Nth, written as they happen since a caller may kill the stand-in."""
# ruff: noqa: PTH103, PTH105, PTH109, PTH123

from __future__ import annotations

import fcntl
import os
from _json import encode_basestring_ascii as quoted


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
            "entry": "null",
            "refusal": "null",
        }
        self.stdin = open(f"{self._path}.stdin", "wb", 0)  # noqa: SIM115  (it is written until the process ends)

    def start(self, entry: str | None) -> None:
        os.pwrite(self._counts, f"{self._number} {self.played + bool(entry)}".encode(), 0)
        os.close(self._counts)
        self.note("entry", entry)

    def note(self, key: str, text: str | None) -> None:
        self._fields[key] = "null" if text is None else quoted(text)
        fields = ", ".join(f'"{key}": {value}' for key, value in self._fields.items())
        with open(f"{self._path}.part", "wb") as file:
            file.write(f"{{{fields}}}\n".encode())
        os.replace(f"{self._path}.part", f"{self._path}.json")

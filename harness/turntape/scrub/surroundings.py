"""What is known about the machine and the person behind a run, and so can be looked for by value."""

import getpass
import os
import socket
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from msgspec import Struct


class Surroundings(Struct, frozen=True, kw_only=True):
    env: dict[str, str] = {}
    """The whole environment of the run. The values of its secret-looking variables are removed."""
    home: str | None = None
    cwd: str | None = None
    user: str | None = None
    host: str | None = None
    paths: dict[str, str] = {}
    """More real paths, each with its placeholder. Where paths overlap, the longest wins."""
    patterns: tuple[str, ...] = ()
    """Regular expressions for the project's own secrets."""

    @classmethod
    def here(cls, patterns: Iterable[str] = ()) -> Self:
        """The surroundings of this process."""
        return cls(
            env=dict(os.environ),
            home=str(Path.home()),
            cwd=str(Path.cwd()),
            user=getpass.getuser(),
            host=socket.gethostname(),
            patterns=tuple(patterns),
        )

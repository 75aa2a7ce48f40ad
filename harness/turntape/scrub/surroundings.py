"""What is known about the machine and the person behind a run, and so can be looked for by value."""

import getpass
import os
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

from msgspec import Struct

from turntape.scrub.finds import CWD_PLACEHOLDER, HOME_PLACEHOLDER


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
        home, cwd, user = os.path.expanduser("~"), str(Path.cwd()), None  # noqa: PTH111 (Path.home can raise)
        with suppress(KeyError, OSError):  # A container's user may have no name.
            user = getpass.getuser()
        # Behind a symbolic link, a folder has a second path.
        paths = {os.path.realpath(home): HOME_PLACEHOLDER} if os.path.realpath(home) != home else {}
        if (typed := os.environ.get("PWD", cwd)) not in (cwd, home) and os.path.realpath(typed) == cwd:
            paths[typed] = CWD_PLACEHOLDER
        return cls(
            env=dict(os.environ),
            home=home,
            cwd=cwd,
            paths=paths,
            user=user,
            host=socket.gethostname(),
            patterns=tuple(patterns),
        )

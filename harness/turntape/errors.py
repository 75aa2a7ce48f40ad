"""The faults that are the user's to mend. The command line prints them without a traceback and exits 2."""

from collections.abc import Iterable


class TurntapeError(Exception):
    """Bad usage or input. The message names the cause and, where there is one, the fix."""


class DamagedEntry(TurntapeError):
    """One entry cannot be read. The others still can."""


class Unsupported(TurntapeError):
    """A scenario asks for something that this CLI does not have."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest spelling, with a space before it, or nothing if none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word, list(choices), n=1)
    return f" Did you mean `{nearest[0]}`?" if nearest else ""

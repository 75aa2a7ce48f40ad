"""The rules that name a failure's cause. They are data: add a row, and cite the entry that shows it."""

from msgspec import Struct

from ._verdict import Cause, Kind

INFERRED = "inferred"


class Rule(Struct, frozen=True):
    """Matches a failure by exactly one of: a typed code, the CLI's wording, or the HTTP status."""

    name: str
    gives: Cause | Kind
    shown_by: str
    """The id of an entry that needs this rule, or INFERRED."""
    codes: tuple[str, ...] = ()
    wording: str | None = None
    """A regular expression, searched without regard to case. It must run in linear time."""
    statuses: range | tuple[int, ...] = ()
    generic: bool = False
    """The code says no more than a status does, so wording is asked first."""

    @property
    def matches(self) -> str:
        return self.wording or ", ".join(self.codes) or f"HTTP {', '.join(map(str, self.statuses))}"


SHARED: list[Rule] = []

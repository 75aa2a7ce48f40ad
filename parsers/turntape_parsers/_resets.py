"""Reads when a limit lifts from the CLI's sentence about it."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK_TIME = (
    r"(?i)\b(?:resets?|try again)(?: at| on)? "
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}} (?P<day>\d\d?)(?:st|nd|rd|th)?,? "
    r"(?:(?P<year>\d{4}),? )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))?\s?(?P<half>[ap])m\b(?: \((?P<zone>[\w/+-]{1,40})\))?"
)
_UTC_TIME = r"\b(?:access on|resets? (?:at|on)) (\d{4}-\d\d-\d\d)(?: at)? (\d\d:\d\d(?::\d\d)?) UTC"
_WAIT = r"(?i)\b(?:resets?|retry|try again) (?:in|after):? ((?:\d{1,9}(?:\.\d{1,9})? ?[dhms][a-z]{0,6},? ?){1,4})"
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}


def speaks_of_time(message: str) -> bool:
    """A quick look before the two functions below, since most limits name no time."""
    return any(map(message.lower().__contains__, ("reset", "retry", "try again", "access on", "reached|")))


def reset_time(message: str, zone: tzinfo | None, started_at: datetime | None) -> int | None:
    """Epoch seconds, if the sentence fixes them, alone or with `started_at`. A `zone` of None is `started_at`'s."""
    if found := re.search(r"limit reached\|(\d{10})\b", message):  # Claude's earliest wording
        return int(found[1])
    if found := re.search(_UTC_TIME, message):
        with suppress(ValueError):
            return int(datetime.fromisoformat(f"{found[1]}T{found[2]}Z").timestamp())
    found = re.search(_CLOCK_TIME, message)
    if found is None:
        return None
    zone = _named(found["zone"], started_at) if found["zone"] else zone or (started_at.tzinfo if started_at else None)
    if zone is None:
        return None
    clock = (int(found["hour"]) % 12 + 12 * (found["half"].lower() == "p"), int(found["minute"] or 0))
    try:
        day = (_MONTHS.index(found["month"].lower()) + 1, int(found["day"])) if found["month"] else None
        if day and found["year"]:
            return int(datetime(int(found["year"]), *day, *clock, tzinfo=zone).timestamp())
        if started_at is None:
            return None
        start = started_at.astimezone(zone).replace(second=0, microsecond=0)
        reset = datetime(start.year, *(day or (start.month, start.day)), *clock, tzinfo=zone)
        if reset < start:
            reset = reset.replace(year=start.year + 1) if day else reset + timedelta(days=1)
        return int(reset.timestamp())
    except (ValueError, OverflowError):
        return None


def wait_seconds(message: str) -> float:
    """The longest wait that the sentence names, or 0. It is rounded, and counted from an unknown moment."""
    waits = (re.findall(r"([\d.]+) ?(ms|[dhms])", wait.lower()) for wait in re.findall(_WAIT, message))
    return max((sum(float(count) * _SECONDS[unit] for count, unit in parts) for parts in waits), default=0)


def _named(name: str, started_at: datetime | None) -> tzinfo | None:
    """Looking a zone up would read files. A CLI names its local zone, which `started_at` has unless it is UTC."""
    if name in ("UTC", "Etc/UTC", "GMT"):
        return UTC
    if started_at is None:
        return None
    key = getattr(started_at.tzinfo, "key", None)
    return started_at.tzinfo if key == name or (key is None and started_at.utcoffset()) else None

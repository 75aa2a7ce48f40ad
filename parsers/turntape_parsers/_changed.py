"""Reads a record whose shape has changed: a field of another type costs that field, and not the record."""

import re
from typing import Any

import msgspec

_MOST_DROPPED = 20


def salvaged(record: dict[str, Any], kind: Any) -> tuple[Any, bool]:
    """The record as `kind`, or None if it is none, and whether a field had to be dropped."""
    for dropped in range(_MOST_DROPPED):
        try:
            return msgspec.convert(record, kind, strict=False), dropped > 0
        except UnicodeEncodeError:  # A lone surrogate in a key or in the tag.
            break
        except msgspec.ValidationError as error:
            problem, _, path = str(error).rpartition(" - at `$")
            if not problem or problem.startswith("Invalid value"):  # The record's own type is missing or unknown.
                break
            # The path does not name the keys of a mapping, so the whole mapping goes.
            record = _without(record, re.findall(r"\w+", path.partition("[...]")[0]))
    return None, False


def _without(value: Any, path: list[str]) -> Any:
    copy = value.copy()
    key = int(path[0]) if isinstance(value, list) else path[0]
    if len(path) > 1:
        copy[key] = _without(value[key], path[1:])
    else:
        del copy[key]
    return copy

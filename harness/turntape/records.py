"""Splits a stream into its JSON records and lines of text without knowing the CLI, for comparing runs."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from turntape_parsers import load_json

# An object printed over several lines, or else one line.
_PIECE = re.compile(rb'^\{\n(?: .*\n)+\}$|^.+$', re.MULTILINE)
_TAG_KEYS = ("type", "method", "subtype")


class Piece(NamedTuple):
    """`data[start:end]`, as a JSON object, an array of them, or a line of text."""

    value: dict[str, Any] | list[Any] | str
    start: int
    end: int


def pieces(data: bytes) -> Iterator[Piece]:
    for found in _PIECE.finditer(data):
        if (value := _json(found[0])) is not None:
            yield Piece(value, *found.span())
        else:
            for line in found[0].decode(errors="replace").split("\n"):
                yield Piece(line, *found.span())


def tags(record: dict[str, Any]) -> list[tuple[str, str]]:
    """The keys and values that say which type of record this is, the most general first."""
    return [(key, record[key]) for key in _TAG_KEYS if isinstance(record.get(key), str)]


def _json(data: bytes) -> dict[str, Any] | list[Any] | None:
    if not data.startswith((b"{", b"[{")):
        return None
    try:
        value: dict[str, Any] | list[Any] = load_json(data)
    except ValueError:
        return None
    return value

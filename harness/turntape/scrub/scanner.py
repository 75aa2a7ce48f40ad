"""One pass over the bytes for all cues at once. Only where a cue stands does its probe take a closer look."""

import re
from collections.abc import Iterable, Sequence
from typing import Protocol

from turntape.scrub.cues import Cues
from turntape.scrub.escapes import unescaped
from turntape.scrub.finds import Find, disjoint

_CONTEXT = 200
_LONGEST_WORD = 2048
_BREAKS = bytes.maketrans(b'\n"', b"  ")
_REST_OF_WORD = re.compile(rb"[^ \n]*+")
_ASCII = r"u00(?!5[cC])[2-7][0-9a-fA-F]"
# An escape has one backslash, or two in a nested string. Any before those are escaped backslashes.
_NEEDLESS = re.compile(rf"(?<!\\)(?:(?:\\\\)*+(\\{_ASCII})|(?:\\{{4}})*+(\\\\{_ASCII})|\\++{_ASCII})".encode())


class Probe(Protocol):
    @property
    def cues(self) -> Iterable[bytes]:
        """Literals, in any case, without one of which there is nothing to find."""

    def look(self, data: bytes, start: int, end: int, finds: list[Find]) -> int:
        """Adds what it finds at the cue `data[start:end]`. Returns the offset before which it need not look again."""


class Scanner:
    def __init__(self, probes: Sequence[Probe]) -> None:
        self._looks = [probe.look for probe in (*probes, self)]
        pairs = [*dict.fromkeys((cue.lower(), at) for at, probe in enumerate((*probes, self)) for cue in probe.cues)]
        self._owners = [owner for _, owner in pairs]
        self._cues = Cues([cue for cue, _ in pairs], any_case=True)

    def finds(self, data: bytes, *, unescape: bool = True) -> list[Find]:
        """Roughly in order, and perhaps overlapping."""
        finds: list[Find] = []
        owners, looks = self._owners, self._looks
        reached = {} if unescape else {len(looks) - 1: len(data)}
        for hits in self._cues.windows(data):
            found: list[Find] = []
            for cue, start, end in hits:
                if start >= reached.get(owner := owners[cue], 0):
                    reached[owner] = looks[owner](data, start, end, found)
            finds += disjoint(found)
        return finds

    # The scanner is its own last probe, for writers that escape plain ASCII: Go does `<` and `&`, .NET `+` and `'`.
    cues = tuple(b"\\u00%d" % digit for digit in range(2, 8))

    def look(self, data: bytes, start: int, end: int, finds: list[Find]) -> int:
        """Scans the words around the escape again, decoded."""
        before = max(start - _CONTEXT, 0)
        first = before - len(data[max(before - _LONGEST_WORD, 0) : before].translate(_BREAKS).rpartition(b" ")[2])
        stop = rest.end() if (rest := _REST_OF_WORD.match(data, start + _CONTEXT)) else len(data)
        view = unescaped(data, first, stop, _NEEDLESS)
        finds += map(view.spanning, self.finds(bytes(view.text), unescape=False))
        return stop

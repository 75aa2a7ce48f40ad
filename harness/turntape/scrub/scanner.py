"""One pass over the bytes for all cues at once. Only where a cue stands does its probe take a closer look."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from ahocorasick_rs import BytesAhoCorasick, Implementation

from turntape.scrub.escapes import unescaped
from turntape.scrub.finds import Find

_WINDOW = 1 << 18
_FEW_CUE_BYTES = 20_000

# Some writers escape plain ASCII: Go does `<` and `&`, .NET `+` and `'`.
_NEEDLESS_CUES = [b"\\u00%d" % digit for digit in range(2, 8)]
_NEEDLESS = re.compile(rb"(?<!\\)\\++u00[2-7][0-9a-fA-F]")
_REST_OF_WORD = re.compile(rb"[^ \n]*+")
_CONTEXT = 200


class Probe(Protocol):
    @property
    def cues(self) -> Iterable[bytes]:
        """Literals, in any case, without one of which there is nothing to find."""

    def look(self, data: bytes, start: int, end: int, finds: list[Find]) -> int:
        """Adds what it finds at the cue `data[start:end]`. Returns the offset before which it need not look again."""


class Scanner:
    def __init__(self, probes: Sequence[Probe]) -> None:
        pairs = [(cue.lower(), index) for index, probe in enumerate(probes) for cue in probe.cues]
        pairs = list(dict.fromkeys(pairs)) + [(cue, -1) for cue in _NEEDLESS_CUES]
        cues = [cue for cue, _ in pairs]
        self._owners = [owner for _, owner in pairs]
        self._looks = [probe.look for probe in probes]
        self._overlap = max(map(len, cues))
        # A DFA is the fastest to run, but too big for the values that a dump of thousands of secrets teaches.
        few = sum(map(len, cues)) < _FEW_CUE_BYTES
        self._cues = BytesAhoCorasick(cues, implementation=Implementation.DFA if few else Implementation.ContiguousNFA)

    def finds(self, data: bytes, *, unescape: bool = True) -> list[Find]:
        """In no order, and perhaps overlapping."""
        finds: list[Find] = []
        owners, looks = self._owners, self._looks
        reached: dict[int, int] = {}
        for base in range(0, len(data), _WINDOW):
            window = data[base : base + _WINDOW + self._overlap].lower()
            for cue, start, end in self._cues.find_matches_as_indexes(window, overlapping=True):
                owner = owners[cue]
                if start >= _WINDOW or base + start < reached.get(owner, 0):
                    continue
                if owner >= 0:
                    reached[owner] = looks[owner](data, base + start, base + end, finds)
                elif unescape:
                    reached[owner] = stop = _end_of_word(data, base + start + _CONTEXT)
                    finds += self._behind_escapes(data, reached.get(-2, 0), base + start, stop)
                    reached[-2] = base + start
        return finds

    def _behind_escapes(self, data: bytes, floor: int, cue: int, end: int) -> Iterator[Find]:
        before = max(cue - _CONTEXT, 0)
        start = max(data.rfind(b" ", floor, before), data.rfind(b"\n", floor, before), floor)
        view = unescaped(data, start, end, _NEEDLESS)
        return map(view.spanning, self.finds(bytes(view.text), unescape=False))


def _end_of_word(data: bytes, offset: int) -> int:
    rest = _REST_OF_WORD.match(data, offset)
    return rest.end() if rest else len(data)

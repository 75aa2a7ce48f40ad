"""Finds many literals in one pass, a window at a time, so that memory does not grow with the input."""

from collections.abc import Iterator, Sequence

from ahocorasick_rs import BytesAhoCorasick, Implementation

_WINDOW = 1 << 18
_FEW_BYTES = 20_000


class Cues:
    def __init__(self, literals: Sequence[bytes], *, any_case: bool = False) -> None:
        self._any_case = any_case
        self._overlap = max(map(len, literals))
        # A DFA is the fastest to run, but too big for the values that a dump of thousands of secrets teaches.
        form = Implementation.DFA if sum(map(len, literals)) < _FEW_BYTES else Implementation.ContiguousNFA
        self._automaton = BytesAhoCorasick([cue.lower() if any_case else cue for cue in literals], implementation=form)

    def windows(self, data: bytes) -> Iterator[list[tuple[int, int, int]]]:
        """For each window, the index, start and end of each literal that starts in it, by their ends."""
        for base in range(0, len(data), _WINDOW):
            window = data[base : base + _WINDOW + self._overlap]
            hits = self._automaton.find_matches_as_indexes(
                window.lower() if self._any_case else window, overlapping=True
            )
            yield [(cue, base + start, base + end) for cue, start, end in hits if start < _WINDOW]

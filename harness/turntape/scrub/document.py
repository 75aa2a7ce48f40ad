"""One stored file, searched any number of times and then rewritten once."""

import codecs
import re
from collections.abc import Callable
from itertools import chain

from turntape.scrub.deltas import Deltas
from turntape.scrub.escapes import AFTER_BREAK
from turntape.scrub.finds import Find, disjoint, replaced

_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_AFTER_WORD = re.compile(rf"(?<=[\w.@/-])(?!{AFTER_BREAK})".encode()).match
_BEFORE_WORD = re.compile(rb"[\w@%-]|\\*+/").match


class Document:
    def __init__(self, stored: bytes) -> None:
        self.stored = self.data = stored
        self.wide = _WIDE.get(stored[:2]) if b"\0" in stored[:256] else None
        if self.wide:
            self.data = stored[: len(stored) & ~1].decode(self.wide, "surrogatepass").encode(errors="surrogatepass")
        self.finds: list[Find] = []
        self.crowded = False
        self._deltas: Deltas | None = None

    def search(self, finder: Callable[[bytes], list[Find]]) -> None:
        def watched(text: bytes) -> list[Find]:
            finds = finder(text)
            self.crowded = self.crowded or any(_parts_a_word(text, find) for find in finds)
            return finds

        self._deltas = self._deltas or Deltas(self.data)
        self.finds = disjoint(chain(self.finds, self._deltas.search(watched)))

    def rewritten(self, placeholder: Callable[[Find], bytes], cuts: list[int]) -> tuple[bytes, list[int]]:
        self._deltas = None  # Up to a copy of the stream, which must go before the next is made.
        if not self.finds:
            return self.stored, cuts
        data, moved = replaced(self.data, ((find, placeholder(find)) for find in self.finds), cuts)
        if self.wide:
            data = data.decode(errors="surrogatepass").encode(self.wide, "surrogatepass")
            data += self.stored[len(self.stored) & ~1 :]
            moved = [cut * len(data) // len(self.stored) for cut in cuts]
        return data, moved


def _parts_a_word(text: bytes, find: Find) -> object:
    """Whether its placeholder would set the text next to it free, as a word that a rule may then find."""
    opening = find.kind.placeholder[:1]
    if text[find.end : find.end + 1].isalnum():
        return True
    return opening in "</" and (_AFTER_WORD(text, find.start) or (opening == "<" and _BEFORE_WORD(text, find.end)))

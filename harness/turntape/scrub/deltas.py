"""Rejoins text that a CLI streams in pieces, since a secret can be cut anywhere. A new CLI adds a row to WIRES."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator

from turntape.scrub.escapes import STRING
from turntape.scrub.finds import Find, Kind, View, disjoint

_SPACE = ord(" ")


class _Pieces(View):
    """One streamed text, still escaped, after the quote that would open it."""

    def __init__(self) -> None:
        super().__init__(b'"')

    def takes(self, piece: bytes) -> bool:
        return True

    def scattered(self, find: Find) -> Iterator[Find]:
        """The first piece gets the placeholder, and the others lose their part."""
        start, kind = find.start, find.kind
        while start < find.end:
            following = bisect_right(self.offsets, start)
            end = min(find.end, self.offsets[following]) if following < len(self.offsets) else find.end
            source = self.source(start)
            yield Find(source, source + end - start, kind, find.value)
            start, kind = end, Kind(kind.rule, "")


class _Snapshots(_Pieces):
    """A text that is sent whole each time it grows, so an early copy can end inside a secret."""

    def takes(self, piece: bytes) -> bool:
        return piece.startswith(self.text[1:])

    def add(self, piece: bytes, source: int) -> None:
        self.text[1:] = piece
        self.offsets.append(len(self.text))
        self.sources.append(source - 1)

    def scattered(self, find: Find) -> Iterator[Find]:
        for copy in range(bisect_right(self.offsets, find.start), len(self.offsets)):
            source = self.sources[copy]
            yield Find(source + find.start, source + min(find.end, self.offsets[copy]), find.kind, find.value)


class Wire:
    """`mark` is in each record that holds a piece, `key` names the piece, and the `ids` tell one text from another.

    A record with `stop` in it ends the text that has its ids.
    """

    def __init__(self, mark: str, key: str, ids: str = "", stop: str = "", text: type[_Pieces] = _Pieces) -> None:
        self.present = re.compile(mark.encode()).search
        self.records = re.compile((f"{mark}|{stop}()" if stop else mark).encode()).search
        self.piece = re.compile(rf'"(?:{key})": ?"({STRING})'.encode()).search
        self.ids = re.compile((rf'"(?:{ids})": ?([^,}}\s]++)' if ids else r"\A(?!)").encode()).findall
        self.text = text


# fmt: off
WIRES = [
    # Claude
    Wire('"content_block_delta"', "text|thinking|partial_json", "index|parent_tool_use_id",
         stop='"content_block_st(?:art|op)"'),
    # Codex app-server, whose methods end in /delta or Delta
    Wire(r'elta"(?<=[\w/][dD]elta")(?<!_delta")(?!:)', "delta", "method|itemId|summaryIndex|contentIndex"),
    # Copilot
    Wire(r'"assistant\.(?:message|reasoning|tool_call)_delta"', "deltaContent|inputDelta",
         "messageId|reasoningId|toolCallId"),
    Wire(r'"tool\.shell_output"', "text", "toolCallId|stream"),
    Wire(r'"tool\.execution_partial_result"', "partialOutput", "toolCallId", text=_Snapshots),
    # Gemini
    Wire('"delta": ?true', "content", stop='"(?:tool_use|result)"'),
]
# fmt: on


class Deltas:
    """The streamed texts of one stream."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._texts: list[_Pieces] = []
        self._edges = [self._rejoin(wire) for wire in WIRES if wire.present(data)]

    def search(self, finder: Callable[[bytes], list[Find]]) -> list[Find]:
        """What `finder` finds in the stream, with each piece judged only as part of its whole text."""
        found = finder(self._data)
        for edges in self._edges:
            found = [find for find in found if not bisect_right(edges, find.start) % 2]
        for text in self._texts:
            for find in disjoint(finder(bytes(text.text) + b'"')):
                find.start, find.end = max(find.start, 1), min(find.end, len(text.text))
                found += text.scattered(find)
        return found

    def _rejoin(self, wire: Wire) -> "array[int]":
        """Returns where each piece starts and ends."""
        data, edges, end = self._data, array("q"), 0
        texts: dict[tuple[bytes, ...], _Pieces] = {}
        while mark := wire.records(data, end):
            start = data.rfind(b"\n", 0, mark.start()) + 1
            closing = b"\n"
            if data[start] == _SPACE and data.find(b"{", start, mark.start()) < 0:  # pretty-printed
                start, closing = max(data.rfind(b"\n{", end, start), end), b"\n}"
            if (end := data.find(closing, mark.end())) < 0:
                end = len(data)
            ids = tuple(wire.ids(data, start, end))
            if mark.lastindex:
                texts.pop(ids, None)
            elif piece := wire.piece(data, start, end):
                if (text := texts.get(ids)) is None or not text.takes(piece[1]):
                    text = texts[ids] = wire.text()
                    self._texts.append(text)
                text.add(piece[1], piece.start(1))
                edges.extend(piece.span(1))
        return edges

"""Rejoins text that a CLI streams in pieces, since a secret can be cut anywhere. A new CLI adds a row to WIRES."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import chain

from turntape.scrub.cues import Cues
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
    """One of the `marks` is in each record that holds a piece under `key`. The `ids` tell one text from another.

    A record with one of the `stops` in it ends the text that has its ids.
    """

    def __init__(self, marks: str, key: str, ids: str = "", stops: str = "", text: type[_Pieces] = _Pieces) -> None:
        self.marks = dict.fromkeys(marks.split(), False) | dict.fromkeys(stops.split(), True)
        self.piece = re.compile(rf'"(?:{key})": ?"({STRING})'.encode()).search
        self.ids = re.compile((rf'"(?:{ids})": ?([^,}}\s]++)' if ids else r"\A(?!)").encode()).findall
        self.text = text


# fmt: off
WIRES = [
    # Claude
    Wire('type":"content_block_delta"', "text|thinking|partial_json", "index|parent_tool_use_id",
         stops='type":"content_block_start" type":"content_block_stop"'),
    # Codex app-server
    Wire('/delta" /textDelta" /summaryTextDelta" /outputDelta"', "delta", "method|itemId|summaryIndex|contentIndex"),
    # Copilot
    Wire('.message_delta" .reasoning_delta" .tool_call_delta"', "deltaContent|inputDelta",
         "messageId|reasoningId|toolCallId"),
    Wire('tool.shell_output"', "text", "toolCallId|stream"),
    Wire('tool.execution_partial_result"', "partialOutput", "toolCallId", text=_Snapshots),
    # Gemini
    Wire('delta":true', "content", stops='type":"tool_use" type":"result"'),
]
# fmt: on
_MARKS = [
    (spaced.encode(), wire, stops)
    for wire in WIRES
    for mark, stops in wire.marks.items()
    for spaced in {mark, mark.replace(":", ": ")}
]
_CUES = Cues([mark for mark, _, _ in _MARKS])


class Deltas:
    """The streamed texts of one stream."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._texts: list[_Pieces] = []
        self._edges = array("q")
        """Where each piece starts and ends."""
        growing: dict[tuple[object, ...], _Pieces] = {}
        for wire, stops, start, end in _records(data):
            ids = (wire, *wire.ids(data, start, end))
            if stops:
                growing.pop(ids, None)
            elif piece := wire.piece(data, start, end):
                if (text := growing.get(ids)) is None or not text.takes(piece[1]):
                    text = growing[ids] = wire.text()
                    self._texts.append(text)
                text.add(piece[1], piece.start(1))
                self._edges.extend(piece.span(1))

    def search(self, finder: Callable[[bytes], list[Find]]) -> list[Find]:
        """What `finder` finds in the stream, with each piece judged only as part of its whole text."""
        found = [find for find in finder(self._data) if not bisect_right(self._edges, find.start) % 2]
        for text in self._texts:
            for find in disjoint(finder(b'%s"' % text.text)):
                find.start, find.end = max(find.start, 1), min(find.end, len(text.text))
                found += text.scattered(find)
        return found


def _records(data: bytes) -> Iterator[tuple[Wire, bool, int, int]]:
    """Each record that has a mark: its wire, whether it stops a text, and its start and end."""
    ends = dict.fromkeys(WIRES, 0)
    for cue, at, _ in chain.from_iterable(_CUES.windows(data)):
        _, wire, stops = _MARKS[cue]
        if at < (end := ends[wire]):
            continue
        start, closing = data.rfind(b"\n", 0, at) + 1, b"\n"
        if data[start] == _SPACE and data.find(b"{", start, at) < 0:  # pretty-printed
            start, closing = max(data.rfind(b"\n{", end, start), end), b"\n}"
        if (end := data.find(closing, at)) < 0:
            end = len(data)
        ends[wire] = end
        yield wire, stops, start, end

"""Rejoins text that a CLI streams in pieces, since a secret can be cut anywhere. A new CLI adds a row to WIRES."""

import re
from array import array
from bisect import bisect_right

from turntape.scrub.escapes import STRING
from turntape.scrub.finds import View


class Wire:
    """`mark` is in each record that holds a piece, `key` names the piece, and the `ids` tell one text from another.

    A record with `stop` in it ends the text that has its ids.
    """

    def __init__(self, mark: str, key: str, ids: str = "", stop: str = "") -> None:
        self.present = re.compile(mark.encode()).search
        self.records = re.compile((f"{mark}|{stop}()" if stop else mark).encode()).search
        self.piece = re.compile(rf'"(?:{key})": ?"({STRING})'.encode()).search
        self.ids = re.compile((rf'(?:{ids})": ?([^,}}\s]++)' if ids else r"\A(?!)").encode()).findall


# fmt: off
WIRES = [
    # Claude
    Wire('"content_block_delta"', "text|thinking|partial_json", '"index|"parent_tool_use_id',
         stop='"content_block_st(?:art|op)"'),
    # Codex app-server
    Wire(r'elta"(?:(?<=/delta")|(?<=[a-z]Delta"))(?!:)', "delta", '"(?:method|itemId|summaryIndex|contentIndex)'),
    # Copilot
    Wire(r'"assistant\.(?:message|reasoning|tool_call)_delta"', "deltaContent|inputDelta",
         '"(?:messageId|reasoningId|toolCallId)'),
    Wire(r'"tool\.(?:shell_output|execution_partial_result)"', "text|partialOutput", '"(?:type|toolCallId|stream)'),
    # Gemini
    Wire('"delta": ?true', "content", stop='"(?:tool_use|result)"'),
]
# fmt: on


class Deltas:
    """The streamed texts of one stream. Each is still escaped, and stands in quotes like the string it is."""

    def __init__(self, data: bytes) -> None:
        self.texts: list[View] = []
        self._edges = [self._rejoin(data, wire) for wire in WIRES if wire.present(data)]

    def hold(self, offset: int) -> bool:
        """Whether this offset of the stream is in a piece."""
        return any(bisect_right(edges, offset) % 2 for edges in self._edges)

    def _rejoin(self, data: bytes, wire: Wire) -> "array[int]":
        edges = array("q")
        texts: dict[tuple[bytes, ...], View] = {}
        end = 0
        while mark := wire.records(data, end):
            # Records start at the margin, also when they are pretty-printed.
            start = max(data.rfind(b"\n{", end, mark.start()), end)
            end = data.find(b"\n{", mark.end())
            end = len(data) if end < 0 else end
            ids = tuple(wire.ids(data, start, end))
            if mark.lastindex:
                texts.pop(ids, None)
            elif piece := wire.piece(data, start, end):
                if (text := texts.get(ids)) is None:
                    text = texts[ids] = View(b'"')
                    self.texts.append(text)
                text.add(piece[1], piece.start(1))
                edges.extend(piece.span(1))
        return edges

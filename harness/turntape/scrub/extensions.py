"""The user's own MCP servers, plugins, skills, commands, agents and output styles, in the records that list them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from turntape.scrub.escapes import FIELD, QUOTE, STRING, decoded, spellings
from turntape.scrub.finds import PLACEHOLDER, Find, Kind
from turntape.scrub.known import Known, as_word, in_context, is_structure
from turntape.scrub.rules import Rule
from turntape.scrub.words import BUILT_IN

RULE = "extension"
_SERVER, _PLUGIN, _SKILL, _AGENT, _STYLE = (
    Kind(RULE, word + "-{}", recurs=True) for word in ("mcp-server", "plugin", "skill", "agent", "style")
)
_DETAIL = Kind(RULE, "<redacted>")

_RECORDS = (
    "init control_response commands_changed session.skills_loaded session.mcp_servers_loaded"
    " session.custom_agents_updated session.extensions_loaded"
)
_LISTS = {
    **dict.fromkeys([b"mcp_servers", b"mcpServers", b"servers"], _SERVER),
    **dict.fromkeys([b"plugins", b"plugin_errors", b"extensions"], _PLUGIN),
    **dict.fromkeys([b"skills", b"commands", b"slash_commands", b"terminal_slash_commands"], _SKILL),
    **dict.fromkeys([b"output_style", b"available_output_styles"], _STYLE),
    b"agents": _AGENT,
}
_NAME_KEYS = (b"name", b"commandName", b"plugin")
_PUBLIC_KEYS = (b"status", b"model", b"transport", b"type", b"scope", b"source", b"error", b"descriptionEnding")

# Closing quotes and brackets are optional, so that a record that was cut short is still read.
_TEXT = rf'"{STRING}"?'
_NESTED = r"[\[{][^\]}]*+[\]}]?"
for _ in range(8):
    _NESTED = rf'[\[{{](?:[^"\[\]{{}}]++|{_TEXT}|{_NESTED})*+[\]}}]?'
_TAGGED = re.compile(rb'type": ?\Z')
_NEXT_RECORD = re.compile(rb'\{(?:(?<=\n\{)|(?:(?<=,\{)|(?<=[,\s]\s\{))\s*+"type")')
_LIST = re.compile(b'"(%s)": ?(%s)' % (b"|".join(_LISTS), rf"(?=\[){_NESTED}|{_TEXT}".encode()))
_ITEM = re.compile(rf"{_TEXT}|(?=\{{){_NESTED}".encode())
_VALUE = re.compile(rf'(?:"({STRING})": ?)?"({STRING})(?:"(:)?)?'.encode())
_MARKED_BUILT_IN = re.compile(rb'"builtin": ?true|"(?:source|path)": ?"built-?in"')
_MARKED_OWN = re.compile(rb'\((?:user|project)\)"|"source": ?"(?:user|project|personal)')
_NAMED = in_context(
    rf"(?i:mcp)(?:__?|: | client for `| server ['`]| server {QUOTE})|mcpServers{QUOTE}: ?\{{{QUOTE}|mcp_servers\."
    rf"|(?:skills|agents|plugins|commands)/|{QUOTE}/|Launching skill: "
    rf"|(?i:(?:server|skill|plugin)(?:_?(?:display_?)?name)?|(?:command|agent)_?(?:name|type)){FIELD}"
)
_TOOL = in_context(rf'"(?:name|toolName){FIELD}')


class Inventory:
    cues = tuple(f'"{name}"'.encode() for name in _RECORDS.split())

    def look(self, data: bytes, start: int, end: int, finds: list[Find]) -> int:
        if not _TAGGED.search(data, max(start - 8, 0), start):
            return start
        stop = following.start() if (following := _NEXT_RECORD.search(data, end)) else len(data)
        # Lists stand before the tag only where a tool has sorted the keys.
        floor = max(start - 65536, 0)
        first = max(data.rfind(b"\n{", floor, start), floor)
        first = max(data.rfind(b'"type"', first, start), first)
        for found in _LIST.finditer(data, first, stop):
            at = found.start(2)
            finds += [Find(at + own.start, at + own.end, own.kind, own.value) for own in _own(found[1], found[2])]
        return stop


class _Server(Rule):
    """A server that is named where it is used, whether or not a list named it."""

    def __init__(self, cues: list[str], pattern: str) -> None:
        super().__init__(RULE, cues, pattern, _SERVER.placeholder, recurs=True)

    def look(self, data: bytes, start: int, end: int, finds: list[Find]) -> int:
        found: list[Find] = []
        reached = super().look(data, start, end, found)
        finds += [find for find in found if find.value not in BUILT_IN]
        return reached


_SOON = r"[^\n]{0,200}?"
PROBES = (
    Inventory(),
    _Server(["mcp__"], r"mcp__((?:[A-Za-z0-9-]|_(?!_)){1,128}+)__"),
    _Server(['"mcp_tool_call"', '"mcpToolCall"'], rf'{_SOON}"server": ?"(?!")({STRING})'),
    _Server(['"tool_name"'], r'"tool_name": ?"mcp_([A-Za-z0-9-]++)_'),
    _Server(["\nmcp: "], r"\nmcp: ([\w.-]++)/"),
    _Server(['"session.mcp_server_'], rf'{_SOON}"serverName": ?"(?!")({STRING})'),
    _Server(['"mcpServer/startupStatus/'], rf'{_SOON}"name": ?"(?!")({STRING})'),
)


def in_tool_name(name: str) -> str:
    """A server's name as Claude writes it in `mcp__NAME__tool`."""
    return re.sub(r"[^\w-]", "_", name)


def mentions(kind: Kind, name: str) -> Iterator[Known]:
    """A name of one word, such as `memory`, is replaced only where the context shows a name."""
    compound = len(name) > 5 and not name.isalpha()
    yield Known(spellings(name) | spellings(in_tool_name(name)), kind, name, as_word if compound else _is_mention)


def _is_mention(data: bytes, start: int, end: int) -> object:
    # Copilot calls a server's tool NAME-tool.
    named = _NAMED(data, start, end) or (data[end : end + 1] == b"-" and _TOOL(data, start, end))
    return named and not is_structure(data, start, end)


@lru_cache(maxsize=32)
def _own(key: bytes, listing: bytes) -> list[Find]:
    finds = []
    for item in _ITEM.finditer(listing):
        values = [value for value in _VALUE.finditer(listing, *item.span()) if value[2] and not value[3]]
        name = next((value[2] for value in values if value[1] in _NAME_KEYS or item[0][:1] == b'"'), b"")
        known = decoded(name) in BUILT_IN
        if _MARKED_BUILT_IN.search(item[0]) or (known and not _MARKED_OWN.search(item[0])):
            continue
        for value in values:
            text = decoded(value[2])
            if PLACEHOLDER.fullmatch(text) or (value[1] in _PUBLIC_KEYS and "@" not in text):
                continue
            if value[2] != name:
                finds.append(Find(*value.span(2), _DETAIL))
            elif not known:
                finds.append(Find(*value.span(2), _LISTS[key], text))
    return finds

"""Reads a line of a two-way protocol: Claude's control protocol, or the JSON-RPC of Codex's app-server."""

import json
import re
from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# `role` is request, reply or notice. Two messages agree when their labels do, so a label leaves out what a caller is
# free to change: its prompt, its settings and its own ids. `id` is the JSON of the id, if there is one.
Message = namedtuple("Message", ("role", "label", "id"))

CONTROL_HANDSHAKE = "the control request `initialize`"
HANDSHAKES = (CONTROL_HANDSHAKE, "the request `initialize`")
KEEP_ALIVE = "a `keep_alive` message"
_DECIDING = ("behavior", "decision", "permissionDecision", "action")


def read_message(line: bytes) -> Message:
    try:
        record = json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        record = None
    match record:
        case {"type": "control_request", "request_id": number, "request": {"subtype": method}}:
            return Message("request", f"the control request `{_name(method)}`", _token(number))
        case {"type": "control_response", "response": {"request_id": number} as reply}:
            return _reply(number, reply.get("response"), failed=reply.get("subtype") == "error")
        case {"type": kind}:
            return Message("notice", f"a `{_name(kind)}` message", _token(record.get("uuid")))
        case {"method": method, "id": number, "params": {"outputSchema": dict()}}:
            return Message("request", f"the request `{_name(method)}` with a schema", _token(number))
        case {"method": method, "id": number}:
            return Message("request", f"the request `{_name(method)}`", _token(number))
        case {"method": method}:
            return Message("notice", f"the notification `{_name(method)}`", None)
        case {"id": number}:
            return _reply(number, record.get("result"), failed="error" in record)
    return Message("notice", "a line that is no message of the protocol", None)


def readdressed(reply: bytes, old: bytes, new: bytes) -> bytes:
    """The reply with another id, and every other byte as it was. The id's value may occur elsewhere in it too."""
    if old != new:
        for found in re.finditer(rb'id"\s*:\s*("(?:[^"\\]|\\.)*"|[-+.\w]+)', reply):
            changed = reply[: found.start(1)] + new + reply[found.end(1) :]
            if read_message(changed).id == new:
                return changed
    return reply


def empty_success(request: Message) -> bytes:
    return b'{"type":"control_response","response":{"subtype":"success","request_id":%s,"response":{}}}\n' % request.id


def _reply(number: "Any", body: "Any", *, failed: bool) -> Message:
    tables = (body, body.get("hookSpecificOutput")) if isinstance(body, dict) else ()
    values = [table[key] for table in tables if isinstance(table, dict) for key in _DECIDING if key in table]
    values += ["interrupt"] if tables and body.get("interrupt") is True else []
    # Codex's longer decisions are objects whose one key names them.
    decision = ", ".join(_name(next(iter(it), "") if isinstance(it, dict) else it) for it in values)
    what = "an error" if failed else f"the decision `{decision}`" if decision else "a result"
    return Message("reply", f"{what} for request {_name(number)}", _token(number))


def _token(value: "Any") -> bytes | None:
    return None if value is None else json.dumps(value).encode()


def _name(value: "Any") -> str:
    """Safe to print, whatever the line held."""
    return json.dumps(value).strip('"')[:100]

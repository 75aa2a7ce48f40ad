"""An entry's snapshot: its events and verdict as last accepted. This is the one comparison with them."""

import os
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import msgspec

from turntape.entry import Entry
from turntape.errors import DamagedEntry
from turntape_parsers import CLIS, Parser, load_json, to_json
from turntape_parsers.events import Event

Reading = dict[str, Any]
"""`verdict`, `events`, and the `event_types` that the turntape which wrote it could give; all plain data."""

EVENT_TYPES = sorted(str(kind.__struct_config__.tag) for kind in Event.__subclasses__())
_MOST_CHANGES = 8


def reading_of(entry: Entry) -> Reading:
    """How turntape reads the entry today."""
    stdout, stderr = entry.stdout, entry.stderr
    if entry.cli not in CLIS:
        return {"verdict": None, "event_types": [], "events": []}
    parser = Parser(entry.cli, entry.argv, entry.manifest.started_at)
    events = parser.feed(stdout)
    parser.feed_stderr(stderr)
    events += parser.close(entry.exit_code)
    reading: Reading = msgspec.to_builtins({"verdict": parser.verdict, "event_types": EVENT_TYPES, "events": events})
    return reading


def serialised(reading: Reading) -> str:
    """JSON with a line for each event, so that a diff shows the events that changed."""
    verdict = to_json(reading["verdict"], indent=2).replace("\n", "\n  ")
    events = ",".join(f"\n    {to_json(event)}" for event in reading["events"])
    types = to_json(reading["event_types"])
    return f'{{\n  "verdict": {verdict},\n  "event_types": {types},\n  "events": [{events}\n  ]\n}}\n'


def stored_text(entry: Entry) -> str | None:
    try:
        return _inside(entry).read_text("utf-8-sig")
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise DamagedEntry(f"{entry.snapshot_path}: {error}") from None


def accept(entry: Entry, text: str | None = None) -> None:
    """Makes today's reading the entry's snapshot. The entry itself is not touched."""
    path = _inside(entry)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("x", encoding="utf-8") as file:
            file.write(text or serialised(reading_of(entry)))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def changes(stored: str, current: str) -> list[str]:
    """A line for each difference between two serialised readings. What a later turntape only adds is none."""
    if stored == current:
        return []
    try:
        old, new = load_json(stored), load_json(current)
        old_events, verdict = old["events"], _known(new["verdict"], old["verdict"])
        new_events = [event for event in new["events"] if event["type"] in old["event_types"]]
        found = _differences("verdict", old["verdict"], verdict) + _event_changes(old_events, new_events, new["events"])
    except (ValueError, KeyError, TypeError) as error:
        return [f"the snapshot cannot be read: {error!r}"]
    return found[:_MOST_CHANGES] + [f"and {len(found) - _MOST_CHANGES} more"] * (len(found) > _MOST_CHANGES)


def _event_changes(old: list[Any], new: list[Any], unfiltered: list[Any]) -> list[str]:
    # A record that was unknown when the snapshot was accepted, and is read now, is an addition too.
    unknown_now = {event["line"] for event in unfiltered if event["type"] == "unknown"}
    learnt = {event["line"] for event in old if event["type"] == "unknown"} - unknown_now
    old, new = ([event for event in events if event["line"] not in learnt] for events in (old, new))
    places = ([(event["line"], event["type"]) for event in events] for events in (old, new))
    found = []
    for action, old_start, old_end, new_start, new_end in SequenceMatcher(None, *places, autojunk=False).get_opcodes():
        before, after = old[old_start:old_end], new[new_start:new_end]
        if action != "equal":
            found += [f"event gone: {_short(event)}" for event in before]
            found += [f"event added: {_short(event)}" for event in after]
            continue
        for was, now in zip(before, after, strict=True):
            if len(found) <= _MOST_CHANGES:
                found += _differences(f"line {was['line']} {was['type']}", was, _known(now, was))
    return found


def _known(new: Any, old: Any) -> Any:
    """`new` without the keys that `old` did not have. Values that came from the CLI are compared whole."""
    if not (isinstance(new, dict) and isinstance(old, dict)):
        return new
    ours = ("verdict", "usage", "evidence")
    return {key: _known(value, old[key]) if key in ours else value for key, value in new.items() if key in old}


def _differences(label: str, old: Any, new: Any) -> list[str]:
    if old == new:
        return []
    from deepdiff import DeepDiff

    tree = DeepDiff(old, new, view="tree", ignore_private_variables=False, threshold_to_diff_deeper=0)
    found = [
        f"{'.'.join([label, *map(str, level.path(output_format='list'))])}: {_short(level.t1)} -> {_short(level.t2)}"
        for levels in tree.values()
        for level in levels
    ]
    return sorted(found)


def _short(value: Any) -> str:
    text = to_json(value) if isinstance(value, dict | list | str | int | float | None) else "(absent)"
    return text if len(text) <= 80 else f"{text[:80]}..."


def _inside(entry: Entry) -> Path:
    path = entry.snapshot_path
    if any(part.is_symlink() for part in (path, *path.parents[:3])):
        raise DamagedEntry(f"{path}: a symbolic link could lead out of the corpus")
    return path

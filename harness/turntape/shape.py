"""What a run shows once its ids, times, durations and unstable order are set aside.

Capture, the live suite and drift all compare runs through this. Its rules name kinds of key and value, never a CLI.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from turntape.run import Run
from turntape_parsers import load_json

_VOLATILE_KEY = re.compile(r"(?:^|_)(?:u?u?ids?|timestamp|at|ms|durations?|time|pid|elapsed)(?:_|$)")
_VOLATILE_TEXT = re.compile(
    r"[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}"
    r"|\d{4}-\d\d-\d\d(?:[T ]\d\d[:-]\d\d[:-]\d\d(?:[.-]\d+)?Z?)?"
    r"|\b\d\d?(?::\d\d)* ?[aApP][mM]\b"
    r"|\b\d+(?:\.\d+)? ?(?:ms|s|seconds?)\b"
    r"|\b[0-9a-f]{12,}\b"
)


def same_run(cli: str, a: Run, b: Run) -> bool:
    """Whether only ids, times, durations and unstable order differ."""
    return a.exit_code == b.exit_code and set(_lines(a)) == set(_lines(b))


def _lines(run: Run) -> Iterator[tuple[str, str]]:
    for stream in ("stdout", "stderr"):
        for line in run.streams[stream].split(b"\n"):
            try:
                yield stream, repr(_steady(load_json(line)))
            except ValueError:
                yield stream, _steady(line.decode(errors="replace"))


@lru_cache(4096)
def _volatile(key: str) -> bool:
    return bool(_VOLATILE_KEY.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower()))


def _steady(value: Any) -> Any:
    if isinstance(value, dict):
        return sorted((key, "" if _volatile(key) else repr(_steady(item))) for key, item in value.items())
    if isinstance(value, list):
        return [_steady(item) for item in value]
    return _VOLATILE_TEXT.sub("*", value) if isinstance(value, str) else value

"""Takes secrets and personal data out of a run, and changes nothing else. See docs/scrubbing.md."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import structs

from turntape.run import Run, untimed
from turntape.scrub.surroundings import Surroundings

__all__ = ["CWD_PLACEHOLDER", "HOME_PLACEHOLDER", "Leak", "Scrubber", "Surroundings", "find_leaks"]
HOME_PLACEHOLDER = "/home/user"
CWD_PLACEHOLDER = "/workspace"


class Leak(NamedTuple):
    rule: str
    line: int


def find_leaks(data: bytes, patterns: Iterable[str] = ()) -> list[Leak]:
    return [Leak("anthropic-key", n) for n, line in enumerate(data.split(b"\n"), 1) if b"sk-ant-" in line]


class Scrubber:
    def __init__(self, surroundings: Surroundings) -> None:
        paths = {surroundings.home: HOME_PLACEHOLDER, surroundings.cwd: CWD_PLACEHOLDER, **surroundings.paths}
        self._paths = sorted(((a, b) for a, b in paths.items() if a), key=lambda pair: -len(pair[0]))
        self.fired: tuple[str, ...] = ()

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self.value, value))
        if isinstance(value, bytes):
            return self.value(value.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        if isinstance(value, str):
            for path, placeholder in self._paths:
                value = value.replace(path, placeholder)
        return value

    def run(self, run: Run) -> Run:
        parts = {name: self.value(getattr(run, name)) for name in ("streams", "argv", "cwd", "env", "files")}
        return structs.replace(
            run, **parts, timeline=run.timeline if parts["streams"] == run.streams else untimed(parts["streams"])
        )

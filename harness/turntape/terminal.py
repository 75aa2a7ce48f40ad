"""Everything that turntape itself prints goes through here, so that captured text stays text."""

import os
import re
from collections.abc import Iterable
from typing import Any, TypeVar

import click

from turntape_parsers import to_json

T = TypeVar("T")

# C0 and C1 controls except tab and newline, the bidirectional overrides, and lone surrogates.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """The text with each character that a terminal would act on written as its escape."""
    return text if text.isprintable() else re.sub(_UNSAFE, lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "", *, colour: str | None = None, err: bool = False) -> None:
    text = printable(text)
    click.echo(click.style(text, fg=colour) if colour and not os.environ.get("NO_COLOR") else text, err=err)


def say_json(value: Any) -> None:
    click.echo(to_json(value, indent=2))


def progress(items: Iterable[T], total: int, description: str) -> Iterable[T]:
    """The items, with a progress bar on stderr if that is a terminal."""
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(items, description, total, console=console, transient=True, disable=not console.is_terminal)

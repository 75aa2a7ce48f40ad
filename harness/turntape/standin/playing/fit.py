"""Whether a call fits an entry. Wrappers send flags of their own, so only what shapes the output has to agree."""

from __future__ import annotations

from turntape_parsers._calls import read_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Shape = dict[str, Any]
    Listed = tuple[str, Shape]


class Refusal(Exception):
    """The caller did something that the stand-in has no recording for."""


def shape_of(grammar: dict[str, Any] | None, argv: Sequence[str]) -> Shape:
    """Of a command that has no dialect nothing is known, so any call fits it."""
    if grammar is None:
        return {}
    subcommand, output_format, schema, two_way = read_call(grammar, argv)
    subcommand = "--help" if "--help" in argv[:2] or "-h" in argv[:2] else subcommand
    return {"subcommand": subcommand, "output format": output_format, "schema": schema, "two-way stdin": two_way}


def differences(call: Shape, entry: Shape) -> list[str]:
    """A two-way caller can play a one-way entry. The reverse would wait for input that never comes."""
    return [
        f"it has {_phrase(key, value)} and the call has {_phrase(key, call[key])}"
        for key, value in entry.items()
        if call[key] != value and (value or key != "two-way stdin")
    ]


def misfit(call: Shape, offered: Sequence[Listed], used_up: Sequence[Listed], others: Sequence[Listed]) -> Refusal:
    """Says why none of the `offered` entries will do, and which `others` of the corpus would."""
    if offered:
        lines = [f"{name} does not fit: {'; '.join(differences(call, shape))}." for name, shape in offered]
    elif used_up:
        lines = [f"One call too many: the last entry, {used_up[-1][0]}, has been played. Give it more, or `repeat`."]
    else:
        return Refusal("This CLI was called, and the stand-in was given no entry for it.")
    if fitting := [name for name, shape in others if not differences(call, shape)]:
        from difflib import get_close_matches

        nearest = get_close_matches((offered or used_up[-1:])[0][0], fitting, cutoff=0)
        lines += ["The nearest entries that fit this call:", *(f"  {name}" for name in nearest)]
    elif others:
        lines.append("No entry of this version fits this call. Make one with `turntape record --shim`.")
    return Refusal("\n".join(lines))


def holds_prompt(grammar: dict[str, Any] | None, argv: Sequence[str]) -> bool | None:
    """Whether the prompt is among the arguments. None if a word could be either that or an option's value."""
    if grammar is None:
        return True
    marks = grammar["marks"]
    valued = {*grammar["valued"], *(mark[0] for mark in marks if isinstance(mark, tuple) and mark[0][0] == "-")}
    found: bool | None = False
    for before, word in zip(("", *argv), argv, strict=False):
        is_option = word.startswith("-") and before != "--" and " " not in word.partition("=")[0]
        if word.startswith("--prompt=") or (before in ("-p", "--prompt", "--") and not is_option):
            return True
        if not is_option and before not in valued and word not in marks:
            if " " in word:
                return True
            found = None
    return found


def _phrase(key: str, value: str | bool | None) -> str:
    return f"a {key}" if value is True else f"the {key} `{value}`" if value else f"no {key}"

"""Reads from a command line what decides the shape of the output. The stand-in loads this too, so it imports nothing.

A grammar is plain data. Each `marks` key is an option or a subcommand, alone or with the word after it, and its value
says what that sets. `valued` lists other options that take a value, so that the value is not read as a word of its own.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Grammar = dict[str, Any]


def read_call(grammar: "Grammar", argv: "Sequence[str]") -> "tuple[str | None, str, bool, bool]":
    """The subcommand, the output format, whether a schema is asked for, and whether stdin carries a protocol."""
    marks, valued = grammar["marks"], grammar["valued"]
    call: dict[str, Any] = {"subcommand": None, "format": "text", "schema": False, "two_way": False}
    is_value = past_subcommand = False
    for index, word in enumerate(argv):
        if is_value:
            is_value = False
            continue
        if word == "--":
            break
        following = argv[index + 1] if index + 1 < len(argv) else ""
        if word.startswith("-"):
            word, equals, attached = word.partition("=")
            following = attached if equals else following
            is_value = not equals and (word in valued or (word, following) in marks)
        elif past_subcommand:
            continue
        else:
            past_subcommand = True
        call.update(marks.get((word, following)) or marks.get(word) or {})
    return call["subcommand"], call["format"], call["schema"], call["two_way"]

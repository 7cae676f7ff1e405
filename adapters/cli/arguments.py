"""Fills in the user's `args`."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...models.call import CallFailed
from ...models.variables import expand

# Linux limits one argument to 128 KiB, and Windows the whole line to 32,767 characters.
MAX_ARGUMENT_BYTES = 30_000 if sys.platform == "win32" else 131_071

_FIELD = re.compile(r"\$\{\w+\}|\{\{|\}\}|\{(model|reasoning_effort|working_directory|prompt)\}")


def placeholders(args: Sequence[str]) -> set[str]:
    return {found[1] for arg in args for found in _FIELD.finditer(arg) if found[1]}


def fill(
    args: Sequence[str], values: Mapping[str, str | None], env: Mapping[str, str], base: Path | None
) -> list[str]:
    """Fill each argument in one pass, so that what goes in is never read as a placeholder."""

    def value(found: re.Match[str]) -> str:
        if found[1] is None:
            return expand(found[0], env) if found[0].startswith("$") else found[0][0]
        text = values[found[1]] or ""
        # A prompt that opens with a list would be taken for a flag.
        return " " + text if text.startswith("-") else text

    filled: list[str] = []
    for before, arg in zip(["", *args], args, strict=False):
        names = placeholders([arg])
        known = {name for name in names if values[name] is not None}
        if known == names or "prompt" in known:
            text = _FIELD.sub(value, arg)
            filled.append(text if names else _beside(text, base))
        elif before.startswith("-") and not arg.startswith("-") and not placeholders([before]):
            filled.pop()  # A flag goes with its missing value.
    return filled


def check(argv: Sequence[str]) -> None:
    """Refuse a command line that would not reach the program as it is."""
    fix = "Take {prompt} out of `args` to send it by stdin."
    if (size := max(len(os.fsencode(arg)) for arg in argv)) > MAX_ARGUMENT_BYTES:
        limit = f"the limit is {MAX_ARGUMENT_BYTES:,}"
        raise CallFailed("too_long", f"An argument has {size:,} bytes, and {limit}. {fix}")
    # Windows runs a batch file through cmd.exe, where no quoting makes these characters safe.
    if argv[0].lower().endswith((".cmd", ".bat")) and re.search(r"[&|<>^%\n]", " ".join(argv[1:])):
        why = "A batch file cannot take & | < > ^ % or a new line in an argument."
        raise CallFailed("error", f"{why} {fix}", lasting=True)


def _beside(arg: str, base: Path | None) -> str:
    """`python seat.py` must mean the file beside the config, not one in the user's project."""
    flag, equals, name = arg.partition("=") if arg.startswith("-") else ("", "", arg)
    is_path = re.fullmatch(r"[\w./\\ -]{1,200}", name) and re.search(r"[./\\]", name)
    return f"{flag}{equals}{base / name}" if base and is_path and (base / name).is_file() else arg

"""Fills in the user's `args`."""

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
        return " " + text if found.start() == 0 and text.startswith("-") else text

    filled: list[str] = []
    for before, arg in zip(["", *args], args, strict=False):
        names = placeholders([arg])
        if all(values[name] is not None for name in names) or "prompt" in names:
            text = _FIELD.sub(value, arg)
            filled.append(text if names else _beside(text, base))
        elif before.startswith("-") and not arg.startswith("-") and not placeholders([before]):
            filled.pop()  # A flag goes with its missing value.
    if (size := max((len(arg.encode()) for arg in filled), default=0)) > MAX_ARGUMENT_BYTES:
        raise CallFailed(
            "too_long",
            f"The prompt makes an argument of {size:,} bytes, and the limit is "
            f"{MAX_ARGUMENT_BYTES:,}. Take {{prompt}} out of `args` to send it by stdin.",
        )
    return filled


def _beside(arg: str, base: Path | None) -> str:
    """`python seat.py` must mean the file beside the config, not one in the user's project."""
    is_path = re.fullmatch(r"[\w./\\ -]{1,200}", arg) and re.search(r"[./\\]", arg)
    return str(base / arg) if base and is_path and (base / arg).is_file() else arg

"""Reads a command's arguments against the list of those that it allows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...models.base import clip
from ...models.evidence import Refused


@dataclass
class Flags:
    given: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    words: list[str] = field(default_factory=list[str])
    paths: list[str] = field(default_factory=list[str])
    """What came after `--`."""

    def has(self, *names: str) -> bool:
        return any(name in self.given for name in names)

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.given.get(name, [])]

    def number(self, *names: str, otherwise: int) -> int:
        value = (self.values(*names) or [str(otherwise)])[-1]
        if not re.fullmatch(r"\+?[0-9]{1,9}", value):
            raise Refused(f"{names[0]} takes a whole number, not {clip(value, 40)!r}.")
        return int(value)


def read_flags(command: str, args: Sequence[str], allowed: str) -> Flags:
    """`allowed` lists the flags. One that takes a value ends in `=`."""
    takes_value = {flag.rstrip("="): flag.endswith("=") for flag in allowed.split()}
    flags, rest = Flags(), list(args)
    while rest:
        arg = rest.pop(0)
        if arg == "--":
            flags.paths = rest
            break
        if not arg.startswith("-"):
            flags.words.append(arg)
            continue
        if arg[1:].isdigit() and takes_value.get("-n"):
            arg = f"-n{arg[1:]}"
        name, _, attached = arg.partition("=")
        if name not in takes_value and not arg.startswith("--"):
            name, attached = arg[:2], arg[2:]
            if attached and takes_value.get(name) is False:  # Several letters in one, as in -rn.
                rest.insert(0, f"-{attached}")
        if name not in takes_value or attached.startswith("-"):
            raise Refused(
                f"{command} does not allow {clip(arg, 40)!r} here. "
                f"It takes: {' '.join(takes_value) or 'no flags'}."
            )
        if takes_value[name] and not attached and not rest:
            raise Refused(f"{name} needs a value.")
        flags.given.setdefault(name, []).append(
            (attached or rest.pop(0)) if takes_value[name] else ""
        )
    return flags

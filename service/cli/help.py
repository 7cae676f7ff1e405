"""How `--help` reads: the commands in groups, examples, and values named in plain words."""

from functools import partial
from typing import Any

from typer.core import TyperCommand, TyperGroup

EXAMPLES = {
    "deliberate": 'moot deliberate "Queue or poll?" --option Queue --option Poll --dir .',
    "review": "moot review --diff main...HEAD",
    "dismiss": 'moot dismiss RUN_ID F2 --reason "The list is never empty."',
    "search": 'moot search "why did we choose a queue"',
    "outcome": "moot outcome RUN_ID adopted --write-adr",
    "show": "moot show RUN_ID",
    "view": "moot view",
    "init": "moot init",
    "doctor": "moot doctor --live",
}
"""For the everyday commands."""

_VALUES = {"bool": "", "int": "N", "float": "N", "path": "PATH"}


def _shown(plain: str, ctx: object) -> str:
    return plain


def _in_plain_words(params: list[Any], ctx: Any) -> list[Any]:
    """Typer would show each value's Python type, as in <list[str]>."""
    for param in params:
        if (shown := param.display_type_rich(ctx=ctx) or "").startswith("<"):
            plain = _VALUES.get(shown.strip("<>").split()[0], "TEXT")
            vars(param)["display_type_rich"] = partial(_shown, plain)
    return params


class PlainCommand(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _in_plain_words(super().get_params(ctx), ctx)


class PlainGroup(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _in_plain_words(super().get_params(ctx), ctx)

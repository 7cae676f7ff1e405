"""How an argument is spelt on the command line."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Flag:
    """Annotates a request's field, where its name, type or description will not do for a flag.

    Without one, `min_rounds: int` is `--min-rounds`, and its description is its help.
    """

    names: str = ""
    """Its spellings, separated by spaces."""
    help: str | None = None
    metavar: str | None = None
    positional: bool = False
    default: int | bool | None = None
    """Passed on as if the user had typed it. False makes a switch that has no `--no-` form."""
    text: bool = False
    """Taken as text whatever the field's type, for the field's own validator to read."""

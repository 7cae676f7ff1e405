"""What every value in moot is built on."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Value(BaseModel):
    """An immutable record. Validators are built on first use, to keep start-up short."""

    model_config = ConfigDict(frozen=True, defer_build=True)


def storable(text: str) -> str:
    """Drop what JSON can carry but UTF-8 files and SQL columns cannot."""
    return text.encode("utf-8", "replace").decode().replace("\0", "")


def _storable_if_text(value: object) -> object:
    return storable(value) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_storable_if_text)]
"""Text from a user or a model."""


def clip(text: str, limit: int) -> str:
    """Shorten to `limit` characters, and show that something was cut."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def one_line(text: str) -> str:
    return " ".join(text.split())


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"

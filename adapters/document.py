"""Reading JSON from a server or a program that may leave anything out."""

import json
from collections.abc import Iterator
from typing import Self, cast


class Document:
    """A JSON value in which whatever is missing, or of the wrong type, reads as empty."""

    def __init__(self, value: object = None) -> None:
        self.value = value

    @classmethod
    def parse(cls, body: bytes) -> Self:
        try:
            return cls(json.loads(body.decode("utf-8-sig", "replace")))
        except (ValueError, RecursionError):
            return cls()

    def __bool__(self) -> bool:
        return bool(self.value)

    def __getitem__(self, key: str) -> "Document":
        fields = self.value
        if not isinstance(fields, dict):
            return Document()
        return Document(cast(dict[str, object], fields).get(key))

    def __iter__(self) -> Iterator["Document"]:
        items = self.value
        return map(Document, cast(list[object], items) if isinstance(items, list) else [])

    @property
    def keys(self) -> list[str]:
        return list(cast(dict[str, object], self.value)) if isinstance(self.value, dict) else []

    @property
    def fields(self) -> list["Document"]:
        """An object's values, whatever their keys."""
        return [self[key] for key in self.keys]

    @property
    def first(self) -> "Document":
        return next(iter(self), Document())

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def amount(self) -> float | None:
        """A number that could be a count or a charge: not negative, infinite or NaN."""
        value = self.value
        if isinstance(value, bool) or not isinstance(value, int | float):
            return None
        return value if 0 <= value < 1e15 else None

    @property
    def count(self) -> int:
        return int(self.amount or 0)

    def texts(self, kind: str) -> str:
        """The text of this list's parts of one `type`, joined."""
        return "".join(part["text"].text for part in self if part["type"].text == kind)

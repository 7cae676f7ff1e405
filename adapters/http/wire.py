"""What a wire protocol must say. Each one is a module of pure functions."""

from dataclasses import dataclass
from typing import Any, Final, Literal, Protocol

from ...models.call import Prompt, Usage
from ..document import Document
from .presets import Preset

Body = dict[str, Any]
"""A request. Fields that are None, and objects left empty without them, are not sent."""

FinishReason = Literal["done", "cap", "window", "refused", "error"]


@dataclass(frozen=True)
class WireReply:
    text: str
    usage: Usage | None
    ending: FinishReason
    detail: str = ""
    """The provider's own words for how it ended."""


@dataclass(frozen=True)
class Page:
    models: list[str]
    next_query: dict[str, str] | None = None


class Wire(Protocol):
    VERSION: Final[str]
    """Added to a base_url that names no version."""
    MODELS_ROUTE: Final[str]

    def headers(self, key: str) -> dict[str, str]:
        """Names in lower case. Those with an empty value are not sent."""
        ...

    def request(self, prompt: Prompt, dialect: Preset) -> tuple[str, Body]:
        """The route and the body."""
        ...

    def reply(self, data: Document, dialect: Preset) -> WireReply: ...

    def page(self, data: Document) -> Page: ...

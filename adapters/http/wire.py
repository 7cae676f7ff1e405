"""What a wire protocol must say. Each one is a module of pure functions."""

from dataclasses import dataclass, field, replace
from typing import Any, Final, Literal, Protocol

from ...models.call import Activity, Completion, Prompt, Usage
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
    model: str = ""
    sequel: Body | None = None
    """What to add to the request to get the rest of an answer that comes in parts."""

    def followed_by(self, rest: "WireReply") -> "WireReply":
        usage = None
        if self.usage and rest.usage:
            counts = self.usage.model_dump(exclude={"charged_usd"})
            usage = Usage(**{name: n + getattr(rest.usage, name) for name, n in counts.items()})
        return replace(rest, text=self.text + rest.text, usage=usage)

    @property
    def completion(self) -> Completion:
        return Completion(text=self.text, usage=self.usage, served_by=self.model or None)


@dataclass
class Draft:
    """What a stream has said so far."""

    fields: Body = field(default_factory=Body)
    """All but the text, under the names that it has in a whole reply."""
    text: list[str] = field(default_factory=list[str])
    size: int = 0
    refusal: list[str] = field(default_factory=list[str])
    aside: bool = False
    """Set while the text that comes is a remark on the way, and not the answer."""
    finished: bool = False
    """The model has stopped, so the stream may end here."""
    closed: bool = False
    """Nothing more will come."""

    def keep(self, source: Document, *names: str) -> None:
        """Those of these fields that it has, in place of earlier ones."""
        self.fields |= {name: source[name].value for name in names if source[name]}

    def write(self, text: str, *, thinking: bool = False) -> Activity | None:
        if not text:
            return "thinking" if thinking else None
        self.text.append(text)
        self.size += len(text)
        return "writing"


@dataclass(frozen=True)
class Page:
    models: list[str]
    next_query: dict[str, str] | None = None


class Wire(Protocol):
    VERSION: Final[str]
    """Added to a base_url that names no version."""
    MODELS_ROUTE: Final[str]
    STREAMS_LINES: Final[bool]
    """Whether a stream is lines of JSON, and not server-sent events."""

    def headers(self, key: str) -> dict[str, str]:
        """Names in lower case. Those with an empty value are not sent."""
        ...

    def request(self, prompt: Prompt, dialect: Preset) -> tuple[str, Body]:
        """The route and the body."""
        ...

    def reply(self, data: Document, dialect: Preset) -> WireReply: ...

    def absorb(self, event: Document, draft: Draft) -> Activity | None:
        """Add an event of a stream to the draft, and say what it shows the model to be doing."""
        ...

    def page(self, data: Document) -> Page: ...

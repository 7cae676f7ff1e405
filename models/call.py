"""One call to a model: what goes in, what comes back, and how it can fail."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field

from .base import Text, Value

DEFAULT_MAX_TOKENS = 8192
OUTPUT_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
"""The names by which `omit_params` leaves out the limit on a reply's length."""
MAX_REPLY_BYTES = 8_000_000
"""An adapter stops reading here, so that a reply that never ends costs only its seat."""

Reason = Literal[
    "auth",
    "credit",
    "rate_limit",
    "timeout",
    "not_found",
    "too_long",
    "truncated",
    "refused",
    "empty",
    "no_ballot",
    "unavailable",
    "error",
]

Form = Literal["prose", "ballot", "json"]
"""What a prompt asks for: free text, text that ends in a VOTE line, or one JSON object."""

Activity = Literal["thinking", "writing"]


def reason_words(reason: str) -> str:
    """A fault's reason as a sentence has it. A field keeps the name that programs test for."""
    return reason.replace("_", " ")


class Image(Value):
    name: str
    media_type: Literal["image/png", "image/jpeg", "image/gif", "image/webp"]
    pixels: int = 0
    data: str = Field(repr=False)
    """In base64."""

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.data}"


def _tell_nobody(activity: Activity) -> None:
    pass


class Prompt(Value):
    text: str
    breakpoints: tuple[int, ...] = ()
    """Rising offsets into `text`. All that precedes each is worth a place in a provider's cache."""
    images: tuple[Image, ...] = ()
    """They go before `text`, so that they are cached with its start."""
    system: str = ""
    model: str | None = None
    """None leaves the choice to a CLI."""
    max_tokens: int = DEFAULT_MAX_TOKENS
    max_usd: float | None = None
    """What the cap holds for this call. None if the run has no cap, or the seat no price."""
    temperature: float | None = None
    reasoning_effort: str | None = None
    omit_params: tuple[str, ...] = ()
    working_directory: str | None = None
    timeout: float = 600
    """Seconds until the caller cancels the call. An adapter only uses it to plan retries."""
    form: Form = "prose"
    shape: dict[str, Any] | None = None
    """JSON Schema of the object or ballot that `text` asks for, for models that need the help."""
    report: Callable[[Activity], None] = Field(default=_tell_nobody, exclude=True, repr=False)
    """Tells the user what the model is doing. Call it on the event loop, as often as you like."""
    read: Callable[[str], str] | None = Field(default=None, exclude=True, repr=False)
    """Gives a file of the working directory through the guard, or raises Refused. It blocks."""

    @property
    def with_system(self) -> str:
        """`system` and then `text`, for a reader that takes only one text."""
        return f"{self.system}\n\n{self.text}" if self.system else self.text

    def pieces(self) -> list[tuple[str, bool]]:
        """`text` cut at its breakpoints, each piece with whether to mark its end for the cache.

        Providers take four marks. Every cut stays, since a prefix that is cut otherwise misses.
        """
        marked = {*self.breakpoints[:1], *self.breakpoints[-3:]}
        starts, ends = (0, *self.breakpoints), (*self.breakpoints, len(self.text))
        cuts = zip(starts, ends, strict=True)
        return [(self.text[a:b], b in marked) for a, b in cuts if a < b]


class Usage(Value):
    """Tokens, in one convention whatever the provider's: the two totals include their parts."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0
    charged_usd: float | None = None
    """The provider's own charge, where it gives one."""


class Completion(Value):
    text: Text
    usage: Usage | None = None
    """None when the provider did not say. A count that it left out is 0."""
    served_by: Text | None = None
    """The model that the provider says answered, if it says."""


class Fault(Value):
    reason: Reason
    message: Text
    """The HTTP status or exit code, the provider's words, and the setting to change."""
    lasting: bool = False
    """Set for a cause that will not pass although its reason may, such as a missing program."""

    @property
    def permanent(self) -> bool:
        return self.lasting or self.reason in ("auth", "credit", "not_found")


class CallFailed(Exception):
    """Raised by an adapter. `partial` holds text and tokens that were produced all the same."""

    def __init__(
        self,
        reason: Reason,
        message: str,
        *,
        lasting: bool = False,
        partial: Completion | None = None,
    ) -> None:
        super().__init__(message)
        self.fault = Fault(reason=reason, message=message, lasting=lasting)
        self.partial = partial

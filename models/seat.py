"""A seat as a run records it: all that is needed to ask it again, except keys."""

from typing import Annotated, Literal

from .base import IfGiven, Text, Value
from .call import DEFAULT_MAX_TOKENS, Usage

Billing = Literal["free", "metered", "reported", "subscription"]
"""How an adapter is paid for: not at all, by the token, as it reports, or by a plan."""


class Price(Value):
    """USD per million tokens. Cached input costs the same as other input unless it is set."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def cost(self, usage: Usage) -> float:
        read, written = usage.cache_read_tokens, usage.cache_write_tokens
        fresh = max(usage.input_tokens - read - written, 0)
        return (
            fresh * self.input
            + read * (self.input if self.cache_read is None else self.cache_read)
            + written * (self.input if self.cache_write is None else self.cache_write)
            + usage.output_tokens * self.output
        ) / 1e6

    def ceiling(self, input_tokens: int, output_tokens: int) -> float:
        """The most that so many tokens can cost, however the provider caches them."""
        dearest = max(self.input, self.cache_read or 0, self.cache_write or 0)
        return (input_tokens * dearest + output_tokens * self.output) / 1e6


class Tariff(Value):
    """A model's prices, some of which apply only to long prompts."""

    base: Price
    tiers: tuple[tuple[int, Price], ...] = ()
    """In rising order: the input tokens above which the whole call is billed at that price."""

    def at(self, input_tokens: int) -> Price:
        passed = [price for start, price in self.tiers if input_tokens > start]
        return passed[-1] if passed else self.base


FREE = Tariff(base=Price(input=0, output=0))


class Overhead(Value):
    """What a coding CLI may use in a call, beyond the prompt and the limit that moot gives it."""

    input_tokens: int
    """Its own instructions, and what its tools read."""
    longest_reply: int = 0
    """In tokens, for a CLI that takes no limit."""


class Traits(Value):
    """What moot must know of an adapter in order to seat it."""

    billing: Billing
    provider: str | None = None
    """The vendor's id in the price library."""
    may_relay: bool = False
    """Set for a server on loopback that could be a gateway to hosted models."""
    keyed: bool = False
    lab: str | None = None
    """Who makes its models. None for a gateway or a local server."""
    needs_model: bool = True
    loads_files: bool = False
    """Set when a model's name may be a path on this machine."""
    default_model: str | None = None
    default_reasoning_effort: str | None = None
    max_tokens: int | None = None
    """A limit on a reply that the user or the model fixes. The cap never lowers it."""
    room: int = DEFAULT_MAX_TOKENS
    """Without `max_tokens`: the output tokens, thinking included, that suit its models."""
    room_floor: int = DEFAULT_MAX_TOKENS
    """The least of `room` that is worth a call, when the cap is too near for all of it."""
    overhead: Overhead | None = None
    unguarded: bool = False
    """Set for a program that is given the project, and can read what the guard withholds."""
    takes_images: bool = False
    timeout: float | None = None
    stand_in: Literal["mock", "embedded"] | None = None
    """Set when answers are not advice: canned, or from a model too small to trust."""


class Seat(Value):
    label: str
    adapter: str
    model: str | None = None
    lab: str = ""
    role: str | None = None
    role_text: Text = ""
    system: Text = ""
    reasoning_effort: str | None = None
    temperature: float | None = None
    max_tokens: int = DEFAULT_MAX_TOKENS
    room_floor: Annotated[int | None, IfGiven] = None
    """How far the cap may lower `max_tokens`. None if it may not."""
    overhead: Annotated[Overhead | None, IfGiven] = None
    context_window: Annotated[int | None, IfGiven] = None
    """In tokens, if it is known."""
    omit_params: tuple[str, ...] = ()
    timeout: float = 600
    billing: Billing = "free"
    tariff: Tariff | None = None
    """None when the price is unknown, which is not the same as free."""
    stand_in: Literal["mock", "embedded"] | None = None

    def fixed_at(self, max_tokens: int | None) -> "Seat":
        """With a limit that the user has set, if there is one."""
        fixed = {"max_tokens": max_tokens, "room_floor": None}
        return self.model_copy(update=fixed) if max_tokens else self

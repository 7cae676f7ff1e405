"""The schema of a chain file: which stages run, who sits in each, and the round cap."""

import re
from typing import Annotated, Any, Literal, Self, cast

from pydantic import BeforeValidator, Field, JsonValue, PositiveInt, model_validator

from ..config import Folded, PriceConfig, Section, Word
from .work import Signoff

MAX_LABS = 12


class _ChainSection(Section):
    @model_validator(mode="before")
    @classmethod
    def _snake_case(cls, data: Any) -> Any:
        """The High Council writes maxRounds, and moot's config max_rounds."""
        if not isinstance(data, dict):
            return data
        given = cast(dict[object, Any], data)
        named = {
            re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", str(key).strip()).lower(): value
            for key, value in given.items()
        }
        if len(named) < len(given):
            raise ValueError("a key is given twice, in two spellings")
        return named


def _switch(value: object) -> object:
    """`true` turns a stage on with its usual settings."""
    return ({} if value else None) if isinstance(value, bool) else value


def _named(value: object) -> object:
    return {"provider": value} if isinstance(value, str) else value


def _most(value: object) -> object:
    return {"min": min(value, 2), "max": value} if type(value) is int else value


class ChainSeat(_ChainSection):
    provider: str
    """A seat of the config, an adapter, `model@adapter` or `external`."""
    model: Word | None = None
    lab: Word | None = None
    role: str | None = None
    max_tokens: PositiveInt | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    price: PriceConfig | None = None
    extra: dict[str, JsonValue] = {}
    """Not sent, which the run says."""


Who = Annotated[ChainSeat, BeforeValidator(_named)]
Several = Annotated[list[Who], Field(min_length=1, max_length=MAX_LABS)]


class ChainSeats(_ChainSection):
    questions: Who | None = None
    criteria: Who | None = None
    skeleton: Who | None = None
    proposers: Several | None = None
    builder: Who | None = None
    critics: Several | None = None
    reviser: Who | None = None
    handoff: Who | None = None


class Labs(_ChainSection):
    """How seats are drawn from the config, for the places that `seats` leaves open."""

    min: PositiveInt = 2
    max: Annotated[int, Field(ge=1, le=MAX_LABS)] = 5
    pick: Annotated[Literal["first", "cheapest"], Folded] = "first"

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min}) is above max ({self.max})")
        return self


class Questions(_ChainSection):
    max: Annotated[int, Field(ge=1, le=20)] = 5
    wait: bool = True


class Proposals(_ChainSection):
    parts: Annotated[int, Field(ge=1, le=10)] = 3
    max_tokens: PositiveInt | None = None
    """For each part."""


class Chain(_ChainSection):
    ignored = ("name", "estimate", "scope", "stop_on_pass", "stopOnPass")

    description: str = ""
    labs: Annotated[Labs, BeforeValidator(_most)] = Field(default_factory=Labs)
    questions: Annotated[Questions | None, BeforeValidator(_switch)] = None
    proposals: Annotated[Proposals | None, BeforeValidator(_switch)] = None
    debate: bool = False
    max_rounds: Annotated[int, Field(ge=1, le=10)] = 2
    signoff: Annotated[Signoff, Folded] = "unopposed"
    handoff: bool = False
    seats: ChainSeats = Field(default_factory=ChainSeats)

    @model_validator(mode="after")
    def _has_something_to_debate(self) -> Self:
        if self.debate and not self.proposals:
            raise ValueError("debate needs proposals. Add `proposals: true`")
        return self

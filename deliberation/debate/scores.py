"""The options in the order of the count. A model may score them, and cannot reorder them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field, create_model

from ...models.base import Text, Value, one_line, plural
from ...models.debate.brief import Brief
from ...models.debate.verdict import RankedOption, Verdict
from ...models.journal.events import DebateTurn
from ...models.journal.rounds import Round
from ..prompting.templates import material
from ..replies.loose_fields import Points
from .rules.statements import reason_of


def _out_of_100(value: object) -> object:
    return re.sub(r"(%|/ ?100)$", "", value.strip()) if isinstance(value, str) else value


class Score(Value):
    score: Annotated[float, Field(ge=0, le=100), BeforeValidator(_out_of_100)]
    reasoning: Text
    risks: Points = []


@dataclass(frozen=True)
class Contender:
    id: str
    option: str
    backers: list[DebateTurn]


def contenders(brief: Brief, rounds: Sequence[Round], verdict: Verdict) -> list[Contender]:
    """Most votes first. With no counted round, the last round's votes are all that there is."""
    round_ = rounds[(verdict.round or len(rounds)) - 1]
    if not (brief.ranked and round_.counted):
        return []
    votes = round_.votes.items()
    found = [
        Contender(
            entry.id, entry.text, [round_.turns[s] for s, text in votes if text == entry.text]
        )
        for entry in round_.counted.slate
    ]
    return sorted(found, key=lambda contender: -len(contender.backers))


def listing(contenders: Sequence[Contender]) -> str:
    lines = (f"{c.id} ({plural(len(c.backers), 'vote')}): {one_line(c.option)}" for c in contenders)
    return material("options", "\n".join(lines))


def scores_form(contenders: Sequence[Contender]) -> type[Value]:
    """Each option is a required key, so a reply that leaves one out is asked for again."""
    # Where an option is called S3, a key could name two options, so only ids are taken.
    by_text = {c.id for c in contenders}.isdisjoint(c.option for c in contenders)
    fields: dict[str, Any] = {
        c.id: (Score, Field(validation_alias=AliasChoices(c.id, c.option) if by_text else c.id))
        for c in contenders
    }
    return create_model("Scores", __base__=Value, **fields)


def scored(
    contenders: Sequence[Contender], scores: Mapping[str, Score]
) -> tuple[RankedOption, ...]:
    """The score only orders options that have as many votes as each other."""
    ranked = (
        RankedOption(
            option=contender.option,
            votes=len(contender.backers),
            score=round(scores[contender.id].score),
            reasoning=scores[contender.id].reasoning,
            risks=scores[contender.id].risks,
        )
        for contender in contenders
    )
    return tuple(sorted(ranked, key=lambda row: (-row.votes, -row.score)))


def by_votes(contenders: Sequence[Contender], verdict: Verdict) -> tuple[RankedOption, ...]:
    """When no model wrote scores: each option's share of the seats, in its backers' words."""
    return tuple(
        RankedOption(
            option=contender.option,
            votes=len(contender.backers),
            score=round(100 * len(contender.backers) / verdict.seats),
            reasoning=" ".join(dict.fromkeys(map(reason_of, contender.backers))).strip(),
            risks=_conditions(contender.backers),
        )
        for contender in contenders
    )


def _conditions(turns: Sequence[DebateTurn]) -> list[str]:
    return list(dict.fromkeys(c.text for t in turns if t.ballot for c in t.ballot.conditions))

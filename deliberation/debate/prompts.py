"""What each seat is shown in a debate."""

from collections.abc import Sequence
from typing import Any

from ...models.base import one_line
from ...models.call import Prompt
from ...models.debate.ballot import SlateEntry
from ...models.debate.brief import Brief
from ...models.debate.rounds import Round
from ...models.journal.events import DebateTurn
from ...models.seat import Seat
from ..prompting.anonymity import anonymise
from ..prompting.templates import excerpt, fill, material, rotated
from ..runtime.calls import prompt_for
from .evidence import found, given, marks

ARGUMENT_BYTES = 16_000
"""The most that is passed on of one argument."""
BALLOT_BYTES = 3_000
_SMALL_MODEL_BYTES = 300
_SMALL_MODEL_CONTEXT_BYTES = 2_000


def turn_prompt(
    brief: Brief,
    seat: Seat,
    number: int,
    slate: Sequence[SlateEntry],
    previous: Round | None,
    advice: str,
) -> Prompt:
    """What stays the same across rounds comes first, so that providers' caches hit."""
    if seat.stand_in == "embedded":
        return _small_turn_prompt(brief, seat, slate, previous)
    templates = brief.templates
    listing = _listing(brief, seat, slate)
    peers = arguments(brief, previous, reader=seat) if previous else ""
    is_open = brief.kind == "open"
    heard = peers and fill(templates["open_peers" if is_open else "peers"], arguments=peers)
    news = (found(brief, previous), heard)
    text = fill(
        templates["open_turn" if is_open else "turn"],
        question=brief.question,
        context=given(brief),
        options=listing if brief.options else "",
        vote=templates["vote"],
        advice=advice,
        round=number,
        rounds=brief.rules.rounds,
        peers="\n\n".join(filter(None, news)),
        slate="" if brief.options else listing,
    )
    return prompt_for(
        seat,
        text,
        form="prose" if is_open else "ballot",
        shape=None if is_open else _ballot_shape(brief),
        working_directory=brief.working_directory,
    )


def earlier_decisions(brief: Brief, follows: str = "", advice: str = "") -> str:
    templates = brief.templates
    parts = (
        follows and fill(templates["follows"], decision=material("earlier decision", follows)),
        advice and fill(templates["advice"], advice=material("earlier decisions", advice)),
    )
    return "\n\n".join(part for part in parts if part)


def ballot_prompt(brief: Brief, seat: Seat, slate: Sequence[SlateEntry], said: str) -> Prompt:
    """Asks for the ballot alone. The context is left out: the seat has already weighed it."""
    shape = _ballot_shape(brief)
    if seat.stand_in == "embedded":
        text = fill(brief.templates["demo_ballot"], question=brief.question, argument=said)
        return prompt_for(seat, text, form="json", shape=shape, in_role=False)
    text = fill(
        brief.templates["ballot"],
        question=brief.question,
        argument=material("your answer", excerpt(said, ARGUMENT_BYTES)),
        options=_listing(brief, seat, slate),
        vote=brief.templates["vote"],
    )
    return prompt_for(seat, text, form="ballot", shape=shape, in_role=False)


def arguments(brief: Brief, round_: Round, reader: Seat | None = None) -> str:
    """Each argument of a round once, in an order that depends on who reads it."""
    blocks = [
        material(_name(brief, seat, reader), _statement(brief, round_, round_.answers[seat.label]))
        for seat in brief.seats
        if seat.label in round_.answers
    ]
    return "\n".join(rotated(blocks, brief.seats.index(reader) + 1 if reader else 0))


def _name(brief: Brief, seat: Seat, reader: Seat | None) -> str:
    name = f"Peer {brief.seats.index(seat) + 1}" if brief.anonymize else seat.label
    return f"{name} (you)" if seat == reader else name


def _statement(brief: Brief, round_: Round, turn: DebateTurn) -> str:
    vote = [] if brief.kind == "open" else ["Cast no ballot."]
    if turn.ballot:
        vote = [f"Voted for: {round_.votes[turn.seat]}"]
        vote += [
            f"{'Blocking condition' if condition.blocking else 'Condition'}: {condition.text}"
            for condition in turn.ballot.conditions
        ]
    text = f"{excerpt(case_of(turn), ARGUMENT_BYTES)}\n{excerpt(chr(10).join(vote), BALLOT_BYTES)}"
    text += f"\n{marks(turn.citations)}"
    if not brief.anonymize:
        return text.strip()
    topic = " ".join((brief.question, *brief.options, *round_.votes.values()))
    return anonymise(text.strip(), brief.seats, topic)


def case_of(turn: DebateTurn) -> str:
    """A seat that wrote only a ballot made its case in the rationale."""
    return turn.argument or (turn.ballot.rationale if turn.ballot else "")


def _listing(brief: Brief, seat: Seat, slate: Sequence[SlateEntry]) -> str:
    if not slate:
        return ""
    entries = rotated(slate, brief.seats.index(seat))
    lines = "\n".join(f"{entry.id}: {one_line(entry.text)}" for entry in entries)
    if brief.options:
        return fill(brief.templates["options"], options=lines)
    return fill(brief.templates["slate"], options=material("options so far", lines))


def _ballot_shape(brief: Brief) -> dict[str, Any]:
    option = {"enum": list(brief.options)} if brief.options else {"maxLength": 60}
    return {
        "type": "object",
        "properties": {"option": {"type": "string", **option}},
        "required": ["option"],
        "additionalProperties": False,
    }


def _small_turn_prompt(
    brief: Brief, seat: Seat, slate: Sequence[SlateEntry], previous: Round | None
) -> Prompt:
    """A very small model loses the question among instructions, so it is asked for prose alone."""
    reader = brief.seats.index(seat)
    turns = rotated(list(previous.answers.values()), reader + 1) if previous else []
    heard = [f"- {excerpt(one_line(case_of(turn)), _SMALL_MODEL_BYTES)}" for turn in turns]
    choices = " or ".join(entry.text for entry in rotated(slate, reader)) if brief.options else ""
    attached = brief.project.attached.attachments if brief.project else ()
    context = "\n".join([brief.context, *(one.text for one in attached)]).strip()
    text = fill(
        brief.templates["demo_turn"],
        context=excerpt(context, _SMALL_MODEL_CONTEXT_BYTES),
        peers="\n".join(["The panel said:", *heard]) if heard else "",
        question=brief.question,
        options=choices and f"Choose {choices}. ",
    )
    return prompt_for(seat, text)

"""What each seat has said so far, as its peers and the synthesizer read it.

A seat that gave its decisive reason in round 1 may later say only "as before". So its statement
holds its earlier words, shortened if need be, and then its latest in full. A seat that has since
been absent keeps its statement.
"""

from collections.abc import Sequence

from ....models.base import clip, one_line, shares
from ....models.debate.brief import Brief
from ....models.journal.events import DebateTurn
from ....models.journal.rounds import Round
from ....models.seat import Seat
from ...evidence.prompts import marks
from ...prompting.anonymity import anonymise
from ...prompting.templates import excerpt, material, rotated

ARGUMENT_BYTES = 16_000
"""The most that is passed on of a seat's latest argument."""
EARLIER_BYTES = 6_000
"""Likewise of all its earlier ones together."""
BALLOT_BYTES = 4_000
_REASON_CHARS = 600


def statements(brief: Brief, rounds: Sequence[Round], reader: Seat | None = None) -> str:
    """Each seat's once, in an order that depends on who reads them."""
    blocks = [
        material(_name(brief, seat, reader), _statement(brief, seat.label, spoke_in))
        for seat in brief.seats
        if (spoke_in := [round_ for round_ in rounds if seat.label in round_.answers])
    ]
    return "\n".join(rotated(blocks, brief.seats.index(reader) + 1 if reader else 0))


def case_of(turn: DebateTurn) -> str:
    """A seat that wrote only a ballot made its case in the rationale."""
    return turn.argument or (turn.ballot.rationale if turn.ballot else "")


def reason_of(turn: DebateTurn) -> str:
    """The ballot's rationale, or else how the argument began."""
    return (turn.ballot and turn.ballot.rationale) or clip(one_line(turn.argument), 300)


def last_reason(rounds: Sequence[Round], seat: str) -> str:
    """Why a seat cast its last vote: always its latest reason, which may be a new one.

    One that is much shorter than an earlier one may be "as before", so the earlier then follows.
    """
    option = rounds[-1].votes[seat]
    reasons = [reason_of(r.turns[seat]) for r in rounds if r.votes.get(seat) == option]
    latest, fullest = reasons[-1], max(reasons, key=len)
    if latest and 2 * len(latest) <= len(fullest):
        return f"{latest} Earlier: {fullest}"
    return latest or fullest


def _name(brief: Brief, seat: Seat, reader: Seat | None) -> str:
    name = f"Peer {brief.seats.index(seat) + 1}" if brief.anonymize else seat.label
    return f"{name} (you)" if seat == reader else name


def _statement(brief: Brief, seat: str, rounds: Sequence[Round]) -> str:
    *earlier, latest = rounds
    turn = latest.turns[seat]
    parts = [
        *_earlier(seat, earlier, turn),
        f"In round {latest.number}:" if earlier else "",
        excerpt(case_of(turn), ARGUMENT_BYTES),
        excerpt("\n".join(_ballot(brief, latest, turn)), BALLOT_BYTES),
        marks(turn.citations),
    ]
    text = "\n".join(part for part in parts if part)
    if not brief.anonymize:
        return text
    topic = " ".join((brief.question, *brief.options, *latest.votes.values()))
    return anonymise(text, brief.seats, topic)


def _earlier(seat: str, rounds: Sequence[Round], latest: DebateTurn) -> list[str]:
    """A turn that the seat has since repeated word for word is left out."""
    texts = [
        "\n".join([f"In round {r.number}:", case_of(turn), *_position(r, turn)])
        for r in rounds
        for turn in [r.turns[seat]]
        if (turn.argument, turn.ballot) != (latest.argument, latest.ballot)
    ]
    limits = shares([len(text.encode()) for text in texts], EARLIER_BYTES)
    return [excerpt(text, limit) for text, limit in zip(texts, limits, strict=True)]


def _position(round_: Round, turn: DebateTurn) -> list[str]:
    if (ballot := turn.ballot) is None:
        return []
    choice = "Abstained." if ballot.abstain else f"Voted for: {round_.votes[turn.seat]}"
    has_more = ballot.rationale and ballot.rationale not in case_of(turn)
    return [choice, f"Because: {clip(ballot.rationale, _REASON_CHARS)}"] if has_more else [choice]


def _ballot(brief: Brief, round_: Round, turn: DebateTurn) -> list[str]:
    lines = _position(round_, turn) or ([] if brief.kind == "open" else ["Cast no ballot."])
    lines += [
        f"{'Blocking condition' if condition.blocking else 'Condition'}: {condition.text}"
        for condition in turn.conditions
    ]
    if ballot := turn.ballot:
        lines += [f"Asks: {question}" for question in ballot.questions]
        lines += [f"Unless: {clip(ballot.unless, _REASON_CHARS)}"] if ballot.unless else []
    return lines

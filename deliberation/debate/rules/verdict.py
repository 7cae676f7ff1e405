"""From finished rounds to the verdict. It is pure: no model has a say in anything here."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ....models.debate.brief import Brief
from ....models.debate.verdict import (
    Basis,
    Dissent,
    OpenQuestion,
    RaisedCondition,
    Verdict,
    VoteChange,
)
from ....models.decision import Precedent
from ....models.journal.events import Concluded
from ....models.journal.rounds import Round, blind_round, last_words
from ....models.wording.compare import canonical
from .conditions import Pairs, conditions_of, open_conditions
from .headline import headline
from .kinds import kind_of
from .kinds.choosing import Choosing
from .statements import last_reason
from .tally import counted_round, strength_of


def conclude(
    brief: Brief, rounds: Sequence[Round], precedents: Sequence[Precedent], close: Pairs = ()
) -> Concluded:
    seats, last = len(brief.seats), rounds[-1]
    whole = len(last.present) + len(last.not_asked) == seats
    if brief.require_all and not whole:
        verdict = Verdict(headline="", seats=seats, stop_reason=last.stop)
        verdict = verdict.model_copy(update={"headline": headline(brief, rounds, verdict)})
        return Concluded(verdict=verdict, status="failed")

    verdict = _verdict(brief, rounds, bool(precedents), close)
    verdict = verdict.model_copy(update={"headline": headline(brief, rounds, verdict)})
    if len({seat for round_ in rounds for seat in round_.answers}) < 2:
        return Concluded(verdict=verdict, status="failed")
    return Concluded(verdict=verdict, status="complete" if whole else "partial")


def _verdict(brief: Brief, rounds: Sequence[Round], advised: bool, close: Pairs) -> Verdict:
    kind, seats = kind_of(brief), len(brief.seats)
    blind = blind_round(rounds)
    raised = open_conditions(rounds, seats)
    verdict = Verdict(
        headline="",
        outcome="open" if brief.kind == "open" else "no_quorum",
        seats=seats,
        stop_reason=rounds[-1].stop,
        blind_tally=blind.tally,
        conditions=conditions_of(raised, close),
        questions=_questions(rounds),
    )
    if (counted := counted_round(rounds, seats)) is None:
        return verdict
    result, dissent = kind.count(counted), _dissent(kind, rounds, counted, raised)
    theirs = [condition for vote in dissent for condition in vote.conditions]
    found: dict[str, Any] = {
        "outcome": result.outcome,
        "option": result.winner,
        "leading": None if result.winner else result.leader,
        "votes": result.votes,
        "round": counted.number,
        "changed": _changes(rounds, counted),
        "dissent": dissent,
        "conditions": conditions_of([c for c in raised if c not in theirs], close),
        "not_asked": list(counted.not_asked),
        "abstained": counted.abstained,
        "revisit_if": _revisit_if(counted, {d.participant for d in dissent if not d.round}),
        "overturned": _overturned(kind, blind, counted, result.winner),
    }
    if result.outcome != "no_quorum":
        found |= kind.details(counted)
    if result.winner:
        from_round = 1 if brief.follows else brief.advice_from_round or 1
        found |= _trust(kind, blind, counted, advised and from_round <= blind.number)
    return verdict.model_copy(update=found)


def _trust(kind: Choosing, blind: Round, counted: Round, had_precedent: bool) -> dict[str, Any]:
    chose_it_blind = kind.support(blind, counted)
    won_over = kind.backers(counted, counted) - kind.backers(blind, counted)
    basis: Basis = "precedent" if had_precedent else "blind"
    if won_over or chose_it_blind < kind.support(counted, counted):
        basis = "debate"
    caveats = _copies(kind.brief, counted)
    if had_precedent:
        caveats.append("The seats had an earlier decision in hand, which may have led them.")
    strength = strength_of(chose_it_blind, kind.seats)
    further = kind.further_strengths(blind, counted)
    return {"basis": basis, "strength": strength, "caveats": caveats, **further}


def _copies(brief: Brief, counted: Round) -> list[str]:
    """Warns of seats that are one model, even under two names such as openai/gpt-5 and gpt-5."""
    voters = [seat for seat in brief.seats if seat.label in counted.votes and not seat.stand_in]
    models = Counter((seat.model or seat.adapter).rpartition("/")[2].casefold() for seat in voters)
    return [
        f"{copies} seats are copies of one model, and copies share their mistakes."
        for copies in dict.fromkeys(models.values())
        if copies > 1
    ]


def _overturned(kind: Choosing, blind: Round, counted: Round, winner: str | None) -> str | None:
    before = kind.count(blind).winner
    # An estimate may move a little and still be the one that the blind majority gave.
    held = winner and (before == winner or kind.support(blind, counted) * 2 > kind.seats)
    return None if held else before


def _dissent(
    kind: Choosing, rounds: Sequence[Round], counted: Round, raised: Sequence[RaisedCondition]
) -> list[Dissent]:
    """The seats against the leader. One that missed the counted round keeps its last vote."""
    voted_last = {seat: r for r in rounds for seat, turn in r.turns.items() if turn.ballot}
    against = {r.number: r.votes.keys() - kind.backers(r, counted) for r in rounds}
    dissent: list[Dissent] = []
    for seat, latest in voted_last.items():
        if round_ := next((r for r in (counted, latest) if seat in against[r.number]), None):
            # Conditions that it raised while it still backed the winner stay with the winner.
            own = [
                c
                for c in raised
                if seat in c.raised_by and (c.round or counted.number) >= round_.number
            ]
            dissent.append(
                Dissent(
                    participant=seat,
                    option=round_.votes[seat],
                    rationale=last_reason(rounds[: round_.number], seat),
                    round=None if round_ is counted else round_.number,
                    conditions=sorted(own, key=lambda condition: not condition.blocking),
                    unless=round_.ballots[seat].unless,
                )
            )
    order = [seat.label for seat in kind.brief.seats]
    return sorted(dissent, key=lambda d: (d.round is not None, order.index(d.participant)))


def _changes(rounds: Sequence[Round], counted: Round) -> list[VoteChange]:
    first = {seat: option for round_ in reversed(rounds) for seat, option in round_.votes.items()}
    return [
        VoteChange(participant=seat, before=first[seat], after=option)
        for seat, option in counted.votes.items()
        if option != first[seat]
    ]


def _questions(rounds: Sequence[Round]) -> list[OpenQuestion]:
    """The questions on each seat's last ballot, the most asked first."""
    texts, askers = dict[str, str](), defaultdict[str, list[str]](list)
    for seat, round_ in last_words(rounds).items():
        ballot = round_.turns[seat].ballot
        for key, text in {canonical(q): q for q in (ballot.questions if ballot else ())}.items():
            texts.setdefault(key, text)
            askers[key].append(seat)
    questions = (OpenQuestion(text=text, asked_by=askers[key]) for key, text in texts.items())
    return sorted(questions, key=lambda question: -len(question.asked_by))


def _revisit_if(counted: Round, dissenters: set[str]) -> list[str]:
    once: dict[str, str] = {}
    for seat, ballot in counted.ballots.items():
        if seat not in dissenters:
            once.setdefault(canonical(ballot.unless), ballot.unless)
    return [unless for unless in once.values() if unless]

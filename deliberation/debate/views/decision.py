"""The decision that a finished debate leaves in memory."""

from collections.abc import Sequence

from ....models.checkout import placed_in
from ....models.debate.brief import Brief
from ....models.debate.verdict import Summary, Verdict
from ....models.decision import Case, Decision, SeatStance
from ....models.journal.events import Concluded, Summarised
from ....models.journal.history import History
from ....models.journal.rounds import Round, rounds_of
from ..rules.departures import comparisons
from ..rules.headline import answer
from ..rules.kinds import kind_of
from ..rules.statements import last_reason, reason_of
from .result import final_verdict


def decision_of(history: History) -> Decision | None:
    """The decision to store, or None. Its id is the run's, so a resume updates it."""
    brief = history.brief(Brief)
    end, written = history.latest(Concluded), history.latest(Summarised)
    if not (brief.remember and end and written and end.verdict.outcome):
        return None
    verdict, rounds = final_verdict(history, end), rounds_of(history)
    counted = rounds[(verdict.round or len(rounds)) - 1]
    cases = _cases(brief, rounds, counted)
    compared = comparisons(brief, rounds[: counted.number], history.precedents)
    decision = Decision(
        id=history.run_id,
        run_id=history.run_id,
        question=brief.question,
        timestamp=history.entries[0].at,
        headline=verdict.headline,
        outcome=end.verdict.outcome,
        winning_option=verdict.option,
        consensus=_consensus(verdict, cases, written.summary),
        participants=[seat.label for seat in brief.seats],
        rounds=len(rounds),
        status=end.status,
        options=[entry.text for entry in counted.counted.slate] if counted.counted else [],
        stances=[_stance(counted, seat.label) for seat in brief.seats],
        conditions=verdict.conditions,
        dissent=verdict.dissent,
        working_directory=brief.working_directory,
        transcript_path=history.transcript_path,
        stand_in=brief.stand_in,
        follows=brief.follows,
        informed_by=[precedent.id for precedent in history.precedents],
        compared=list(compared) if verdict.option else [],
        strength=verdict.strength,
        cases=cases,
        crux=written.summary.crux,
        revisit_if=verdict.revisit_if,
        clashes=verdict.clashes,
        questions=verdict.questions,
        estimate=verdict.estimate,
        ranking=verdict.ranking,
    )
    return decision.model_copy(update=placed_in(brief.memory_project))


def _consensus(verdict: Verdict, cases: Sequence[Case], summary: Summary) -> str:
    """The answer and its voters' own reasons. For an open question, the summary's consensus."""
    if verdict.outcome == "open":
        return summary.consensus
    reasons = [r for case in cases if case.option == verdict.option for r in case.reasons]
    return " ".join([answer(verdict), *reasons])


def _cases(brief: Brief, rounds: Sequence[Round], counted: Round) -> list[Case]:
    """One reason from each seat for each option that it ever voted for."""
    kind = kind_of(brief)
    leader = kind.count(counted).leader
    reasons: dict[str, dict[str, str]] = {leader: {}} if leader else {}
    for round_ in rounds:
        backers = kind.backers(round_, counted)
        for seat, option in round_.votes.items():
            case = reasons.setdefault(leader if leader and seat in backers else option, {})
            case[seat] = last_reason(rounds[: round_.number], seat)
    return [
        Case(option=option, reasons=list(dict.fromkeys(filter(None, by_seat.values()))))
        for option, by_seat in reasons.items()
    ]


def _stance(round_: Round, seat: str) -> SeatStance:
    if seat not in round_.ballots:
        return SeatStance(participant=seat, option=None, asked=seat not in round_.not_asked)
    return SeatStance(
        participant=seat,
        option=round_.votes[seat],
        confidence=round_.ballots[seat].confidence,
        rationale=reason_of(round_.turns[seat]),
    )

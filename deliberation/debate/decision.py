"""The decision that a finished debate leaves in memory."""

from ...models.debate.brief import Brief
from ...models.debate.rounds import Round, rounds_of
from ...models.decision import Decision, SeatStance
from ...models.journal.events import Concluded, Exported, Recalled, Summarised
from ...models.journal.history import History
from .verdict import reason_of


def decision_of(history: History) -> Decision | None:
    """None for a run that failed or did not finish. Its id is the run's, so a resume updates it."""
    brief, end, written = (
        history.brief(Brief),
        history.latest(Concluded),
        history.latest(Summarised),
    )
    if not (brief.remember and end and written and end.verdict.outcome):
        return None
    verdict, rounds = end.verdict, rounds_of(history)
    counted = rounds[(verdict.round or len(rounds)) - 1]
    exported = history.latest(Exported)
    return Decision(
        id=history.run_id,
        run_id=history.run_id,
        question=brief.question,
        timestamp=history.entries[0].at,
        headline=verdict.headline,
        outcome=end.verdict.outcome,
        winning_option=verdict.option,
        consensus=written.summary.consensus,
        participants=[seat.label for seat in brief.seats],
        rounds=len(rounds),
        status=end.status,
        options=[entry.text for entry in counted.counted.slate] if counted.counted else [],
        stances=[_stance(counted, seat.label) for seat in brief.seats],
        conditions=verdict.conditions,
        dissent=verdict.dissent,
        working_directory=brief.working_directory,
        transcript_path=exported.path if exported else None,
        stand_in=brief.stand_in,
        review=brief.kind == "review",
        project=brief.memory_project,
        follows=brief.follows,
        informed_by=[p.id for event in history.standing(Recalled) for p in event.advice.precedents],
    )


def _stance(round_: Round, seat: str) -> SeatStance:
    if seat not in round_.ballots:
        return SeatStance(participant=seat, option=None, asked=seat not in round_.not_asked)
    return SeatStance(
        participant=seat,
        option=round_.votes[seat],
        confidence=round_.ballots[seat].confidence,
        rationale=reason_of(round_.turns[seat]),
    )

"""Renders a debate's journal as the result that callers get."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from ....models.account import Account
from ....models.api.results import (
    Absence,
    CastVote,
    CitationCounts,
    Convergence,
    ConvergenceStatus,
    DebateReply,
    Progress,
    Result,
    RoundScores,
    ToolExecutions,
    VotingResult,
)
from ....models.base import clip, one_line, plural
from ....models.debate.brief import Brief, StopRules
from ....models.debate.verdict import Verdict
from ....models.decision import Precedent
from ....models.evidence import DECISION_TOOLS, TOOLS
from ....models.journal.events import (
    Compared,
    Concluded,
    Ended,
    Remembered,
    Status,
    Summarised,
)
from ....models.journal.history import History
from ....models.journal.rounds import Round, rounds_of, tally
from ....models.wording.compare import canonical
from ...render.account import completed, fallen
from ...render.outcome import (
    goes_against,
    next_step,
    status_of,
    totals_of,
    warnings_of,
    why_unfinished,
)
from .account import KINDS, verdict_account


def result_of(history: History, ending: Ended | None) -> Result:
    """The result so far. `ending` is None while the run is going."""
    status = status_of(ending)
    brief, rounds = history.brief(Brief), rounds_of(history)
    # A run that was cut short after its count still names no winner: it is not on record yet.
    end = history.latest(Concluded) if status in ("complete", "partial", "failed") else None
    progress = None if end else _progress(history, rounds, status)
    verdict = final_verdict(history, end) if end else _no_verdict(history, rounds, status)
    turns = [turn for round_ in rounds for turn in round_.turns.values()]
    cast = [vote for round_ in rounds for vote in _cast_votes(round_)]
    written, remembered = history.latest(Summarised), history.latest(Remembered)
    summary, warnings = written.summary if written and end else None, warnings_of(history, status)
    if end:
        account = verdict_account(history, rounds, verdict, summary)
    else:
        account = Account(kind=KINDS[brief.kind], answer=verdict.headline)
    counted = rounds[verdict.round - 1].tally if verdict.round else {}
    marks = Counter[str](citation.mark for round_ in rounds for citation in round_.citations)
    return Result(
        run_id=history.run_id,
        status=status,
        verdict=_headed_for_today(verdict, history),
        account=completed(account, history, ending, warnings),
        message=_message(history, ending, verdict),
        progress=progress,
        absent=[
            Absence(participant=seat, round=number, reason=fault.reason, message=fault.message)
            for seat, number, fault in (
                *((seat, 1, fault) for seat, fault in brief.skipped.items()),
                *((t.seat, t.round, t.fault) for t in turns if t.fault),
            )
        ],
        warnings=warnings,
        usage=totals_of(history),
        summary=summary,
        kind=brief.kind,
        mode=brief.mode,
        rounds_completed=sum(round_.counted is not None for round_ in rounds),
        participants=[seat.label for seat in brief.seats],
        transcript_path=history.transcript_path,
        decision_id=remembered.decision_id if remembered else None,
        voting_result=VotingResult(
            final_tally=progress.tally if progress else counted,
            consensus_reached=verdict.option is not None,
            winning_option=verdict.option,
            votes_by_round=[each for each in cast if not each.vote.abstain],
            abstentions=[each for each in cast if each.vote.abstain],
        ),
        convergence_info=_convergence(rounds, verdict, brief.rules),
        graph_context_summary=_context_summary(history.precedents),
        precedents=history.precedents,
        contradicts=history.rivals,
        tool_executions=_tool_executions(rounds) if brief.project else None,
        citations=CitationCounts(**marks) if brief.project else None,
        full_debate=[
            DebateReply(round=t.round, participant=t.seat, response=t.reply)
            for t in turns
            if t.answered
        ],
    )


def _headed_for_today(verdict: Verdict, history: History) -> Verdict:
    departed = next((goes_against(each) for each in history.rivals if each.reason), "")
    parts = (fallen(history.today), verdict.headline, departed)
    return verdict.model_copy(update={"headline": " ".join(filter(None, parts))})


def _cast_votes(round_: Round) -> Iterator[CastVote]:
    for seat, turn in round_.turns.items():
        if ballot := turn.ballot:
            counted = round_.votes.get(seat)
            reworded = counted if counted != ballot.option else None
            yield CastVote(round=turn.round, participant=seat, vote=ballot, counted_as=reworded)


def final_verdict(history: History, end: Concluded) -> Verdict:
    written = history.latest(Summarised)
    return (written and written.verdict) or end.verdict


def _message(history: History, ending: Ended | None, verdict: Verdict) -> str | None:
    if verdict.stop_reason != "abstained":
        return next_step(history, ending)
    how = "with your answers in `context` (--context-text)"
    if history.brief(Brief).remember:
        how += f", and `follows` set to {history.run_id} (--follows)"
    return f"The panel needs answers before it can decide. Ask again {how}."


def _tool_executions(rounds: Sequence[Round]) -> ToolExecutions:
    used = [
        (r.number, one.request.name) for r in rounds for own in r.lookups.values() for one in own
    ]
    return ToolExecutions(
        total_tools_executed=len(used),
        tools_by_round=Counter(str(number) for number, _ in used),
        # A seat can make up any number of names.
        tools_by_type=Counter(
            name if name in TOOLS + DECISION_TOOLS else "unknown" for _, name in used
        ),
    )


def _progress(history: History, rounds: Sequence[Round], status: Status) -> Progress:
    last = rounds[-1] if rounds else Round(0, (), {})
    counts = [round_.tally for round_ in rounds if round_.tally]
    # Until a round is counted its wordings are not joined, so its ballots are a last resort.
    cast = [last.turns[seat].entry or ballot.option for seat, ballot in last.ballots.items()]
    spelling = {canonical(option): option for option in cast}
    silent = [seat for seat in last.expected if seat not in last.turns]
    waiting = [*silent, *(asked.seat for asked in history.outstanding.values())]
    return Progress(
        round=len(rounds),
        outstanding=list(dict.fromkeys(waiting)) if status == "running" else [],
        tally=counts[-1] if counts else tally(spelling[canonical(option)] for option in cast),
    )


def _no_verdict(history: History, rounds: Sequence[Round], status: Status) -> Verdict:
    where = f" in round {len(rounds)}" if rounds else ""
    reopened = history.ever(Concluded)[-1:] if history.latest(Concluded) is None else []
    before = "".join(f" Before it was resumed: {end.verdict.headline}" for end in reopened)
    return Verdict(
        headline=f"No verdict: {why_unfinished(status)}{where}.{before}",
        seats=len(history.brief(Brief).seats),
        blind_tally=rounds[0].tally if rounds else {},
    )


def _convergence(rounds: Sequence[Round], verdict: Verdict, rules: StopRules) -> Convergence:
    scores = [round_.compared for round_ in rounds if round_.compared]
    last = scores[-1] if scores else Compared(round=0, backend="")
    stability = round(fmean(last.stability.values()), 4) if last.stability else None
    status = _status(verdict, stability, last.likeness, rules)
    detected = verdict.option is not None or status == "converged"
    return Convergence(
        detected=detected,
        detection_round=(verdict.round or len(rounds)) if detected else None,
        final_similarity=last.likeness if stability is None else stability,
        status=status,
        scores_by_round=[
            RoundScores(round=s.round, stability=s.stability, likeness=s.likeness) for s in scores
        ],
        per_participant_similarity=last.stability,
        backend=last.backend or None,
    )


def _status(
    verdict: Verdict, stability: float | None, likeness: float | None, rules: StopRules
) -> ConvergenceStatus:
    settled = verdict.stop_reason == "settled"
    match verdict.outcome:
        case "unanimous":
            return "unanimous_consensus"
        case "majority":
            return "majority_decision"
        case "tie":
            return "tie"
        case "plurality":
            return "impasse" if settled else "max_rounds"
        case "no_quorum" | "open" | None:
            if settled:
                return "converged" if (likeness or 0) >= rules.similarity else "impasse"
            if stability is None:
                return "unknown"
            return "diverging" if stability < rules.divergence else "refining"


def _context_summary(precedents: Sequence[Precedent]) -> str | None:
    if not precedents:
        return None
    named = "; ".join(f'{p.id} "{clip(one_line(p.question), 100)}"' for p in precedents)
    return f"The seats were shown {plural(len(precedents), 'earlier decision')}: {named}"

"""Renders a debate's journal as the result that callers get."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from ..models.base import clip, dollars, one_line, plural
from ..models.brief import Brief, StopRules
from ..models.decision import Precedent
from ..models.events import (
    Called,
    Compared,
    Concluded,
    Ended,
    Exported,
    Recalled,
    Remembered,
    RoundOpened,
    Sounded,
    Status,
    Summarised,
    Warned,
)
from ..models.evidence import TOOLS
from ..models.history import History
from ..models.result import (
    Absence,
    CastVote,
    CitationCounts,
    Convergence,
    ConvergenceStatus,
    Progress,
    Reply,
    Result,
    RoundScores,
    ToolExecutions,
    Totals,
    VotingResult,
)
from ..models.rounds import Round, rounds_of, tally
from ..models.verdict import Verdict
from ..models.wording import canonical


def result_of(history: History, ending: Ended | None) -> Result:
    """`ending` is None while the run is going."""
    status = ending.status if ending else "running"
    brief, rounds = history.brief(Brief), rounds_of(history)
    # A run that was cut short after its count still names no winner: it is not on record yet.
    end = history.latest(Concluded) if status in ("complete", "partial", "failed") else None
    progress = None if end else _progress(history, rounds, status)
    verdict = end.verdict if end else _no_verdict(history, rounds, status)
    turns = [turn for round_ in rounds for turn in round_.turns.values()]
    written, exported = history.latest(Summarised), history.latest(Exported)
    remembered = history.latest(Remembered)
    precedents = [p for recalled in history.standing(Recalled) for p in recalled.advice.precedents]
    counted = rounds[verdict.round - 1].tally if verdict.round else {}
    marks = Counter[str](citation.mark for round_ in rounds for citation in round_.citations)
    return Result(
        run_id=history.run_id,
        status=status,
        verdict=verdict,
        message=next_step(history.run_id, ending),
        progress=progress,
        absent=[
            Absence(participant=seat, round=number, reason=fault.reason, message=fault.message)
            for seat, number, fault in (
                *((seat, 1, fault) for seat, fault in brief.skipped.items()),
                *((t.seat, t.round, t.fault) for t in turns if t.fault),
            )
        ],
        warnings=warnings_of(history, status),
        usage=totals_of(history),
        summary=written.summary if written and end else None,
        kind=brief.kind,
        mode=brief.mode,
        rounds_completed=sum(round_.counted is not None for round_ in rounds),
        participants=[seat.label for seat in brief.seats],
        transcript_path=exported.path if exported else None,
        decision_id=remembered.decision_id if remembered else None,
        voting_result=VotingResult(
            final_tally=progress.tally if progress else counted,
            consensus_reached=verdict.option is not None,
            winning_option=verdict.option,
            votes_by_round=[
                CastVote(round=t.round, participant=t.seat, vote=t.ballot)
                for t in turns
                if t.ballot
            ],
        ),
        convergence_info=_convergence(rounds, verdict, brief.rules),
        graph_context_summary=_context_summary(precedents),
        precedents=precedents,
        contradicts=list(remembered.contradicts) if remembered else [],
        tool_executions=_tool_executions(rounds) if brief.project else None,
        citations=CitationCounts(**marks) if brief.project else None,
        full_debate=[
            Reply(round=t.round, participant=t.seat, response=t.reply) for t in turns if t.answered
        ],
    )


def _tool_executions(rounds: Sequence[Round]) -> ToolExecutions:
    used = [
        (r.number, one.request.name) for r in rounds for own in r.lookups.values() for one in own
    ]
    return ToolExecutions(
        total_tools_executed=len(used),
        tools_by_round=Counter(str(number) for number, _ in used),
        # A seat can make up any number of names.
        tools_by_type=Counter(name if name in TOOLS else "unknown" for _, name in used),
    )


def totals_of(history: History) -> Totals:
    calls = history.ever(Called)
    usages = [called.usage for called in calls if called.usage]
    spent = round(history.spent_usd, 8)
    unknown = any(called.usd is None for called in calls) or history.unconfirmed_usd > 0
    return Totals(
        calls=len(calls),
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        usd=None if unknown and not spent else spent,
        unpriced=list(dict.fromkeys(called.seat for called in calls if called.unpriced)),
    )


def warnings_of(history: History, status: Status) -> list[str]:
    warnings = [warned.message for warned in history.standing(Warned)]
    warnings += [
        f"This goes against the standing decision {earlier.id}, which chose "
        f'"{clip(one_line(earlier.winning_option or ""), 100)}". Say which holds with '
        "record_outcome or `moot outcome`."
        for remembered in history.standing(Remembered)
        for earlier in remembered.contradicts
    ]
    if status != "running" and history.unconfirmed_usd:
        warnings.append(
            f"Up to {dollars(history.unconfirmed_usd)} more may have been billed, for calls that "
            "timed out, were cut off or reported no usage. The cap counts it as spent."
        )
    return warnings


def next_step(run_id: str, ending: Ended | None) -> str | None:
    if ending is None:
        return f"Still running. Call run_status with run_id {run_id} to collect it."
    resume = f"resume_run or `moot resume {run_id}`"
    match ending.status:
        case "stopped":
            return f"{ending.message} To go on, give a higher max_usd (--max-usd) to {resume}."
        case "paused":
            return (
                "The run waits for an answer. Read external_prompt and reply with submit_stage, "
                "or read the NEEDS file in the run's folder, write answers.md beside it, and run "
                f"`moot resume {run_id}`."
            )
        case "cancelled" | "interrupted":
            return f"To go on with every recorded answer, use {resume}."
        case "partial" | "failed":
            return f"{ending.message} To ask the same models again, use {resume}.".strip()
        case "complete":
            return None


def _progress(history: History, rounds: Sequence[Round], status: Status) -> Progress:
    last = rounds[-1] if rounds else Round(0, (), {})
    counts = [round_.tally for round_ in rounds if round_.tally]
    # Until a round is counted its wordings are not joined, so its ballots are a last resort.
    cast = [turn.entry or turn.ballot.option for turn in last.turns.values() if turn.ballot]
    spelling = {canonical(option): option for option in cast}
    silent = [seat for seat in _expected(history, last) if seat not in last.turns]
    waiting = [*silent, *(asked.seat for asked in history.outstanding.values())]
    return Progress(
        round=len(rounds),
        outstanding=list(dict.fromkeys(waiting)) if status == "running" else [],
        tally=counts[-1] if counts else tally(spelling[canonical(option)] for option in cast),
    )


def _expected(history: History, last: Round) -> Sequence[str]:
    """With economy, nobody waits for the other seats until the first have failed to settle it."""
    opened = history.latest(RoundOpened)
    unsettled = any(e.round == last.number and not e.counted for e in history.standing(Sounded))
    return opened.first if opened and opened.first and not unsettled else last.invited


def _no_verdict(history: History, rounds: Sequence[Round], status: Status) -> Verdict:
    state = {"running": "is still going", "stopped": "was stopped by its cap", "failed": "failed"}
    where = f" in round {len(rounds)}" if rounds else ""
    reopened = history.ever(Concluded)[-1:] if history.latest(Concluded) is None else []
    before = "".join(f" Before it was resumed: {end.verdict.headline}" for end in reopened)
    return Verdict(
        headline=f"No verdict: the run {state.get(status, f'was {status}')}{where}.{before}",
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

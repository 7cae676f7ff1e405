"""An evaluation is a loop over debates, one for each case.

It keeps no state of its own. A case's run has a fingerprint made from what the seats are asked, so
a later evaluation finds that run in the journal, and resumes it or only reads it. The known answer
is no part of the fingerprint: correcting one costs nothing.

The cap covers every case of the file, those that were paid for earlier included. Cases are held
one at a time, and each is given what the others have left as its own cap.
"""

import asyncio
from collections.abc import Sequence
from hashlib import sha256

from ...deliberation.prompting.templates import templates_of
from ...deliberation.render.outcome import warnings_of
from ...models.api.evaluation import Evaluate, Evaluation, OnCase
from ...models.api.requests import Deliberate
from ...models.api.results import Estimate
from ...models.base import dollars, plural, total_usd
from ...models.debate.brief import Brief
from ...models.journal.events import Called, Concluded, Started
from ...models.journal.rounds import rounds_of
from ..briefs.admission import admit
from ..briefs.debate import bare_debate
from ..briefs.estimates import estimate_of, past_samples
from ..runs.manager import Runs
from ..runs.state import State, stored_state
from ..wiring import Parts
from .cases import Case, Row, read_cases
from .scores import mark, scores

_BAD_REPLIES = ("no_ballot", "truncated", "refused", "too_long", "empty")
"""Faults that are the seat's own showing. Asking again would give it a second chance."""
_NOT_ASKED_OF_SEATS = {
    "seats": {"__all__": {"tariff", "billing", "overhead", "timeout", "context_window"}}
}
_AGAIN = "Run the evaluation again: recorded answers are kept."


async def evaluate(
    request: Evaluate, parts: Parts, runs: Runs, on_case: OnCase | None
) -> Evaluation | Estimate:
    cases, warnings = await asyncio.to_thread(_cases, request, parts)
    states = await asyncio.to_thread(lambda: [_recorded(case, parts) for case in cases])
    if request.dry_run:
        return await asyncio.to_thread(_estimate, cases, states, request, parts, warnings)
    admitted, warnings = admit(cases[0].brief, request, warnings, parts)
    obstacle = None
    for place, case in enumerate(cases):
        if on_case:
            on_case(place, len(cases))
        if _needs_calls(state := states[place]):
            left = _left(admitted.max_usd, states[:place] + states[place + 1 :])
            state = states[place] = await _hold(case, state, admitted, left, runs)
            if obstacle := _obstacle(case, state, admitted.max_usd):
                break
    return await asyncio.to_thread(_report, cases, states, obstacle, warnings)


def _cases(request: Evaluate, parts: Parts) -> tuple[list[Case], list[str]]:
    def checked(question: str, options: list[str], context: str) -> tuple[Brief, list[str]]:
        debate = Deliberate(
            question=question,
            participants=request.participants,
            rounds=request.rounds,
            use_memory=False,
            economy=False,
        ).model_copy(update={"options": options, "context": context})
        return bare_debate(debate, parts)

    def brief_of(row: Row) -> Brief:
        brief, _ = checked(row.question, row.options, row.context or "")
        # If the cap could lower a seat's room, the seat would be marked down for being cut off.
        seats = tuple(seat.fixed_at(seat.max_tokens) for seat in brief.seats)
        count_only = {"remember": False, "summarise": False, "synthesizer": None}
        return brief.model_copy(update={"seats": seats, "memory_project": None, **count_only})

    # First with no case, so that a fault in the seats or the rounds is not blamed on a line.
    _, warnings = checked("Which?", [], "")
    cases, more = read_cases(request.file, brief_of)
    return cases, warnings + more


def _fingerprint(case: Case) -> str:
    """moot's own templates count too, so that answers to an older moot's prompts are not reused."""
    asked = case.brief.model_copy(update={"templates": templates_of(case.brief)})
    return sha256(asked.model_dump_json(exclude=_NOT_ASKED_OF_SEATS).encode()).hexdigest()


def _recorded(case: Case, parts: Parts) -> State | None:
    run_id = parts.journal.latest_twin(_fingerprint(case))
    return stored_state(parts.journal, run_id) if run_id else None


def _needs_calls(state: State | None) -> bool:
    if state is None or _conclusion(state) is None:
        return True
    turns = rounds_of(state.history)[-1].turns.values()
    return any(turn.fault and turn.fault.reason not in _BAD_REPLIES for turn in turns)


def _conclusion(state: State) -> Concluded | None:
    """None also where a seat could not serve at all, which says nothing of its judgement."""
    return None if _lasting_fault(state) else state.history.latest(Concluded)


def _lasting_fault(state: State) -> str | None:
    last = {
        seat: t.fault for round_ in rounds_of(state.history) for seat, t in round_.turns.items()
    }
    faults = (
        f"{seat}: {fault.message}" for seat, fault in last.items() if fault and fault.permanent
    )
    return next(faults, None)


def _left(cap: float | None, others: Sequence[State | None]) -> float | None:
    committed = sum(state.history.committed_usd for state in others if state)
    return None if cap is None else max(cap - committed, 0)


async def _hold(
    case: Case, state: State | None, admitted: Started, cap: float | None, runs: Runs
) -> State:
    if state:
        await runs.resume(run_id := state.history.run_id, cap)
    else:
        own = {"title": case.brief.question, "brief": case.brief, "fingerprint": _fingerprint(case)}
        started = admitted.model_copy(update=own | {"max_usd": cap, "export": False})
        run_id = await runs.start(started, [])
    return await runs.wait(run_id, None, None)


def _obstacle(case: Case, state: State, cap: float | None) -> str | None:
    """Why there is no use in going on to the next case."""
    if _conclusion(state):
        return None
    ending, where = state.ending, f"Stopped at the case on line {case.line}"
    assert ending
    if fault := _lasting_fault(state):
        return f"{where}, because a seat cannot serve. {fault} {_AGAIN}"
    if ending.status == "stopped" and cap is not None:
        return (
            f"{where}, which could pass the cap of {dollars(cap)} for the whole file. "
            f"Give a higher max_usd (--max-usd). {_AGAIN}"
        )
    return f"{where}: {ending.message or f'its run was {ending.status}.'} {_AGAIN}"


def _report(
    cases: Sequence[Case], states: Sequence[State | None], obstacle: str | None, warnings: list[str]
) -> Evaluation:
    brief, begun = cases[0].brief, [state for state in states if state]
    marked = [
        mark(state.history, end, case.answer)
        for case, state in zip(cases, states, strict=True)
        if state and (end := _conclusion(state))
    ]
    status, message = "stopped" if obstacle else "complete", obstacle
    if not obstacle and (short := sum(map(_needs_calls, begun))):
        status = "partial"
        message = f"In {plural(short, 'case')} a call failed, which counts as not right. {_AGAIN}"
    warned = (warning for state in begun for warning in warnings_of(state.history, "complete"))
    return Evaluation(
        status=status,
        message=message,
        cases=len(cases),
        usd=total_usd(called.usd for state in begun for called in state.history.ever(Called)),
        warnings=list(dict.fromkeys([*warnings, *warned])),
        **scores(marked, [seat.label for seat in brief.seats], debated=brief.rules.rounds > 1),
    )


def _estimate(
    cases: Sequence[Case],
    states: Sequence[State | None],
    request: Evaluate,
    parts: Parts,
    warnings: list[str],
) -> Estimate:
    """Prices the cases that are left, each in full."""
    left = [case for case, state in zip(cases, states, strict=True) if _needs_calls(state)]
    if done := len(cases) - len(left):
        warnings.append(f"Already recorded, and not priced here: {plural(done, 'case')}.")
    samples = past_samples(parts.journal, cases[0].brief)
    return estimate_of([case.brief for case in left], request, warnings, parts, samples)

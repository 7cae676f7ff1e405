"""One seat's turn in a debate: its answer, and its ballot."""

from collections.abc import Sequence

from ...models.base import clip
from ...models.call import Fault, Prompt
from ...models.debate.ballot import Ballot, SlateEntry
from ...models.debate.brief import Brief
from ...models.journal import keys
from ...models.journal.events import DebateTurn
from ..runtime.calls import Call
from ..runtime.run import Run
from .citations import check_all
from .lookups import ask_with_lookups, read
from .prompts import ballot_prompt
from .similarity import close_pairs
from .slate import named, nearly_named

NO_ANSWER = Fault(reason="empty", message="Its reply held no answer of its own.")


async def take_turn(
    run: Run, brief: Brief, number: int, slate: Sequence[SlateEntry], call: Call
) -> DebateTurn:
    turn = await _speak(run, brief, number, slate, call)
    if not (brief.project and turn.answered):
        return turn
    commits, ballot = brief.project.attached.versions, turn.ballot
    said = f"{turn.argument}\n{ballot.rationale}" if ballot else turn.argument
    conditions = [condition.text for condition in ballot.conditions] if ballot else []
    citations = await run.with_workspace(
        brief, lambda workspace: check_all(workspace, commits, said, conditions)
    )
    return turn.model_copy(update={"citations": citations})


async def _speak(
    run: Run, brief: Brief, number: int, slate: Sequence[SlateEntry], call: Call
) -> DebateTurn:
    seat = call.seat
    called, reading = await ask_with_lookups(run, brief, number, call)
    turn = DebateTurn(round=number, seat=seat.label, answered=not called.fault, reply=called.text)
    if reading is None:
        return turn.model_copy(update={"fault": called.fault})

    turn = turn.model_copy(update={"argument": reading.argument})
    if brief.kind == "open":
        empty = {"answered": False, "fault": NO_ANSWER}
        return turn if reading.argument else turn.model_copy(update=empty)
    ballot, failure = reading.ballot, None
    entry = await _place(run, brief, slate, ballot)
    for attempt in range(ballot_retries(brief, call.prompt)):
        if failure or _counts(brief, ballot, entry):
            break
        said = f"{reading.argument}\nVoted for: {ballot.option}" if ballot else reading.argument
        prompt = ballot_prompt(brief, seat, slate, said or called.text)
        again = await run.ask(
            Call(keys.ballot(call.key, attempt), f"round {number} ballot repair", seat, prompt)
        )
        if not (failure := again.fault):
            ballot = _amended(ballot, (await read(brief, again.text, prompt)).ballot)
            entry = await _place(run, brief, slate, ballot)

    if _counts(brief, ballot, entry):
        return turn.model_copy(update={"ballot": ballot, "entry": entry.text if entry else None})
    return turn.model_copy(update={"fault": _no_ballot(ballot, failure)})


def ballot_retries(brief: Brief, prompt: Prompt) -> int:
    """A seat that was asked for prose alone is always asked for its ballot afterwards."""
    if brief.kind == "open":
        return 0
    return max(brief.ballot_retries, 1 if prompt.form == "prose" else 0)


def _counts(brief: Brief, ballot: Ballot | None, entry: SlateEntry | None) -> bool:
    return ballot is not None and (entry is not None or not brief.options)


async def _place(
    run: Run, brief: Brief, slate: Sequence[SlateEntry], ballot: Ballot | None
) -> SlateEntry | None:
    if ballot is None:
        return None
    if entry := named(slate, ballot.option, f"{brief.question} {brief.context}"):
        return entry
    close = await close_pairs(run, ((e.text, ballot.option) for e in slate), brief.question)
    return nearly_named(slate, ballot.option, close)


def _amended(first: Ballot | None, second: Ballot | None) -> Ballot | None:
    """A seat that is asked to choose again has not withdrawn its conditions or its reason."""
    if first is None or second is None:
        return second or first
    conditions = tuple(dict.fromkeys((*first.conditions, *second.conditions)))
    rationale = second.rationale or first.rationale
    return second.model_copy(update={"conditions": conditions, "rationale": rationale})


def _no_ballot(stray: Ballot | None, failure: Fault | None) -> Fault:
    message = (
        f"It voted for {clip(stray.option, 120)!r}, which is not one of the options."
        if stray
        else "Its reply had no vote of its own."
    )
    if failure is None:
        return Fault(reason="no_ballot", message=message)
    return Fault(
        reason="no_ballot",
        message=f"{message} Asking again failed ({failure.reason}): {failure.message}",
        lasting=failure.permanent,
    )

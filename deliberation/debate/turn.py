"""One seat's turn in a debate: its answer, and its ballot, for which it may be asked again."""

from collections.abc import Sequence

from ...models.call import Fault, Prompt
from ...models.debate.ballot import Ballot, Condition, SlateEntry
from ...models.debate.brief import Brief
from ...models.journal import keys
from ...models.journal.events import DebateTurn
from ..evidence.citations import check_all
from ..replies.ballot import Reading, merged
from ..replies.ballot_fields import is_vague
from ..runtime.calls import Call
from ..runtime.run import Run
from .kinds import kind_of
from .kinds.choosing import Accepted
from .lookups import ask_with_lookups, read
from .prompts import ballot_prompt

NO_ANSWER = Fault(reason="empty", message="Its reply held no answer of its own.")


async def take_turn(
    run: Run, brief: Brief, number: int, slate: Sequence[SlateEntry], call: Call
) -> DebateTurn:
    turn = await _speak(run, brief, number, slate, call)
    if not (brief.project and turn.answered):
        return turn
    commits, ballot = brief.project.attached.versions, turn.ballot
    said = f"{turn.argument}\n{ballot.rationale}" if ballot else turn.argument
    conditions = [f"{c.text}\n{c.failure}\n{c.fix}" for c in turn.conditions]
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

    readings, failure = await _ask_until_plain(run, brief, number, slate, call, reading)
    if accepted := _accept(brief, slate, readings[-1]) or _declined(readings):
        ballot = _with_all_said(accepted.ballot, readings)
        return turn.model_copy(update={"ballot": ballot, "entry": accepted.entry})
    fault = _no_ballot(_problem(brief, readings), failure)
    return turn.model_copy(update={"fault": fault, "stranded": _conditions(readings)})


async def _ask_until_plain(
    run: Run, brief: Brief, number: int, slate: Sequence[SlateEntry], call: Call, first: Reading
) -> tuple[list[Reading], Fault | None]:
    """Every reply of the seat's, and the fault that ended the asking, if one did."""
    readings = [first]
    for attempt in range(ballot_retries(brief, call.prompt, in_doubt=bool(first.doubted))):
        if _accept(brief, slate, readings[-1]):
            break
        said = first.spoken or "\n".join(f"Voted for: {b.option}" for b in _ballots([first]))
        prompt = ballot_prompt(brief, call.seat, slate, said, _problem(brief, readings))
        key, stage = keys.ballot(call.key, attempt), f"round {number} ballot repair"
        again = await run.ask(Call(key, stage, call.seat, prompt))
        if again.fault:
            return readings, again.fault
        readings.append(await read(brief, again.text, prompt))
    return readings, None


def ballot_retries(brief: Brief, prompt: Prompt, *, in_doubt: bool) -> int:
    """Whatever the config, a doubt gets one call, as does a seat that was asked for prose alone."""
    if brief.kind == "open":
        return 0
    return max(brief.ballot_retries, 1 if in_doubt or prompt.form == "prose" else 0)


def _accept(brief: Brief, slate: Sequence[SlateEntry], reading: Reading) -> Accepted | None:
    if (ballot := reading.ballot) is None:
        return None
    return Accepted(ballot, None) if ballot.abstain else kind_of(brief).accept(ballot, slate)


def _declined(readings: Sequence[Reading]) -> Accepted | None:
    """A seat that has said no more than "None", though asked to, has chosen nothing."""
    ballots = _ballots(readings)
    if ballots and all(is_vague(ballot.option) for ballot in ballots):
        return Accepted(merged(ballots).model_copy(update={"option": "", "abstain": True}), None)
    return None


def _ballots(readings: Sequence[Reading]) -> list[Ballot]:
    return [ballot for r in readings for ballot in (*r.doubted, r.ballot) if ballot]


def _conditions(readings: Sequence[Reading]) -> tuple[Condition, ...]:
    return tuple(dict.fromkeys(c for reading in readings for c in reading.conditions))


def _with_all_said(final: Ballot, readings: Sequence[Reading]) -> Ballot:
    """A seat that is asked again has withdrawn no condition, nor its reason for what it chose."""
    alike = [
        ballot
        for reading in readings[:-1]
        for ballot in _ballots([reading])
        if len(reading.doubted) < 2 or ballot.option.casefold() == final.option.casefold()
    ]
    return merged([*alike, final]).model_copy(update={"conditions": _conditions(readings)})


def _problem(brief: Brief, readings: Sequence[Reading]) -> str:
    for reading in reversed(readings):
        if reading.ballot:
            return kind_of(brief).objection(reading.ballot)
        if reading.doubted:
            return "The reply left it in doubt which vote is the present one."
    return "The reply had no vote of its own."


def _no_ballot(problem: str, failure: Fault | None) -> Fault:
    if failure is None:
        return Fault(reason="no_ballot", message=problem)
    return Fault(
        reason="no_ballot",
        message=f"{problem} Asking again failed ({failure.reason}): {failure.message}",
        lasting=failure.permanent,
    )

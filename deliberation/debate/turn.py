"""One seat's turn in a debate: its answer, and its ballot, for which it may be asked again."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...models.call import Fault, Prompt
from ...models.debate.ballot import Ballot, Condition, SlateEntry
from ...models.debate.brief import Brief
from ...models.journal import keys
from ...models.journal.events import DebateTurn
from ..evidence.citations import check_all
from ..evidence.shown import shown_texts
from ..replies.ballot import Reading, merged
from ..runtime.calls import Call
from ..runtime.run import Run
from .lookups import ask_with_lookups, read
from .prompts import ballot_prompt
from .rules.kinds import kind_of
from .rules.kinds.choosing import Accepted, Doubt
from .small_model import is_small

NO_ANSWER = Fault(reason="empty", message="Its reply held no answer of its own.")


async def take_turn(
    run: Run, brief: Brief, number: int, slate: Sequence[SlateEntry], call: Call
) -> DebateTurn:
    turn = await _speak(run, brief, number, slate, call)
    if not (brief.project and turn.answered):
        return turn
    commits, ballot = brief.project.attached.versions, turn.ballot
    said = f"{turn.argument}\n{ballot.rationale}" if ballot else turn.argument
    conditions = [condition.text for condition in turn.conditions]
    shown = shown_texts(brief.project, run.history)
    citations = await run.with_workspace(
        brief, lambda workspace: check_all(workspace, commits, said, conditions, shown)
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

    asking = _Asking(run, brief, number, slate, call, [reading])
    if accepted := await asking.ballot():
        ballot = _with_all_said(accepted.ballot, asking.readings)
        return turn.model_copy(update={"ballot": ballot, "entry": accepted.entry})
    fault = _no_ballot(asking.problem, asking.failure)
    return turn.model_copy(update={"fault": fault, "stranded": _conditions(asking.readings)})


@dataclass
class _Asking:
    """Asks a seat for its ballot alone, until it is plain what the seat means."""

    run: Run
    brief: Brief
    number: int
    slate: Sequence[SlateEntry]
    call: Call
    readings: list[Reading]
    """Every reply of the seat's so far."""
    problem: str = ""
    failure: Fault | None = None
    """The fault that ended the asking, if one did."""

    async def ballot(self) -> Accepted | None:
        in_doubt = bool(self.readings[0].doubted)
        for _ in range(ballot_retries(self.brief, self.call.prompt, in_doubt=in_doubt)):
            if self.failure or self._latest():
                break
            await self._ask(_problem(self.brief, self.readings))
        if (accepted := self._latest()) is None:
            self.problem = _problem(self.brief, self.readings)
            return None
        if (doubt := self._doubt(accepted.ballot)) is None:
            return accepted
        self.problem = doubt.question
        await self._ask(doubt.question)
        answer = None if self.failure else self._latest()
        return answer or (None if doubt.needs_answer else accepted)

    def _latest(self) -> Accepted | None:
        """The last reply's ballot, if it can be counted."""
        if (ballot := self.readings[-1].ballot) is None:
            return None
        if ballot.abstain:
            return Accepted(ballot, None)
        return kind_of(self.brief).accept(ballot, self.slate)

    def _doubt(self, ballot: Ballot) -> Doubt | None:
        if ballot.abstain or is_small(self.call.seat):
            return None
        return kind_of(self.brief).doubt(ballot)

    async def _ask(self, problem: str) -> None:
        first, seat = self.readings[0], self.call.seat
        said = first.spoken or "\n".join(f"Voted for: {b.option}" for b in _ballots([first]))
        prompt = ballot_prompt(self.brief, seat, self.slate, said, problem)
        key = keys.ballot(self.call.key, len(self.readings) - 1)
        again = await self.run.ask(Call(key, f"round {self.number} ballot repair", seat, prompt))
        self.failure = again.fault
        if not again.fault:
            self.readings.append(await read(self.brief, again.text, prompt))


def most_ballot_calls(brief: Brief, prompt: Prompt) -> int:
    """The retries, and one question about a ballot that is not for the caller's options."""
    may_doubt = brief.kind != "open" and not brief.options
    return ballot_retries(brief, prompt, in_doubt=True) + may_doubt


def ballot_retries(brief: Brief, prompt: Prompt, *, in_doubt: bool) -> int:
    """Whatever the config, a doubt gets one call, as does a seat that was asked for prose alone."""
    if brief.kind == "open":
        return 0
    return max(brief.ballot_retries, 1 if in_doubt or prompt.form == "prose" else 0)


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

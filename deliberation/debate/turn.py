"""One seat's turn in a debate: its answer, and its ballot, for which it may be asked again."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...models.call import Fault, Prompt, reason_words
from ...models.debate.ballot import Ballot, Condition, SlateEntry
from ...models.debate.brief import Brief
from ...models.journal import keys
from ...models.journal.events import DebateTurn
from ..asking.loop import Looking, Reply, ask_seat
from ..asking.project import checked_citations
from ..evidence.claims import escape_citations
from ..evidence.prompts import has_tools
from ..replies.ballot import Reading, merged, read_reply
from ..replies.tool_requests import split_requests
from ..runtime.calls import Call
from ..runtime.room import out_of_room
from ..runtime.run import Run
from .prompts import ballot_prompt
from .rules.kinds import kind_of
from .rules.kinds.choosing import Accepted, Doubt
from .small_model import is_small

NO_ANSWER = Fault(reason="empty", message="Its reply held no answer of its own.")


async def take_turn(
    run: Run, brief: Brief, number: int, slate: Sequence[SlateEntry], call: Call
) -> DebateTurn:
    voting, looking = _Voting(brief, number, slate, call), None
    if has_tools(brief, call.seat):
        looking = Looking[Reading](brief, number, lambda r: split_requests(r.argument), _has_voted)
    replies = await ask_seat(run, call, voting.read, looking=looking, again=voting.again)
    called, argument = replies[0].called, replies[0].reading.argument
    turn = DebateTurn(round=number, seat=call.seat.label, answered=False, reply=called.text)
    if called.fault:
        # A seat that cannot be asked again is not invited to the next round.
        full = out_of_room(run.history, call)
        fault = full.model_copy(update={"lasting": True}) if full else called.fault
        return turn.model_copy(update={"fault": fault})
    argument = split_requests(argument)[1] if looking else argument
    if brief.kind == "open" and not argument:
        return turn.model_copy(update={"fault": NO_ANSWER})

    vote = {} if brief.kind == "open" else voting.outcome(replies)
    turn = turn.model_copy(update={"answered": True, "argument": argument, **vote})
    said = f"{argument}\n{turn.ballot.rationale}" if turn.ballot else argument
    citations = await checked_citations(run, brief, said, [c.text for c in turn.conditions])
    return turn.model_copy(update={"citations": citations})


def _has_voted(reading: Reading) -> bool:
    return bool(reading.ballot or reading.doubted)


@dataclass(frozen=True)
class _Voting:
    """Reads a seat's replies, and asks for its ballot alone until it is plain what it means."""

    brief: Brief
    number: int
    slate: Sequence[SlateEntry]
    call: Call

    def read(self, text: str, prompt: Prompt) -> Reading:
        return read_reply(escape_citations(text), prompt.text, kind_of(self.brief).expected)

    def again(self, replies: Sequence[Reply[Reading]]) -> Call | None:
        readings = [reply.reading for reply in replies]
        *earlier, latest = map(self._countable, readings)
        # A seat is asked about a countable ballot only once, so stop if it gave one earlier.
        if self.brief.kind == "open" or replies[-1].called.fault or any(earlier):
            return None
        if latest:
            doubt = self._doubt(latest.ballot)
            return self._ballot_call(readings, doubt.question) if doubt else None
        retries = ballot_retries(self.brief, self.call.prompt, in_doubt=bool(readings[0].doubted))
        if len(earlier) >= retries:
            return None
        return self._ballot_call(readings, _problem(self.brief, readings))

    def outcome(self, replies: Sequence[Reply[Reading]]) -> dict[str, object]:
        """The fields of the turn that hold its ballot, or say why it has none."""
        readings = [reply.reading for reply in replies if not reply.called.fault]
        countable = [each for each in map(self._countable, readings) if each]
        unanswered = self._doubt(countable[0].ballot) if len(countable) == 1 else None
        if countable and not (unanswered and unanswered.needs_answer):
            ballot, entry = countable[-1]
            return {"ballot": _with_all_said(ballot, readings), "entry": entry}
        problem = unanswered.question if unanswered else _problem(self.brief, readings)
        fault = _no_ballot(problem, replies[-1].called.fault)
        return {"fault": fault, "stranded": _conditions(readings)}

    def _countable(self, reading: Reading) -> Accepted | None:
        if (ballot := reading.ballot) is None:
            return None
        if ballot.abstain:
            return Accepted(ballot, None)
        return kind_of(self.brief).accept(ballot, self.slate)

    def _doubt(self, ballot: Ballot) -> Doubt | None:
        if ballot.abstain or is_small(self.call.seat):
            return None
        return kind_of(self.brief).doubt(ballot)

    def _ballot_call(self, readings: Sequence[Reading], problem: str) -> Call:
        first, seat = readings[0], self.call.seat
        said = first.spoken or "\n".join(f"Voted for: {b.option}" for b in _ballots(first))
        prompt = ballot_prompt(self.brief, seat, self.slate, said, problem)
        key = keys.ballot(self.call.key, len(readings) - 1)
        return Call(key, f"round {self.number} ballot repair", seat, prompt)


def most_ballot_calls(brief: Brief, prompt: Prompt) -> int:
    """The most calls for a ballot alone: the retries, and one question about a free wording."""
    may_doubt = brief.kind != "open" and not brief.options
    return ballot_retries(brief, prompt, in_doubt=True) + may_doubt


def ballot_retries(brief: Brief, prompt: Prompt, *, in_doubt: bool) -> int:
    """How often a ballot may be asked for again.

    It is at least once, whatever the config, if the vote is in doubt or the prompt asked only for
    prose.
    """
    if brief.kind == "open":
        return 0
    return max(brief.ballot_retries, 1 if in_doubt or prompt.form == "prose" else 0)


def _ballots(reading: Reading) -> list[Ballot]:
    return [ballot for ballot in (*reading.doubted, reading.ballot) if ballot]


def _conditions(readings: Sequence[Reading]) -> tuple[Condition, ...]:
    return tuple(dict.fromkeys(c for reading in readings for c in reading.conditions))


def _with_all_said(final: Ballot, readings: Sequence[Reading]) -> Ballot:
    """The final ballot, with the conditions and reasons of the seat's earlier replies added."""
    alike = [
        ballot
        for reading in readings[:-1]
        for ballot in _ballots(reading)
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
        message=f"{problem} Asking again failed ({reason_words(failure.reason)}): "
        + failure.message,
        lasting=failure.permanent,
    )

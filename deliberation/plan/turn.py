"""One seat's turn in a stage: its look-ups, its reply, and one more if that cannot be used."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...models.call import Fault, Prompt
from ...models.evidence import Lookup
from ...models.journal import keys
from ...models.journal.events import Called, Looked, PlanTurn
from ...models.plan.work import EXTERNAL, PlanBrief, PlanStage, Work
from ...models.seat import Seat
from ..asking.loop import Looking, Reply, ask_seat, once_more
from ..asking.project import checked_citations
from ..evidence.claims import escaped_for_json
from ..evidence.prompts import has_tools
from ..replies.json_reply import Unreadable
from ..replies.tool_requests import split_requests
from ..runtime.calls import Call
from ..runtime.run import Run
from .board import Board, stage_name
from .evidence import words_of
from .forms import SHAPES
from .paths import without_paths
from .prompts import in_form, stage_prompt
from .stage_replies import Flawed, read


def turn_key(brief: PlanBrief, stage: PlanStage, number: int, seat: str) -> str:
    return keys.plan_turn(stage, number, [each.label for each in brief.cast[stage]].index(seat))


class _Reading(NamedTuple):
    text: str
    work: Work | None
    problem: str
    """What asking again might mend."""


class StageTurn:
    def __init__(self, run: Run, board: Board, stage: PlanStage, number: int, seat: Seat) -> None:
        self._run, self._board, self.seat = run, board, seat
        self._stage: PlanStage = stage
        self._number = number
        self.key = turn_key(board.brief, stage, number, seat.label)
        prompt = stage_prompt(board, stage, seat)
        self.call = Call(keys.attempt(self.key, 1), stage_name(stage, number), seat, prompt)

    @property
    def lookups(self) -> list[Lookup]:
        history = self._run.history
        steps = (history.get(key, Looked) for key in keys.all_within(history.keys, self.key))
        return [lookup for looked in steps if looked for lookup in looked.lookups]

    async def take(self) -> PlanTurn:
        run, brief, seat = self._run, self._board.brief, self.seat
        looking = Looking[_Reading](brief, self._number, lambda read: split_requests(read.text))
        replies = await ask_seat(
            run,
            self.call,
            self._read,
            looking=looking if has_tools(brief, seat) else None,
            again=self._again,
            retry_empty=False,
            send=self._await_person if seat.adapter == EXTERNAL else None,
        )
        turns = [self._turn(attempt, reply) for attempt, reply in enumerate(replies, 1)]
        turn = next((turn for turn in reversed(turns) if turn.work), turns[-1])
        if turn.work is None:
            return turn
        citations = await checked_citations(run, brief, words_of(turn.work))
        return turn.model_copy(update={"citations": citations})

    async def _await_person(self, call: Call) -> Called:
        seat, asked = self.seat.label, call.prompt.with_system.strip()
        text = self._run.await_answer(call.key, self._stage, seat, asked)
        return Called(seat=seat, stage=call.stage, text=text, usd=0)

    def _read(self, text: str, prompt: Prompt) -> _Reading:
        brief = self._board.brief
        cites_in_json = brief.project and self._stage in SHAPES and self.seat.adapter != EXTERNAL
        escaped = escaped_for_json(text) if cites_in_json else text
        try:
            if has_tools(brief, self.seat) and split_requests(text)[0]:
                raise Unreadable("it made more requests, and none is left")
            return _Reading(text, read(self._board, self._stage, self.seat.lab, escaped), "")
        except Unreadable as error:
            return _Reading(text, error.work if isinstance(error, Flawed) else None, str(error))

    def _again(self, replies: Sequence[Reply[_Reading]]) -> Call | None:
        first, *later = replies
        problem = "it was empty" if first.is_empty else first.reading.problem
        if later or first.is_lost or not problem:
            return None
        # With all that it has looked up, and no further look-ups.
        prompt = in_form(once_more(first.prompt, problem), self._stage)
        return replace(self.call, key=keys.attempt(self.key, 2), prompt=prompt)

    def _turn(self, attempt: int, reply: Reply[_Reading]) -> PlanTurn:
        fault, work, problem = reply.called.fault, reply.reading.work, reply.reading.problem
        if not (fault or work):
            fault = Fault(reason="error", message=f"Its reply was unusable: {problem}.")
        if fault:
            message = without_paths(fault.message, self._board.brief.folders)
            fault, work, problem = fault.model_copy(update={"message": message}), None, ""
        return PlanTurn(
            stage=self._stage,
            round=self._number,
            seat=self.seat.label,
            lab=self.seat.lab,
            model=self._board.model_of(self.seat),
            attempt=attempt,
            work=work,
            flaw=problem,
            fault=fault,
        )

"""One seat's turn in a stage: its look-ups, its reply, and one more if that cannot be used."""

from dataclasses import replace
from functools import partial

from ...models.call import Fault, Prompt
from ...models.evidence import Lookup
from ...models.journal import keys
from ...models.journal.events import Called, Looked, PlanTurn
from ...models.plan.work import EXTERNAL, PlanBrief, PlanStage, Work
from ...models.seat import Seat
from ..evidence.claims import escaped_for_json
from ..evidence.lookups import look
from ..evidence.prompts import EXCHANGES, with_results
from ..replies.json_reply import Unreadable
from ..replies.tool_requests import split_requests
from ..runtime.calls import Call
from ..runtime.run import Run
from .board import Board, stage_name
from .evidence import checked_citations, has_tools
from .forms import SHAPES
from .paths import without_paths
from .prompts import in_form, stage_prompt
from .stage_replies import Flawed, read


def turn_key(brief: PlanBrief, stage: PlanStage, number: int, seat: str) -> str:
    return keys.plan_turn(stage, number, [each.label for each in brief.cast[stage]].index(seat))


def again(prompt: Prompt, problem: str) -> Prompt:
    text = f"{prompt.text}\n\nYour last reply was unusable ({problem}). Reply again, in full."
    return prompt.model_copy(update={"text": text})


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
        turn, problem, prompt = await self._try(self.call, 1)
        if problem:
            # With all that it has looked up, and no further look-ups.
            prompt = in_form(again(prompt, problem), self._stage)
            retry = replace(self.call, key=keys.attempt(self.key, 2), prompt=prompt)
            second, _, _ = await self._try(retry, 2)
            turn = turn if turn.work and not second.work else second
        if turn.work is None:
            return turn
        citations = await checked_citations(self._run, self._board.brief, turn.work)
        return turn.model_copy(update={"citations": citations})

    async def _try(self, call: Call, attempt: int) -> tuple[PlanTurn, str, Prompt]:
        """The contribution, what asking again might mend, and the prompt that it answered."""
        prompt = call.prompt
        if self.seat.adapter == EXTERNAL:
            asked = prompt.with_system.strip()
            text = self._run.await_answer(call.key, self._stage, self.seat.label, asked)
        else:
            may_look = attempt == 1 and has_tools(self._board.brief, self.seat)
            called, prompt = await self._ask(call, EXCHANGES if may_look else 0)
            if fault := called.fault:
                problem = "it was empty" if fault.reason == "empty" else ""
                return self._gave(attempt, fault=fault), problem, prompt
            cites_in_json = self._board.brief.project and self._stage in SHAPES
            text = escaped_for_json(called.text) if cites_in_json else called.text
        return *self._read(text, attempt), prompt

    async def _ask(self, call: Call, exchanges: int) -> tuple[Called, Prompt]:
        """Until the seat has no more requests of the project, or may make no more."""
        run, brief, asked = self._run, self._board.brief, call
        for exchange in range(exchanges):
            called = await run.ask(asked)
            requests, said = split_requests(called.text)
            if called.fault or not requests:
                return called, asked.prompt
            answer = partial(look, run, brief, self._number, self.seat.label, requests)
            looked = await run.step(keys.lookup(call.key, exchange), Looked, answer)
            left = exchanges - exchange - 1
            template = brief.templates["results"]
            prompt = with_results(template, asked.prompt, said, looked.lookups, left)
            asked = replace(call, key=keys.lookup_reply(call.key, exchange), prompt=prompt)
        return await run.ask(asked), asked.prompt

    def _read(self, text: str, attempt: int) -> tuple[PlanTurn, str]:
        try:
            if has_tools(self._board.brief, self.seat) and split_requests(text)[0]:
                raise Unreadable("it made more requests, and none is left")
            return self._gave(attempt, read(self._board, self._stage, self.seat.lab, text)), ""
        except Flawed as flawed:
            return self._gave(attempt, flawed.work, flaw=str(flawed)), str(flawed)
        except Unreadable as error:
            fault = Fault(reason="error", message=f"Its reply was unusable: {error}.")
            return self._gave(attempt, fault=fault), str(error)

    def _gave(
        self, attempt: int, work: Work | None = None, flaw: str = "", fault: Fault | None = None
    ) -> PlanTurn:
        if fault:
            message = without_paths(fault.message, self._board.brief.folders)
            fault = fault.model_copy(update={"message": message})
        return PlanTurn(
            stage=self._stage,
            round=self._number,
            seat=self.seat.label,
            lab=self.seat.lab,
            model=self._board.model_of(self.seat),
            attempt=attempt,
            work=work,
            flaw=flaw,
            fault=fault,
        )

"""One seat's turn in a stage: it is asked, and once more if its reply cannot be used."""

from dataclasses import replace

from ...models.call import Fault, Prompt
from ...models.journal import keys
from ...models.journal.events import PlanTurn
from ...models.plan.work import EXTERNAL, PlanBrief, PlanStage, Work
from ...models.seat import Seat
from ..replies.json_reply import Unreadable
from ..runtime.calls import Call
from ..runtime.run import Run
from .board import Board, stage_name
from .paths import without_paths
from .prompts import stage_prompt
from .stage_replies import Flawed, read


def turn_key(brief: PlanBrief, stage: PlanStage, number: int, seat: str) -> str:
    return keys.plan_turn(stage, number, [each.label for each in brief.cast[stage]].index(seat))


def again(prompt: Prompt, problem: str) -> Prompt:
    text = f"{prompt.text}\n\nYour last reply was unusable ({problem}). Reply again, in full."
    return prompt.model_copy(update={"text": text})


class Turn:
    def __init__(self, run: Run, board: Board, stage: PlanStage, number: int, seat: Seat) -> None:
        self._run, self._board, self.seat = run, board, seat
        self._stage: PlanStage = stage
        self._number = number
        self.key = turn_key(board.brief, stage, number, seat.label)
        prompt = stage_prompt(board, stage, seat)
        self.call = Call(keys.attempt(self.key, 1), stage_name(stage, number), seat, prompt)

    async def take(self) -> PlanTurn:
        first, problem = await self._try(self.call, 1)
        if not problem:
            return first
        retry = replace(
            self.call, key=keys.attempt(self.key, 2), prompt=again(self.call.prompt, problem)
        )
        second, _ = await self._try(retry, 2)
        return first if first.work and not second.work else second

    async def _try(self, call: Call, attempt: int) -> tuple[PlanTurn, str]:
        """The contribution, and what asking again might mend."""
        if self.seat.adapter == EXTERNAL:
            prompt = f"{call.prompt.system}\n\n{call.prompt.text}".strip()
            text = self._run.await_answer(call.key, self._stage, self.seat.label, prompt)
        else:
            called = await self._run.ask(call)
            if fault := called.fault:
                problem = "it was empty" if fault.reason == "empty" else ""
                return self._gave(attempt, fault=fault), problem
            text = called.text
        try:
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

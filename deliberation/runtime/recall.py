"""Looks up earlier decisions, and puts them into a run's prompts."""

from collections.abc import Callable, Mapping

from ...models.base import paragraphs
from ...models.debate.brief import Brief
from ...models.decision import Advice
from ...models.errors import StoreError
from ...models.journal import keys
from ...models.journal.events import Recalled
from ...models.journal.history import History
from ...models.plan.work import PlanBrief
from ...models.protocols import Memory
from ..prompting.templates import fill, material
from .run import Run


async def recall_followed(run: Run, brief: Brief | PlanBrief) -> str:
    """The decision that this run continues, if there is one."""
    if not (followed := brief.follows):
        return ""
    return await _recall(run, keys.FOLLOWS, lambda memory: memory.recall(followed))


async def recall_similar(run: Run, brief: Brief | PlanBrief, question: str) -> str:
    besides = (brief.follows or "", run.id)  # A resumed run may already have left a decision.

    def similar(memory: Memory) -> Advice:
        return memory.advise(
            question, stand_in=brief.stand_in, project=brief.memory_project, besides=besides
        )

    return await _recall(run, keys.ADVICE, similar)


async def _recall(run: Run, key: str, find: Callable[[Memory], Advice]) -> str:
    async def look_up() -> Recalled:
        try:
            return Recalled(advice=_labelled(await run.with_memory(find), run.history))
        except StoreError as error:
            run.warn(keys.ADVICE, f"The seats were shown no earlier decisions. {error}")
            return Recalled(advice=Advice())

    return (await run.step(key, Recalled, look_up)).advice.text


def _labelled(advice: Advice, history: History) -> Advice:
    """Calls the decisions D1, D2 and so on, after any that the run has been shown already."""
    first = len(history.precedents) + 1
    precedents = [
        precedent.model_copy(update={"label": f"D{number}"})
        for number, precedent in enumerate(advice.precedents, first)
    ]
    both = zip(precedents, advice.text.split("\n\n"), strict=False)
    text = paragraphs(*(f"{precedent.label}. {said}" for precedent, said in both))
    return Advice(text=text, precedents=precedents)


def earlier_decisions(templates: Mapping[str, str], followed: str, similar: str) -> str:
    return paragraphs(
        followed and fill(templates["follows"], decision=material("earlier decision", followed)),
        similar and fill(templates["advice"], advice=material("earlier decisions", similar)),
    )

"""Looks up earlier decisions for a run's prompts."""

from ..models.decision import Advice
from ..models.errors import StoreError
from ..models.events import Recalled
from .run import Run


async def recall(run: Run, question: str, *, stand_in: bool) -> str:
    async def look_up() -> Recalled:
        try:
            advice = await run.with_memory(
                lambda memory: memory.advise(question, stand_in=stand_in)
            )
        except StoreError as error:
            run.warn("advice", f"The seats were shown no earlier decisions. {error}")
            advice = Advice()
        return Recalled(advice=advice)

    return (await run.step("advice", Recalled, look_up)).advice.text

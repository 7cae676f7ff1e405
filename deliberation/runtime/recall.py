"""Looks up earlier decisions for a run's prompts."""

from collections.abc import Callable

from ...models.decision import Advice
from ...models.errors import StoreError
from ...models.journal import keys
from ...models.journal.events import Recalled
from ...models.protocols import Memory
from .run import Run


async def recall_as(run: Run, key: str, find: Callable[[Memory], Advice]) -> str:
    async def look_up() -> Recalled:
        try:
            return Recalled(advice=await run.with_memory(find))
        except StoreError as error:
            run.warn(keys.ADVICE, f"The seats were shown no earlier decisions. {error}")
            return Recalled(advice=Advice())

    return (await run.step(key, Recalled, look_up)).advice.text

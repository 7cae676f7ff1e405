"""A call that a procedure wants made: which seat is asked what, under which key."""

import asyncio
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Any

from pydantic import BaseModel

from ...models.base import paragraphs
from ...models.call import CallFailed, Completion, Fault, Form, Image, Prompt
from ...models.protocols import Adapter
from ...models.seat import Seat


@dataclass(frozen=True)
class Call:
    key: str
    stage: str
    """Its name in progress reports and in a refusal by the cap, such as "round 2"."""
    seat: Seat
    prompt: Prompt
    usable_in_part: bool = False
    """Whether the text of a reply that is cut off is kept as the answer."""
    clerical: bool = False
    """Whether an answer to this very prompt, from this stage of the run, will do again."""

    @property
    def digest(self) -> str:
        return sha256(self.prompt.with_system.encode()).hexdigest()[:16] if self.clerical else ""


def prompt_for(
    seat: Seat,
    text: str,
    *,
    form: Form = "prose",
    shape: dict[str, Any] | None = None,
    in_role: bool = True,
    working_directory: str | None = None,
    images: tuple[Image, ...] = (),
) -> Prompt:
    """Clerical work is done out of role, so that a skeptic's summary is not a skeptical one."""
    return Prompt(
        text=text,
        images=images,
        system=paragraphs(seat.system, seat.role_text if in_role else ""),
        model=seat.model,
        max_tokens=seat.max_tokens,
        temperature=seat.temperature,
        reasoning_effort=seat.reasoning_effort,
        omit_params=seat.omit_params,
        working_directory=working_directory,
        timeout=seat.timeout,
        form=form,
        shape=shape,
    )


@lru_cache(maxsize=32)
def shape_of(form: type[BaseModel]) -> dict[str, Any]:
    """Cached, because pydantic works a schema out anew each time."""
    return form.model_json_schema()


async def attempt(
    adapter: Adapter, seat: Seat, prompt: Prompt
) -> tuple[Completion | None, Fault | None]:
    """Call under the seat's deadline. A fault may come with the part of a reply that was made."""
    try:
        async with asyncio.timeout(seat.timeout):
            return await adapter.complete(prompt), None
    except CallFailed as failure:
        return failure.partial, failure.fault
    except TimeoutError:
        message = (
            f"No answer within {seat.timeout:g} s. To wait longer, raise "
            f"adapters.{seat.adapter}.timeout and defaults.timeout_per_round."
        )
        return None, Fault(reason="timeout", message=message)
    except Exception as error:  # One adapter's bug must not cost the other seats' answers.
        return None, Fault(reason="error", message=f"{type(error).__name__}: {error}")

"""A small chat model in a child process, so that moot can be tried with no key."""

import asyncio
import json
import re
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from ...models.call import CallFailed, Completion, Fault, Prompt, Usage
from ...models.seat import Traits

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
REVISIONS = {MODEL: "a10cc1512eabd3dde888204e902eca88bddb4951"}
"""The demonstration's prompts and answers were checked on these weights, so it keeps to them."""
MAX_PROMPT_CHARS = 8_000
_MAX_TOKENS = 90
"""At the speed of two cores, a longer answer would only make the demonstration drag."""
_LAST_SENTENCE_END = re.compile(r"(?s).*[a-z)][.!?](?=\s|$)")


class EmbeddedAdapter:
    traits = Traits(
        billing="free",
        default_model=MODEL,
        max_tokens=_MAX_TOKENS,
        stand_in="embedded",
        loads_files=True,
    )
    secrets: Sequence[str] = ()

    def __init__(self) -> None:
        # Requests that overlap slow it many times over, so it takes one at a time.
        self._lock = asyncio.Lock()
        self._worker: Process | None = None
        self._model: str | None = None
        self._users = 0

    def problem(self) -> Fault | None:
        return None

    async def list_models(self) -> list[str]:
        return [MODEL]

    @asynccontextmanager
    async def loaded(self, model: str | None) -> AsyncGenerator[None]:
        """Load ahead of the calls, as a download may outlast their deadline, and unload after."""
        self._users += 1
        try:
            with suppress(CallFailed):  # Each seat meets the same fault in its turn.
                async with self._lock:
                    await self._load(model or MODEL)
            yield
        finally:
            self._users -= 1
            if not self._users:
                await self.aclose()

    async def complete(self, prompt: Prompt) -> Completion:
        if len(prompt.text) > MAX_PROMPT_CHARS:
            message = f"The embedded model reads at most {MAX_PROMPT_CHARS} characters."
            raise CallFailed("too_long", f"{message} Shorten the question, or seat a real model.")
        async with self._lock:
            await self._load(prompt.model or MODEL)
            reply = await self._exchange(_request(prompt))
        usage = Usage(input_tokens=reply["input_tokens"], output_tokens=reply["output_tokens"])
        text: str = reply["text"].strip()
        if reply["cut"] and prompt.form == "prose":
            # A model this small seldom stops by itself, so the limit is where its answer ends.
            text = found[0] if (found := _LAST_SENTENCE_END.match(text)) else text
        if not text:
            raise CallFailed("empty", "It said nothing.", partial=Completion(text="", usage=usage))
        return Completion(text=text, usage=usage)

    async def aclose(self) -> None:
        """Give back the model's memory. The next call loads it again."""
        worker, self._worker, self._model = self._worker, None, None
        if worker:
            with suppress(ProcessLookupError):
                worker.kill()
            await worker.communicate()

    async def _load(self, model: str) -> None:
        if self._model == model:
            return
        await self.aclose()
        # -P keeps the current folder, which may be anyone's, off the import path.
        command = (sys.executable, "-P", "-m", f"{__package__}.model_process", model)
        self._worker = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
        await self._exchange(None)
        self._model = model

    async def _exchange(self, request: dict[str, Any] | None) -> dict[str, Any]:
        """With no request, wait for the worker to say that it is ready."""
        worker = self._worker
        assert worker and worker.stdin and worker.stdout
        try:
            if request:
                worker.stdin.write(json.dumps(request).encode() + b"\n")
            line = await worker.stdout.readline()
            reply = json.loads(line) if line else {"error": f"Exit code {await worker.wait()}."}
            if "error" in reply:
                raise CallFailed("unavailable", reply["error"], lasting=request is None)
            return reply
        except BaseException:
            # After a cancel, its late reply would be taken for the next request's.
            await self.aclose()
            raise


def _request(prompt: Prompt) -> dict[str, Any]:
    said = (("system", prompt.system), ("user", prompt.text))
    request = {
        "messages": [{"role": role, "content": text} for role, text in said if text],
        "max_tokens": prompt.max_tokens,
        "temperature": prompt.temperature or 0.0,
    }
    if prompt.form == "json" and prompt.shape:
        return request | {"grammar_type": "json_schema", "grammar": json.dumps(prompt.shape)}
    return request | {"repetition_penalty": 1.1}

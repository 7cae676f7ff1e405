"""moot's side of a session: what it grants an agent, and what it keeps of the agent's words.

An agent may ask to read a file, or ask leave to use a tool of its own. Reading passes the
workspace's guard either way, and all else is refused. A request for which there is no method
here, such as one to write a file, is refused by the SDK.
"""

import asyncio
import re
from typing import Any

from acp import RequestError, schema

from ...models.call import MAX_REPLY_BYTES, Prompt, Usage
from ...models.evidence import Refused
from ..cli.dialect import joined
from ..document import Document
from .presets import Agent


class Client:
    def __init__(self, prompt: Prompt, agent: Agent | None) -> None:
        self._prompt, self._agent = prompt, agent
        self._messages: list[list[str]] = [[]]
        self._size = 0
        self._message_id: str | None = None
        self._locations: dict[str, list[schema.ToolCallLocation]] = {}
        self._kinds: dict[str, str] = {}
        self.flooded = asyncio.Event()
        self.refused_last = False
        """The agent has written nothing since it was refused."""
        self.used_tools = False
        self.error = ""
        self.usages: list[Usage] = []
        """Those of single model calls, where the agent tells them."""
        self.charged_usd: float | None = None
        """For the whole session, where the agent tells it."""

    @property
    def text(self) -> str:
        return joined("".join(pieces) for pieces in self._messages)

    async def session_update(self, session_id: str, update: object, **_: Any) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                if usage := Document(update.field_meta)["usage"]:
                    self.usages.append(usage_of(usage))
                if update.message_id != self._message_id:
                    self._message_id = update.message_id
                    self._end_message()
                self._hear(text)
            case schema.AgentThoughtChunk():
                self._prompt.report("thinking")
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self.used_tools = True
                self._end_message()
                if update.locations:
                    self._locations[update.tool_call_id] = update.locations
                if update.kind:
                    self._kinds[update.tool_call_id] = update.kind
            case schema.UsageUpdate(cost=schema.Cost(currency="USD", amount=amount)):
                self.charged_usd = amount
            case _:
                pass

    def _end_message(self) -> None:
        if self._messages[-1]:
            self._messages.append([])

    def _hear(self, text: str) -> None:
        agent = self._agent
        if not text or (agent and agent.notice and re.match(agent.notice, text)):
            return
        self._size += len(text)
        if self._size > MAX_REPLY_BYTES:
            self.flooded.set()
        # A model may begin a piece with those words too, but then it goes on writing.
        if self.error:
            self._messages[-1].append(self.error)
        self.error = text if agent and agent.failure and re.match(agent.failure, text) else ""
        if not self.error:
            self._messages[-1].append(text)
            self.refused_last = False
            self._prompt.report("writing")

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        allowed = await self._is_allowed(tool_call)
        self.refused_last |= not allowed
        # Never "always": the agent would keep that for the user's own sessions.
        wanted = "allow_once" if allowed else "reject_once"
        for choice in options:
            if choice.kind == wanted:
                chosen = schema.AllowedOutcome(outcome="selected", option_id=choice.option_id)
                return schema.RequestPermissionResponse(outcome=chosen)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))

    async def _is_allowed(self, call: schema.ToolCallUpdate) -> bool:
        # A request may give only the id of a call that the agent has described before.
        kind = call.kind or self._kinds.get(call.tool_call_id)
        places = call.locations or self._locations.get(call.tool_call_id)
        if kind != "read" or not places:
            return False
        try:
            for place in places:
                await self._read(place.path)
        except RequestError:
            return False
        return True

    async def read_text_file(
        self,
        session_id: str,
        path: str,
        line: int | None = None,
        limit: int | None = None,
        **_: Any,
    ) -> schema.ReadTextFileResponse:
        lines = re.split(r"(?<=\n)", await self._read(path))[max((line or 1) - 1, 0) :]
        return schema.ReadTextFileResponse(content="".join(lines[:limit]))

    async def _read(self, path: str) -> str:
        try:
            if self._prompt.read is None:
                raise Refused("There are no files to read in this call.")
            # The guard takes `..` by its text, and an agent's own tool takes it through links.
            if ".." in re.split(r"[/\\]", path):
                raise Refused("Give the file's full path, without `..`.")
            return await asyncio.to_thread(self._prompt.read, path)
        except Refused as refusal:
            raise RequestError(-32602, str(refusal)) from None

    async def create_terminal(self, **_: Any) -> None:
        # Without this method, the SDK would answer as though it had succeeded.
        raise RequestError.method_not_found("terminal/create")


def usage_of(counts: Document) -> Usage:
    """Agents differ on whether the input holds cached tokens, and the output thoughts.

    Where the total is larger than the two, they do not.
    """
    given, made = counts["inputTokens"].count, counts["outputTokens"].count
    read, written = counts["cachedReadTokens"].count, counts["cachedWriteTokens"].count
    thought = counts["thoughtTokens"].count
    beyond = counts["totalTokens"].count - given - made
    if beyond >= read + written:
        given, beyond = given + read + written, beyond - read - written
    return Usage(
        input_tokens=given,
        output_tokens=made + thought if beyond >= thought else made,
        cache_read_tokens=read,
        cache_write_tokens=written,
        reasoning_tokens=thought,
    )

"""One session with a running agent: the handshake, the seat's settings, and one question."""

import asyncio
import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import acp
from acp import schema
from acp.client.connection import ClientSideConnection
from pydantic import ValidationError

from ...models.base import clip
from ...models.call import CallFailed, Prompt, Reason, Usage
from ...models.errors import nearest
from ..cli.dialect import CliReply
from ..cli.process import Running, too_much
from ..document import Document
from .client import Client, usage_of
from .presets import Agent

GO_ON = "That is not allowed here. Give your whole answer now, without it."
_MOST_TURNS = 3
_STOPS: dict[str, tuple[Reason, str]] = {
    "max_tokens": ("truncated", "The answer was cut short at the agent's own limit."),
    "max_turn_requests": ("truncated", "The agent reached its limit on model calls."),
    "refusal": ("refused", "The model refused to answer."),
    "cancelled": ("error", "The agent gave up its turn."),
}
_COUNTS = set(Usage.model_fields) - {"charged_usd"}


class _Pipes:
    """The SDK's transport, over the supervisor's pipes."""

    def __init__(self, running: Running) -> None:
        self._running = running

    async def send(self, message: dict[str, Any]) -> None:
        if self._running.stdin.is_closing():
            raise ConnectionError
        self._running.stdin.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> dict[str, Any] | None:
        while (line := await self._running.line()) is not None:
            # Some agents print a banner first.
            if (message := Document.parse(line))["jsonrpc"]:
                return cast(dict[str, Any], message.value)
        return None

    async def close(self) -> None:
        pass


class Session:
    def __init__(self, prompt: Prompt, agent: Agent | None) -> None:
        self._prompt, self._flags = prompt, agent.flags if agent else ()
        self._counts_last_call = bool(agent and agent.counts_last_call)
        self._client = Client(prompt, agent)
        self._usage: Usage | None = None

    async def hold(self, running: Running, folder: Path, text: str) -> CliReply | None:
        """None if the agent went away, so that only its exit can say why."""
        client = self._client
        async with ClientSideConnection(cast(acp.Client, client), _Pipes(running)) as agent:
            asking = asyncio.create_task(self._ask(agent, folder, text))
            flooding = asyncio.create_task(client.flooded.wait())
            try:
                await asyncio.wait([asking, flooding], return_when=asyncio.FIRST_COMPLETED)
                if client.flooded.is_set():
                    raise too_much("The agent")
                reason, error = _STOPS.get(asking.result(), (None, client.error or None))
            except ConnectionError:
                return None
            except acp.RequestError as failure:
                details = Document(failure.data)
                reason, error = None, f"{failure} {details['details'].text}".strip()
            except ValidationError:
                reason, error = None, "Its reply does not follow the Agent Client Protocol."
            finally:
                asking.cancel()
                flooding.cancel()
        usage = self._usage or _sum(client.usages)
        if client.charged_usd:
            usage = (usage or Usage()).model_copy(update={"charged_usd": client.charged_usd})
        return CliReply(client.text, usage, error, reason)

    async def _ask(self, agent: ClientSideConnection, folder: Path, text: str) -> str:
        """Returns why the agent stopped."""
        prompt = self._prompt
        files = schema.FileSystemCapabilities(read_text_file=True, write_text_file=False)
        hello = await agent.initialize(
            acp.PROTOCOL_VERSION,
            schema.ClientCapabilities(fs=files, terminal=False),
            schema.Implementation(name="moot", version=version("moot")),
        )
        if hello.protocol_version != acp.PROTOCOL_VERSION:
            versions = f"version {hello.protocol_version}, and moot {acp.PROTOCOL_VERSION}"
            raise CallFailed("unavailable", f"The agent speaks protocol {versions}.", lasting=True)
        session = await agent.new_session(str(folder), mcp_servers=[])
        options = session.config_options or []
        # The model first, since the levels of thought depend on it.
        for category, value in ("model", prompt.model), ("thought_level", prompt.reasoning_effort):
            if value and category not in self._flags:
                name, choice = _choose(options, category, value)
                changed = await agent.set_config_option(name, session.session_id, choice)
                options = changed.config_options
        images = [
            schema.ImageContentBlock(type="image", data=image.data, mime_type=image.media_type)
            for image in prompt.images
        ]
        blocks: list[Any] = [*images, schema.TextContentBlock(type="text", text=text)]
        # Some agents end their turn when they are refused, without telling their model.
        for _ in range(_MOST_TURNS):
            self._client.refused_last = False
            reply = await agent.prompt(session.session_id, blocks)
            if reply.usage and not (self._counts_last_call and self._client.used_tools):
                self._usage = usage_of(Document(reply.usage.model_dump(by_alias=True)))
            if not self._client.refused_last or reply.stop_reason not in ("end_turn", "cancelled"):
                return reply.stop_reason
            blocks = [schema.TextContentBlock(type="text", text=GO_ON)]
        return "cancelled"


def _choose(options: Sequence[object], category: str, wanted: str) -> tuple[str, str]:
    """The id of the agent's setting of this category, and of the choice that is wanted."""
    key = "model" if category == "model" else "reasoning_effort"
    selects = (each for each in options if isinstance(each, schema.SessionConfigOptionSelect))
    if not (setting := next((s for s in selects if category in (s.category, s.id)), None)):
        fix = f"Take it off the seat, or pass {{{key}}} in the adapter's `args`"
        raise CallFailed("error", f"The agent offers no choice of `{key}`. {fix}.", lasting=True)
    choices = [
        choice
        for each in setting.options
        for choice in (
            each.options if isinstance(each, schema.SessionConfigSelectGroup) else [each]
        )
    ]
    known = {choice.name: choice.value for choice in choices} | {c.value: c.value for c in choices}
    if wanted not in known:
        values = [choice.value for choice in choices]
        guess = nearest(wanted, values)
        hint = f"Did you mean {guess!r}?" if guess else f"It has {clip(', '.join(values), 300)}."
        raise CallFailed("not_found", f"The agent has no `{key}` {clip(wanted, 80)!r}. {hint}")
    return setting.id, known[wanted]


def _sum(usages: Sequence[Usage]) -> Usage | None:
    totals = {name: sum(getattr(usage, name) for usage in usages) for name in _COUNTS}
    return Usage(**totals) if usages else None

"""A seat behind an HTTP API."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlencode

from ...models.call import CallFailed, Completion, Fault, Prompt
from ...models.config import AdapterConfig, WireProtocol
from ...models.seat import Traits
from . import anthropic, chat, gemini, ollama, remedies, responses
from .body import finished
from .concessions import plainer
from .endpoint import Endpoint
from .exchange import Exchange, TurnedDown
from .pool import Pool
from .presets import PRESETS, Preset
from .wire import Body, Wire, WireReply

WIRES: dict[WireProtocol, Wire] = {
    "chat": chat,
    "responses": responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "ollama": ollama,
}

MOST_PAGES = 100
MOST_PARTS = 32


class HttpAdapter:
    def __init__(
        self, name: str, config: AdapterConfig, env: Mapping[str, str], pool: Pool
    ) -> None:
        self._config = config
        self._endpoint = Endpoint(name, config, env)
        self._exchange = Exchange(self._endpoint, config, pool)
        self._keyless: HttpAdapter | None = None
        """The same cloud through its login, for the models that its key cannot reach."""
        if self._endpoint.cloud and (keys := env.keys() & PRESETS[name].key_variables):
            rest = {variable: env[variable] for variable in env.keys() - keys}
            self._keyless = HttpAdapter(name, config, rest, pool)

    @property
    def traits(self) -> Traits:
        config, dialect = self._config, self._endpoint.dialect
        return Traits(
            billing="free" if self._endpoint.free else "metered",
            provider=self._endpoint.provider,
            may_relay=self._endpoint.may_relay,
            keyed=self._endpoint.keyed,
            lab=dialect.lab,
            needs_model=dialect.needs_model,
            default_reasoning_effort=config.default_reasoning_effort,
            max_tokens=max(config.max_output_tokens or 0, config.max_completion_tokens or 0)
            or None,
            room=dialect.room.usual,
            room_floor=dialect.room.floor,
            takes_images=dialect.takes_images,
            timeout=config.timeout,
        )

    @property
    def address(self) -> str | None:
        """Where calls go and why, if a maker's variable decides that. It is safe to show."""
        variable = self._endpoint.address_variable
        return f"{self._endpoint.origin}, from {variable}" if variable else None

    @property
    def secrets(self) -> Sequence[str]:
        return [*self._endpoint.secrets, *(self._keyless.secrets if self._keyless else ())]

    def problem(self) -> Fault | None:
        return self._endpoint.problem()

    async def complete(self, prompt: Prompt) -> Completion:
        cloud = self._endpoint.cloud
        if cloud and self._keyless and not cloud.takes_key(prompt.model or ""):
            return await self._keyless.complete(prompt)
        self._refuse_if_unusable()
        dialect = self._endpoint.dialect
        while True:
            try:
                return await self._ask(prompt, dialect)
            except TurnedDown as failure:
                if (instead := plainer(failure.rejection, prompt, dialect)) is None:
                    raise
                prompt, dialect = instead

    async def list_models(self) -> list[str]:
        self._refuse_if_unusable()
        if self._endpoint.cloud:
            raise CallFailed("error", "moot cannot list a cloud's models. See the cloud's console.")
        wire = WIRES[self._endpoint.protocol(None)]
        models: list[str] = []
        query: dict[str, str] | None = {}
        for _ in range(MOST_PAGES):
            url = self._endpoint.url(wire.VERSION, wire.MODELS_ROUTE, urlencode(query))
            page = wire.page((await self._exchange.request(wire, url)).data)
            models += page.models
            if page.next_query in (None, query):
                return [model for model in dict.fromkeys(models) if model]
            query = page.next_query or {}
        raise CallFailed("error", f"The list of models did not end within {MOST_PAGES} pages.")

    def _refuse_if_unusable(self) -> None:
        if fault := self.problem():
            raise CallFailed(fault.reason, fault.message, lasting=True)

    async def _ask(self, prompt: Prompt, dialect: Preset) -> Completion:
        endpoint = self._endpoint
        wire = WIRES[endpoint.protocol(prompt.model)]
        route, fields = wire.request(prompt, dialect)
        body = finished(fields, prompt.omit_params, self._config.extra_body)
        url, body = endpoint.place(wire.VERSION, route, body, prompt.model)
        reply = await self._all_parts(wire, url, body, prompt)

        if dropped := remedies.dropped_input(reply, prompt, endpoint):
            # The text answers a question that the model may never have seen.
            raise CallFailed("truncated", dropped, partial=replace(reply, text="").completion)
        if shortfall := remedies.shortfall(reply, prompt, endpoint):
            reason, fix = shortfall
            message = self._exchange.message("HTTP 200", reply.detail, fix)
            raise CallFailed(reason, message, partial=reply.completion)
        return reply.completion

    async def _all_parts(self, wire: Wire, url: str, body: Body, prompt: Prompt) -> WireReply:
        """Gemini gives a long answer in parts, whose output counts towards one `max_tokens`."""

        async def part(sequel: Body) -> WireReply:
            sent = json.dumps(body | sequel).encode()
            return (await self._exchange.request(wire, url, sent, prompt)).reply()

        reply, last = await part({}), None
        for _ in range(MOST_PARTS):
            has_room = reply.usage and reply.usage.output_tokens < prompt.max_tokens
            if not (reply.sequel and reply.sequel != last and has_room):
                break
            try:
                reply = reply.followed_by(await part(last := reply.sequel))
            except CallFailed as failure:
                if cut := failure.partial:
                    reply = reply.followed_by(WireReply(cut.text, cut.usage, "error"))
                fault = failure.fault
                raise CallFailed(
                    fault.reason, fault.message, lasting=fault.lasting, partial=reply.completion
                ) from None
        return reply

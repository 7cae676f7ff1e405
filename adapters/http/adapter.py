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
from .presets import Preset
from .wire import Wire

WIRES: dict[WireProtocol, Wire] = {
    "chat": chat,
    "responses": responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "ollama": ollama,
}

MOST_PAGES = 100


class HttpAdapter:
    def __init__(
        self, name: str, config: AdapterConfig, env: Mapping[str, str], pool: Pool
    ) -> None:
        self._config = config
        self._endpoint = Endpoint(name, config, env)
        self._exchange = Exchange(self._endpoint, config, pool)

    @property
    def traits(self) -> Traits:
        config, dialect = self._config, self._endpoint.dialect
        return Traits(
            billing="free" if self._endpoint.free else "metered",
            provider=self._endpoint.provider,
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
        return self._endpoint.secrets

    def problem(self) -> Fault | None:
        return self._endpoint.problem()

    async def complete(self, prompt: Prompt) -> Completion:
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
        reply = (await self._exchange.request(wire, url, json.dumps(body).encode(), prompt)).reply()

        if dropped := remedies.dropped_input(reply, prompt, endpoint):
            # The text answers a question that the model may never have seen.
            raise CallFailed("truncated", dropped, partial=replace(reply, text="").completion)
        if shortfall := remedies.shortfall(reply, prompt, endpoint):
            reason, fix = shortfall
            message = self._exchange.message("HTTP 200", reply.detail, fix)
            raise CallFailed(reason, message, partial=reply.completion)
        return reply.completion

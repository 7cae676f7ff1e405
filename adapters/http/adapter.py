"""A seat behind an HTTP API."""

import asyncio
import json
import random
import time
from collections.abc import Collection, Mapping, Sequence
from typing import cast
from urllib.parse import urlencode

from ...models.base import clip, one_line
from ...models.call import OUTPUT_LIMITS, CallFailed, Completion, Fault, Prompt, Reason
from ...models.config import AdapterConfig, WireProtocol
from ...models.seat import Traits
from ...models.secrets import Redactor
from ..document import Document
from . import anthropic, chat, gemini, ollama, remedies, responses
from .address import origin, parse
from .endpoint import Endpoint
from .pool import MAYBE_BILLED, NotSent, Pool, Response
from .rejections import rejection
from .wire import Body, Wire

WIRES: dict[WireProtocol, Wire] = {
    "chat": chat,
    "responses": responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "ollama": ollama,
}

DEFAULT_RETRIES = 2
LONGEST_WAIT = 120
LISTING_SECONDS = 30
MOST_PAGES = 100
LONGEST_QUOTE = 400

_CAP = (*OUTPUT_LIMITS, "maxOutputTokens", "num_predict")
_EFFORT = ("reasoning_effort", "reasoning", "output_config", "thinkingConfig", "think")
# What `omit_params` may name, and the fields that each stands for in the protocols.
OMITTABLE = {
    "temperature": ("temperature",),
    "store": ("store",),
    "reasoning_effort": _EFFORT,
    "reasoning": _EFFORT,
    **dict.fromkeys(OUTPUT_LIMITS, _CAP),
}


class _Passing(Exception):
    """A failure that cost nothing and may pass."""

    def __init__(self, failure: CallFailed, wait: float | None = None) -> None:
        self.failure = failure
        self.wait = wait


class HttpAdapter:
    def __init__(
        self, name: str, config: AdapterConfig, env: Mapping[str, str], pool: Pool
    ) -> None:
        self._config = config
        self._pool = pool
        self._endpoint = Endpoint(name, config, env)
        self._redactor = Redactor(self._endpoint.secrets)

    @property
    def traits(self) -> Traits:
        config = self._config
        return Traits(
            billing="free" if self._endpoint.local else "metered",
            provider=self._endpoint.provider,
            lab=self._endpoint.dialect.lab,
            needs_model=self._endpoint.dialect.needs_model,
            default_reasoning_effort=config.default_reasoning_effort,
            max_tokens=max(config.max_output_tokens or 0, config.max_completion_tokens or 0)
            or None,
            timeout=config.timeout,
        )

    @property
    def secrets(self) -> Sequence[str]:
        return self._endpoint.secrets

    def problem(self) -> Fault | None:
        return self._endpoint.problem()

    async def complete(self, prompt: Prompt) -> Completion:
        endpoint = self._endpoint
        wire = WIRES[endpoint.protocol(prompt.model)]
        route, fields = wire.request(prompt, endpoint.dialect)
        body = _merge(self._config.extra_body, _prune(fields, _omitted(prompt)))
        url = endpoint.url(wire.VERSION, route)
        data = await self._exchange(wire, url, json.dumps(body).encode(), prompt)

        reply = wire.reply(data, endpoint.dialect)
        if dropped := remedies.dropped_input(reply, prompt, endpoint):
            # The text answers a question that the model may never have seen.
            raise CallFailed("truncated", dropped, partial=Completion(text="", usage=reply.usage))
        completion = Completion(text=reply.text, usage=reply.usage)
        if shortfall := remedies.shortfall(reply, prompt, endpoint):
            reason, fix = shortfall
            raise self._failure(reason, "HTTP 200", reply.detail, fix, partial=completion)
        return completion

    async def list_models(self) -> list[str]:
        wire = WIRES[self._endpoint.protocol(None)]
        models: list[str] = []
        query: dict[str, str] | None = {}
        for _ in range(MOST_PAGES):
            url = self._endpoint.url(wire.VERSION, wire.MODELS_ROUTE, urlencode(query))
            page = wire.page(await self._exchange(wire, url))
            models += page.models
            if page.next_query in (None, query):
                return [model for model in dict.fromkeys(models) if model]
            query = page.next_query or {}
        raise CallFailed("error", f"The list of models did not end within {MOST_PAGES} pages.")

    async def _exchange(
        self, wire: Wire, url: str, body: bytes | None = None, prompt: Prompt | None = None
    ) -> Document:
        """Send the request, and send it again only after a failure that was not billed."""
        if fault := self.problem():
            raise CallFailed(fault.reason, fault.message, lasting=True)
        deadline = time.monotonic() + (prompt.timeout if prompt else LISTING_SECONDS)
        retries = self._config.max_retries
        retries = DEFAULT_RETRIES if retries is None else retries
        tries = 0
        while True:
            try:
                return self._accept(wire, await self._send(wire, url, body), prompt)
            except _Passing as passing:
                # Jitter keeps the seats of one round from coming back together.
                backoff = min(0.5 * 2**tries, 8) * random.uniform(0.75, 1)
                wait = backoff if passing.wait is None else passing.wait
                if tries >= retries or wait > min(deadline - time.monotonic(), LONGEST_WAIT):
                    raise passing.failure from None
            tries += 1
            await asyncio.sleep(wait)

    async def _send(self, wire: Wire, url: str, body: bytes | None) -> Response:
        endpoint = self._endpoint
        headers = {"content-type": "application/json"} if body else {}
        headers |= wire.headers(endpoint.key) | endpoint.headers
        try:
            return await self._pool.send(url, {k: v for k, v in headers.items() if v}, body)
        except NotSent as error:
            fix = "Start the server, or check" if endpoint.local else "Check the network and"
            message = f"{error}. {fix} {endpoint.setting}.base_url."
            raise _Passing(CallFailed("unavailable", message)) from None

    def _accept(self, wire: Wire, response: Response, prompt: Prompt | None) -> Document:
        """The reply's JSON, unless it is an error."""
        endpoint = self._endpoint
        label = f"HTTP {response.status}"
        if 300 <= response.status < 400:
            target = parse(response.headers.get("location", ""))
            words = f"a redirect to {origin(target) if target else 'another path'}"
            fix = f"moot follows none: set {endpoint.setting}.base_url to the final address."
            raise self._failure("unavailable", label, words, fix, lasting=True)

        data = Document.parse(response.body)
        if error := rejection(response, data):
            reply = wire.reply(data, endpoint.dialect)
            # An error that came after a success status may have cut a billed answer short.
            begun = response.status < 300 and error.reason in ("unavailable", "error")
            billed = reply.text or reply.usage or begun
            partial = Completion(text=reply.text, usage=reply.usage) if billed else None
            fix = remedies.for_rejection(error, prompt, endpoint)
            failure = self._failure(
                error.reason, error.label, error.words, fix, lasting=error.lasting, partial=partial
            )
            raise _Passing(failure, error.wait) if error.passing and not partial else failure

        if not isinstance(data.value, dict | list):
            words = response.body.decode(errors="replace")
            fix = f"That is not JSON: check {endpoint.setting}.base_url and its protocol."
            raise self._failure("error", label, words, fix, partial=MAYBE_BILLED)
        return data

    def _failure(
        self,
        reason: Reason,
        label: str,
        words: str,
        fix: str,
        *,
        lasting: bool = False,
        partial: Completion | None = None,
    ) -> CallFailed:
        # Keys go before the clip, which could otherwise leave half of one.
        quote = clip(one_line(self._redactor.error(words)), LONGEST_QUOTE)
        said = f"{label}: {quote}" if quote else label
        message = f"{said.removesuffix('.')}. {fix}".strip()
        return CallFailed(reason, message, lasting=lasting, partial=partial)


def _omitted(prompt: Prompt) -> set[str]:
    return {field for name in prompt.omit_params for field in OMITTABLE.get(name, ())}


def _prune(body: Body, omitted: Collection[str]) -> Body:
    kept: Body = {}
    for name, value in body.items():
        if isinstance(value, dict):
            value = _prune(cast(Body, value), omitted) or None
        if value is not None and name not in omitted:
            kept[name] = value
    return kept


def _merge(extra: Body, own: Body) -> Body:
    """moot's own fields win, so that nothing in `extra_body` lifts the output cap."""
    merged = extra | own
    for name in extra.keys() & own.keys():
        if isinstance(extra[name], dict) and isinstance(own[name], dict):
            merged[name] = _merge(extra[name], own[name])
    return merged

"""One request and its reply: the headers, the retries, and the fault if there is no answer."""

import asyncio
import random
import time

from ...models.base import clip, one_line
from ...models.call import CallFailed, Completion, Prompt, Reason
from ...models.config import AdapterConfig
from ...models.secrets import Redactor
from . import chat, remedies
from .address import origin, parse
from .endpoint import Endpoint
from .pool import Broken, NotSent, Pool, Response, Stalled
from .receiver import Receiver, TooLarge
from .rejections import Rejection, rejection
from .wire import Wire

DEFAULT_RETRIES = 2
LONGEST_WAIT = 120
LISTING_SECONDS = 30
LONGEST_QUOTE = 400


class TurnedDown(CallFailed):
    """The server's refusal of a request, which cost nothing."""

    def __init__(self, message: str, rejection: Rejection) -> None:
        super().__init__(rejection.reason, message, lasting=rejection.lasting)
        self.rejection = rejection


class _Passing(Exception):
    """A failure that cost nothing and may pass."""

    def __init__(self, failure: CallFailed, wait: float | None = None) -> None:
        self.failure = failure
        self.wait = wait


class Exchange:
    def __init__(self, endpoint: Endpoint, config: AdapterConfig, pool: Pool) -> None:
        self._endpoint, self._config, self._pool = endpoint, config, pool

    async def request(
        self, wire: Wire, url: str, body: bytes | None = None, prompt: Prompt | None = None
    ) -> Receiver:
        """Send the request, and send it again only after a failure that was not billed."""
        deadline = time.monotonic() + (prompt.timeout if prompt else LISTING_SECONDS)
        retries = self._config.max_retries
        retries = DEFAULT_RETRIES if retries is None else retries
        tries = 0
        while True:
            receiver = Receiver(wire, self._endpoint.dialect, prompt.report if prompt else None)
            try:
                self._check(await self._send(wire, url, body, receiver), receiver, prompt)
                return receiver
            except _Passing as passing:
                # Jitter keeps the seats of one round from coming back together.
                backoff = min(0.5 * 2**tries, 8) * random.uniform(0.75, 1)
                wait = backoff if passing.wait is None else passing.wait
                if tries >= retries or wait > min(deadline - time.monotonic(), LONGEST_WAIT):
                    raise passing.failure from None
            tries += 1
            await asyncio.sleep(wait)

    def message(self, label: str, words: str, fix: str) -> str:
        """A fault's message, which quotes the provider's words."""
        # Keys go before the clip, which could otherwise leave half of one.
        quote = clip(one_line(Redactor(self._endpoint.secrets).error(words)), LONGEST_QUOTE)
        said = f"{label}: {quote}" if quote else label
        return f"{said.removesuffix('.')}. {fix}".strip()

    async def _headers(self, wire: Wire, url: str, body: bytes | None) -> dict[str, str]:
        endpoint = self._endpoint
        headers = {"content-type": "application/json"} if body else {}
        if endpoint.key_is_bearer:
            headers |= wire.headers("") | chat.headers(endpoint.key)
        else:
            headers |= wire.headers(endpoint.key)
        if endpoint.cloud and "anthropic-version" in headers:
            headers["anthropic-version"] = endpoint.cloud.anthropic_version
        if login := endpoint.login:
            try:
                headers |= await asyncio.to_thread(login.sign, url, body or b"")
            except Exception as error:  # The libraries' errors have no common base.
                message = self.message("The login failed", str(error), login.login_advice)
                raise CallFailed("auth", message) from None
        return {name: value for name, value in (headers | endpoint.headers).items() if value}

    async def _send(self, wire: Wire, url: str, body: bytes | None, receiver: Receiver) -> Response:
        endpoint, idle = self._endpoint, self._config.idle_timeout
        headers = await self._headers(wire, url, body)
        try:
            return await self._pool.send(url, headers, body, receiver, idle)
        except NotSent as error:
            fix = "Start the server, or check" if endpoint.local else "Check the network and"
            message = f"{error}. {fix} {endpoint.address_setting}."
            raise _Passing(CallFailed("unavailable", message)) from None
        except Broken as error:
            raise _cut_short("unavailable", str(error), receiver) from None
        except TooLarge as error:
            # Its text is not worth the space that it would take in the journal.
            raise CallFailed("error", str(error), partial=Completion(text="")) from None
        except Stalled:
            message = (
                f"The reply began, and then nothing came for {idle:g} s. To wait longer, raise "
                f"{endpoint.setting}.idle_timeout."
            )
            raise _cut_short("timeout", message, receiver) from None

    def _check(self, response: Response, receiver: Receiver, prompt: Prompt | None) -> None:
        """Raise unless the reply is JSON, is whole, and reports no error."""
        setting = self._endpoint.address_setting
        label = f"HTTP {response.status}"
        if 300 <= response.status < 400:
            target = parse(response.headers.get("location", ""))
            words = f"a redirect to {origin(target) if target else 'another path'}"
            fix = f"moot follows none: set {setting} to the final address."
            raise CallFailed("unavailable", self.message(label, words, fix), lasting=True)
        if error := rejection(response, receiver.data):
            raise self._rejected(error, response.status < 300, receiver, prompt)
        if receiver.unfinished:
            message = f"{label}: the stream ended before the answer was complete."
            raise _cut_short("unavailable", message, receiver)
        if not isinstance(receiver.data.value, dict | list):
            words = response.body.decode(errors="replace")
            fix = f"That is not JSON: check {setting} and its protocol."
            raise _cut_short("error", self.message(label, words, fix), receiver)

    def _rejected(
        self, error: Rejection, accepted: bool, receiver: Receiver, prompt: Prompt | None
    ) -> Exception:
        fix = remedies.for_rejection(error, prompt, self._endpoint)
        message = self.message(error.label, error.words, fix)
        reply = receiver.reply()
        # An error that came after a success status may have cut a billed answer short.
        unsure = accepted and not error.passing and error.reason in ("unavailable", "error")
        if receiver.begun or unsure or reply.text or reply.usage:
            return CallFailed(
                error.reason, message, lasting=error.lasting, partial=reply.completion
            )
        failure = TurnedDown(message, error)
        return _Passing(failure, error.wait) if error.passing else failure


def _cut_short(reason: Reason, message: str, receiver: Receiver) -> CallFailed:
    """The provider may have worked on it, so it has a `partial` even if nothing came."""
    return CallFailed(reason, message, partial=receiver.reply().completion)

"""The one connection pool that every HTTP adapter shares."""

import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import aiohttp

from ...models.call import MAX_REPLY_BYTES, CallFailed, Completion
from .address import is_loopback, origin, parse

CONNECT_SECONDS = 30
CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")

MAYBE_BILLED = Completion(text="")
"""The `partial` of a call that the provider may have worked on, though no count came back."""


class NotSent(Exception):
    """No connection was made, so nothing was billed and it is safe to try again."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes


class Pool:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._session: aiohttp.ClientSession | None = None

    async def aclose(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def send(self, url: str, headers: Mapping[str, str], body: bytes | None) -> Response:
        """POST the body, or GET without one. Raises NotSent or CallFailed, with keys left in."""
        proxy = self.proxy_for(url)
        server = origin(urlsplit(url))
        if proxy:
            server += f" through the proxy {origin(urlsplit(proxy))}"
        try:
            async with self._open().request(
                "GET" if body is None else "POST",
                url,
                headers=headers,
                data=body,
                proxy=proxy,
                ssl=self._certificates if url.startswith("https:") else True,
                # A redirect would carry the prompt, and most kinds of key, to any host it names.
                allow_redirects=False,
            ) as response:
                return Response(response.status, response.headers, await _read(response))
        except aiohttp.ClientSSLError as error:
            message = (
                f"No secure connection to {server}: {error.os_error}. Check the address, or set "
                "SSL_CERT_FILE to the certificate of the authority that signed it."
            )
            raise CallFailed("unavailable", message, lasting=True) from None
        except aiohttp.ClientHttpProxyError as error:
            message = f"Cannot reach {server}: it answered HTTP {error.status}. Check HTTPS_PROXY."
            raise CallFailed("unavailable", message) from None
        except aiohttp.ClientConnectorError as error:
            raise NotSent(f"Cannot connect to {server}: {error.os_error}") from None
        except aiohttp.ConnectionTimeoutError:
            raise NotSent(f"No connection to {server} within {CONNECT_SECONDS} s") from None
        except (aiohttp.InvalidURL, UnicodeError):
            message = f"{server} is not a valid address. Check the adapter's base_url."
            raise CallFailed("unavailable", message, lasting=True) from None
        except (aiohttp.ClientError, OSError) as error:
            # Only the kind of error is shown, as its text may hold the whole URL.
            message = f"The connection to {server} broke ({type(error).__name__})."
            raise CallFailed("unavailable", message, partial=MAYBE_BILLED) from None

    def proxy_for(self, url: str) -> str | None:
        # aiohttp's own `trust_env` would miss the user's .env, and would send logins from .netrc.
        target = urlsplit(url)
        name, proxy = self._variable(f"{target.scheme}_proxy", "all_proxy")
        _, exempt = self._variable("no_proxy")
        if not proxy or is_loopback(target):
            return None
        if proxy_bypass_environment(target.netloc, {"no": exempt}):
            return None
        proxy = proxy if "://" in proxy else f"http://{proxy}"
        if not parse(proxy):
            message = f"{name} must name an http:// or https:// proxy. SOCKS is not supported."
            raise CallFailed("unavailable", message, lasting=True)
        return proxy

    def _variable(self, *names: str) -> tuple[str, str]:
        """The name and value of the first that is set, in either letter case."""
        for name in names:
            for spelling in (name, name.upper()):
                if value := self._env.get(spelling, "").strip():
                    return spelling, value
        return "", ""

    @cached_property
    def _certificates(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        for name in CERTIFICATE_VARIABLES:
            if not (value := self._env.get(name, "").strip()):
                continue
            try:
                if name == "SSL_CERT_DIR" or Path(value).is_dir():
                    context.load_verify_locations(capath=value)
                else:
                    context.load_verify_locations(cafile=value)
            except OSError as error:
                message = f"{name} names {value}, which is not a readable PEM file: {error}"
                raise CallFailed("unavailable", message, lasting=True) from None
        return context

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                # Run limits concurrency and time. A queue here would eat into seats' deadlines.
                connector=aiohttp.TCPConnector(limit=0),
                timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"user-agent": "moot"},
            )
        return self._session


async def _read(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_chunked(1 << 16):
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            message = f"HTTP {response.status}: the reply passed {MAX_REPLY_BYTES // 10**6} MB."
            raise CallFailed("error", message, partial=MAYBE_BILLED)
    return bytes(body)

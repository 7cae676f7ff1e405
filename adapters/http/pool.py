"""The one connection pool that every HTTP adapter shares."""

import asyncio
import socket
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
import truststore

from ...models.call import CallFailed
from .address import origin
from .proxies import proxy_for
from .receiver import Receiver

CONNECT_SECONDS = 30
CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
# Routers forget a connection that is quiet while a model thinks. TCP_KEEPALIVE is macOS's.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 30, "TCP_KEEPCNT": 5}
_LINGER_SECONDS = 0.1


class NotSent(Exception):
    """No connection was made, so nothing was billed and it is safe to try again."""


class Broken(Exception):
    """The connection failed after the request had gone, so the call may have been billed."""


class Stalled(Exception):
    """A reply began, and then nothing came for too long."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes


class Pool:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        """By whether they use a connection again."""

    async def aclose(self) -> None:
        sessions, self._sessions = self._sessions, {}
        for session in sessions.values():
            await session.close()

    async def send(
        self, url: str, headers: Mapping[str, str], body: bytes | None, to: Receiver, idle: float
    ) -> Response:
        """POST the body, or GET without one, and pass on the reply. Errors have keys left in."""
        proxy = proxy_for(url, self._env)
        server = origin(urlsplit(url))
        if proxy:
            server += f" through the proxy {origin(urlsplit(proxy))}"
        # llama.cpp hangs up after a stream with no warning, and a call that meets this cannot be
        # sent again, as it may have been billed. A new connection is cheap if it has no TLS.
        reuse = bool(proxy) or url.startswith("https:")
        try:
            async with self._open(reuse).request(
                "GET" if body is None else "POST",
                url,
                headers=headers,
                data=body,
                proxy=proxy,
                ssl=self._certificates if url.startswith("https:") else True,
                # A redirect would carry the prompt, and most kinds of key, to any host it names.
                allow_redirects=False,
            ) as response:
                await _read(response.content, to, idle)
                return Response(response.status, response.headers, to.body)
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
            raise Broken(f"The connection to {server} broke ({type(error).__name__}).") from None

    @cached_property
    def _certificates(self) -> ssl.SSLContext:
        return certificates(self._env)

    def _open(self, reuse: bool) -> aiohttp.ClientSession:
        if reuse not in self._sessions:
            self._sessions[reuse] = aiohttp.ClientSession(
                # Run limits concurrency and time. A queue here would eat into seats' deadlines.
                connector=aiohttp.TCPConnector(
                    limit=0, force_close=not reuse, socket_factory=_kept_alive
                ),
                timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"user-agent": "moot"},
            )
        return self._sessions[reuse]


def certificates(env: Mapping[str, str]) -> ssl.SSLContext:
    """The system's authorities, which Python's build for macOS lacks, and any that are named."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for name in CERTIFICATE_VARIABLES:
        if not (value := env.get(name, "").strip()):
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


def _kept_alive(address: tuple[int, int, int, str, object]) -> socket.socket:
    made = socket.socket(*address[:3])
    made.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEP_ALIVE.items():
        with suppress(AttributeError, OSError):  # No system has them all.
            made.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return made


async def _read(content: aiohttp.StreamReader, receiver: Receiver, idle: float) -> None:
    try:
        await _feed(content, receiver, idle)
    except (aiohttp.ClientError, OSError, Stalled):
        receiver.end()
        if receiver.whole:
            return
        raise
    receiver.end()
    # A connection can be used again only if its body was read to the end.
    with suppress(aiohttp.ClientError, OSError):
        await asyncio.wait_for(content.readany(), _LINGER_SECONDS)


async def _feed(content: aiohttp.StreamReader, receiver: Receiver, idle: float) -> None:
    # Silence before the first byte is no sign of a fault: the server may answer whole.
    chunk = await content.readany()
    while chunk and receiver.feed(chunk):
        try:
            async with asyncio.timeout(min(idle, receiver.due - time.monotonic())):
                chunk = await content.readany()
        except TimeoutError:
            raise Stalled from None

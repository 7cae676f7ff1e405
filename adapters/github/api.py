"""GitHub's REST and GraphQL APIs: one request at a time, with their paging and rate limits.

The token goes to one origin, the API's. An address that a reply names, for the next page or for a
repository that has moved, is followed only within it.
"""

import asyncio
import json
import re
import ssl
import time
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import urljoin

import aiohttp

from ...models.base import clip, one_line
from ...models.call import CallFailed
from ...models.errors import BadRequest, MootError
from ...models.secrets import Redactor
from ..document import Document
from ..http.address import is_loopback, origin, parse
from ..http.pool import Response, certificates
from ..http.proxies import proxy_for

PUBLIC_API = "https://api.github.com"
WRITE_PAUSE = 1.0
"""GitHub asks for a second between two writes."""
_TIMEOUT = 60
_TRIES = 4
_LONGEST_WAIT = 120
_MOST_PAGES = 100
_NEXT = re.compile(r'<([^>]+)>\s*;\s*rel="next"')
_ADVICE = {
    401: "Check GITHUB_TOKEN.",
    403: "The token needs access to pull requests, and write access to post.",
    404: "Check the number and the repository. A private one needs GITHUB_TOKEN.",
}


class GitHubError(MootError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Api:
    def __init__(self, env: Mapping[str, str], session: aiohttp.ClientSession) -> None:
        self.root = (env.get("GITHUB_API_URL", "").strip() or PUBLIC_API).rstrip("/")
        url = parse(self.root)
        if not url or not (url.scheme == "https" or is_loopback(url)):
            raise BadRequest("GITHUB_API_URL must be an https:// address.")
        self._origin = origin(url)
        self._token = env.get("GITHUB_TOKEN", "").strip() or env.get("GH_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]*", self._token):
            raise BadRequest("GITHUB_TOKEN holds a space or a character that no token has.")
        self._session, self._env = session, env
        self._next_write = 0.0

    @property
    def has_token(self) -> bool:
        return bool(self._token)

    async def get(self, path: str) -> Document:
        return Document.parse((await self._request("GET", self.root + path)).body)

    async def every(self, path: str) -> list[Document]:
        """The items of a list, from all of its pages."""
        items: list[Document] = []
        url = f"{self.root}{path}?per_page=100"
        for _ in range(_MOST_PAGES):
            response = await self._request("GET", url)
            items += Document.parse(response.body)
            if not (more := _NEXT.search(response.headers.get("link", ""))):
                return items
            url = more[1]
        raise GitHubError(f"GitHub lists over {_MOST_PAGES} pages for {path}, which is too many.")

    async def write(self, method: str, path: str, /, **fields: object) -> None:
        await self._pause()
        await self._request(
            method, self.root + path, json.dumps(fields).encode() if fields else None
        )

    async def graphql(self, query: str, **variables: object) -> Document:
        """The reply's data. GraphQL reports a failure, even of one field, under HTTP 200."""
        if query.startswith("mutation"):
            await self._pause()
        # GitHub Enterprise Server has REST at /api/v3, and GraphQL at /api/graphql.
        url = f"{self.root.removesuffix('/v3')}/graphql"
        body = json.dumps({"query": query, "variables": variables}).encode()
        reply = Document.parse((await self._request("POST", url, body)).body)
        if reply["errors"] or not reply["data"]:
            status = 403 if reply["errors"].first["type"].text == "FORBIDDEN" else 0
            raise GitHubError(f"GitHub refused a query ({self._cause(reply)}).", status)
        return reply["data"]

    async def _pause(self) -> None:
        await asyncio.sleep(max(0, self._next_write - time.monotonic()))
        self._next_write = time.monotonic() + WRITE_PAUSE

    @cached_property
    def _certificates(self) -> ssl.SSLContext:
        return certificates(self._env)

    async def _request(self, method: str, url: str, body: bytes | None = None) -> Response:
        for tries_left in reversed(range(_TRIES)):
            response = await self._send(method, url, body)
            if response.status < 300:
                return response
            wait = _wait(response, repeatable=method != "POST" or url.endswith("/graphql"))
            if tries_left and response.status in (301, 302, 307, 308):
                url = urljoin(url, response.headers.get("location", ""))
            elif tries_left and wait is not None and wait <= _LONGEST_WAIT:
                await asyncio.sleep(wait)
            else:
                raise self._refusal(response, wait)
        raise AssertionError("The last try returns or raises.")

    async def _send(self, method: str, url: str, body: bytes | None) -> Response:
        if not (target := parse(url)) or origin(target) != self._origin:
            raise GitHubError(f"GitHub named an address outside {self._origin}, so moot stopped.")
        headers = {
            "accept": "application/vnd.github+json",
            "content-type": "application/json",
            "user-agent": "moot",
            "x-github-api-version": "2022-11-28",
        }
        if self._token:
            headers["authorization"] = f"Bearer {self._token}"
        try:
            async with self._session.request(
                method,
                url,
                headers=headers,
                data=body,
                proxy=proxy_for(url, self._env),
                ssl=self._certificates if target.scheme == "https" else True,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=_TIMEOUT),
            ) as response:
                return Response(response.status, response.headers, await response.read())
        except TimeoutError:
            raise GitHubError(f"GitHub did not answer within {_TIMEOUT} s.") from None
        except CallFailed as error:  # The proxy or a named certificate cannot be used.
            raise GitHubError(str(error)) from None
        except aiohttp.ClientSSLError:
            raise GitHubError(
                f"No secure connection to {self._origin}. Set SSL_CERT_FILE to the certificate "
                "of the authority that signed it."
            ) from None
        except (aiohttp.ClientError, OSError) as error:
            # Only its kind, since its text may hold the request's headers.
            raise GitHubError(f"Cannot reach {self._origin} ({type(error).__name__}).") from None

    def _cause(self, reply: Document) -> str:
        """The message, and the `errors`. Each is a sentence, a message, or a field and a code."""
        causes = [reply["message"].text] + [
            each.text or each["message"].text or f"{each['field'].text} {each['code'].text}"
            for each in reply["errors"]
        ]
        return clip(one_line(Redactor([self._token]).error(": ".join(filter(None, causes)))), 400)

    def _refusal(self, response: Response, wait: float | None) -> GitHubError:
        cause = self._cause(Document.parse(response.body))
        text = f"GitHub answered HTTP {response.status} ({cause})."
        if wait is not None:  # With no status, so that nobody takes it for a lasting refusal.
            return GitHubError(f"{text} Try again in {wait:.0f} s.")
        return GitHubError(f"{text} {_ADVICE.get(response.status, '')}".strip(), response.status)


def _wait(response: Response, *, repeatable: bool) -> float | None:
    """The seconds after which to try again, or None if that would not help."""
    headers = response.headers
    if response.status >= 500:
        # A comment may have been posted in spite of the error, and must not be posted twice.
        return WRITE_PAUSE if repeatable else None
    if response.status not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), WRITE_PAUSE)
    return 60 if response.status == 429 or b"rate limit" in response.body.lower() else None

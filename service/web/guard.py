"""Stands before every route: it checks the Host, Origin and token, and signs browsers in."""

from urllib.parse import parse_qs, quote

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .access import SIGN_IN_SECONDS, Access
from .render import POLICY, render

MCP_PATH = "/mcp"
_SIGN_OUT_PATH = "/sign-out"
_FORM_BYTES = 4096
_CHALLENGE = {"WWW-Authenticate": 'Bearer realm="moot"'}
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, a browser would send the sign-in form with an Origin of null.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class RequestGuard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        refusal = self._foreign(request) or await self._stranger(request)
        return await (refusal or self._app)(scope, receive, send_with_headers)

    def _foreign(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._access.knows_host(host, request.scope["server"][0]):
            return error(421, "This server is not known by that Host. Add it to ALLOWED_HOSTS.")
        if origin is not None and not self._access.knows_origin(origin, host):
            return error(403, "A page from another Origin may not call this server.")
        # An image or a link has no Origin, and this one address costs money.
        if is_deep(request) and request.headers.get("sec-fetch-site", "none") != "none":
            return error(403, "A page may not start a probe of the seats. Enter its address.")
        return None

    async def _stranger(self, request: Request) -> Response | None:
        access, path = self._access, request.scope["path"]
        if not access.token or (path == "/health" and not is_deep(request)):
            return None
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and access.is_token(given):
            return None
        # A browser's ticket lets it read, and never spend.
        if path.rstrip("/") not in (MCP_PATH, "/health"):
            if request.method == "POST":
                return self._sign_out() if path == _SIGN_OUT_PATH else await self._sign_in(request)
            if access.is_link_token(request.query_params.get("token", "")):
                return self._let_in(request, "/")
            if access.is_ticket(request.cookies.get(access.cookie, "")):
                request.state.signed_in = True
                return None
            if "text/html" in request.headers.get("accept", ""):
                return HTMLResponse(render("sign_in", wrong=False), 401, _CHALLENGE)
        advice = (
            "Send the token in the header `Authorization: Bearer ...`. "
            "It is the server's MOOT_TOKEN, or else is in the file token.key in moot's data folder."
        )
        return error(401, advice, _CHALLENGE)

    async def _sign_in(self, request: Request) -> Response:
        """The form is posted to the page that was wanted, so the token is in no address."""
        form = parse_qs((await _start_of(request)).decode(errors="replace"))
        if not self._access.is_token(form.get("token", [""])[0]):
            return HTMLResponse(render("sign_in", wrong=True), 401, _CHALLENGE)
        # A second slash would name another site.
        page = "/" + quote(request.scope["path"].lstrip("/"))
        query = request.scope["query_string"].decode("latin-1")
        return self._let_in(request, f"{page}?{query}" if query else page)

    def _let_in(self, request: Request, page: str) -> Response:
        response = RedirectResponse(page, 303)
        response.set_cookie(
            self._access.cookie,
            self._access.ticket(),
            max_age=SIGN_IN_SECONDS,
            httponly=True,
            secure=request.headers.get("origin", "").startswith("https:"),
        )
        return response

    def _sign_out(self) -> Response:
        response = RedirectResponse("/", 303)
        response.delete_cookie(self._access.cookie)
        return response


def signed_in(request: Request) -> bool:
    """Whether it was let in by a browser's ticket."""
    return getattr(request.state, "signed_in", False)


async def _start_of(request: Request) -> bytes:
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > _FORM_BYTES:
                break
    except ClientDisconnect:
        return b""
    return body[:_FORM_BYTES]


def is_deep(request: Request) -> bool:
    return request.scope["path"] == "/health" and "deep" in request.query_params


def error(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": message}, status, headers)

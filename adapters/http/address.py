"""What can be told from a URL."""

import re
from ipaddress import ip_address
from urllib.parse import SplitResult, urlsplit

_VERSIONED = re.compile(r"/v\d\w*(/|$)")
_ROUTE = re.compile(r"/(chat/completions|responses|messages|api/chat)$")


def parse(text: str) -> SplitResult | None:
    """None unless this is an http or https address."""
    try:
        url = urlsplit(text.strip())
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        return None
    return url if usable else None


def origin(url: SplitResult) -> str:
    """The scheme, host and port, which are safe to show: a password or a query is not."""
    host = url.netloc.rpartition("@")[2].lower()
    return f"{url.scheme}://{host.removesuffix(':443' if url.scheme == 'https' else ':80')}"


def is_loopback(url: SplitResult) -> bool:
    host = url.hostname or ""
    try:
        # Servers print 0.0.0.0 as their address, and connecting to it reaches this machine.
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost"


def api_root(path: str, version: str) -> str:
    """The path that routes are added to, whether or not the user typed the version."""
    path = path.rstrip("/")
    if route := _ROUTE.search(path):
        return path[: route.start()]
    if not version:
        return path.removesuffix("/v1").removesuffix("/api")
    return path if _VERSIONED.search(path) else path + version


def ollama_host(text: str) -> str:
    """OLLAMA_HOST as an address. It may leave out the scheme, and then the host or the port."""
    if "://" in text:
        return text
    place, slash, path = text.partition("/")
    found = re.fullmatch(r"(\[.*\]|[^:]*)(?::(\d*))?", place)
    host, port = found.groups() if found else (f"[{place}]", None)
    return f"http://{host or '127.0.0.1'}:{port or 11434}{slash}{path}"

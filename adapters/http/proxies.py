"""Which proxy a request goes through."""

from collections.abc import Mapping
from urllib.parse import urlsplit
from urllib.request import (
    getproxies,
    proxy_bypass,
    proxy_bypass_environment,  # type: ignore[attr-defined]
)

from ...models.call import CallFailed
from .address import is_loopback, parse


def proxy_for(url: str, env: Mapping[str, str]) -> str | None:
    # aiohttp's own `trust_env` would miss the user's .env, and would send logins from .netrc.
    target = urlsplit(url)
    name, proxy = _variable(env, f"{target.scheme}_proxy", "all_proxy")
    _, exempt = _variable(env, "no_proxy")
    if is_loopback(target) or proxy_bypass_environment(target.netloc, {"no": exempt}):
        return None
    if not proxy:
        # macOS and Windows keep these in their own settings.
        name, proxy = "The system's proxy setting", getproxies().get(target.scheme)
        if not proxy or proxy_bypass(target.netloc):
            return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not parse(proxy):
        message = f"{name} must name an http:// or https:// proxy. SOCKS is not supported."
        raise CallFailed("unavailable", message, lasting=True)
    return proxy


def _variable(env: Mapping[str, str], *names: str) -> tuple[str, str]:
    """The name and value of the first that is set, in either letter case."""
    for name in names:
        for spelling in (name, name.upper()):
            if value := env.get(spelling, "").strip():
                return spelling, value
    return "", ""

"""Where the server listens, and whom it answers."""

import hmac
import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from ipaddress import ip_address
from urllib.parse import urlsplit

from ...models.base import clip
from ...models.errors import ConfigError

DEFAULT_PORT = 8000
SIGN_IN_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Access:
    host: str
    port: int
    names: tuple[str, ...] = ()
    """From ALLOWED_HOSTS."""
    token: str = field(default="", repr=False)
    ports: tuple[str, ...] = ()
    """Those of ALLOWED_HOSTS that were given with a port, as `name:port`."""
    link_token: str = field(default_factory=secrets.token_hex, repr=False, compare=False)
    """Signs a browser in from an address. It cannot spend, and it ends with this process."""

    def knows_host(self, header: str, own_address: str) -> bool:
        """A page elsewhere can point a name of its own at this machine, but not one of these."""
        name = _host_name(header)
        own = name in (self.host, own_address) or is_loopback(name)
        return bool(name) and (own or any(fnmatchcase(name, known) for known in self.names))

    def knows_origin(self, origin: str, host_header: str) -> bool:
        """Its own pages only. Another port is another program."""
        place = origin.lower().partition("://")[2]
        # A proxy may have changed the Host.
        return bool(place) and place in (host_header.lower(), *self.names, *self.ports)

    @property
    def cookie(self) -> str:
        """Its name. Browsers share a host's cookies among its ports, so each token has its own."""
        return f"moot-{hmac.new(self.token.encode(), b'moot cookie', 'sha256').hexdigest()[:8]}"

    def is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.strip().encode(errors="replace"), self.token.encode())

    def link(self, url: str) -> str:
        """The address that opens the viewer at `url`, signed in."""
        return f"{url}/?token={self.link_token}" if self.token else f"{url}/"

    def is_link_token(self, given: str) -> bool:
        return given.isascii() and hmac.compare_digest(given, self.link_token)

    def ticket(self, expiry: str = "") -> str:
        """What a browser keeps in place of the token. A new token voids it."""
        expiry = expiry or str(int(time.time()) + SIGN_IN_SECONDS)
        seal = hmac.new(self.token.encode(), f"moot viewer {expiry}".encode(), "sha256")
        return f"{expiry}.{seal.hexdigest()}"

    def is_ticket(self, given: str) -> bool:
        expiry = given.partition(".")[0]
        genuine = given.isascii() and hmac.compare_digest(given, self.ticket(expiry))
        return genuine and int(expiry) > time.time()


def access_of(
    env: Mapping[str, str], host: str | None, port: int | None, own_token: Callable[[], str] | None
) -> Access:
    """The flags win over the variables.

    `own_token` gives the token where MOOT_TOKEN is not set. It is None for --no-token.
    """
    source = "--host" if host else "HOST"
    host = (host or env.get("HOST", "")).strip().strip("[]").lower() or "127.0.0.1"
    token = env.get("MOOT_TOKEN", "").strip() if own_token else ""
    if not (token or is_loopback(host)):
        fix = "Set MOOT_TOKEN to a long random secret" if own_token else "Leave out --no-token"
        raise ConfigError(
            f"{source} is {clip(host, 80)}, which other machines can reach, and anyone there could "
            f"spend on your keys. {fix}, or use --host 127.0.0.1."
        )
    if own_token and not token:
        token = own_token()
    if not (token.isascii() and token.isprintable()):
        raise ConfigError("MOOT_TOKEN travels in a header, so it must be one line of ASCII.")
    allowed = _authorities(env.get("ALLOWED_HOSTS", ""))
    names = tuple(map(_host_name, allowed))
    ports = tuple(entry for entry in allowed if entry not in names)
    return Access(host, _port(env, port), names, token, ports)


def _port(env: Mapping[str, str], given: int | None) -> int:
    text = env.get("PORT", "").strip() or str(DEFAULT_PORT) if given is None else str(given)
    if not (text.isdecimal() and len(text) <= 5 and int(text) <= 65535):
        source = "PORT" if given is None else "--port"
        raise ConfigError(f"{source} is {clip(text, 40)!r}. Give a number from 0 to 65535.")
    return int(text)


def _authorities(listed: str) -> list[str]:
    authorities: list[str] = []
    for entry in listed.replace(",", " ").split():
        if not _host_name(authority := entry.rpartition("://")[2].rstrip("/").lower()):
            raise ConfigError(
                f"ALLOWED_HOSTS has {clip(entry, 80)!r}, which is not a host's name. "
                "Separate names with commas, as in moot.example.com,*.example.org."
            )
        authorities.append(authority)
    return authorities


def _host_name(authority: str) -> str:
    """Without its port. Empty unless it is a host and nothing more."""
    try:
        parts = urlsplit(f"//{authority}")
        _ = parts.port  # It raises unless that is a number.
    except ValueError:
        return ""
    plain = parts.netloc == authority and "@" not in authority
    return (parts.hostname or "").rstrip(".") if plain else ""


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

"""An adapter's config, its preset and the environment, resolved into an address and a key."""

import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from ...models.call import Fault, Reason
from ...models.config import AdapterConfig, WireProtocol
from ...models.variables import expand, unset, variables
from .address import api_root, is_loopback, ollama_host, origin, parse
from .clouds import CLOUDS, not_set
from .presets import PRESETS, Preset
from .wire import Body

_CREDENTIAL = re.compile(r"auth|key|token|secret|cookie", re.IGNORECASE)
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


class Endpoint:
    def __init__(self, name: str, config: AdapterConfig, env: Mapping[str, str]) -> None:
        self.setting = f"adapters.{name}"
        self._config = config
        self._env = env
        self._preset = PRESETS.get(name) or (
            PRESETS["openai"] if config.type == "openai" else Preset()
        )
        self.cloud = CLOUDS[name](env) if name in CLOUDS else None
        if self.cloud:
            self._preset = replace(self._preset, base_url=self.cloud.base_url)
        self._find_address()
        self._find_vendor()
        self._find_credentials()

    def _find_address(self) -> None:
        """The config's, else the one in the maker's variable, else the preset's."""
        preset = self._preset
        given = "" if self._config.base_url else self._env.get(preset.address_variable, "").strip()
        self.address_variable = preset.address_variable if given else None
        self.address_setting = self.address_variable or f"{self.setting}.base_url"
        if given and preset.protocol == "ollama":
            given = ollama_host(given)
        self._base_url = self._config.base_url or given or preset.base_url
        self._url = parse(expand(self._base_url, self._env)) or urlsplit("")
        self.origin = origin(self._url)
        self.local = is_loopback(self._url)

    def _find_vendor(self) -> None:
        """Who bills, and whose dialect is spoken."""
        config, preset = self._config, self._preset
        owners = (row for row in (preset, *PRESETS.values()) if self._belongs_to(row))
        vendor = None if self.local else next(owners, None)
        # A maker's variable names a way to that maker, such as a gateway, wherever it runs.
        relayed = bool(self.address_variable) and vendor is None
        dialect = vendor or preset
        self.provider = dialect.provider if vendor or relayed else None
        self.free = _runs_here(preset) if relayed else self.local
        self.may_relay = self.free and not _runs_here(preset)
        """It is on this machine, but could be a gateway to hosted models."""
        self._at_home = bool(self.address_variable) or self._belongs_to(preset)
        self._path = (
            self._url.path.rstrip("/")
            or dialect.api_path
            or (urlsplit(vendor.base_url).path if vendor else "")
        )
        self.dialect = replace(
            dialect,
            max_tokens_param=config.max_tokens_param or dialect.max_tokens_param,
            context_window=config.context_window,
            streams=config.stream,
            takes_images=dialect.takes_images if config.images is None else config.images,
        )

    def _find_credentials(self) -> None:
        config, preset, env = self._config, self._preset, self._env
        # A preset's key or login is for that vendor. Only `api_key` sends a key elsewhere.
        trusted = self._at_home or self.local
        implied = preset.key_variables if trusted else ()
        if self.address_variable and preset.token_variable:
            implied += (preset.token_variable,)
        self._key_variable = next((key for key in implied if env.get(key, "").strip()), None)
        default = env[self._key_variable] if self._key_variable else ""
        self.key = (default if config.api_key is None else expand(config.api_key, env)).strip()
        is_token = config.api_key is None and self._key_variable == preset.token_variable
        self.key_is_bearer = self.dialect.key_is_bearer or is_token

        self.headers = {
            header.strip().lower(): expand(value, env).strip()
            for header, value in config.headers.items()
        }
        if self._url.username:
            login = unquote(f"{self._url.username}:{self._url.password or ''}")
            self.headers.setdefault("authorization", f"Basic {b64encode(login.encode()).decode()}")
        self.keyed = bool(self.key or self._credentials())
        keyless = config.api_key is None and not self.keyed
        self.login = self.cloud if trusted and keyless else None
        """The cloud whose own library must sign each request."""

    def protocol(self, model: str | None) -> WireProtocol:
        prefixes = self._config.responses_api_prefixes
        if prefixes is None and self._config.type == "openai" and not self._config.protocol:
            prefixes = ["o1", "o3"]  # AI Counsel's default
        if prefixes is None:
            usual = self.cloud.protocol(model) if self.cloud and model else self._preset.protocol
            return self._config.protocol or usual
        if model and model.startswith(tuple(prefixes)):
            return "responses"
        return self._config.protocol or "chat"

    def url(self, version: str, route: str, query: str = "") -> str:
        return self._with_query(self._root(version) + route, query)

    def place(self, version: str, route: str, body: Body, model: str | None) -> tuple[str, Body]:
        """Where a call goes, and the body that it has there."""
        if self.cloud is None:
            return self.url(version, route), body
        url, body = self.cloud.place(self._root(version), route, body, self.protocol(model))
        return self._with_query(url), body

    def _root(self, version: str) -> str:
        if not self.address_variable or self._preset.protocol == "ollama":
            return self.origin + api_root(self._path, version)
        # Exactly as the maker's SDK does, except that a version is never doubled.
        path, added = self._url.path.rstrip("/"), self._preset.sdk_path
        return self.origin + (path if path.endswith((added, f"{added}beta")) else path + added)

    def _with_query(self, url: str, query: str = "") -> str:
        url, _, own = url.partition("?")
        query = "&".join(part for part in (self._url.query, own, query) if part)
        return f"{url}?{query}" if query else url

    @property
    def secrets(self) -> list[str]:
        names = [*self._preset.key_variables]
        for text in (*self._config.headers.values(), self._base_url.partition("?")[2]):
            names += variables(text)
        found = [
            self.key,
            unquote(self._url.password or ""),
            *(self._env.get(name, "").strip() for name in names),
            *(self.cloud.secrets if self.cloud else ()),
            *(value.rpartition(" ")[2] for value in self._credentials()),
        ]
        return [secret for secret in dict.fromkeys(found) if secret]

    @property
    def key_advice(self) -> str:
        """What to change when the server turns the key down."""
        if self._config.api_key is not None:
            names = variables(self._config.api_key)
            return f"Check {' and '.join(names) or f'{self.setting}.api_key'}."
        if self._key_variable:
            return f"Check {self._key_variable}."
        if self._credentials():
            return f"Check {self.setting}.headers."
        if self.login:
            return self.login.login_advice
        if self._preset.key_variables and not (self._at_home or self.local):
            return (
                f"{self._preset.key_variables[0]} is not sent to {self.origin} unless you ask: "
                f"set {self.setting}.api_key."
            )
        return f"No key was sent: set {self.setting}.api_key."

    def problem(self) -> Fault | None:
        return (
            self._bad_cloud()
            or self._unset_variable()
            or self._bad_address()
            or self._bad_credentials()
        )

    def _bad_cloud(self) -> Fault | None:
        message = self.cloud.problem(needs_login=bool(self.login)) if self.cloud else None
        return _lasting("unavailable", message) if message else None

    def _unset_variable(self) -> Fault | None:
        texts = {"base_url": self._base_url, "api_key": self._config.api_key or ""}
        texts |= {f"headers.{header}": text for header, text in self._config.headers.items()}
        for field, text in texts.items():
            if missing := unset(text, self._env):
                message = f"{not_set(missing[0])}, or change {self.setting}.{field}."
                return _lasting("unavailable", message)
        return None

    def _bad_address(self) -> Fault | None:
        if self._url.hostname:
            return None
        return _lasting(
            "unavailable",
            f"Set {self.address_setting} to an address that starts with http:// or https://.",
        )

    def _bad_credentials(self) -> Fault | None:
        if not (self.key.isascii() and self.key.isprintable()):
            return _lasting(
                "auth", f"The key holds a line break or a stray character. {self.key_advice}"
            )
        for header, value in self.headers.items():
            if not (_HEADER_NAME.fullmatch(header) and value.isprintable()):
                return _lasting(
                    "unavailable",
                    f"{self.setting}.headers: {header!r} is not a header name, "
                    "or its value holds a line break.",
                )
        if self._at_home and not (self.free or self.keyed or self.login):
            names = " or ".join(self._preset.key_variables)
            return _lasting("auth", f"{not_set(names)}, or set {self.setting}.api_key.")
        return None

    def _credentials(self) -> list[str]:
        return [value for header, value in self.headers.items() if _CREDENTIAL.search(header)]

    def _belongs_to(self, preset: Preset) -> bool:
        home = parse(expand(preset.base_url, self._env))
        if home and origin(home) == self.origin:
            return True
        suffixes = tuple(f".{domain}" for domain in preset.domains)
        return self._url.scheme == "https" and f".{self._url.hostname}".endswith(suffixes)


def _runs_here(preset: Preset) -> bool:
    return is_loopback(urlsplit(preset.base_url))


def _lasting(reason: Reason, message: str) -> Fault:
    return Fault(reason=reason, message=message, lasting=True)

"""Bedrock and Vertex, whose addresses hold a region and whose logins need not be keys.

Both speak protocols that moot already has, at other paths. A login is found, renewed and applied by
the cloud's own library, which is an extra and is imported only when a keyless seat is called.
"""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any
from urllib.parse import quote

from ...models.call import CallFailed
from ...models.config import WireProtocol
from .anthropic import API_VERSION
from .wire import Body

_REGION = re.compile(r"[a-z0-9-]*")


class Cloud(ABC):
    extra: str
    library: str
    login_advice: str
    region_variables: tuple[str, ...]
    login_variables: str
    """A pattern for the names of the variables that moot or the library reads for a login."""
    anthropic_version = API_VERSION

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._region = self._variable(*self.region_variables).lower()
        self._lock = threading.Lock()
        self._credentials: Any = None
        self.secrets: set[str] = set()
        """Those that the library has handed out so far."""

    @property
    @abstractmethod
    def base_url(self) -> str: ...

    @abstractmethod
    def protocol(self, model: str) -> WireProtocol: ...

    @abstractmethod
    def place(self, root: str, route: str, body: Body, protocol: WireProtocol) -> tuple[str, Body]:
        """The address and body that a protocol's request has in this cloud."""

    @abstractmethod
    def _unset_for_login(self) -> str | None: ...

    @abstractmethod
    def _sign(self, url: str, body: bytes) -> dict[str, str]: ...

    def takes_key(self, model: str) -> bool:
        return True

    def sign(self, url: str, body: bytes) -> dict[str, str]:
        """The headers that prove the login. It blocks, and raises whatever the library does."""
        with self._lock:  # so that the seats of a round share one renewal
            try:
                return {name.lower(): value for name, value in self._sign(url, body).items()}
            except Exception:
                self._credentials = None  # The user may log in before the next call.
                raise

    def problem(self, needs_login: bool) -> str | None:
        if not _REGION.fullmatch(self._region):
            return f"{self.region_variables[0]} is not the name of a region."
        if not needs_login:
            return None
        if name := self._unset_for_login():
            return f"{not_set(name)}."
        if not _installed(self.library):
            return f"A login without a key needs {self.library}: install moot's {self.extra} extra."
        return None

    def _variable(self, *names: str) -> str:
        return next(filter(None, (self._env.get(name, "").strip() for name in names)), "")


class Bedrock(Cloud):
    """Its Mantle endpoint, which serves Claude and OpenAI's models in their makers' protocols."""

    extra = "bedrock"
    library = "botocore"
    login_advice = (
        "Check the AWS login (AWS_PROFILE, `aws sso login`), or set AWS_BEARER_TOKEN_BEDROCK."
    )
    region_variables = ("AWS_REGION", "AWS_DEFAULT_REGION")
    login_variables = r"AWS_\w+"
    # Bedrock refuses the newer version for Claude 4.6 and earlier. moot's requests suit both.
    anthropic_version = "2023-06-01"

    @property
    def base_url(self) -> str:
        return f"https://bedrock-mantle.{self._region or '${AWS_REGION}'}.api.aws/anthropic/v1"

    def protocol(self, model: str) -> WireProtocol:
        return "responses" if model.startswith("openai.") else "anthropic"

    def place(self, root: str, route: str, body: Body, protocol: WireProtocol) -> tuple[str, Body]:
        if protocol != "anthropic":
            path = "/v1" if "gpt-oss" in body.get("model", "") else "/openai/v1"
            root = re.sub(r"/anthropic/v1$", path, root)
        return root + route, body

    def _unset_for_login(self) -> str | None:
        return None if self._region else "AWS_REGION"

    def _sign(self, url: str, body: bytes) -> dict[str, str]:
        self._credentials = self._credentials or self._find_credentials()
        login = self._credentials.get_frozen_credentials()
        self.secrets |= {login.secret_key, login.token or ""}
        request = import_module("botocore.awsrequest").AWSRequest("POST", url, data=body)
        signer = import_module("botocore.auth").SigV4Auth(login, "bedrock-mantle", self._region)
        signer.add_auth(request)
        return dict(request.headers)

    def _find_credentials(self) -> Any:
        # The library reads the process's environment, which lacks what the user's .env holds.
        session = import_module("botocore.session").Session()
        key, secret = self._variable("AWS_ACCESS_KEY_ID"), self._variable("AWS_SECRET_ACCESS_KEY")
        if key and secret:
            session.set_credentials(key, secret, self._variable("AWS_SESSION_TOKEN") or None)
        elif profile := self._variable("AWS_PROFILE"):
            session.set_config_variable("profile", profile)
        if (credentials := session.get_credentials()) is None:
            raise LookupError("No AWS credentials were found")
        return credentials


class Vertex(Cloud):
    """Gemini and Claude. Without a project it is in express mode: a key, and Gemini alone."""

    extra = "vertex"
    library = "google.auth"
    login_advice = (
        "Run `gcloud auth application-default login`, or check GOOGLE_APPLICATION_CREDENTIALS."
    )
    region_variables = ("GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION")
    login_variables = (
        r"GOOGLE_CLOUD_\w+|GOOGLE_APPLICATION_CREDENTIALS|CLOUDSDK_CONFIG"
        r"|ANTHROPIC_VERTEX_PROJECT_ID"
    )

    @property
    def base_url(self) -> str:
        if self._region in ("", "global"):
            return "https://aiplatform.googleapis.com/v1"
        if self._region in ("us", "eu"):
            return f"https://aiplatform.{self._region}.rep.googleapis.com/v1"
        return f"https://{self._region}-aiplatform.googleapis.com/v1"

    @property
    def _project(self) -> str:
        return self._variable("GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID")

    def protocol(self, model: str) -> WireProtocol:
        return "anthropic" if model.startswith("claude") else "gemini"

    def takes_key(self, model: str) -> bool:
        return self.protocol(model) != "anthropic"

    def place(self, root: str, route: str, body: Body, protocol: WireProtocol) -> tuple[str, Body]:
        if self._project:
            root += (
                f"/projects/{quote(self._project, safe='')}/locations/{self._region or 'global'}"
            )
        if protocol != "anthropic":
            return f"{root}/publishers/google{route}", _without(body, "store")
        if not self._project:
            raise CallFailed("unavailable", f"{not_set('GOOGLE_CLOUD_PROJECT')}.", lasting=True)
        method = "streamRawPredict" if body.get("stream") else "rawPredict"
        url = f"{root}/publishers/anthropic/models/{quote(body['model'], safe='@')}:{method}"
        return url, _without(body, "model") | {"anthropic_version": API_VERSION}

    def _unset_for_login(self) -> str | None:
        return None if self._project else "GOOGLE_CLOUD_PROJECT"

    def _sign(self, url: str, body: bytes) -> dict[str, str]:
        self._credentials = self._credentials or self._find_credentials()
        headers: dict[str, str] = {}
        transport = import_module("google.auth.transport.requests").Request()
        self._credentials.before_request(transport, "POST", url, headers)
        self.secrets.add(self._credentials.token or "")
        return headers

    def _find_credentials(self) -> Any:
        auth, scopes = (
            import_module("google.auth"),
            ["https://www.googleapis.com/auth/cloud-platform"],
        )
        # The library reads the process's environment, which lacks what the user's .env holds.
        if file := self._variable("GOOGLE_APPLICATION_CREDENTIALS"):
            return auth.load_credentials_from_file(file, scopes=scopes)[0]
        return auth.default(scopes=scopes)[0]


CLOUDS: dict[str, type[Cloud]] = {"bedrock": Bedrock, "vertex": Vertex}
"""By the name of the preset."""


def not_set(variable: str) -> str:
    """Without its full stop, since another way out may follow."""
    return f"{variable} is not set. Set it in the environment or in the .env beside the config"


def _without(body: Body, field: str) -> Body:
    return {name: value for name, value in body.items() if name != field}


def _installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:  # its parent package
        return False

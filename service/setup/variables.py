"""The variables that a host must pass on, for the server to behave as moot does in this shell."""

import re
from collections.abc import Iterable, Mapping

from ...adapters.acp.presets import AGENTS
from ...adapters.cli.presets import PRESETS as CLI_PRESETS
from ...adapters.http.clouds import CLOUDS
from ...adapters.http.pool import CERTIFICATE_VARIABLES
from ...adapters.http.presets import PRESETS as HTTP_PRESETS
from ...models.variables import variables
from ..config.settings import OVERRIDES

_FOR_ANY_SEAT = (
    "(HTTPS?|ALL|NO)_PROXY",
    *CERTIFICATE_VARIABLES,
    "NODE_EXTRA_CA_CERTS",
    # Where moot and the CLIs keep their settings and logins, and how they reach the keyring.
    "XDG_(CONFIG_HOME|DATA_HOME|RUNTIME_DIR)|DBUS_SESSION_BUS_ADDRESS",
    *OVERRIDES,
)


def needed(adapters: Iterable[str], env: Mapping[str, str]) -> list[str]:
    """Those that are set. Without its address, a gateway's key would be sent to the vendor."""
    patterns = [*_FOR_ANY_SEAT, *(pattern for name in adapters for pattern in _read_by(name))]
    wanted = re.compile("|".join(filter(None, patterns)), re.IGNORECASE)
    return sorted(name for name in env if wanted.fullmatch(name))


def _read_by(adapter: str) -> list[str]:
    if program := CLI_PRESETS.get(adapter) or AGENTS.get(adapter):
        return list(program.env)
    if (preset := HTTP_PRESETS.get(adapter)) is None:
        return []
    names = [*preset.key_variables, preset.token_variable, preset.address_variable]
    if cloud := CLOUDS.get(adapter):
        names += [*cloud.region_variables, cloud.login_variables]
    return names + variables(preset.base_url)

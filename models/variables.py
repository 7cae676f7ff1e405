"""`${VARIABLE}` in the config's strings."""

import re
from collections.abc import Mapping

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def variables(text: str) -> list[str]:
    return _VARIABLE.findall(text)


def unset(text: str, env: Mapping[str, str]) -> list[str]:
    """The variables in `text` that are missing or blank."""
    return [name for name in variables(text) if not env.get(name, "").strip()]


def expand(text: str, env: Mapping[str, str]) -> str:
    """Fill in the variables. One that is unset becomes empty, so check `unset` first."""
    return _VARIABLE.sub(lambda found: env.get(found[1], "").strip(), text)

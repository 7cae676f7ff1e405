"""A config that is being converted from another program's."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from pydantic import ConfigDict

from ...adapters.http.address import api_root, parse
from ...models.base import clip, slug
from ...models.config import Section
from ...models.errors import ConfigError
from ..config.tool_names import MOOT_TOOLS


class Foreign(Section):
    """Part of another program's config. Keys that moot does not know are listed, not refused."""

    model_config = ConfigDict(extra="allow")
    ignored = ("$schema",)


@dataclass
class Draft:
    env: Mapping[str, str] = field(repr=False)
    """The variables that the new config would already see."""
    config: dict[str, dict[str, Any]] = field(
        default_factory=lambda: {"adapters": {}, "seats": {}, "defaults": {}}
    )
    secrets: dict[str, str] = field(default_factory=lambda: {}, repr=False)
    """What is to be added to .env."""
    roles: dict[str, str] = field(default_factory=lambda: {})
    left: list[str] = field(default_factory=lambda: [])
    """What could not be carried over, and why."""

    def variable(self, wanted: str, value: str | None) -> str:
        """A reference to a variable that holds `value`. One with another value is left alone."""
        if not (value := (value or "").strip()):
            return f"${{{wanted}}}"
        taken = {**self.env, **self.secrets}
        names = (f"{wanted}_{n}" if n > 1 else wanted for n in count(1))
        name = next(name for name in names if taken.get(name, value) == value)
        # A key that only this shell has would be missing when a host starts the server.
        if name not in self.env or name in os.environ:
            self.secrets[name] = value
        return f"${{{name}}}"

    def key(self, owner: str, literal: str) -> str:
        return self.variable(_variable_name(owner, "API_KEY"), literal)

    def address(self, owner: str, text: str, route: str, where: str) -> str:
        """The `base_url` that reaches what the other program did, which added `route` to it."""
        if (url := parse(text.strip())) is None:
            raise ConfigError(f"{where} must be an address that starts with http:// or https://.")
        path = url.path.rstrip("/")
        if api_root(path, "/v1") == f"{path}/v1":
            path += route
        address = url._replace(path=path).geturl()
        may_hold_key = url.username or url.password or url.query
        return self.variable(_variable_name(owner, "URL"), address) if may_hold_key else address

    def seat(self, name: str, entry: dict[str, Any]) -> str:
        """Adds a seat, under another name if its own could not be a tool's."""
        taken = MOOT_TOOLS | {"", *map(slug, self.config["seats"])}
        names = (f"{name}_seat{n or ''}" if n >= 0 else name for n in count(-1))
        free = next(each for each in names if slug(each) not in taken)
        if free != name:
            self.left.append(f"The name {name!r} cannot be a tool's here, so that seat is {free}.")
        self.config["seats"][free] = present(entry)
        return free

    def leave_unknown(self, where: str, part: Foreign) -> None:
        # Never the value, which may be a key.
        self.left += [
            f"{where}{clip(key, 80)}: moot has no such key." for key in part.model_extra or ()
        ]


def present(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if value not in (None, "", [])}


def _variable_name(owner: str, suffix: str) -> str:
    # With a prefix, so that it is never a preset's variable, which would go to that vendor.
    return f"MOOT_{slug(owner).upper()}_{suffix}"

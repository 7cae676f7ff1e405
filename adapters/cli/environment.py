"""The environment of a seat: what a program needs in order to run, and what the config names."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from dotenv import dotenv_values

SEAT_MARKER = "MOOT_SEAT"
"""Tells a moot that a seat has started not to start seats in its turn."""

_BASIC = re.compile(
    r"""HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|LD_LIBRARY_PATH
    |DBUS_SESSION_BUS_ADDRESS  # A login may be in the keyring.
    |(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE
    |SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|TE?MP|USER(NAME|PROFILE)|HOME(DRIVE|PATH)
    |(LOCAL)?APPDATA|PROGRAM(DATA|FILES(\(X86\))?|W6432)|PSMODULEPATH""",
    re.IGNORECASE | re.VERBOSE,
)
_SECRET_NAME = re.compile(r"KEY|TOKEN(?!S)|SECRET|PASSW", re.IGNORECASE)
_SECRET_VALUE = re.compile(r"[A-Za-z0-9]{20}")


def build(env: Mapping[str, str], named: Iterable[str]) -> dict[str, str]:
    kept = {name: value for name, value in env.items() if _BASIC.fullmatch(name)}
    kept |= {name: env[name] for name in named if env.get(name, "").strip()}
    # A relative entry would find programs in the project that the seat is reading.
    folders = dict.fromkeys(env.get("PATH", os.defpath).split(os.pathsep))
    path = os.pathsep.join(folder for folder in folders if Path(folder).is_absolute())
    return kept | {"PATH": path, "NO_COLOR": "1", SEAT_MARKER: "1"}


def with_dotenv(env: Mapping[str, str], file: Path) -> dict[str, str]:
    """With what a program's own .env adds. A `${NAME}` there must not draw on moot's variables."""
    values = dotenv_values(file, interpolate=False)
    return {name: value for name, value in values.items() if value} | dict(env)


def secrets(env: Mapping[str, str], named: Iterable[str]) -> list[str]:
    """The keys among these variables. A region or a folder must stay readable in answers."""
    values = {name: env.get(name, "").strip() for name in named}
    return [
        value
        for name, value in values.items()
        if value and (_SECRET_NAME.search(name) or _SECRET_VALUE.search(value))
    ]

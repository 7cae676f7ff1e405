"""The token that moot makes for its user, and how the user's own browser is let in."""

import secrets
import webbrowser
from collections.abc import Generator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from filelock import FileLock

from ...models.errors import ConfigError
from ...models.private import make_private_folder
from ..config.user_files import read_text
from ..whole_files import write_private


def saved_token(path: Path) -> str:
    """It is made once and kept, so that a client's settings outlive a restart."""
    try:
        make_private_folder(path.parent)
        # Two servers that start together must agree on it.
        with FileLock(f"{path}.lock", mode=0o600):
            if not (path.exists() and read_text(path).strip()):
                write_private(path, f"{secrets.token_hex(32)}\n")
            return read_text(path).strip()
    except OSError as error:
        raise ConfigError(
            f"Cannot keep a token in {path}: {error.strerror}. Check MOOT_HOME, or set MOOT_TOKEN."
        ) from None


@contextmanager
def opened_in_browser(link: str) -> Generator[None]:
    """The browser is given a private page that leads to `link`: any user can see its arguments."""
    with TemporaryDirectory(prefix="moot-") as folder:
        page = Path(folder) / "open.html"
        write_private(page, f'<meta http-equiv="refresh" content="0; url={escape(link)}">\n')
        # A browser in the terminal would not return until it was closed.
        Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
        yield

"""Commands that listen on a port."""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from ....models.errors import BadRequest
from ...config.settings import Settings
from ..common import ConfigFile, settings_of
from ..views.screen import say


def view(
    port: Annotated[int, typer.Option(help="Default: any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    config: ConfigFile = None,
) -> None:
    """Read the runs and decisions in a browser."""
    import webbrowser

    from ...web.access import access_of
    from ...web.callers import Host
    from ...web.listening import bind, listen
    from ...web.viewer import Viewer

    settings = settings_of(config)
    access, host = access_of(settings.env, "127.0.0.1", port), Host(settings)
    listener, url = bind(access)
    say(f"The viewer is at {url}/ until you press Ctrl-C.", stderr=True)
    if browser:
        # A browser in the terminal would not return until it was closed.
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    asyncio.run(listen(listener, access, Viewer(host.parts).routes, host.aclose))


def write_page(run_id: str, page: str) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(page.encode())
        return
    path = Path(f"{Path(run_id).name}.html")
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise BadRequest(
            f"Cannot write {path}: {error.strerror}. Send the page elsewhere, with > FILE."
        ) from None
    say(f"Wrote {path}")


def serve_http(
    settings: Settings, toolsets: Sequence[str] | None, host: str | None, port: int | None
) -> None:
    from ...web.access import access_of

    access = access_of(settings.env, host, port)  # A refusal need not wait for the engine.

    from ...web.listening import bind
    from ...web.server import HttpServer

    server = HttpServer(settings, toolsets)
    listener, url = bind(access)
    needs = "Both need the token." if access.token else "No token is set."
    say(f"MCP is at {url}/mcp and the viewer at {url}/. {needs}", stderr=True)
    asyncio.run(server.serve_http(listener, access))

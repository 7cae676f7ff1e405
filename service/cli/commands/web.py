"""Commands that listen on a port."""

import asyncio
from collections.abc import Sequence
from threading import Thread
from typing import Annotated

import typer

from ...config.settings import Settings
from ..call import ConfigFile, settings_of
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

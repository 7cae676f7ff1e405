"""Commands that listen on a port."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Annotated

import typer

from ...config.settings import Settings
from ...web.access import Access, access_of
from ..call import ConfigFile, settings_of
from ..views.screen import say

NoToken = Annotated[
    bool, typer.Option("--no-token", help="Let in every user of this machine. On loopback only.")
]


def view(
    port: Annotated[int, typer.Option(help="Default: any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    no_token: NoToken = False,
    config: ConfigFile = None,
) -> None:
    """Read the runs and decisions in a browser."""
    from ...web.callers import Host
    from ...web.listening import bind, listen
    from ...web.sign_in import opened_in_browser
    from ...web.viewer import Viewer

    settings = settings_of(config)
    access, host = _access(settings, "127.0.0.1", port, no_token), Host(settings)
    listener, url = bind(access)
    say(f"The viewer is at {access.link(url)} until you press Ctrl-C.", stderr=True)
    with opened_in_browser(access.link(url)) if browser else nullcontext():
        asyncio.run(listen(listener, access, Viewer(host.parts).routes, host.aclose))


def serve_http(
    settings: Settings,
    toolsets: Sequence[str] | None,
    host: str | None,
    port: int | None,
    no_token: bool,
) -> None:
    access = _access(settings, host, port, no_token)  # A refusal need not wait for the engine.

    from ...web.listening import bind
    from ...web.server import HttpServer

    server = HttpServer(settings, toolsets)
    listener, url = bind(access)
    # A server's output goes to logs, so it names the token's place and never shows it.
    place = "MOOT_TOKEN" if settings.env.get("MOOT_TOKEN", "").strip() else settings.token_path
    needs = f"Both need the token in {place}" if access.token else "Neither needs a token"
    say(f"MCP is at {url}/mcp and the viewer at {url}/. {needs}.", stderr=True)
    asyncio.run(server.serve_http(listener, access))


def _access(settings: Settings, host: str | None, port: int | None, no_token: bool) -> Access:
    from ...web.sign_in import saved_token

    own_token = None if no_token else lambda: saved_token(settings.token_path)
    return access_of(settings.env, host, port, own_token)

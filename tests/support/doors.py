"""moot as users reach it: the installed command, a real MCP client, and the Python API."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from typer.testing import CliRunner

from moot.service import Council
from moot.service.cli.main import main
from moot.service.config.settings import load_settings
from moot.service.mcp.server import Server

from .starts import MOOT as MOOT
from .starts import moot_command

QUESTION = "Should the worker use a queue or poll the table?"


def moot(*arguments, env=None, **options):
    return subprocess.run(
        [*moot_command(), *map(str, arguments)],
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=options.pop("timeout", 120),
        **options,
    )


def here(*arguments, env=None):
    """As `moot`, but in this process, which spares a start for each of many commands."""
    with pytest.MonkeyPatch.context() as patch, CliRunner().isolation(env=env) as streams:
        patch.setattr(sys, "argv", ["moot", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        sys.stdout.flush()
        out, err = (stream.getvalue().decode() for stream in streams[:2])
    return subprocess.CompletedProcess(arguments, ended.value.code, out, err)


def moot_json(*arguments, code=0, run=moot, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)


def mcp(config, *arguments, **options):
    """A client of `moot serve`, for `async with`."""
    program, *rest = [*moot_command(), "serve", "--config", str(config), *arguments]
    return Client(StdioTransport(program, rest, env=dict(os.environ), keep_alive=False), **options)


@asynccontextmanager
async def served(config, toolsets=("core", "panels")):
    """As `mcp`, but with the server in this process, which is much quicker."""
    server = Server(load_settings(config), toolsets)
    try:
        async with Client(server.mcp) as client:
            yield client
    finally:
        await server.aclose()


def texts(result):
    return [item.text for item in result.content]


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments, raise_on_error=False)
    assert result.is_error
    return result.content[0].text


async def deliberate(config, question=QUESTION, **arguments):
    async with Council(config) as council:
        return await council.deliberate(question, **arguments)

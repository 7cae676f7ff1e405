"""A real `moot serve --http` or `moot view` on a free loopback port, and a browser to read it."""

import http.client
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fastmcp import Client
from fastmcp.client.transports import StreamableHttpTransport

from support.needs import require
from support.starts import moot_command

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


@dataclass
class Served:
    process: subprocess.Popen
    url: str
    log: Path

    def ask(self, target, headers=None, method="GET", body=None):
        connection = http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=60)
        try:
            connection.request(method, target, body, headers or {})
            reply = connection.getresponse()
            return Answer(reply.status, reply.headers, reply.read().decode())
        finally:
            connection.close()

    def mcp(self, headers=None, **options):
        """A client, for `async with`."""
        return Client(StreamableHttpTransport(f"{self.url}/mcp", headers=headers), **options)


@contextmanager
def serving(config, *command, **env):
    command = command or ("serve", "--http", "--port=0", "--no-token")
    with tempfile.NamedTemporaryFile() as file:
        log = Path(file.name)
        process = subprocess.Popen(
            [*moot_command(), *command, "--config", str(config)],
            env=os.environ | env,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
        )
        try:
            deadline = time.monotonic() + 60
            while not (found := re.search(r"(http://127\.[\d.]+:\d+)/", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.02)
            yield Served(process, found[1], log)
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


def viewing(config, **env):
    """It asks for a token only if it is given one."""
    flags = [] if "MOOT_TOKEN" in env else ["--no-token"]
    return serving(config, "view", "--no-browser", *flags, **env)


async def launch(playwright):
    program = shutil.which("chromium")
    require(program, "chromium on PATH (see .ci/install-browser)")
    return await playwright.chromium.launch(executable_path=program, args=QUIET_CHROMIUM)


async def texts(page, selector):
    return [" ".join(text.split()) for text in await page.locator(selector).all_inner_texts()]

"""What the viewer's tests need besides Chromium: Firefox, and an HTTPS proxy on loopback."""

import asyncio
import itertools
import json
import re
import shutil
import socket
import ssl
import time
from contextlib import asynccontextmanager, suppress

import trustme
from websockets.asyncio.client import connect

from support.needs import require


@asynccontextmanager
async def https_proxy(listener, behind):
    """It ends TLS and, as nginx does by default, puts the server's own address in the Host."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    place = behind.removeprefix("http://")

    async def relay(reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError):
            head = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"(?im)^content-length: (\d+)", head)
            body = await reader.readexactly(int(length[1]) if length else 0)
            head = re.sub(rb"(?im)^host: [^\r]*", f"Host: {place}".encode(), head)
            head = re.sub(rb"(?im)^connection: [^\r]*", b"Connection: close", head)
            answer, server = await asyncio.open_connection(*place.split(":"))
            server.write(head + body)
            writer.write(await answer.read())
            server.close()
        writer.close()

    proxy = await asyncio.start_server(relay, sock=listener, ssl=context)
    try:
        yield
    finally:
        proxy.close()


class Firefox:
    """Playwright drives only its own build, so this speaks WebDriver BiDi to the system's."""

    def __init__(self, link):
        self._link, self._ids, self._tab = link, itertools.count(), None

    async def _ask(self, method, **params):
        await self._link.send(
            json.dumps({"id": next(self._ids), "method": method, "params": params})
        )
        answer = json.loads(await self._link.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    async def start(self):
        await self._ask("session.new", capabilities={})
        self._tab = (await self._ask("browsingContext.create", type="tab"))["context"]

    async def set_viewport_size(self, size):
        await self._ask("browsingContext.setViewport", context=self._tab, viewport=size)

    async def goto(self, url):
        await self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    async def evaluate(self, expression):
        """Its value, which must be a string, a number or a truth value."""
        tab = {"context": self._tab}
        done = await self._ask(
            "script.evaluate", expression=expression, target=tab, awaitPromise=True
        )
        assert done["type"] == "success", done
        return done["result"].get("value")


@asynccontextmanager
async def firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    require(program, "Firefox on PATH (see .ci/install-browser)")
    # Firefox calls home. All but loopback is sent to a proxy at this port, which never listens.
    with socket.socket() as nowhere:
        nowhere.bind(("127.0.0.1", 0))
        _write_profile(profile, nowhere.getsockname()[1])
        with (log := profile / "log").open("w") as file:
            process = await asyncio.create_subprocess_exec(
                *(program, "--headless", "--profile", profile, "--remote-debugging-port", "0"),
                stdout=file,
                stderr=file,
            )
        try:
            address = await _address(process, log)
            async with connect(f"{address}/session", proxy=None, ping_interval=None) as link:
                await (tab := Firefox(link)).start()
                yield tab
        finally:
            with suppress(ProcessLookupError):
                process.terminate()
            await process.wait()


def _write_profile(folder, port):
    preferences = {
        "network.proxy.type": 1,
        "network.proxy.socks": "127.0.0.1",
        "network.proxy.socks_port": port,
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
        "network.dns.disabled": True,
    }
    folder.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    (folder / "user.js").write_text("".join(lines))


async def _address(process, log):
    deadline = time.monotonic() + 120
    while not (found := re.search(r"ws://\S+:\d+(?=\s)", log.read_text())):
        assert process.returncode is None and time.monotonic() < deadline, log.read_text()
        await asyncio.sleep(0.1)
    return found[0]

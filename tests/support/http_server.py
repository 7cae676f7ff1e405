"""A loopback HTTP server that plays scripted replies and keeps what it was sent."""

import json
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web


@dataclass
class Seen:
    method: str
    target: str
    headers: dict
    body: dict | None


@dataclass
class Script:
    """Each reply is a body, a (status, body, headers?) or a handler. The last one repeats."""

    replies: list
    url: str = ""
    seen: list = field(default_factory=list)

    async def handle(self, request):
        raw = await request.content.read()
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.seen.append(Seen(request.method, request.raw_path, headers, json.loads(raw or "null")))
        reply = self.replies[min(len(self.seen), len(self.replies)) - 1]
        if callable(reply):
            return await reply(request)
        status, body, *extra = reply if isinstance(reply, tuple) else (200, reply)
        text = body if isinstance(body, str) else json.dumps(body)
        return web.Response(status=status, text=text, headers=extra[0] if extra else None)


@asynccontextmanager
async def serving(*replies, tls=None):
    script = Script(list(replies))
    server = web.Server(script.handle, handler_cancellation=True)
    runner = web.ServerRunner(server, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls, backlog=512).start()
    script.url = f"{'https' if tls else 'http'}://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield script
    finally:
        await runner.cleanup()


def chat_reply(text="Yes.", finish="stop", **usage):
    message = {"role": "assistant", "content": text}
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 7} | usage,
    }

"""A scripted panel: a real Chat Completions server on loopback, and a config that seats it.

    panel.script(ada=["Queue", "Poll"], bo=[Http(401, "bad key")])

gives each model its replies in order, and the last one repeats. A bare string is a vote for it.
"""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

import yaml

from .loopback import LoopbackServer

SUMMARY = {
    "consensus": "What the panel made of it.",
    "key_agreements": ["It matters."],
    "key_disagreements": [],
    "final_recommendation": "Act on the count.",
}


@dataclass
class Say:
    text: str
    delay: float = 0
    gate: threading.Event | None = None
    """The reply waits until this is set."""
    usage: tuple[int, int] | None = (100, 20)
    finish: str = "stop"
    reasoning: int = 0


@dataclass
class Http:
    status: int
    message: str = "It went wrong."


def vote(option, argument=None, *, delay=0, gate=None, usage=(100, 20), **ballot):
    argument = f"My case is for {option}." if argument is None else argument
    line = json.dumps({"option": option, "rationale": f"Because of {option}.", **ballot})
    return Say(f"{argument}\n\nVOTE: {line}", delay, gate, usage)


def cast(argument="This is my case.", **ballot):
    """A reply with any ballot at all, such as an abstention or an estimate."""
    return Say(f"{argument}\n\nVOTE: {json.dumps(ballot)}")


def wording(seen, name):
    return seen.prompt.partition(f'<material name="{name} wording">\n')[2].partition("\n")[0]


def confirms(seen):
    return cast("", option=wording(seen, "other"))


def keeps_its_own(seen):
    return cast("", option=wording(seen, "your"))


def joins(*wanted):
    """A clerk that groups these wordings, or every wording if none is given."""

    def reply(seen):
        listed = re.findall(r"^(\d+)\. (.*)$", seen.prompt, re.MULTILINE)
        return Say(json.dumps({"same": [[int(n) for n, w in listed if not wanted or w in wanted]]}))

    return reply


@dataclass
class Seen:
    model: str
    kind: str
    prompt: str
    body: dict = field(repr=False)
    headers: dict = field(repr=False)
    at: float = field(default_factory=time.perf_counter, repr=False)


def kind_of(prompt):
    if prompt.startswith("You are the clerk"):
        return "clerk"
    if prompt.startswith("Summarise"):
        return "summary"
    if '<material name="other wording">' in prompt:
        return "confirm"
    return "ballot" if prompt.startswith("You answered this question") else "turn"


class Panel:
    def __init__(self, folder, port=0):
        self.folder = folder
        self.seen = []
        self._scripts = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._server = _Server(_Handler, port)
        self._server.panel = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self._server.start()

    def close(self):
        self._closed.set()
        self._server.stop()

    def script(self, kind="turn", /, **replies):
        """Replies by model, for one kind of prompt. A reply may be a function of the request."""
        for model, each in replies.items():
            self._scripts[kind, model] = list(each) if isinstance(each, list) else [each]

    def calls(self, kind=None, model=None):
        return [s for s in self.seen if kind in (None, s.kind) and model in (None, s.model)]

    def wait_for(self, count, kind=None):
        deadline = time.monotonic() + 60
        while len(self.calls(kind)) < count:
            assert time.monotonic() < deadline, f"only {len(self.calls(kind))} of {count} calls"
            time.sleep(0.01)

    def config(self, seat=None, adapter=None, **sections):
        """Writes a config that seats each scripted model under its own name."""
        models = [model for kind, model in self._scripts if kind == "turn"]
        local = {"type": "http", "base_url": self.url, "max_retries": 0, **(adapter or {})}
        config = {
            "seats": {m: {"adapter": "local", "model": m, **(seat or {})} for m in models},
            # It needs no download. Tests of meaning ask for the real model.
            "embedding": {"backend": "tfidf"},
            **sections,
            "adapters": {"local": local, **sections.get("adapters", {})},
        }
        path = self.folder / "config.yaml"
        path.write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
        return path

    def answer(self, body, headers):
        prompt = body["messages"][-1]["content"]
        seen = Seen(body["model"], kind_of(prompt), prompt, body, headers)
        unscripted = {"summary": json.dumps(SUMMARY), "clerk": '{"same": []}'}
        with self._lock:
            self.seen.append(seen)
            replies = self._scripts.get((seen.kind, seen.model))
            if replies is None:
                reply = Say(unscripted.get(seen.kind, "I have nothing to add."))
            else:
                reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(seen) if callable(reply) else reply
        if isinstance(reply, Http):
            return reply.status, {"error": {"message": reply.message}}
        reply = vote(reply) if isinstance(reply, str) else reply
        self._closed.wait(reply.delay)
        while reply.gate and not reply.gate.wait(0.05) and not self._closed.is_set():
            pass
        choice = {"message": {"content": reply.text}, "finish_reason": reply.finish}
        if reply.usage is None:
            return 200, {"choices": [choice]}
        usage = dict(zip(("prompt_tokens", "completion_tokens"), reply.usage, strict=True))
        usage["completion_tokens_details"] = {"reasoning_tokens": reply.reasoning}
        return 200, {"choices": [choice], "usage": usage}


class _Server(LoopbackServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        """A caller that has timed out or been killed has hung up, which is no fault of ours."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(*self.server.panel.answer(body, dict(self.headers)))

    def do_GET(self):
        models = dict.fromkeys(model for _, model in self.server.panel._scripts)
        self._send(200, {"data": [{"id": model} for model in models]})

    def _send(self, status, payload):
        data = json.dumps(payload).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass

"""A vendor on loopback that bills input by Anthropic's and OpenAI's published caching rules.

Both keep the prefix of a prompt that ends at a breakpoint, if it has 1,024 tokens, bill 1.25 times
for writing it and a tenth for reading it, and take four breakpoints. A prefix is found only by the
same model, cut into the same blocks.

- Anthropic's breakpoints are the blocks marked `cache_control`. It looks for a kept prefix at each,
  and at the 20 block ends before it.
- OpenAI's, from GPT-5.6, are those marked `prompt_cache_breakpoint`, and the end of the prompt
  unless the mode is explicit. It looks only at breakpoints.

A token is four bytes here, and nothing expires.
"""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler

from .loopback import LoopbackServer
from .panel import SUMMARY, kind_of

LEAST_TOKENS, MOST_MARKS, LOOK_BACK = 1024, 4, 20
IMAGE_TOKENS = 1600
MODELS = {"anthropic": "claude-opus-4-5", "openai": "gpt-6.2-sol"}
KEYS = {"ANTHROPIC_API_KEY": "dummy", "OPENAI_API_KEY": "dummy"}


@dataclass
class Bill:
    seat: str
    prompt: str
    body: dict
    fresh: int
    read: int
    written: int
    output: int = 0

    @property
    def input_units(self):
        """The cost of its input, in tokens at the plain price."""
        return self.fresh + 0.1 * self.read + 1.25 * self.written


def _blocks(content):
    return [{"text": content}] if isinstance(content, str) else content


def _tokens(blocks):
    return sum(len(b["text"].encode()) // 4 if "text" in b else IMAGE_TOKENS for b in blocks)


def _anthropic_marks(body):
    blocks = _blocks(body["messages"][0]["content"])
    marks = [end for end, block in enumerate(blocks, 1) if block.get("cache_control")]
    return blocks, marks, {end for m in marks for end in range(max(m - LOOK_BACK, 1), m + 1)}


def _openai_marks(body):
    given = body["input"]
    blocks = _blocks(given if isinstance(given, str) else given[0]["content"])
    marks = [end for end, block in enumerate(blocks, 1) if block.get("prompt_cache_breakpoint")]
    if body.get("prompt_cache_options", {}).get("mode") != "explicit":
        marks = [*marks[-3:], len(blocks)]
    return blocks, marks, set(marks)


class BillingVendor:
    """`reply(seat, prompt)` gives the text of each answer but a summary."""

    def __init__(self, reply, thinking_tokens=0):
        self.bills, self._kept = [], set()
        self._reply, self._thinking, self._lock = reply, thinking_tokens, threading.Lock()
        self._server = LoopbackServer(_Handler)
        self._server.vendor = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self._server.start()

    def close(self):
        self._server.stop()

    def config(self, folder, maker, **seat):
        """Three seats on a maker's preset. Each one's system prompt is its name."""
        seat = {"adapter": maker, "model": MODELS[maker], **seat}
        config = {
            "adapters": {maker: {"base_url": f"{self.url}/v1"}},
            "seats": {name: {"system": name, "lab": name, **seat} for name in ("ada", "bo", "cy")},
            "embedding": {"backend": "tfidf"},
        }
        (path := folder / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
        return path

    def answer(self, path, body):
        is_anthropic = path.endswith("/messages")
        with self._lock:
            bill = self._bill(body, _anthropic_marks if is_anthropic else _openai_marks)
            is_summary = kind_of(bill.prompt) == "summary"
            text = json.dumps(SUMMARY) if is_summary else self._reply(bill.seat, bill.prompt)
            bill.output = len(text.encode()) // 4 + 1 + self._thinking
            self.bills.append(bill)
        return (_message if is_anthropic else _response)(bill, text)

    def _bill(self, body, marks_of):
        blocks, marks, looked_at = marks_of(body)
        assert len(marks) <= MOST_MARKS
        system = _blocks(body.get("system") or body.get("instructions") or "")

        seat = system[0]["text"].partition("\n")[0]

        def prefix(end):
            contents = [
                b.get("text") or b.get("source") or b.get("image_url") for b in blocks[:end]
            ]
            return json.dumps([body["model"], system, contents])

        def size(end):
            return _tokens([*system, *blocks[:end]])

        read = max((size(end) for end in looked_at if prefix(end) in self._kept), default=0)
        kept = [end for end in marks if size(end) >= LEAST_TOKENS]
        self._kept |= set(map(prefix, kept))
        written = max(max(map(size, kept), default=0) - read, 0)
        prompt = "".join(block.get("text", "") for block in blocks)
        return Bill(seat, prompt, body, size(len(blocks)) - read - written, read, written)


def _message(bill, text):
    usage = {
        "input_tokens": bill.fresh,
        "cache_read_input_tokens": bill.read,
        "cache_creation_input_tokens": bill.written,
        "output_tokens": bill.output,
    }
    return {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn", "usage": usage}


def _response(bill, text):
    usage = {
        "input_tokens": bill.fresh + bill.read + bill.written,
        "input_tokens_details": {"cached_tokens": bill.read, "cache_write_tokens": bill.written},
        "output_tokens": bill.output,
    }
    output = [{"type": "message", "content": [{"type": "output_text", "text": text}]}]
    return {"output": output, "status": "completed", "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        data = json.dumps(self.server.vendor.answer(self.path, body)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def source(name, size):
    """A file of about `size` bytes, whose lines are all different."""
    lines = (f"    {name}_{n:04} = settle(ledger[{n}], retries=3)  # cents\n" for n in range(size))
    return "".join(next(lines) for _ in range(size // (len(name) + 50)))


def debater(exchanges=0, words=300):
    """Seats that never settle. In each turn they first read `exchanges` files, part0.py and on."""

    def reply(seat, prompt):
        if (done := prompt.count("Exchanges left for more requests")) < exchanges:
            request = {"name": "read_file", "arguments": {"path": f"part{done}.py"}}
            return f"Let me look.\nTOOL_REQUEST: {json.dumps(request)}"
        number = int(prompt.partition("\nRound ")[2].split()[0])
        option = ("Queue", "Poll")[(number + (seat == "cy")) % 2]
        argument = " ".join(f"{seat}{number}{n % 100:02}" for n in range(words))
        return (
            f"{argument}\n\nVOTE: {json.dumps({'option': option, 'rationale': 'It is simpler.'})}"
        )

    return reply

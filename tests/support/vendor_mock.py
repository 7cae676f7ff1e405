"""Runs a command beside a mock of the coding CLIs' APIs, inside a new network namespace.

    python vendor_mock.py SCRIPT.json REQUESTS.jsonl COMMAND...

The script is a list of turns, of which the last repeats: {"text"}, {"tool", "args"} or
{"status", "body"}. Each API goes through the list by itself. For Anthropic's, a turn may set its
"stop" reason and the tokens that it "wrote". For OpenAI's, a tool may take "input" as free text.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8471  # The namespace is new, so it is free.
URL = f"http://127.0.0.1:{PORT}"
# Every reply counts 100 input tokens, 40 of them cached, and 7 output tokens.


def anthropic(turn, call):
    if "tool" in turn:
        block = {"type": "tool_use", "id": call, "name": turn["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["args"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn["text"]}
    usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 1}
    message = {"id": call, "type": "message", "role": "assistant", "content": []}
    message["model"] = turn["model"]
    stop = {"stop_reason": turn.get("stop", "tool_use" if "tool" in turn else "end_turn")}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": turn.get("wrote", 7)}},
        {"type": "message_stop"},
    ]


def responses(turn, call):
    if "input" in turn:
        item = {"type": "custom_tool_call", "call_id": call, "name": turn["tool"]}
        item["input"] = turn["input"]
    elif "tool" in turn:
        item = {"type": "function_call", "call_id": call, "name": turn["tool"]}
        item["arguments"] = json.dumps(turn["args"])
        if "namespace" in turn:
            item["namespace"] = turn["namespace"]
    else:
        item = {"type": "message", "role": "assistant", "id": call}
        item["content"] = [{"type": "output_text", "text": turn["text"]}]
    usage = {"input_tokens": 100, "output_tokens": 7, "total_tokens": 107}
    usage["input_tokens_details"] = {"cached_tokens": 40}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call, "usage": usage}},
    ]


def google(turn, call):
    if "tool" in turn:
        part = {"functionCall": {"name": turn["tool"], "args": turn["args"]}}
    else:
        part = {"text": turn["text"]}
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 7}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage | {"totalTokenCount": 107}}]


def chat(turn, call):
    if "tool" in turn:
        function = {"name": turn["tool"], "arguments": json.dumps(turn["args"])}
        delta = {"tool_calls": [{"index": 0, "id": call, "type": "function", "function": function}]}
    else:
        delta = {"content": turn["text"]}
    usage = {"prompt_tokens": 100, "completion_tokens": 7}
    usage["prompt_tokens_details"] = {"cached_tokens": 40}
    finish = "tool_calls" if "tool" in turn else "stop"
    return [
        {"choices": [{"index": 0, "delta": delta | {"role": "assistant"}}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ]


ROUTES = {
    "/v1/messages": anthropic,
    "/v1/responses": responses,
    ":streamGenerateContent": google,
    "/v1/chat/completions": chat,
}


def serve(script, log):
    served = Counter()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            path = self.path.split("?")[0]
            api = next((api for end, api in ROUTES.items() if path.endswith(end)), None)
            if api is None:
                return self.send(404, "application/json", "{}")
            request = {"api": api.__name__, "path": path, "body": json.loads(body)}
            with log.open("a") as lines:
                lines.write(json.dumps(request) + "\n")
            turn = script[min(served[api], len(script) - 1)]
            turn = {"model": request["body"].get("model")} | turn
            served[api] += 1
            if "status" in turn:
                return self.send(turn["status"], "application/json", json.dumps(turn["body"]))
            stream = "".join(
                (f"event: {event['type']}\n" if "type" in event else "")
                + f"data: {json.dumps(event)}\n\n"
                for event in api(turn, f"call_{served[api]}")
            )
            end = "data: [DONE]\n\n" if api is chat else ""
            return self.send(200, "text/event-stream", stream + end)

        def send(self, status, kind, text):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def raise_loopback():
    """`ip link set lo up`, without needing `ip`."""
    set_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


if __name__ == "__main__":
    script, log, *command = sys.argv[1:]
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("This network namespace has more than loopback.")
    raise_loopback()
    serve(json.loads(Path(script).read_text()), Path(log))
    sys.exit(subprocess.call(command))

"""An agent of the Agent Client Protocol. Its one argument is a file that lists what to do.

It answers with JSON that holds what moot told it.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

steps, told = json.loads(Path(sys.argv[1]).read_text()), {"replies": []}
CHOICES = [{"value": name, "name": name.title()} for name in ("small", "large")]
MODEL = {"id": "m", "name": "Model", "category": "model", "type": "select", "options": CHOICES}
SETTINGS = {"configOptions": [MODEL | {"currentValue": "small"}]}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def say(text):
    update = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}
    send(method="session/update", params={"sessionId": "s", "update": update})


def take_turn():
    for step, value in steps:
        if step == "hang":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
            Path(value).write_text(f"{os.getpid()} {child.pid}")
            time.sleep(60)
        elif step == "update":
            send(method="session/update", params={"sessionId": "s", "update": value})
        elif step == "exit":
            sys.exit(value)
        elif step == "stop":
            say("Half an")
            return {"stopReason": value}
        else:
            send(id="q", method=step, params={"sessionId": "s", **value})
            reply = json.loads(sys.stdin.readline())
            told["replies"].append(reply.get("result", "refused"))
    say(json.dumps(told["replies"] or told))
    usage = {"inputTokens": 60, "cachedReadTokens": 40, "outputTokens": 7, "totalTokens": 107}
    return {"stopReason": "end_turn", "usage": usage}


print("A banner.", flush=True)
for line in sys.stdin:
    request = json.loads(line)
    told[method := request["method"]] = request["params"]
    results = {"initialize": {"protocolVersion": 1}, "session/new": {"sessionId": "s", **SETTINGS}}
    result = take_turn() if method == "session/prompt" else results.get(method, SETTINGS)
    send(id=request["id"], result=result)

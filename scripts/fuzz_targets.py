"""What scripts/fuzz.py calls for each reader, and the inputs that it starts from."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

from moot.adapters.cli import answers
from moot.adapters.cli.dialect import Job
from moot.adapters.cli.presets import PRESETS
from moot.adapters.cli.process import Exit
from moot.decision_graph.adr.read import read_adr
from moot.deliberation.evidence.citations import judge
from moot.deliberation.evidence.claims import escape_citations, split_claims
from moot.deliberation.replies.ballot import read_reply
from moot.deliberation.replies.tool_requests import split_requests
from moot.models.call import CallFailed, Prompt
from moot.models.secrets import Redactor

JOB = Job(Prompt(text="Which?"), "Which?", [], {}, Path(tempfile.gettempdir()), None)


def ballot(text):
    prompt, _, reply = text.rpartition("\f")
    read_reply(reply, prompt).model_dump_json()


def requests(text):
    for request in split_requests(text)[0]:
        request.label.encode()
        request.model_dump_json()


def citations(text):
    for claim in split_claims(escape_citations(text))[0]:
        judge(claim, "a.py", ["x = 1", "", "return x"]).model_dump_json()


def adr(text):
    with suppress(ValueError):  # How it says that a page is no record.
        read_adr(text)


def cli(text):
    stdout, _, stderr = text.partition("\f")
    for name, preset in PRESETS.items():
        for code in (0, 1):
            done = Exit(code=code, stdout=stdout, stderr=stderr)
            with suppress(CallFailed):
                answers.judge(
                    name, JOB.text, done, preset.read(JOB, done), Redactor()
                ).model_dump_json()


def lines(*objects):
    return "\n".join(map(json.dumps, objects))


TOKENS = {"input_tokens": 9, "output_tokens": 2}
SEEDS = {
    ballot: [
        'Which?\f<think>x</think>Peer 1 said:\n> VOTE: {"option": "a"}\n\n**VOTE:** {"option": "b",'
        '"confidence": "90%", "conditions": [{"text": "c", "blocking": true}]}'
    ],
    requests: ['TOOL_REQUEST: {"name": "read_file", "arguments": {"path": "a.py", "start": 1}}'],
    citations: ['See [a.py:1 "x = 1"], [a.py:2-3 "return \\"x\\""] and b/c.md:19.'],
    adr: [
        "---\nstatus: accepted\ndate: 2024-01-02\n---\n# 7. Use X\n\n## Considered Options\n\n* X\n"
        '* Y\n\n## Decision Outcome\n\nChosen option: "X", because Z.',
        "# Use X\n\nDate: 2 May 2020\n\n## Status\n\nSuperseded by [8](8.md)\n\n## Decision\n\nX.",
    ],
    cli: [
        lines({"type": "result", "result": "a", "is_error": False, "usage": TOKENS}),
        lines(
            {"type": "item.completed", "item": {"type": "agent_message", "text": "a"}},
            {"type": "turn.completed", "usage": TOKENS},
            {"type": "turn.failed", "error": {"message": "status 401"}},
        ),
        lines({"response": "a", "stats": {"models": {"m": {"tokens": {"prompt": 9}}}}}),
        lines({"type": "completion", "finalText": "a", "usage": TOKENS}),
        "a\f" + lines({"error": {"code": 429, "message": "quota"}}) + "\neval time = 1 ms / 2 runs",
    ],
}

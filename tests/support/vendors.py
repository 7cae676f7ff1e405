"""A reply in each protocol, whole and as a stream. tests/http/test_sdks.py has the makers' own
clients read every one of them.

Each thinks before it answers, and counts 100 input tokens, 40 of them cached, and 50 output tokens,
30 of them for thinking.
"""

import asyncio
import json

from aiohttp import web

from .http_server import chat_reply

SERVED = "m-2026"
ENDINGS = {
    "chat": {"done": "stop", "cap": "length", "refused": "content_filter"},
    "responses": {"done": None, "cap": "max_output_tokens", "refused": "content_filter"},
    "anthropic": {"done": "end_turn", "cap": "max_tokens", "refused": "refusal"},
    "gemini": {"done": "STOP", "cap": "MAX_TOKENS", "refused": "SAFETY"},
    "ollama": {"done": "stop", "cap": "length"},
}
BUSY = "The model is busy"
ERRORS = {
    "chat": {"error": {"message": BUSY, "type": "server_error"}},
    "responses": {"type": "error", "code": "server_error", "message": BUSY, "sequence_number": 9},
    "anthropic": {"type": "error", "error": {"type": "overloaded_error", "message": BUSY}},
    "gemini": {"error": {"code": 503, "message": BUSY, "status": "UNAVAILABLE"}},
    "ollama": {"error": BUSY},
}
"""The event with which a stream fails."""


def chat(text="Yes.", end="stop"):
    reply = chat_reply(
        text,
        end,
        completion_tokens=50,
        total_tokens=150,
        prompt_tokens_details={"cached_tokens": 40},
        completion_tokens_details={"reasoning_tokens": 30},
    )
    return reply | {"id": "c1", "created": 1, "model": SERVED}


def chat_events(text, end):
    whole = chat(text, end)

    def chunk(delta, finish=None):
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        return whole | {"object": "chat.completion.chunk", "choices": choices, "usage": None}

    return [
        chunk({"role": "assistant", "content": "", "reasoning_content": "Hmm."}),
        *(chunk({"content": piece}) for piece in pieces(text)),
        chunk({}, end),
        chunk({}) | {"choices": [], "usage": whole["usage"]},
        "[DONE]",
    ]


def responses(text="Yes.", end=None, part=None, remark=None):
    def said(words):
        return {"type": "output_text", "text": words, "annotations": []}

    def message(content, phase):
        fields = {"type": "message", "id": phase, "role": "assistant", "status": "completed"}
        return fields | {"phase": phase, "content": [content]}

    thought = [{"type": "reasoning_text", "text": "Hmm."}]
    return {
        "id": "r1",
        "object": "response",
        "created_at": 1,
        "model": SERVED,
        "parallel_tool_calls": False,
        "tool_choice": "auto",
        "tools": [],
        "status": "incomplete" if end else "completed",
        "error": None,
        "incomplete_details": end and {"reason": end},
        "output": [
            {"type": "reasoning", "id": "t1", "summary": [], "content": thought},
            *([message(said(remark), "commentary")] if remark else []),
            message(part or said(text), "final_answer"),
        ],
        "usage": {
            "input_tokens": 100,
            "output_tokens": 50,
            "total_tokens": 150,
            "input_tokens_details": {"cached_tokens": 40, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 30},
        },
    }


def responses_events(text, end, **more):
    whole = responses(text, end, **more)
    begun = whole | {"status": "in_progress", "incomplete_details": None, "output": []}
    events = [("created", {"response": begun | {"usage": None}})]
    for index, item in enumerate(whole["output"]):
        at = {"output_index": index}
        events.append(("output_item.added", at | {"item": item | {"content": []}}))
        if item["type"] == "message":
            [part], within = item["content"], at | {"item_id": item["id"], "content_index": 0}
            events.append(("content_part.added", within | {"part": part | {"text": ""}}))
            deltas = ({"delta": piece, "logprobs": []} for piece in pieces(part["text"]))
            events += [("output_text.delta", within | delta) for delta in deltas]
        events.append(("output_item.done", at | {"item": item}))
    events.append((whole["status"], {"response": whole}))
    return [
        {"type": f"response.{kind}", "sequence_number": number, **fields}
        for number, (kind, fields) in enumerate(events)
    ]


def anthropic(text="Yes.", end="end_turn"):
    thought = {"type": "thinking", "thinking": "Hmm.", "signature": "s"}
    return {
        "id": "a1",
        "type": "message",
        "role": "assistant",
        "model": SERVED,
        "content": [thought, {"type": "text", "text": text}],
        "stop_reason": end,
        "usage": {
            "input_tokens": 60,
            "cache_read_input_tokens": 40,
            "cache_creation_input_tokens": None,
            "output_tokens": 50,
            "output_tokens_details": {"thinking_tokens": 30},
        },
    }


def anthropic_events(text, end):
    whole = anthropic(text, end)
    early = whole["usage"] | {"output_tokens": 1, "output_tokens_details": None}
    begun = whole | {"content": [], "stop_reason": None, "usage": early}
    events = [{"type": "message_start", "message": begun}, {"type": "ping"}]
    for index, block in enumerate(whole["content"]):
        kind = block["type"]
        deltas = [{"type": f"{kind}_delta", kind: piece} for piece in pieces(block[kind])]
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | {kind: ""}},
            *({"type": "content_block_delta", "index": index, "delta": each} for each in deltas),
            {"type": "content_block_stop", "index": index},
        ]
    late = whole["usage"] | {"input_tokens": None, "cache_read_input_tokens": None}
    return [
        *events,
        {"type": "message_delta", "delta": {"stop_reason": end}, "usage": late},
        {"type": "message_stop"},
    ]


def gemini(text="Yes.", end="STOP"):
    parts = [{"text": "Hmm.", "thought": True}, {"text": text}]
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": end}],
        "modelVersion": SERVED,
        "usageMetadata": {
            "promptTokenCount": 100,
            "cachedContentTokenCount": 40,
            "candidatesTokenCount": 20,
            "thoughtsTokenCount": 30,
        },
    }


def gemini_part(text, token):
    """A reply that is to be continued."""
    reply = gemini(text, "CONTINUATION")
    reply["candidates"][0]["continuationToken"] = token
    return reply


def gemini_events(text, end):
    whole = gemini(text, end)

    def chunk(part, **more):
        return whole | {"candidates": [{"content": {"role": "model", "parts": [part]}, **more}]}

    parts = [{"text": "Hmm.", "thought": True}, *({"text": piece} for piece in pieces(text))]
    so_far = {"usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 1}}
    return [*(chunk(part) | so_far for part in parts), chunk({"text": ""}, finishReason=end)]


def ollama(text="Yes.", end="stop"):
    return {
        "model": SERVED,
        "message": {"role": "assistant", "content": text, "thinking": "Hmm."},
        "done": True,
        "done_reason": end,
        "prompt_eval_count": 100,
        "prompt_eval_cached_count": 40,
        "eval_count": 50,
    }


def ollama_events(text, end):
    def chunk(**message):
        return {"model": SERVED, "message": {"role": "assistant", **message}, "done": False}

    return [
        chunk(content="", thinking="Hmm."),
        *(chunk(content=piece) for piece in pieces(text)),
        ollama(text, end) | {"message": {"role": "assistant", "content": ""}},
    ]


SHAPES = {shape.__name__: shape for shape in (chat, responses, anthropic, gemini, ollama)}
_EVENTS = {
    "chat": chat_events,
    "responses": responses_events,
    "anthropic": anthropic_events,
    "gemini": gemini_events,
    "ollama": ollama_events,
}


def pieces(text):
    return [text[at : at + 2] for at in range(0, len(text), 2)]


def events(protocol, text="Yes.", ending="done"):
    return _EVENTS[protocol](text, ENDINGS[protocol][ending])


def framed(protocol, events):
    """Each event's bytes."""

    def frame(event):
        data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{data}\n" if protocol == "ollama" else f"{name}data: {data}\n\n"

    return [frame(event).encode() for event in events]


def streaming(protocol, events, then="end"):
    """A handler that sends these events, and will `then` "end", "drop" the connection or "hang"."""

    async def handle(request):
        kind = "application/x-ndjson" if protocol == "ollama" else "text/event-stream"
        response = web.StreamResponse(headers={"content-type": kind})
        await response.prepare(request)
        for frame in framed(protocol, events):
            await response.write(frame)
        if then == "drop":
            request.transport.close()
        elif then == "hang":
            await asyncio.Event().wait()
        return response

    return handle

"""The embedded model's own process: one JSON request a line in, one JSON reply a line out."""

import json
import os
import sys
from pathlib import Path
from typing import Any, TextIO, cast

from ...models.errors import MootError
from ..hub import fetch
from .adapter import REVISIONS

_FILES = ("config.json", "generation_config.json", "tokenizer*.json", "model*.safetensors*")


def main(model: str) -> None:
    # mistral.rs logs to stdout, so replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    try:
        runner = _load(model)
    except (MootError, ImportError, ValueError) as error:
        _send(replies, {"error": f"Cannot load the embedded model {model}: {_cause(error)}"})
        return
    _send(replies, {})
    for line in sys.stdin:
        try:
            _send(replies, _answer(runner, json.loads(line)))
        except ValueError as error:
            _send(replies, {"error": _cause(error)})


def _cause(error: Exception) -> str:
    """A Rust backtrace may follow the first line."""
    return str(error).partition("\n")[0]


def _send(replies: TextIO, reply: dict[str, Any]) -> None:
    print(json.dumps(reply), file=replies, flush=True)


def _load(model: str) -> Any:
    from mistralrs import ModelDType, Runner, Which

    folder = (
        Path(model) if Path(model).is_absolute() else fetch(model, _FILES, REVISIONS.get(model))
    )
    # Its type stubs declare Which as an enum, which it is not.
    which = cast(Any, Which).Plain(model_id=str(folder), dtype=ModelDType.F32)
    return Runner(which=which, in_situ_quant="Q8_0", token_source="none")


def _answer(runner: Any, request: dict[str, Any]) -> dict[str, Any]:
    from mistralrs import ChatCompletionRequest

    response = runner.send_chat_completion_request(
        ChatCompletionRequest(model="default", **request)
    )
    return {
        "text": response.choices[0].message.content or "",
        "cut": response.choices[0].finish_reason == "length",
        "input_tokens": response.usage.prompt_tokens,
        "output_tokens": response.usage.completion_tokens,
    }


if __name__ == "__main__":
    main(sys.argv[1])

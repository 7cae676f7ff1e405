"""Claude Code."""

import json

from ..http import anthropic
from .dialect import CliReply, Job, Launch, joined, last, objects, option
from .process import Exit

READ_ONLY = [
    *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
    *("--safe-mode", "--strict-mcp-config", "--disable-slash-commands"),
    # Safe mode alone obeys the project's settings, which can run a command or move the API.
    *("--setting-sources", "user"),
    *("--permission-mode", "dontAsk"),
]


def launch(job: Job) -> Launch:
    prompt = job.prompt
    return Launch(
        args=[
            *READ_ONLY,
            *("--tools", "Read,Grep,Glob" if prompt.working_directory else ""),
            *option("--model", prompt.model),
            *option("--effort", prompt.reasoning_effort),
            *(["--input-format", "stream-json"] if prompt.images else []),
            *job.args,
        ],
        stdin=_with_images(job) if prompt.images else job.text,
        env={"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "2"},
    )


def _with_images(job: Job) -> str:
    images = anthropic.image_blocks(job.prompt)
    message = {"role": "user", "content": [*images, {"type": "text", "text": job.text}]}
    return json.dumps({"type": "user", "message": message}) + "\n"


def read(job: Job, done: Exit) -> CliReply | None:
    events = objects(done.stdout)
    result = last(events, "result")
    if not result:
        return None
    text, usage = result["result"].text, anthropic.usage_of(result["usage"])
    cost = result["total_cost_usd"].value
    # The figure is a list price. It is the charge only when Anthropic itself bills a key.
    elsewhere = {"ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX"}
    billed = "ANTHROPIC_API_KEY" in job.env and elsewhere.isdisjoint(job.env)
    if usage and billed and isinstance(cost, float):
        usage = usage.model_copy(update={"charged_usd": cost})
    # `subtype` says "success" for most failures too.
    if result["is_error"]:
        status = result["api_error_status"].value
        said = text or str(result["errors"].value or result["subtype"].text)
        return CliReply(usage=usage, error=f"HTTP {status}: {said}" if status else said)
    # It writes some messages itself, in the model's place.
    messages = [event["message"] for event in events if event["type"].text == "assistant"]
    messages = [message for message in messages if message["model"].text != "<synthetic>"]
    said = [message["content"].texts("text") for message in messages]
    used = result["modelUsage"]
    busiest = max(used.keys, key=lambda name: used[name]["outputTokens"].count, default="")
    model = messages[-1]["model"].text if messages else busiest
    return CliReply(joined(said) or text, usage, model=model)

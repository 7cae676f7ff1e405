"""Claude Code."""

import json

from ...models.call import Usage
from ..document import Document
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
OVER_BUDGET = "It used what the cap held for this call. To hold more, raise the seat's `max_tokens`"


def launch(job: Job) -> Launch:
    prompt = job.prompt
    env = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "2"}
    budget = None
    if prompt.max_usd:
        env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(prompt.max_tokens)
        # It looks at its budget only after each request, so half is left for the last one.
        budget = f"{prompt.max_usd / 2:.6g}"
    return Launch(
        args=[
            *READ_ONLY,
            *("--tools", "Read,Grep,Glob" if prompt.working_directory else ""),
            *option("--model", prompt.model),
            *option("--effort", prompt.reasoning_effort),
            *option("--max-budget-usd", budget),
            *(["--input-format", "stream-json"] if prompt.images else []),
            *job.args,
        ],
        stdin=_with_images(job) if prompt.images else job.text,
        env=env,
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
    text, usage = result["result"].text, _usage(result)
    cost = result["total_cost_usd"].value
    # The figure is a list price. It is the charge only when Anthropic itself bills a key.
    elsewhere = {"ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX"}
    billed = "ANTHROPIC_API_KEY" in job.env and elsewhere.isdisjoint(job.env)
    if usage and billed and isinstance(cost, int | float):
        usage = usage.model_copy(update={"charged_usd": cost})
    over_budget = result["subtype"].text == "error_max_budget_usd"
    # `subtype` says "success" for most failures too.
    if result["is_error"] and not over_budget:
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
    if over_budget and result["stop_reason"].text != "end_turn":
        return CliReply(joined(said), usage, f"{OVER_BUDGET}.", "truncated", model)
    return CliReply(joined(said) or text, usage, model=model, whole=over_budget)


def _usage(result: Document) -> Usage | None:
    """The tokens of every request. `usage` leaves out the one that passed the budget."""
    models = result["modelUsage"].fields

    def total(kind: str) -> int:
        return sum(model[kind].count for model in models)

    read, written = total("cacheReadInputTokens"), total("cacheCreationInputTokens")
    if not (given := total("inputTokens") + read + written):
        return anthropic.usage_of(result["usage"])
    return Usage(
        input_tokens=given,
        output_tokens=total("outputTokens"),
        cache_read_tokens=read,
        cache_write_tokens=written,
        reasoning_tokens=total("thinkingTokens"),
    )

"""OpenAI's Codex CLI."""

from ...models.call import Usage
from .dialect import CliReply, Job, Launch, last, objects, option
from .process import Exit

# Codex refuses a name that it does not know, so this list is tied to its version.
DISABLED = [
    *("hooks", "apps", "plugins", "browser_use", "computer_use"),
    # These would spend or wait on their own account.
    *("multi_agent", "goals", "image_generation", "unbounded_connection_retries"),
]
READ_ONLY = [
    *("exec", "--json", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral"),
    # Nothing less removes the user's MCP servers. The login is read all the same.
    *("--ignore-user-config", "--ignore-rules"),
    *(arg for feature in DISABLED for arg in ("--disable", feature)),
    *("-c", "project_doc_max_bytes=0", "-c", 'approval_policy="never"'),
    *("-c", 'web_search="disabled"', "-c", "analytics.enabled=false"),
]


def launch(job: Job) -> Launch:
    prompt = job.prompt
    effort = prompt.reasoning_effort
    # Codex ignores the usual name of the key.
    key = job.env.get("CODEX_API_KEY") or job.env.get("OPENAI_API_KEY")
    return Launch(
        args=[
            *READ_ONLY,
            *(
                []
                if prompt.working_directory
                else ["--disable", "shell_tool", "--disable", "view_image"]
            ),
            *option("-m", prompt.model),
            *option("-c", effort and f'model_reasoning_effort="{effort}"'),
            *job.args,
            "-",
        ],
        stdin=job.text,
        env={"CODEX_API_KEY": key} if key else {},
    )


def read(job: Job, done: Exit) -> CliReply | None:
    # Events of type "error" come in good runs too, so only the end of the turn counts.
    events = objects(done.stdout)
    if failed := last(events, "turn.failed"):
        return CliReply(error=failed["error"]["message"].text)
    completed = last(events, "turn.completed")
    if not completed:
        return None
    items = [event["item"] for event in events if event["type"].text == "item.completed"]
    usage = completed["usage"]
    return CliReply(
        last(items, "agent_message")["text"].text,
        Usage(
            input_tokens=usage["input_tokens"].count,
            output_tokens=usage["output_tokens"].count,
            cache_read_tokens=usage["cached_input_tokens"].count,
            cache_write_tokens=usage["cache_write_input_tokens"].count,
            reasoning_tokens=usage["reasoning_output_tokens"].count,
        )
        if usage
        else None,
    )

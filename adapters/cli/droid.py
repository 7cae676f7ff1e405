"""Factory's Droid."""

import json

from ..http import anthropic
from .dialect import WHERE, CliReply, Job, Launch, joined, last, objects, option
from .process import Exit

SETTINGS = {
    "hooks": {"hooksDisabled": True},
    "mcpPolicy": {"enabled": True, "allowlist": list[str]()},
    "cloudSessionSync": False,
}


def launch(job: Job) -> Launch:
    # It obeys the settings of the folder that it starts in, which can move its API, so it never
    # starts in the project.
    prompt, project = job.prompt, job.prompt.working_directory
    settings = job.scratch / "settings.json"
    settings.write_text(json.dumps(SETTINGS))
    # The default "read-only" mode runs any command that the model itself calls low risk.
    # An empty list would mean every tool, so a seat with nothing to read gets a harmless one.
    tools = "Read,Grep,Glob,LS" if project else "TodoWrite"
    return Launch(
        args=[
            *("exec", "-o", "stream-json", "--only-tools", tools, "--disable-builtin-skills"),
            *("--settings", str(settings)),
            *option("-m", prompt.model),
            *option("-r", prompt.reasoning_effort),
            *job.args,
        ],
        stdin=job.text + (WHERE.format(project) if project else ""),
    )


def read(job: Job, done: Exit) -> CliReply | None:
    events = objects(done.stdout)
    completion = last(events, "completion")
    text, usage = completion["finalText"].text, anthropic.usage_of(completion["usage"])
    errors = [event["message"].text for event in events if event["type"].text == "error"]
    if errors and (done.code or not text.strip()):
        return CliReply(usage=usage, error=" ".join(dict.fromkeys(errors)))
    said = [event["text"].text for event in events if event["role"].text == "assistant"]
    return CliReply(joined([*said, text]), usage) if completion else None

"""Labs for a plan, on the `panel` fixture's server.

    config = labs(panel, ada={"review": [objects("C1"), None]}, bo={})

gives each lab its replies by stage, in order. The last repeats, and None is a sound reply.
"""

import json
import re

import yaml

from support.panel import Http, Say

TASK = "Add full-text search to the notes app."
CRITERIA = ["It names the index.", "It says how to roll back."]


def stage_of(prompt):
    return re.findall(r"^Stage: (\w+)\.", prompt, re.MULTILINE)[-1]


def shown(prompt, after=""):
    """Each proposal's title by its id."""
    return dict(re.findall(r'name="(P\d+)">\nTitle: (.*)', prompt.partition(after or "\n")[2]))


def part(title, **fields):
    return {"title": title, "what": f"Build {title}.", "acceptance_test": "It runs.", **fields}


def objects(*criteria):
    objection = {"problem": "It is not there.", "fix": "Add it."}
    ids = ("C1", "C2")
    return {"checks": [{"criterion": c, "met": c not in criteria, **objection} for c in ids]}


def sound(prompt, model="anyone"):
    match stage := stage_of(prompt):
        case "questions":
            return {"questions": [{"question": "How many notes?", "default": "A thousand."}]}
        case "criteria":
            return {"criteria": CRITERIA}
        case "skeleton":
            return "- Index\n- Query"
        case "proposals":
            return {"proposals": [part(f"Idea {sum(model.encode())}")]}
        case "debate":
            others = shown(prompt, "The other labs' proposals:")
            return {"posts": [{"on": i, "stance": "support", "text": "Good."} for i in others]}
        case "replies":
            own = shown(prompt, "Your own proposals")
            return {"replies": [{"id": i, "action": "keep", "text": "It holds."} for i in own]}
        case "build" | "revise":
            ids = re.findall(r"P\d+", prompt.rpartition("Stage:")[2])
            ledger = "".join(f"\n- {i}: accepted - in step 1" for i in ids)
            return f"# Search\n\nThe {stage} draft.\n\n## Scope ledger\n{ledger}"
        case "review":
            return objects()
        case "handoff":
            test = {"check": "A note is found.", "tool": "pytest", "command": "pytest -q"}
            return {"summary": "Use FTS5.", "steps": ["Index the notes."], "tests": [test]}


def labs(panel, chain=None, config=None, **scripts):
    """Writes the config, and `chain` as the chain `own`."""

    def speaker(script):
        queues = {s: list(r) if isinstance(r, list) else [r] for s, r in script.items()}

        def speak(seen):
            queue = queues.get(stage_of(seen.prompt)) or queues.get("always") or [None]
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
            reply = reply(seen.prompt) if callable(reply) else reply
            reply = sound(seen.prompt, seen.model) if reply is None else reply
            if isinstance(reply, Http | Say):
                return reply
            return Say(reply if isinstance(reply, str) else json.dumps(reply))

        return speak

    panel.script(**{name: speaker(script) for name, script in scripts.items()})
    if chain is not None:
        (panel.folder / "chains").mkdir(exist_ok=True)
        (panel.folder / "chains/own.yaml").write_text(yaml.safe_dump(chain), encoding="utf-8")
    return panel.config(**(config or {}))


def prompts(panel, stage, model=None):
    return [s.prompt for s in panel.calls(model=model) if stage_of(s.prompt) == stage]

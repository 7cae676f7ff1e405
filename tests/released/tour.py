"""A program written against the released `Council`. It calls every method with every argument."""

import io

from moot.service import Council

from .stage import POLL, QUEUE, SEATS, load
from .surface import keys_of

QUESTION = "Should the billing worker use a queue or poll the table?"
CAP = {"max_usd": 50, "allow_unpriced": False}


async def _ignore(_line):
    pass


WAITING = {"wait": None, "on_progress": _ignore}


async def finish(council, run_id):
    if (await council.status(run_id)).status == "paused":
        return await council.submit(run_id, "1. A million.", stage="answers", **WAITING)
    return await council.resume(run_id, **CAP, **WAITING)


async def _reading(council, root, ids):
    project = str(root / "project")
    narrowed = {"threshold": 0.1, "limit": 20, "format": "detailed", "on_progress": _ignore}
    return {
        "runs": await council.runs(limit=50),
        "search": await council.search(QUESTION, operation="search", **narrowed),
        "search-summary": await council.search(query=QUESTION, project=project),
        "search-nothing": await council.search(query_text="Which font?", threshold=1),
        "patterns": await council.search(operation="analyze_patterns"),
        "quality_metrics": await council.quality_metrics(
            include_problem_models=True, min_responses=1, reset_after=False
        ),
        "external_prompt": await council.external_prompt(ids["plan-paused"]),
        "files": await council.files(ids["plan"]),
        "chains": await council.chains(),
        "models": await council.models(),
        "models-live": await council.models(adapter="local", provider="local", live=True),
        "participants": await council.participants(enabledOnly=True),
        "doctor": await council.doctor(live=True),
    }


async def _running(council, root, ids):
    debate = CAP | {
        "participants": ["ada", "bo:skeptic", {"cli": "local", "model": "cy", "role": "judge"}],
        "options": [QUEUE, POLL],
        "context": "There are ten jobs a minute.",
        "mode": "conference",
        "rounds": 1,
        "min_rounds": 1,
        "working_directory": str(root / "project"),
        "files": ["stats.py"],
        "diff": "uncommitted",
        "synthesizer": "ada",
        "use_memory": False,
        "require_all": False,
        "economy": False,
        "follows": ids["debate"],
        "kind": "decide",
    }
    said = CAP | {
        "context": "It bills.",
        "system": "Be brief.",
        "temperature": 0,
        "maxTokens": 1000,
    }
    ask = said | {"role": "judge"}
    quorum = said | {"models": ["ada", "bo:poet"], "roles": {"poet": "Rhyme."}, "rounds": 1}
    quorum |= {"mode": "parallel", "synthesize": "cy", "tokenBudget": 99_000}
    discuss = CAP | {"context": "It bills.", "options": [QUEUE, POLL], "rounds": 1}
    discuss |= {"participants": list(SEATS), "synthesizer": "ada", "writeTranscript": False}
    plan = CAP | {"chain": "verify", "outline": True, "use_memory": False}

    results = {
        "estimate": await council.estimate(QUESTION, **debate, dry_run=True),
        "deliberate": await council.deliberate(QUESTION, **debate, dry_run=False, **WAITING),
        "start": await council.status(await council.start(QUESTION, **debate), **WAITING),
        "estimate_plan": await council.estimate_plan("notes", **plan, dry_run=True),
        "plan": await council.plan("notes", **plan, dry_run=False, **WAITING),
        "start_plan": await council.status(await council.start_plan("notes", **plan), wait=None),
        "resume": await finish(council, ids["talk-capped"]),
        "submit": await finish(council, ids["plan-paused"]),
        "cancel": await council.cancel(ids["debate"]),
    }
    for dry_run, suffix in ((False, ""), (True, "-dry")):
        how = {"dry_run": dry_run, **WAITING}
        results[f"ask{suffix}"] = await council.ask("ada", "Name it.", **ask, **how)
        results[f"quorum{suffix}"] = await council.quorum("Name it.", **quorum, **how)
        results[f"discuss{suffix}"] = await council.discuss(QUESTION, **discuss, **how)
    return results


async def _changing(council, root, ids):
    project = str(root / "project")
    for form in ("jsonl", "markdown", "csv", "graphml", "mermaid"):
        await council.export(file := io.StringIO(), format=form, project=project)
        assert "billing" in file.getvalue()
    against = {"participants": ["bo", "cy"], "options": [QUEUE, POLL], "rounds": 1}
    await council.deliberate(QUESTION, working_directory=project, **against)
    return {
        "contradictions": await council.search(find_contradictions=True),
        "evolution": await council.search(decision_id=ids["debate"], format="json"),
        "spend": await council.spend(days=7),
        "record_outcome": await council.record_outcome(
            ids["debate"], "reversed", chosen=POLL, note="The broker cost too much.", write_adr=True
        ),
        "import_decisions": await council.import_decisions(
            root / "project/docs/decisions", project=project, on_progress=_ignore
        ),
        "forget": await council.forget(ids["discuss"]),
        "set_models": await council.set_models({"local": "ada"}),
    }


async def answers(config, root):
    """The class of each result, and the keys of those that are dicts. `root` has the store."""
    ids = {name: run["id"] for name, run in load("runs").items()}
    async with Council(config) as council:
        results = {"write_task": await council.write_task("notes", "Add search to the notes.")}
        for part in (_reading, _running, _changing):
            results |= await part(council, root, ids)
    rows = {}
    for name, result in results.items():
        rows |= keys_of(name, result) | {name: {"class": type(result).__name__}}
    return rows

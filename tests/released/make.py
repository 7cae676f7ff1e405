"""Wrote the latest release's folder. It is kept to show how, and runs only on that release's code.

Copy this folder into a checkout of the release, and run `python -m released.make` in its `tests/`.
"""

import asyncio
import io
import json
import lzma
import multiprocessing
import os
import shutil
import signal
import sqlite3
import tempfile
from contextlib import closing
from importlib import import_module
from pathlib import Path

from moot.service import Council
from support.panel import Http, Panel
from support.project import Project

from .stage import (
    HERE,
    OUTBOX,
    OWN_ADR,
    POLL,
    PRICED,
    QUEUE,
    RELEASES,
    ROOT,
    SEATS,
    finish,
    make_project,
    moved,
    purchase,
    relocate,
    reply,
    restore,
    seat_panel,
)

RELEASE = RELEASES[-1]
FIXTURE = HERE / RELEASE
QUESTION = "Should the {} worker use a queue or poll the table?"
OPTIONS = {"options": [QUEUE, POLL]}


def scenes(root, task):
    """Each run's method, its arguments, and the step after which its process is killed."""
    project = {"working_directory": str(root / "project")}

    def debate(topic, killed=None, **more):
        return "deliberate", {"question": QUESTION.format(topic), **more}, killed

    def estimate(days, killed=None, **more):
        asked = {"question": f"How many {days} days will it take?", "unit": "days"}
        return "deliberate", {"kind": "estimate", **asked, **more}, killed

    def review(topic, killed=None, **more):
        return "review", {"question": f"Is the {topic} change right?", **project, **more}, killed

    def talk(killed=None, **more):
        asked = {"prompt": "Name the worker.", "models": SEATS, "rounds": 2, "synthesize": "ada"}
        return "quorum", asked | more, killed

    def plan(killed=None, chain="plan-auto", **more):
        return "plan", {"task": task, "chain": chain, **more}, killed

    return {
        "debate": debate("billing", **OPTIONS, **project),
        "debate-without-options": debate("forgetful"),
        "debate-interrupted": debate("mail", "round/2/seat/1"),
        "debate-interrupted-after-clerk": debate("export", "round/1/clerk"),
        "debate-interrupted-in-look-ups": debate("report", "looked", **OPTIONS, **project),
        "debate-interrupted-before-summary": debate("audit", "end/verdict", **OPTIONS),
        "debate-capped": debate("image", **OPTIONS, max_usd=0.2),
        "debate-economy": debate("plain", **OPTIONS, economy=True),
        "debate-economy-interrupted": debate("index", "round/1/first", **OPTIONS, economy=True),
        "debate-partial": debate("backup", **OPTIONS, rounds=1),
        "debate-open": ("deliberate", {"question": "What could go wrong?", "kind": "open"}, None),
        "discuss": ("discuss", {"topic": QUESTION.format("upload"), **OPTIONS}, None),
        "debate-follow-up": debate("billing", **OPTIONS),
        "debate-estimate": estimate("working"),
        "debate-estimate-without-ranges": estimate("rangeless"),
        "debate-estimate-without-ranges-interrupted": estimate("rangeless mail", "round/1/seat/2"),
        "debate-estimate-without-ranges-capped": estimate("rangeless image", max_usd=0.2),
        "debate-rank": (
            "deliberate",
            {
                "question": "In what order should we try them?",
                "kind": "rank",
                "options": [QUEUE, POLL, OUTBOX],
            },
            None,
        ),
        "review": review("failing"),
        "review-passing": review("passing"),
        "review-disputed": review("disputed"),
        "review-disputed-confirmed-gate": review("disputed", gate="confirmed"),
        "review-with-look-ups": review("curious"),
        "review-in-parts": review("large", working_directory=str(root / "large")),
        "review-before-dismissal": review("meant", working_directory=str(root / "dismissing")),
        "review-dismissed": review("meant", working_directory=str(root / "dismissing")),
        "review-by-deliberate": (
            "deliberate",
            {"question": "Is it right?", "kind": "review", **project},
            None,
        ),
        "review-interrupted": review("halted", "round/1/seat/1/part/0"),
        "review-interrupted-in-check": review("disputed", "round/2/seat/0/part/0"),
        "review-capped": review("disputed", max_usd=0.2),
        "ask": ("ask", {"seat": "ada", "prompt": "Name the worker."}, None),
        "talk": talk(),
        "talk-interrupted": talk("round/2/speaker/0"),
        "talk-capped": talk(max_usd=0.15),
        "plan": plan(),
        "plan-interrupted": plan("tabled"),
        "plan-capped": plan(max_usd=0.45),
        "plan-paused": plan(chain="attended"),
    }


def hold(config, method, arguments, killed):
    """In a process of its own, which dies as soon as `killed` is in the journal."""
    run = import_module("moot.deliberation.runtime.run").Run
    record = run.record

    dying = []

    async def die_once_stored(run):
        await run.backlog.stored()
        os.kill(os.getpid(), signal.SIGKILL)

    def record_and_die(self, *events, key=None):
        record(self, *events, key=key)
        if killed and not dying and killed in (key, events[0].kind):
            dying.append(asyncio.create_task(die_once_stored(self)))

    async def call():
        async with Council(config) as council:
            await getattr(council, method)(**arguments)

    run.record = record_and_die
    asyncio.run(call())


def refusing_cy(seen):
    return Http(503) if seen.model == "cy" else reply(seen)


async def prepare(name, arguments, runs, config, root):
    """Does what must come between the earlier runs and this one."""
    if name == "debate-follow-up":
        arguments["follows"] = runs["debate"]["id"]
        arguments["question"] = "And with ten times the traffic?"
    elif name == "review-in-parts":
        lines = (f"value_{n} = compute({n}, 'some more words')\n" for n in range(600))
        (make_project(root, "large") / "big.py").write_text("".join(lines))
    elif name == "review-before-dismissal":
        make_project(root, "dismissing")
    elif name == "review-dismissed":
        async with Council(config) as council:
            await council.dismiss(
                runs["review-before-dismissal"]["id"], "F1", reason="It is meant."
            )
        project = Project(root / "dismissing")
        project.git("add", ".moot-dismissed.yaml")
        project.git("commit", "-m", "Dismiss a finding")


async def hold_all(panel, root):
    runs = {}
    for name, scene in scenes(root, str(panel.folder / "task.md")).items():
        answer = refusing_cy if name == "debate-partial" else reply
        seat = PRICED | ({"context_window": 8000} if name == "review-in-parts" else {})
        config = seat_panel(panel, root, answer, seat, embedding={"backend": "onnx"})
        await prepare(name, scene[1], runs, config, root)
        panel.seen.clear()
        child = multiprocessing.get_context("forkserver").Process(
            target=hold, args=(config, *scene)
        )
        child.start()
        child.join()
        assert child.exitcode == (-signal.SIGKILL if scene[2] else 0), name
        async with Council(config) as council:
            run_id = (await council.runs(limit=1))["runs"][0]["run_id"]
        runs[name] = {"id": run_id, "asked": sorted(map(purchase, panel.seen))}
    return runs


async def write_store(panel, root):
    project = make_project(root)
    runs = await hold_all(panel, root)
    async with Council(seat_panel(panel, root, embedding={"backend": "onnx"})) as council:
        adopted, overruled = runs["debate"]["id"], runs["debate-economy"]["id"]
        noted = await council.record_outcome(adopted, "adopted", write_adr=True)
        await council.record_outcome(adopted, "held", note="No job was lost in a month.")
        await council.record_outcome(overruled, "overruled", chosen=OUTBOX)
        await council.record_outcome(runs["review"]["id"], "overruled", note="It was merged.")
        (root / OWN_ADR).write_text(
            "# Keep money in cents\n\n## Status\n\nAccepted\n\n## Context\n\n"
            "How should amounts be stored?\n\n## Decision\n\nStore whole cents.\n"
        )
        await council.import_decisions(project / "docs/decisions")
        results = {name: await council.status(run["id"]) for name, run in runs.items()}
        for name, result in results.items():
            runs[name]["result"] = facts(result)
        await council.export(export := io.StringIO())

    shutil.copytree(Path(noted["adr_path"]).parent, FIXTURE / "adr")
    relocate(root / "store.db", root, ROOT)
    with closing(sqlite3.connect(root / "store.db")) as db:
        db.execute("vacuum")
    pack("store.db", (root / "store.db").read_bytes(), root)
    pack("export.jsonl", moved(export.getvalue(), root, ROOT).encode(), root)
    whole = {name: result.model_dump(mode="json") for name, result in results.items()}
    pack("results.json", moved(json.dumps(whole, indent=1), root, ROOT).encode(), root)
    return runs


def facts(result):
    """What was decided and what it cost, without the prose."""
    wanted = dict.fromkeys(("status", "usage", "usd", "passed", "rounds_completed", "text"), True)
    wanted |= dict.fromkeys(("decision_id", "participants", "citations", "tool_executions"), True)
    wanted["verdict"] = dict.fromkeys(
        ("outcome", "option", "votes", "blind_tally", "not_asked"), True
    )
    wanted["verdict"]["conditions"] = {"__all__": {"text", "blocking", "raised_by"}}
    wanted["gate"] = {"passed", "failing"}
    wanted["voting_result"] = {"final_tally", "winning_option"}
    wanted["turns"] = {"__all__": {"selector", "round", "status"}}
    wanted["rankedOptions"] = {"__all__": {"option", "score"}}
    return result.model_dump(mode="json", include=wanted)


def pack(name, data, root):
    assert str(root.parent).encode() not in data
    (FIXTURE / f"{name}.xz").write_bytes(lzma.compress(data))


async def note_resumes(panel, root, runs):
    """What the released code itself buys to finish each run, and how the run ends."""
    for name, run in runs.items():
        if run["result"]["status"] not in ("complete", "ok"):
            (root / name).mkdir()
            restore(RELEASE, root / name)
            panel.seen.clear()
            async with Council(seat_panel(panel, root / name)) as council:
                ended = await finish(council, run["id"])
            run["resumed"] = {"asked": sorted(map(purchase, panel.seen)), "result": facts(ended)}


def save(name, value):
    """One entry to a line."""
    lines = (f"{json.dumps(key)}: {json.dumps(entry)}" for key, entry in value.items())
    (FIXTURE / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


async def main(scratch):
    os.environ["HOME"] = str(scratch / "store/home")
    FIXTURE.mkdir()
    for name in ("store", "resumes"):
        (scratch / name).mkdir()
    with closing(Panel(scratch / "store")) as panel:
        runs = await write_store(panel, scratch / "store")
        await note_resumes(panel, scratch / "resumes", runs)
        save("runs", runs)


if __name__ == "__main__":
    multiprocessing.set_forkserver_preload(["moot.service.council"])
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder).resolve()))

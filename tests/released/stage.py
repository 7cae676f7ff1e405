"""The seats, the project and the folder that the released runs were held in, and go on in.

The seats know each prompt by its opening words, and their replies depend on the prompt alone.
"""

import json
import lzma
import os
import re
import shutil
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from support.panel import Say
from support.project import Project

HERE = Path(__file__).parent
RELEASES = ("cf6e385", "4aee787")
ROOT = "/ROOT"
"""Stands in a fixture for the folder that holds the data and the project."""
OWN_ADR = "project/docs/decisions/0002-keep-money-in-cents.md"
SEATS = ("ada", "bo", "cy")
QUEUE, POLL = "Use a queue", "Keep polling"
OUTBOX = "Use an outbox"
USAGE = (100, 1000)
PRICED = {"price": {"input": 1, "output": 40}, "max_tokens": 1000}
CALL_USD = 0.0401
ATTENDED = {"questions": True, "proposals": True, "debate": True, "handoff": True, "labs": 2}

_OPENINGS = {
    "You are the clerk": "clerk",
    "Summarise this panel": "summary",
    "Before your vote is counted": "confirm",
    "You answered this question": "ballot",
    "You are one of several speakers": "talk",
    "Several speakers were asked": "synthesis",
    "This is an open question": "open",
    "You have reviewed this once": "review",
    "This is a review": "review",
    "You are one seat on a panel.": "turn",
}
_SUMMARY = {
    "consensus": "Most seats agree.",
    "key_agreements": ["No job may be lost."],
    "key_disagreements": ["Whether a broker is worth running."],
    "final_recommendation": "Act on the count.",
    "scores": {f"S{n}": {"score": 90 // n, "reasoning": "So argued.", "risks": []} for n in (1, 2)},
}
_FINDING = {"text": 'The divisor is wrong [stats.py:2 "len(values) - 1"].', "blocking": True}
_NIT = {
    "text": 'It has no docstring [stats.py:1 "def mean"].',
    "blocking": False,
    "severity": "low",
}
_FALSE_ALARM = {
    "text": 'Decimal inputs lose precision [stats.py:2 "sum(values)"].',
    "failure": "A list of Decimals gives a float.",
    "fix": "Keep the type.",
    "severity": "medium",
    "blocking": True,
}
_READ = 'TOOL_REQUEST: {"name": "read_file", "arguments": {"path": "stats.py"}}'


def step_of(prompt):
    """What a prompt asks for, its round, and how many look-ups the seat has had in this turn."""
    stages = re.findall(r"^Stage: (\w+)\.", prompt, re.MULTILINE)
    kinds = (kind for words, kind in _OPENINGS.items() if words in prompt)
    kind = f"plan/{stages[-1]}" if stages else next(kinds, "other")
    number = re.search(r"Round (\d) of", prompt)
    return kind, int(number[1]) if number else 0, prompt.count("Exchanges left")


def purchase(seen):
    """Names a call, whatever the rest of its prompt says."""
    return " ".join(map(str, (seen.model, *step_of(seen.prompt))))


def _cast(argument, **ballot):
    return f"{argument}\n\nVOTE: " + json.dumps({"rationale": argument, **ballot})


def _vote(option, argument, **more):
    return _cast(argument, option=option, **more)


def _estimate(seat, number, prompt):
    value = {"ada": 10, "bo": 11, "cy": 40 if number == 1 else 12}[seat]
    bounds = (
        {} if "Question: How many rangeless" in prompt else {"low": value - 3, "high": value + 3}
    )
    return _cast(f"Point {number} of {seat}.", value=value, **bounds)


def _ranking(seat, number):
    order = [POLL, QUEUE, OUTBOX] if (seat, number) == ("cy", 1) else [QUEUE, POLL, OUTBOX]
    return _cast(f"Point {number} of {seat}.", ranking=order)


def _check(seat, said, prompt):
    """Upholds the wrong divisor, and disputes the false alarm unless it is the seat's own."""
    checks = []
    for name, text in re.findall(r"\b(F\d+)\b.*?(divisor|Decimal)", prompt, re.DOTALL):
        upheld = text == "divisor" or seat == "bo"
        reason = 'See [stats.py:2 "len(values) - 1"].' if upheld else "Division keeps the type."
        checks.append({"id": name, "upheld": upheld, "reason": reason})
    return _vote("reject", said, checks=checks)


def _review(seat, number, looked, prompt):
    """The question says how the review goes."""
    said = f"Finding {number} of {seat}."
    topic = re.search(r"Question: Is the (\w+) change", prompt)
    match topic and topic[1]:
        case "passing":
            return _vote("approve", said, conditions=[_NIT] if seat != "cy" else [])
        case "disputed" if number > 1:
            return _check(seat, said, prompt)
        case "disputed" if seat != "cy":
            return _vote("reject", said, conditions=[_FINDING if seat == "ada" else _FALSE_ALARM])
        case "curious" if seat == "ada" and number == 1 and not looked:
            return _READ
        case "large" if "len(values) - 1" not in prompt:
            return _vote("approve", said)
    if number == 1 and seat == "cy":
        return _vote("approve", "It reads well.")
    return _vote("reject", said, conditions=[_FINDING])


def _turn(seat, number, looked, prompt):
    if "Question: How many" in prompt:
        return _estimate(seat, number, prompt)
    if "Question: In what order" in prompt:
        return _ranking(seat, number)
    if "stats.py" in prompt and seat == "ada" and number == 1 and looked < 2:
        return _READ
    if "Question: Should the forgetful" in prompt and seat == "bo" and number == 1:
        return "I would rather not say."
    first = {"ada": QUEUE, "bo": POLL, "cy": POLL}
    if "Vote for exactly one" not in prompt:
        first["cy"] = "Adopt a message broker"  # Only the clerk can tell that this is a queue.
    option = first[seat] if number == 1 and "Question: Should the plain" not in prompt else QUEUE
    return _vote(option, f"Point {number} of {seat}.")


def _plan(stage, seat, prompt):
    def ids(after):
        return re.findall(r'name="(P\d+)"', prompt.partition(after)[2])

    match stage:
        case "questions":
            return {"questions": [{"question": "How many notes?", "default": "A thousand."}]}
        case "criteria":
            return {"criteria": ["It names the index.", "It says how to roll back."]}
        case "skeleton":
            return "- Index\n- Query"
        case "proposals":
            title = f"Idea {SEATS.index(seat)}"
            return {"proposals": [{"title": title, "what": "Build it.", "acceptance_test": "Run."}]}
        case "debate":
            others = ids("The other labs' proposals:")
            return {"posts": [{"on": i, "stance": "support", "text": "Good."} for i in others]}
        case "replies":
            own = ids("Your own proposals")
            return {"replies": [{"id": i, "action": "keep", "text": "It holds."} for i in own]}
        case "build" | "revise":
            listed = re.findall(r"P\d+", prompt.rpartition("Stage:")[2])
            ledger = "".join(f"\n- {i}: accepted - in step 1" for i in listed)
            return f"# Search\n\nThe {stage} draft.\n\n## Scope ledger\n{ledger}"
        case "review":
            met = {"C1": True, "C2": seat != "bo" or "The revise draft" in prompt}
            objection = {"problem": "It is not there.", "fix": "Add it."}
            return {"checks": [{"criterion": c, "met": m, **objection} for c, m in met.items()]}
        case "handoff":
            test = {"check": "A note is found.", "tool": "pytest", "command": "pytest -q"}
            return {"summary": "Use FTS5.", "steps": ["Index the notes."], "tests": [test]}


def _text(seat, prompt):
    kind, number, looked = step_of(prompt)
    match kind:
        case "turn":
            return _turn(seat, number, looked, prompt)
        case "review":
            return _review(seat, number, looked, prompt)
        case "ballot" if "Question: How many" in prompt:
            return _cast("It is as I said.", value=11, low=8, high=14)
        case "ballot":
            return _vote(POLL, "It needs no new part.")
        case "confirm":
            return _vote(QUEUE, "A broker is a queue.")
        case "clerk":
            same = re.findall(r"^(\d)\. .*(?:queue|broker)$", prompt, re.MULTILINE)
            return {"same": [list(map(int, same))]}
        case "summary":
            return _SUMMARY
        case _ if kind.startswith("plan/"):
            return _plan(kind.removeprefix("plan/"), seat, prompt)
        case _:
            return f"Remark {number} of {seat}."


def reply(seen):
    text = _text(seen.model, seen.prompt)
    return Say(text if isinstance(text, str) else json.dumps(text), usage=USAGE)


def seat_panel(panel, root, answer=reply, seat=PRICED, **sections):
    """Writes a config whose seats give `answer`, and whose data is in `root`."""
    for kind in ("turn", "ballot", "confirm", "clerk", "summary"):
        panel.script(kind, **dict.fromkeys(SEATS, answer))
    (panel.folder / "chains").mkdir(exist_ok=True)
    (panel.folder / "chains/attended.yaml").write_text(json.dumps(ATTENDED))
    (panel.folder / "task.md").write_text(
        "Add search to the notes.\n\n## Available tools\n- pytest"
    )
    return panel.config(
        seat=seat,
        decision_graph={"db_path": str(root / "store.db")},
        storage={"transcripts_dir": str(root / "transcripts"), "runs_dir": str(root / "runs")},
        **sections,
    )


def make_project(root, name="project"):
    """A repository with an uncommitted fault. Its commit has the same id every time."""
    project = Project(root / name)
    project.write({"stats.py": "def mean(values):\n    return sum(values) / len(values)\n"})
    dated = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-01T00:00:00Z")
    project.git("init", "-b", "main")
    project.git("add", "--all")
    project.git("commit", "-m", "Add the mean", env=os.environ | dated)
    project.write({"stats.py": "def mean(values):\n    return sum(values) / (len(values) - 1)\n"})
    return project.root


def moved(text, old, new):
    """With the root `new` for `old`. An ADR's id comes from its path, so that changes too."""
    before, after = (sha256(f"{root}/{OWN_ADR}".encode()).hexdigest()[:12] for root in (old, new))
    return text.replace(str(old), str(new)).replace(f"adr-{before}", f"adr-{after}")


def relocate(store, old, new):
    """Moves every text in the store."""
    with closing(sqlite3.connect(store)) as db, db:
        db.create_function("moved", 1, lambda text: moved(text, old, new))
        columns = db.execute(
            "select t.name, c.name from pragma_table_list t, pragma_table_info(t.name) c "
            "where t.type = 'table' and t.name not like 'sqlite%'"
        )
        for table, column in columns.fetchall():
            db.execute(
                f'update "{table}" set "{column}" = moved("{column}") '
                f"""where typeof("{column}") = 'text' and "{column}" != moved("{column}")"""
            )


def unpacked(release, name):
    return lzma.decompress((HERE / release / f"{name}.xz").read_bytes())


def released_export(release, root):
    return moved(unpacked(release, "export.jsonl").decode(), ROOT, root)


def restore(release, root):
    """Puts the release's store in `root`, with the project that its unfinished runs are about."""
    (root / "store.db").write_bytes(unpacked(release, "store.db"))
    relocate(root / "store.db", ROOT, root)
    shutil.copytree(HERE / release / "adr", make_project(root) / "docs/decisions")


def runs_of(release):
    return json.loads((HERE / release / "runs.json").read_text(encoding="utf-8"))


def results_of(release, root=ROOT):
    """The whole result that the release gave for each run, by the run's name."""
    return json.loads(moved(unpacked(release, "results.json").decode(), ROOT, root))


async def finish(council, run_id):
    if (await council.status(run_id)).status == "paused":
        return await council.submit(run_id, "1. A million.", stage="answers")
    return await council.resume(run_id, max_usd=50)

"""Replays recorded debates through the engine with and without `economy`, and compares the two.

    python benchmarks/economy.py [--tuning]

The policy was chosen on every other question. This reports on the rest, unless told `--tuning`.
"""

import asyncio
import sys
from collections import Counter, defaultdict

from common import data_rows, judge, scripted_panel
from replay import replay, whole_debates

from moot.decision_graph.store.journal import SqlJournal
from moot.decision_graph.store.sqlite.store import SqliteStore
from moot.service import Council

COLUMNS = "Debates | Calls saved | Verdicts changed | Right | Right in full | Waits a debate"


def question_id(debate):
    return debate["id"].partition("/")[0]


def half(tuning):
    """Debates on one question are all in the same half."""
    questions = sorted({question_id(debate) for debate in data_rows("debates.jsonl")})
    chosen = set(questions[0 if tuning else 1 :: 2])
    return [debate for debate in whole_debates() if question_id(debate) in chosen]


def waits(journal):
    """How often the last run waited for seats: once a round, and again to ask the rest."""
    events = [entry.event for entry in journal.read(journal.runs(1)[0].run_id)]
    return sum(e.kind == "round_opened" or (e.kind == "sounded" and not e.counted) for e in events)


def row(name, economy, default):
    n = economy["debates"]
    cells = [
        lambda t: f"{1 - t['made'] / t['possible']:.1%}",
        lambda t: f"{t['changed']:d}",
        lambda t: f"{t['right'] / n:.1%}",
    ]
    both = " | ".join(f"{cell(economy)} ({cell(default)})" for cell in cells)
    full = f"{economy['right_in_full'] / n:.1%}"
    wait = f"{economy['waits'] / n:.2f} ({default['waits'] / n:.2f})"
    return f"| {name} | {n} | {both} | {full} | {wait} |"


async def main():
    groups = defaultdict(lambda: (Counter(), Counter()))
    longer = 0
    with scripted_panel() as panel:
        store = SqliteStore(panel.folder / "decision_graph.db")
        async with Council(panel.config(embedding={"backend": "onnx"})) as council:
            for debate in half("--tuning" in sys.argv):
                runs = []
                for economy in (True, False):
                    runs.append(await replay(panel, council, debate, economy=economy))
                    runs[-1]["waits"] = waits(SqlJournal(store))
                longer += runs[0]["waits"] > runs[1]["waits"]
                for name in (debate["group"], f"{len(debate['rounds'][0])} seats", "all"):
                    for total, run in zip(groups[name], runs, strict=True):
                        total.update(run)
        store.close()
    print(f"With economy, and in brackets without.\n\n| Group | {COLUMNS} |\n{'|---' * 7}|")
    for name in sorted(groups, key=lambda name: (name == "all", name.endswith("seats"), name)):
        print(row(name, *groups[name]))
    total, default = groups["all"]
    debates = total["debates"]
    print(f"Debates that waited longer: {longer / debates:.1%}")
    for name, what in (("clerical", "Clerk and summary calls"), ("characters", "Characters")):
        print(f"{what} a debate: {total[name] / debates:,.2f} ({default[name] / debates:,.2f})")
    saved, changed = 1 - total["made"] / total["possible"], total["changed"] / debates
    met = [
        judge("Seats' calls saved", f"{saved:.1%}", "at least 65%", saved >= 0.65),
        judge("Verdicts changed", f"{changed:.2%}", "at most 2%", changed <= 0.02),
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))

"""Measures what a second review sends after a one-line fix to a change of 60 kB.

python benchmarks/again.py
"""

import asyncio
import sys

from common import judge, scripted_panel

from moot.models.review.state import Elsewhere
from moot.service import Council
from support.project import Project
from support.reviews import checks, finding, finds

LINES = 1_200
BUG, FIX = "share = total / (count - 1)", "share = total / count"


def new_files(count, line):
    lines = [f"value_{n:04} = compute({n:04}, 'some ordinary words..')" for n in range(LINES)]
    lines[19], each = line, LINES // count
    return {f"f{n}.py": "\n".join(lines[n * each : (n + 1) * each]) + "\n" for n in range(count)}


async def reviewed(panel, project, reply, state=None):
    """The result, its state, and the bytes that it sent."""
    panel.script(ada=reply, bo=reply, cy=reply)
    before = len(panel.seen)
    async with Council(panel.config()) as council:
        where = {"working_directory": str(project.root), "diff": "main...HEAD"}
        result = await council.review_from(Elsewhere(state=state), **where)
        state = await council.review_state(result.run_id)
    return result, state, sum(len(seen.prompt.encode()) for seen in panel.seen[before:])


async def measure(count):
    found = finds(finding(f'The divisor is off by one [f0.py:20 "{BUG}"].'))
    fixed = checks(False, f'It is mended [f0.py:20 "{FIX}"].', fixed=True)
    with scripted_panel() as panel:
        project = Project(panel.folder / "project").commit({"README.md": "A project.\n"})
        project.git("checkout", "-b", "topic")
        _, state, first = await reviewed(panel, project.commit(new_files(count, BUG)), found)
        project.commit(new_files(count, FIX))
        seconds = {"with the store": await reviewed(panel, project, fixed)}
        with scripted_panel() as runner:
            seconds["on a fresh runner"] = await reviewed(runner, project, fixed, state)
    met = []
    for where, (result, _, sent) in seconds.items():
        shown = f"{sent:,} of {first:,} bytes, {sent / first:.1%}"
        right = result.gate.passed and result.since.fixed == ["F1"] and sent * 4 < first
        met.append(judge(f"{count} new files, {where}", shown, "under 25%", right))
    return all(met)


if __name__ == "__main__":
    met = [asyncio.run(measure(count)) for count in (1, 20)]
    sys.exit(not all(met))

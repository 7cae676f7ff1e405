"""What needs a look in a project, each with the command that settles it. No model is called."""

import os
import shlex
from collections.abc import Iterator
from glob import iglob
from pathlib import Path

from ...decision_graph import graph
from ...decision_graph.checkouts import checkout_of
from ...decision_graph.contradictions import panels_word
from ...decision_graph.memory import SqlMemory
from ...decision_graph.projects import repository
from ...models.api.answers import Due, DueRow
from ...models.base import clip, day_of, one_line
from ...models.decision import Record
from ...models.wording.compare import alike
from ..config.roots import Roots
from .lookup import quoted_option
from .write_adr import local_clone


def due(memory: SqlMemory, roots: Roots, project: str | None, limit: int) -> Due:
    """Of that checkout's project, or else the caller's, or else the whole store."""
    here = roots.callers_repository()
    project = project or (here and checkout_of(here))
    projects = [project] if project else [None, *memory.checkouts()]
    holding = {r.decision.id: r for each in projects for r in memory.in_force(each)}
    pairs = memory.contradictions(project)
    ends = memory.records([end for edge in pairs[:limit] for end in (edge.source, edge.target)])
    rows = [_contradiction(memory, ends[e.source], ends[e.target]) for e in pairs[:limit]]
    kin = memory.kin(project)
    for record in holding.values():
        # Conditions and citations are the verdict's, so they go when the team takes another course.
        if record.standing == "standing" and (not kin or record.decision.checkout in kin):
            rows += [*_unmet(record), *_code_gone(record, memory, roots)]
    total = len(rows) + len(pairs[limit:])
    return {"type": "due", "count": len(rows[:limit]), "total": total, "results": rows[:limit]}


def _command(record: Record, *words: str) -> str:
    return shlex.join(["moot", "outcome", record.decision.id, *words])


def _contradiction(memory: SqlMemory, new: Record, old: Record) -> DueRow:
    ours, theirs = (
        f"{quoted_option(r.choice or r.decision.question)} on {day_of(r.decision.timestamp)}"
        for r in (new, old)
    )
    said = panels_word(new, old)
    why = f' Why it departs: "{clip(one_line(said.reason), 400)}"' if said and said.reason else ""
    give_up = _command(new, "reversed" if new.by_team else "overruled")
    row: DueRow = {
        "kind": "contradiction",
        "decision_id": new.decision.id,
        "question": new.decision.question,
        "text": f"{ours} goes against {theirs} ({old.decision.id}).{why}",
        "command": give_up,
    }
    if graph.may_replace(new.decision, old.decision, memory.kin(new.decision.checkout)):
        row["command"] = _command(new, *_its_course(new), "--supersedes", old.decision.id)
        row["otherwise"] = give_up
    return row


def _its_course(record: Record) -> list[str]:
    """The outcome that keeps the course as it is. A bare `adopted` would go back to the verdict."""
    winner, course = record.decision.winning_option, record.course
    if not course or (winner and alike(winner, course)):
        return ["adopted"]
    return ["overruled" if winner else "adopted", f"--chosen={course}"]


def _unmet(record: Record) -> Iterator[DueRow]:
    for number, condition in record.unmet.items():
        yield {
            "kind": "condition",
            "decision_id": record.decision.id,
            "question": record.decision.question,
            "text": f"Blocking condition {number} is not met: {one_line(condition.text)}",
            "command": _command(record, "met", "--condition", str(number)),
        }


def _code_gone(record: Record, memory: SqlMemory, roots: Roots) -> Iterator[DueRow]:
    known = {name for report in record.outcomes for name in report.gone}
    if gone := [name for name in files_gone(record, memory, roots) if name not in known]:
        yield {
            "kind": "code_gone",
            "decision_id": record.decision.id,
            "question": record.decision.question,
            "text": f"It rests on code that is gone: {clip(', '.join(gone), 400)}",
            "command": _command(record, "held"),
            "otherwise": _command(record, "reversed"),
        }


def files_gone(record: Record, memory: SqlMemory, roots: Roots) -> list[str]:
    """The files that it cites and its clone lacks. There are none if no clone can be looked at."""
    decision = record.decision
    place = local_clone(decision, memory, roots) if decision.files else None
    if place is None or not roots.hold(place):
        return []
    return [name for name in decision.files if _is_gone(repository(place) or place, name)]


def _is_gone(top: Path, name: str) -> bool:
    """A record may name its files by a pattern. A path that leaves the clone is not looked for."""
    if Path(name).is_absolute() or ".." in Path(name).parts or os.path.lexists(top / name):
        return False
    return not any(iglob(name, root_dir=top, recursive=True))  # noqa: PTH207

"""Finds the reviews that a new one goes on from, and says what makes two reviews alike."""

import json
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from itertools import islice

from ...decision_graph.names import checkouts_of_runs
from ...decision_graph.store.journal import SqlJournal
from ...deliberation.review.following import Stored
from ...deliberation.review.since import state_of
from ...models.evidence import Change
from ...models.journal.history import History
from ...models.review.brief import ReviewBrief
from ...models.review.state import ReviewState
from ..histories import readable_history
from ..wiring import Parts

_RUNS_SEARCHED = 200
"""Of the branch's own reviews, for one that is neither under way nor damaged."""
_OVERTAKEN = 20
"""How many before the last are searched for one that went on, or was resumed, after it began."""
_LINEAGES = 100
"""How many of the project's other branches are searched for findings about the same code."""
_OF_A_SEAT = {"label", "adapter", "model", "role", "role_text", "reasoning_effort"}
_OF_A_BRIEF = {"context", "check", "templates", "decided"}


def earlier_states(
    parts: Parts, brief: ReviewBrief, change: Change
) -> tuple[list[ReviewState], list[ReviewState]]:
    """Those of this work, with the one to go on from first, and those of the project's other work.

    Under whatever name it was reviewed, work is the same if this change has the whole of it.
    """
    same: list[ReviewState] = []
    other: list[ReviewState] = []
    journal = parts.journal
    own = _histories(journal, brief.lineage)
    if last := next(own, None):
        late = (h for h in islice(own, _OVERTAKEN) if h.entries[-1].at > last.entries[0].at)
        same += map(state_of, (last, *late))
    for lineage in journal.lineages(_families(parts, brief), _LINEAGES):
        if lineage != brief.lineage and (last := next(_histories(journal, lineage), None)):
            is_part = _is_part_of(last.brief(ReviewBrief), brief, change)
            (same if is_part else other).append(_without_waivers(state_of(last)))
    return same, other


def _families(parts: Parts, brief: ReviewBrief) -> list[str]:
    """One for each checkout of the project. A folder that is moved, or gains a remote, has two."""
    with parts.store.reading() as db:
        kin = parts.memory.projects.kin(db, brief.memory_project, checkouts_of_runs(db))
    return [brief.model_copy(update={"memory_project": each}).family for each in kin]


def _histories(journal: SqlJournal, lineage: str) -> Iterator[History]:
    """Newest first. One that is under way is passed over, so that the same request can join it."""
    rows = (row for row in journal.runs(_RUNS_SEARCHED, lineage) if row.status != "running")
    return filter(None, (readable_history(journal, row.run_id) for row in rows))


def _is_part_of(old: ReviewBrief, brief: ReviewBrief, change: Change) -> bool:
    has_its_commits = {old.first_commit, old.commit} <= {*change.commits}
    has_its_diffs = bool(old.patches) and old.patches.items() <= brief.patches.items()
    return old.files == brief.files and (has_its_commits or has_its_diffs)


def _without_waivers(state: ReviewState) -> ReviewState:
    """A waiver holds only on the branch for which it was given."""
    reports = tuple(each.model_copy(update={"waived": ""}) for each in state.reports)
    aside = tuple(each.model_copy(update={"waived": ""}) for each in state.aside)
    return state.model_copy(update={"reports": reports, "aside": aside})


def stored_texts(journal: SqlJournal) -> Stored:
    @cache
    def texts(run_id: str) -> dict[str, str]:
        history = readable_history(journal, run_id)
        old = history.started.brief if history else None
        return old.whole_texts() if isinstance(old, ReviewBrief) else {}

    return texts


def setup_of(brief: ReviewBrief, question: str) -> str:
    """A digest of all but the change that bears on what a seat finds. `question` is as given."""
    rules = [each.text for each in brief.background if each.name.startswith("the project's rules")]
    seats = sorted(seat.model_dump_json(include=_OF_A_SEAT) for seat in brief.seats)
    images = brief.project.attached.model_dump_json(include={"images"}) if brief.project else ""
    rest = brief.model_dump_json(include=_OF_A_BRIEF)
    return sha256(json.dumps([question, rules, seats, images, rest]).encode()).hexdigest()[:16]

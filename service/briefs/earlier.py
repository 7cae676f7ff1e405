"""Finds the last review of a branch, and says what makes two reviews alike."""

import json
from functools import cache
from hashlib import sha256
from itertools import islice

from ...deliberation.review.following import Stored
from ...deliberation.review.since import state_of
from ...models.protocols import Journal
from ...models.review.brief import ReviewBrief
from ...models.review.state import ReviewState
from ..histories import readable_history

_RUNS_SEARCHED = 200
"""Of the branch's own reviews, for one that is neither under way nor damaged."""
_OVERTAKEN = 20
"""How many before the last are searched for one that went on, or was resumed, after it began."""
_OF_A_SEAT = {"label", "adapter", "model", "role", "role_text", "reasoning_effort"}
_OF_A_BRIEF = {"context", "check", "templates", "decided"}


def last_state(journal: Journal, brief: ReviewBrief) -> ReviewState | None:
    """One that is under way is passed over, so that the same request can join it."""
    rows = (row for row in journal.runs(_RUNS_SEARCHED, brief.lineage) if row.status != "running")
    histories = filter(None, (readable_history(journal, row.run_id) for row in rows))
    if not (last := next(histories, None)):
        return None
    state = state_of(last)
    for older in islice(histories, _OVERTAKEN):
        if older.entries[-1].at > last.entries[0].at:
            state = _with_findings_of(state_of(older), state)
    return state


def _with_findings_of(older: ReviewState, state: ReviewState) -> ReviewState:
    """Adds those that `older` made and `state` lacks, under new ids, as theirs may be taken."""
    known = {each.report.key for each in (*state.reports, *state.aside)}
    late = [e for e in older.reports if e.runs[0] == older.run_id and e.report.key not in known]
    names = dict.fromkeys(each.id for each in late)
    ids = {name: f"F{number}" for number, name in enumerate(names, state.last_id + 1)}
    reports = (*state.reports, *(each.model_copy(update={"id": ids[each.id]}) for each in late))
    return state.model_copy(update={"reports": reports, "last_id": state.last_id + len(ids)})


def stored_texts(journal: Journal) -> Stored:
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

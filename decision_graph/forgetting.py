"""Removes a decision and its run, and every copy that moot made of them in the store.

A later run holds a copy in one of two ways. Some events keep it in a field, beside its id: advice,
a contradiction, the decision that was followed, the last review's findings. `_less` takes those
out, and must learn of any new such field. Others hold the advice as text, such as the prompt that a
paused run waits to have answered, or a reply that echoed its prompt. There it is found by its
words, in whatever kind of event.
"""

import json
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import Connection, Text, cast, delete, select, update

from ..models.base import clip, storable
from ..models.decision import Record
from ..models.errors import BadRequest, DamagedRun, StoreError
from ..models.journal.events import (
    AnyBrief,
    Entry,
    Event,
    Gated,
    Looked,
    Recalled,
    Remembered,
    Started,
)
from ..models.journal.history import History
from ..models.review.brief import ReviewBrief
from ..models.review.findings import Finding
from . import graph
from .advice import without
from .checkouts import drop_unused
from .forgotten_reviews import without_review
from .schema.tables import claims, decisions, entries, runs
from .store.base import Store
from .store.journal import SqlJournal, read_entries

FORGOTTEN = "(A decision that has since been forgotten.)"

AsPrompted = Callable[[AnyBrief, str], str]
"""What a run of that brief makes of a paragraph of advice, as it puts it into a prompt."""


class Erased(NamedTuple):
    record: Record | None
    own: History
    """Its run, which has no entries if there was none or it was damaged."""
    quoting: list[History]
    """The runs that quoted it, as they are without it."""


def tombstone(decision_id: str) -> str:
    """Its mark, which keeps an ADR from being indexed again and does not give its id away."""
    return f"forgotten/{sha256(storable(decision_id).encode()).hexdigest()}"


@contextmanager
def erasing(
    store: Store, journal: SqlJournal, target: str, as_prompted: AsPrompted
) -> Generator[Erased]:
    """`target` is a decision's id, or that of a run which left none.

    The caller deals with the files inside this block, before the store's change is final. If it is
    killed there, the store still says which files hold a copy, and forgetting again finds them.
    """
    with store.writing() as db:
        record = graph.record_of(db, target)
        run_id = (record and record.decision.run_id) or target
        is_run = db.scalar(select(runs.c.id).where(runs.c.id == run_id)) is not None
        if not (record or is_run or graph.marked(db, tombstone(target))):
            raise BadRequest(f"No decision or run has the id {clip(target, 60)!r}. Search for it.")
        own, quoting = _own_run(db, run_id), _unquote(db, target, run_id, as_prompted)
        # No run can be claimed during this write. A live one would write its copy back.
        if live := next(filter(journal.is_live, [run_id, *(r.run_id for r in quoting)]), None):
            raise BadRequest(
                f"Run {live} is still going and holds this decision, so nothing was removed. "
                f"Wait for it, or stop it with `moot cancel {live}`."
            )
        for edge in graph.edges_of(db, target):
            _unlink(db, edge.source, target)
        graph.remove(db, target)
        # It may be waiting for a worker, or be with one that has stalled.
        db.execute(delete(claims).where(claims.c.run_id == run_id))
        db.execute(delete(runs).where(runs.c.id == run_id))
        graph.mark(db, tombstone(target))
        drop_unused(db)
        yield Erased(record, own, quoting)


def scrub(store: Store, target: str) -> None:
    """Deleted rows linger in free pages and in the log until this is done."""
    again = f"The decision is removed, but copies may linger. Run `moot forget {target}` again."
    try:
        clean = store.scrub()
    except StoreError as error:
        raise StoreError(f"{error} {again}") from None
    if not clean:
        raise StoreError(f"Another process is reading the store. {again}")


def _own_run(db: Connection, run_id: str) -> History:
    try:
        return History(run_id, read_entries(db, run_id))
    except DamagedRun:
        return History(run_id)  # Forgetting is the way to be rid of such a run.


def _unquote(db: Connection, target: str, own_run: str, as_prompted: AsPrompted) -> list[History]:
    # By text and not by edge, because a run that failed has quoted it and left no decision.
    mentions = cast(entries.c.body, Text).contains(json.dumps(target)[1:-1], autoescape=True)
    changed: list[History] = []
    later = select(entries.c.run_id).where(mentions, entries.c.run_id != own_run).distinct()
    for run_id in db.scalars(later.order_by(entries.c.run_id)).all():
        # A damaged run stops the forgetting, and is named: its copy could not be removed.
        before = History(run_id, read_entries(db, run_id))
        told = [as_prompted(before.started.brief, text) for text in _told(before, target)]
        after = [_mended(entry, target, told) for entry in without_review(before, target)]
        for old, new in zip(before.entries, after, strict=True):
            if new != old:
                place = (entries.c.run_id == run_id, entries.c.seq == new.seq)
                db.execute(update(entries).where(*place).values(body=new.model_dump(mode="json")))
        if after != before.entries:
            changed.append(History(run_id, after))
    return changed


def _told(run: History, target: str) -> list[str]:
    """The paragraphs in which that run's seats were told of it."""
    return [
        paragraph
        for recalled in run.ever(Recalled)
        for paragraph in recalled.advice.text.split("\n\n")
        if paragraph and paragraph not in without(recalled.advice, target).text
    ]


def _mended(entry: Entry, target: str, told: Sequence[str]) -> Entry:
    entry = entry.model_copy(update={"event": _less(_unshown(entry.event, target), target)})
    body = mended = json.dumps(entry.model_dump(mode="json"))
    for paragraph in told:
        mended = mended.replace(json.dumps(paragraph)[1:-1], FORGOTTEN)
    return entry if mended == body else Entry.model_validate_json(mended)


def _unshown(event: Event, target: str) -> Event:
    """Without it among a review's decisions, or in what a seat looked up."""

    def unlinked(findings: Sequence[Finding]) -> list[Finding]:
        return [
            each.model_copy(update={"decision": None})
            if each.decision and each.decision.decision_id == target
            else each
            for each in findings
        ]

    match event:
        case Started(brief=ReviewBrief() as brief):
            kept = tuple(each for each in brief.decisions if each.decision_id != target)
            brief = brief.model_copy(update={"decisions": kept})
            return event.model_copy(update={"brief": brief})
        case Gated(since=since):
            since = since and since.model_copy(update={"gone": unlinked(since.gone)})
            return event.model_copy(update={"findings": unlinked(event.findings), "since": since})
        case Looked():
            lookups = (
                each.model_copy(update={"output": FORGOTTEN})
                if f"(id {target}" in each.output
                else each
                for each in event.lookups
            )
            return event.model_copy(update={"lookups": tuple(lookups)})
        case _:
            return event


def _less(event: Event, target: str) -> Event:
    match event:
        case Recalled():
            return event.model_copy(update={"advice": without(event.advice, target)})
        case Remembered():
            others = tuple(earlier for earlier in event.contradicts if earlier.id != target)
            return event.model_copy(update={"contradicts": others})
        case Started() if getattr(event.brief, "follows", None) == target:
            brief = event.brief.model_copy(update={"follows": None})
            return event.model_copy(update={"brief": brief})
        case _:
            return event


def _unlink(db: Connection, later_id: str, target: str) -> None:
    if record := graph.record_of(db, later_id):
        later = record.decision
        body = later.model_dump(mode="json") | {
            "follows": None if later.follows == target else later.follows,
            "informed_by": [each for each in later.informed_by if each != target],
            "compared": [each.model_dump() for each in later.compared if each.id != target],
        }
        db.execute(update(decisions).where(decisions.c.id == later_id).values(body=body))

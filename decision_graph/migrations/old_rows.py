"""Migration 0006's work on the rows that hold JSON. A damaged one is left as it is."""

from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.exc import OperationalError

from ..cited_files import fill_files
from ..old_formats.rankings import take_strength
from ..old_formats.reviews import Json
from ..old_formats.runs import DAMAGE, all_masked, part_dissent, upgraded, without_its_run
from ..schema.tables import decisions, edges, entries, outcomes, runs


def upgrade_rows(db: sa.Connection) -> None:
    for run_id in db.scalars(sa.select(runs.c.id)).all():
        with suppress(*DAMAGE):
            _upgrade_run(db, run_id)
    for decision_id in db.scalars(sa.select(decisions.c.id)).all():
        with suppress(*DAMAGE):
            _upgrade_decision(db, decision_id)


def _bodies(db: sa.Connection, owner: sa.Column[str], name: str) -> list[Json]:
    table = owner.table
    query = sa.select(table.c.body).where(owner == name).order_by(*table.primary_key)
    try:
        with db.scalars(query) as bodies:
            return list(bodies)
    except OperationalError as error:
        if str(error.orig).startswith("Could not decode"):  # SQLite's text may be any bytes.
            raise ValueError from None
        raise


def _upgrade_run(db: sa.Connection, run_id: str) -> None:
    """`charges` stays: only a resume looks a charge up by its number, and a review gets none."""
    old = _bodies(db, entries.c.run_id, run_id)
    new = upgraded(old, _bodies(db, outcomes.c.decision_id, run_id))
    started = new[0]["event"]
    listed = {"title": started["title"], "checkout": started["brief"].get("memory_project")}
    db.execute(sa.update(runs).where(runs.c.id == run_id).values(listed))
    db.execute(sa.delete(entries).where(entries.c.run_id == run_id))
    db.execute(sa.insert(entries), [{"run_id": run_id, "seq": e["seq"], "body": e} for e in new])
    if started["brief"]["procedure"] == "review":
        db.execute(sa.delete(decisions).where(decisions.c.id == run_id))
        db.execute(sa.delete(outcomes).where(outcomes.c.decision_id == run_id))
        db.execute(sa.delete(edges).where((edges.c.source == run_id) | (edges.c.target == run_id)))
    fill_files(db, run_id, new)


def _upgrade_decision(db: sa.Connection, decision_id: str) -> None:
    this = decisions.c.id == decision_id
    (body,) = all_masked(_bodies(db, decisions.c.id, decision_id))
    choice = all_masked(db.scalar(sa.select(decisions.c.choice).where(this)))
    if body.pop("review", False):
        body, choice = without_its_run(body), None
    elif body.get("dissent") or body.get("ranking"):
        with suppress(*DAMAGE):  # Its run may be damaged while it is sound.
            its_run = _bodies(db, entries.c.run_id, decision_id)
            part_dissent(body, its_run)
            take_strength(body, its_run)
    values = {"body": body, "question": body["question"], "choice": choice}
    db.execute(sa.update(decisions).where(this).values(values))
    for seq, note in enumerate(all_masked(_bodies(db, outcomes.c.decision_id, decision_id))):
        place = (outcomes.c.decision_id == decision_id, outcomes.c.seq == seq)
        db.execute(sa.update(outcomes).where(*place).values(body=note))

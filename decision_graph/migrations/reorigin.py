"""Migration 0006's work on the decisions.

Format 0005 knew a repository with no remote by its path alone, and left the user and the port out
of every address. Where the folder is on this machine, its decisions get the origin that it has
today.
"""

from collections.abc import Mapping
from datetime import datetime
from functools import cache, partial

import sqlalchemy as sa

from ...models.checkout import checkout_key, split_checkout
from ..checkouts import BY_ORIGIN, mark_vague
from ..origins import names_a_port, origin_today
from ..schema.tables import checkouts, decisions, edges

_row = decisions.c


def reorigin(db: sa.Connection, links: Mapping[str, str | None]) -> None:
    """`links` has the origin to which format 0005 had linked each path. Fills `checkouts` anew."""
    origins = _give_origins(db, links)
    keys = sa.select(_row.project).where(_row.project.is_not(None)).distinct()
    db.execute(sa.insert(checkouts).from_select(["key"], keys))
    mark_vague(db, {key for _, key in origins.values()})
    _drop_rulings_across(db, origins)


def _give_origins(
    db: sa.Connection, links: Mapping[str, str | None]
) -> dict[str, tuple[str | None, str]]:
    """Returns each decision's origin before and its checkout after, by its id."""
    placed = sa.select(_row.id, _row.project, _row.at).where(_row.project.is_not(None))
    rows = db.execute(placed.order_by(_row.at)).all()
    # An ADR's date says nothing of when it was stored.
    decided = (row for row in reversed(rows) if not row.id.startswith("adr-"))
    first: dict[str, datetime] = {row.project: row.at for row in decided}
    today, origins = cache(origin_today), dict[str, tuple[str | None, str]]()
    for row in rows:
        path, own = split_checkout(row.project)
        before = own or links.get(path)
        # One with no origin, from after its path had one, was made in the next repository there.
        later = not own and row.at > first.get(checkout_key(path, before), row.at)
        after = today(path, None if later else before)
        origins[row.id] = before, checkout_key(path, after)
        if after != own:
            body = db.execute(sa.select(_row.body).where(_row.id == row.id)).scalar_one()
            values = {"project": checkout_key(path, after), "body": body | {"origin": after}}
            db.execute(sa.update(decisions).where(_row.id == row.id).values(values))
    return origins


def _drop_rulings_across(db: sa.Connection, origins: Mapping[str, tuple[str | None, str]]) -> None:
    """Decisions that were wrongly taken for one project's neither contradict nor supersede.

    Clones that differ in port may well be one repository, so a decision that was superseded from
    the other clone does not come back into force.
    """
    kin = cache(partial(BY_ORIGIN.kin, db))
    rulings = sa.select(edges).where(edges.c.kind.in_(("contradicts", "supersedes")))
    for edge in db.execute(rulings).all():
        one, other = origins.get(edge.source), origins.get(edge.target)
        if not (one and other and one[0] and one[0] == other[0]):
            continue
        has_port = any(names_a_port(split_checkout(key)[0]) for _, key in (one, other))
        if has_port and edge.kind == "supersedes":
            continue
        if one[1] not in kin(other[1]) and other[1] not in kin(one[1]):
            this = (column == getattr(edge, column.name) for column in edges.primary_key)
            db.execute(sa.delete(edges).where(*this))

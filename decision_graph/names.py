"""Finds stored runs and decisions by less than their ids."""

from itertools import islice
from typing import Literal

from sqlalchemy import Connection, select

from ..models.checkout import project_name
from .adr.clones import IS_ADR
from .schema.tables import decisions, runs

Kind = Literal["run", "review", "decision", "any"]
"""What a call acts on. `any` is a run or a decision."""

_runs = runs.c
_NEWEST_FIRST = (_runs.started_at.desc(), _runs.id.desc())


def ending_in(db: Connection, ending: str, kind: Kind) -> dict[str, str]:
    """The ids that end so, in any case, each with its question. A whole id stands alone."""
    places = [(_runs.id, _runs.title, ())]
    if kind in ("decision", "any"):
        bears = decisions.c.body["written_for"].as_string()
        places += [
            (decisions.c.id, decisions.c.question, ()),
            (bears, decisions.c.question, IS_ADR),
        ]
    found: dict[str, str] = {}
    for id_, question, only in places:
        fits = id_.iendswith(ending, autoescape=True)
        found |= {row[0]: row[1] for row in db.execute(select(id_, question).where(fits, *only))}
        if ending in found:
            return {ending: found[ending]}
    return found


def checkouts_of_runs(db: Connection) -> set[str]:
    return set(db.scalars(select(_runs.checkout).where(_runs.checkout.is_not(None)).distinct()))


def newest(db: Connection, kind: Kind, caller: str, kin: set[str], limit: int) -> list[str]:
    """The ids of a caller's latest runs of a kind, in the checkouts `kin`, or else in any."""
    query, checkout = select(_runs.id).where(_runs.caller == caller), _runs.checkout
    if kind == "review":
        query = query.where(_runs.lineage.is_not(None))
    elif kind == "decision":  # It may have been moved to another project than its run's.
        query, checkout = query.join(decisions, decisions.c.id == _runs.id), decisions.c.project
    if kin:
        query = query.where(checkout.in_(kin))
    return list(db.scalars(query.order_by(*_NEWEST_FIRST).limit(limit)))


def runs_with_words(db: Connection, text: str, limit: int) -> list[str]:
    """Compared here, since SQLite folds the case of ASCII letters only."""
    words = text.casefold().split()
    query = select(_runs.id, _runs.title, _runs.checkout).order_by(*_NEWEST_FIRST)
    searched = (
        (id_, f"{id_} {title} {project_name(checkout or '')}".casefold())
        for id_, title, checkout in db.execute(query).all()
    )
    found = (id_ for id_, known in searched if words and all(word in known for word in words))
    return list(islice(found, limit))

"""Indexes decisions that an older moot stored. It runs after the last migration."""

from sqlalchemy import Connection, Text, cast, select

from ...models.decision import Decision, Edge, Precedent
from ...models.journal.events import Recalled
from .. import graph
from ..schema.tables import decisions, entries


def index_older(db: Connection) -> None:
    waiting = select(decisions.c.id).where(decisions.c.subject.is_(None))
    for decision_id in db.scalars(waiting.order_by(decisions.c.number)).all():
        body = db.scalar(select(decisions.c.body).where(decisions.c.id == decision_id))
        decision = Decision.model_validate(body)
        shown = _shown(db, decision.run_id)
        graph.put(db, decision.model_copy(update={"informed_by": [p.id for p in shown]}))
        # Advice was the most similar decisions of its day, so no model is needed to find them.
        graph.link(
            db,
            (Edge(source=decision_id, kind="similar", target=p.id, score=p.score) for p in shown),
        )


def part_unspaced_words(db: Connection) -> None:
    """Before 0004, a whole clause of Chinese or Thai was indexed as one word."""
    # The JSON has them as escapes. The pattern takes in a few other scripts, which does no harm.
    unspaced = cast(decisions.c.body, Text).regexp_match(r"\\u(0e|[3-9a-c]|d[0-7])")
    for number in db.scalars(select(decisions.c.number).where(unspaced)).all():
        body = db.scalar(select(decisions.c.body).where(decisions.c.number == number))
        graph.index_words(db, number, Decision.model_validate(body))


def _shown(db: Connection, run_id: str | None) -> list[Precedent]:
    events = (
        body["event"]
        for body in db.scalars(select(entries.c.body).where(entries.c.run_id == run_id)).all()
    )
    recalls = (Recalled.model_validate(event) for event in events if event["kind"] == "recalled")
    return [precedent for recalled in recalls for precedent in recalled.advice.precedents]

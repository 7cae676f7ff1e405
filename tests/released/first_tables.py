"""Makes the tables as format 0003 had them, for a release's store in PostgreSQL."""

import sqlalchemy as sa
from alembic import op

# So that ids sort in PostgreSQL as they do in SQLite, whatever the database's language.
_NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def create() -> None:
    _journal()
    _graph()


def _journal() -> None:
    op.create_table(
        "runs",
        sa.Column("id", _NAME, primary_key=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False, index=True),
        sa.Column("started_at", sa.DateTime, nullable=False, index=True),
        sa.Column("ending", sa.Text),
        sa.Column("cancel_requested", sa.Boolean, nullable=False),
    )
    op.create_table(
        "entries",
        sa.Column("run_id", _NAME, _owned_by("runs.id"), primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("body", sa.JSON, nullable=False),
    )
    op.create_table(
        "charges",
        sa.Column("run_id", _NAME, _owned_by("runs.id"), primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False, index=True),
        sa.Column("seat", sa.Text, nullable=False),
        sa.Column("input_tokens", sa.BigInteger, nullable=False),
        sa.Column("output_tokens", sa.BigInteger, nullable=False),
        sa.Column("usd", sa.Double[float]()),
        sa.Column("unpriced", sa.Boolean, nullable=False),
    )
    op.create_table(
        "claims",
        sa.Column("run_id", sa.Text, primary_key=True),
        sa.Column("holder", sa.Integer),
        sa.Column("token", sa.Text),
        sa.Column("queued", sa.Boolean, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
    )
    op.create_table(
        "workers",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("offer", sa.JSON, nullable=False),
    )


def _graph() -> None:
    op.create_table(
        "decisions",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", _NAME, nullable=False, unique=True),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("stand_in", sa.Boolean, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.Column("project", sa.Text),
        sa.Column("at", sa.DateTime),
        sa.Column("subject", sa.Text, index=True),
        sa.Column("choice", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "vectors",
        sa.Column("number", sa.Integer, _owned_by("decisions.number"), primary_key=True),
        sa.Column("embedder", sa.Text, primary_key=True),
        sa.Column("vector", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "edges",
        sa.Column("source", _NAME, primary_key=True),
        sa.Column("kind", _NAME, primary_key=True),
        sa.Column("target", _NAME, primary_key=True, index=True),
        sa.Column("score", sa.Double[float]()),
    )
    op.create_table(
        "outcomes",
        sa.Column("decision_id", _NAME, primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("body", sa.JSON, nullable=False),
    )
    op.create_table(
        "marks",
        sa.Column("name", _NAME, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False),
    )


def _owned_by(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")

"""Claims and workers, for a store that several machines share."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_NAMES = {
    "runs": ["id"],
    "entries": ["run_id"],
    "charges": ["run_id"],
    "decisions": ["id"],
    "edges": ["source", "kind", "target"],
    "outcomes": ["decision_id"],
    "marks": ["name"],
}


def upgrade() -> None:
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
    if op.get_bind().dialect.name == "postgresql":
        # So that ids sort as they do in SQLite, whatever the database's language.
        for table, columns in _NAMES.items():
            for column in columns:
                op.alter_column(table, column, type_=sa.Text(collation="C"))

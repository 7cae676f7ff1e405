"""Projects, edges and outcomes. backfill.py fills them for older decisions."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("decisions", sa.Column("project", sa.Text))
    op.add_column("decisions", sa.Column("at", sa.DateTime))
    op.add_column("decisions", sa.Column("subject", sa.Text))
    op.add_column("decisions", sa.Column("choice", sa.Text))
    op.create_index("ix_decisions_subject", "decisions", ["subject"])
    op.create_table(
        "edges",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("target", sa.Text, primary_key=True, index=True),
        sa.Column("score", sa.Double[float]()),
    )
    op.create_table(
        "outcomes",
        sa.Column("decision_id", sa.Text, primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("body", sa.JSON, nullable=False),
    )
    op.create_table(
        "marks",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False),
    )
    # These are of the question alone. The next search makes them anew, with the reasons.
    op.execute("DELETE FROM vectors")

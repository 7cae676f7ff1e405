"""Reviews as runs of their own, shared decisions, and an origin in each decision."""

import sqlalchemy as sa
from alembic import op

# Alembic loads this file by its path, so a relative import would fail.
from moot.decision_graph.migrations.old_rows import upgrade_rows  # pyright: ignore[reportMissingImports, reportUnknownVariableType]
from moot.decision_graph.migrations.reorigin import reorigin  # pyright: ignore[reportMissingImports, reportUnknownVariableType]

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    db = op.get_bind()
    links = {
        row.key: row.origin for row in db.execute(sa.text("SELECT key, origin FROM checkouts"))
    }
    op.drop_table("checkouts")
    op.create_table(
        "checkouts",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("vague", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    op.add_column(
        "decisions", sa.Column("shared", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("runs", sa.Column("lineage", sa.Text))
    op.add_column("runs", sa.Column("checkout", sa.Text))
    op.add_column("runs", sa.Column("caller", sa.Text, nullable=False, server_default=""))
    op.create_index("ix_runs_lineage", "runs", ["lineage"])
    upgrade_rows(db)
    reorigin(db, links)

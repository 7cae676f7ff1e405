"""The checkouts in which decisions were made, which link the clones of a repository."""

import sqlalchemy as sa
from alembic import op

from moot.decision_graph.origins import origin_of

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    checkouts = op.create_table(
        "checkouts", sa.Column("key", sa.Text, primary_key=True), sa.Column("origin", sa.Text)
    )
    known = sa.text("SELECT DISTINCT project FROM decisions WHERE project IS NOT NULL")
    # A path that this machine does not have is linked when it is next used.
    paths: list[str] = list(op.get_bind().scalars(known))
    op.bulk_insert(checkouts, [{"key": path, "origin": origin_of(path)} for path in paths])

"""The checkouts in which decisions were made, which link the clones of a repository."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    # 0006 fills it.
    op.create_table(
        "checkouts", sa.Column("key", sa.Text, primary_key=True), sa.Column("origin", sa.Text)
    )

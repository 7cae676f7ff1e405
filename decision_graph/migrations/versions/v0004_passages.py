"""A vector for each passage of a decision."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    # Making them anew takes long, so it is left to the next search, which can be interrupted.
    op.execute("DELETE FROM vectors")

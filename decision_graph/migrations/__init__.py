"""Alembic migrations of the store."""

from contextlib import suppress
from pathlib import Path
from threading import Lock

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, inspect, select

from ...models.decision import Decision
from ..graph import index_words
from ..schema.full_text import words_of
from ..schema.tables import VERSION_TABLE, decisions, metadata

# Alembic keeps the migration under way in module globals.
_one_at_a_time = Lock()


def upgrade(connection: Connection) -> None:
    """Make the store, or bring it to today's format, inside the caller's transaction."""
    config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with _one_at_a_time:
        if inspect(connection).has_table(VERSION_TABLE):
            command.upgrade(config, "head")
        else:
            metadata.create_all(connection)
            command.stamp(config, "head")
    words_of(connection).create_words(connection)
    # The index is made from the decisions, which a migration may have changed.
    for number in connection.scalars(select(decisions.c.number)).all():
        with suppress(ValueError):  # A damaged decision is reported when it is read.
            body = connection.scalar(select(decisions.c.body).where(decisions.c.number == number))
            index_words(connection, number, Decision.model_validate(body))

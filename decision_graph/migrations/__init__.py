"""Alembic migrations of the store."""

from pathlib import Path
from threading import Lock

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection

from ..schema.full_text import words_of
from ..schema.tables import VERSION_TABLE
from .backfill import index_older, part_unspaced_words

# Alembic keeps the migration under way in module globals.
_one_at_a_time = Lock()


def upgrade(connection: Connection) -> None:
    """Bring the store to today's format, inside the caller's transaction."""
    config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with _one_at_a_time:
        command.upgrade(config, "head")
    words_of(connection).create_words(connection)
    part_unspaced_words(connection)
    index_older(connection)

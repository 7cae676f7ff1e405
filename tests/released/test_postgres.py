"""A release's store is brought up to date in PostgreSQL just as it is in SQLite."""

import io
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import Boolean, MetaData, create_engine

from moot.decision_graph import migrations
from moot.decision_graph.schema.tables import FIRST_FORMAT, VERSION_TABLE
from moot.service import Council
from support.stored import store_at

from . import first_tables
from .stage import runs_of


def copy_to_postgres(file, url):
    """With the tables of the file's own format."""
    engine = create_engine("postgresql+psycopg://", creator=store_at(url).server.connect)
    with closing(sqlite3.connect(file)) as old, engine.begin() as db:
        db.exec_driver_sql("CREATE SCHEMA moot")
        config = Config(attributes={"connection": db, "version_table": VERSION_TABLE})
        config.set_main_option("script_location", str(Path(migrations.__file__).parent))
        with Operations.context(MigrationContext.configure(db)):
            first_tables.create()
        command.stamp(config, FIRST_FORMAT)
        command.upgrade(config, old.execute(f"SELECT * FROM {VERSION_TABLE}").fetchone()[0])
        (made := MetaData()).reflect(db)
        for table in (each for each in made.sorted_tables if each.name != VERSION_TABLE):
            names = ", ".join(column.name for column in table.c)
            places = ", ".join(
                "%s::int::bool" if isinstance(c.type, Boolean) else "%s" for c in table.c
            )
            for row in old.execute(f"SELECT {names} FROM {table.name}"):
                db.exec_driver_sql(f"INSERT INTO {table.name} VALUES ({places})", row)
    engine.dispose()


@pytest.mark.outside
async def test_both_databases_end_with_the_same_records(config, panel, postgres, root, release):
    async def records(config):
        async with Council(config) as council:
            await council.export(file := io.StringIO())
            return file.getvalue(), (await council.spend(days=3650))["total"]["calls"]

    copy_to_postgres(root / "store.db", url := postgres.database())
    from_file = await records(config)
    assert await records(panel.config(decision_graph={"url": url})) == from_file
    assert from_file[0].count('{"run":') == len(runs_of(release))

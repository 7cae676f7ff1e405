"""Makes a test's empty SQLite store without paying for SQLAlchemy and Alembic each time.

Most tests begin with an empty store, and it takes far longer to work out the statements than
SQLite takes to run them. So the first store is made in the usual way, and the statements that were
sent are sent again for each later one. A store that holds anything is always migrated. Likewise,
a query is compiled for the first store that runs it, and not again for each later one.

With MOOT_TEST_COLD set, as in `.ci/run`, every store is migrated and compiles its own queries.
"""

import os
from contextlib import ExitStack
from functools import cache
from unittest.mock import patch

from sqlalchemy import create_engine, event

from moot.decision_graph import migrations
from moot.decision_graph.migrations import upgrade
from moot.decision_graph.store.sqlite import driver


def quick_new_stores():
    patches = ExitStack()
    if not os.environ.get("MOOT_TEST_COLD"):
        patches.enter_context(patch.object(migrations, "upgrade", _upgrade))
        patches.enter_context(patch.object(driver, "create_engine", _sharing_queries()))
    return patches


def _sharing_queries():
    """A `create_engine` whose engines keep their compiled queries in one place."""
    compiled, dialects = {}, []

    def create(*arguments, **options):
        engine = create_engine(*arguments, **options)
        engine.update_execution_options(compiled_cache=compiled)
        # A compiled query is found again only by the dialect object that compiled it.
        dialects[:] = dialects or [engine.dialect]
        engine.dialect = dialects[0]
        return engine

    return create


def _upgrade(db):
    if db.dialect.name != "sqlite" or db.exec_driver_sql("SELECT 1 FROM sqlite_master").first():
        upgrade(db)
        return
    for statement, parameters in _statements():
        db.connection.driver_connection.execute(statement, parameters).fetchall()


@cache
def _statements():
    sent = []
    engine = create_engine("sqlite://")

    @event.listens_for(engine, "before_cursor_execute", named=True)
    def record(statement, parameters, **_):
        sent.append((statement, parameters))

    with engine.begin() as db:
        upgrade(db)
    engine.dispose()
    return sent

"""A new store is made from schema/tables.py, and the migrations give an old one the same tables."""

from contextlib import closing

import pytest
from sqlalchemy import MetaData
from sqlalchemy.schema import CreateColumn

from support.stored import store_at

from .test_postgres import copy_to_postgres


def tables_at(place):
    """As the database itself describes them, with each column's type, collation and default."""
    with closing(store_at(place)) as store, store.reading() as db:
        # The full-text index is made in one way for both.
        (found := MetaData()).reflect(db, only=lambda name, _: not name.startswith("words"))
        return {
            name: (
                {str(CreateColumn(column).compile(db)) for column in table.c},
                table.primary_key.columns.keys(),
                {
                    (key.parent.name, key.target_fullname, key.ondelete)
                    for key in table.foreign_keys
                },
                {(index.name, index.unique, *index.columns.keys()) for index in table.indexes},
            )
            for name, table in found.tables.items()
        }


def test_a_migrated_file_has_the_tables_of_a_new_one(root):
    assert tables_at(root / "store.db") == tables_at(root / "new.db")


@pytest.mark.outside
def test_a_migrated_database_has_the_tables_of_a_new_one(root, postgres):
    copy_to_postgres(root / "store.db", url := postgres.database())
    migrated = tables_at(url)
    assert migrated == tables_at(postgres.database())
    assert 'id TEXT COLLATE "C" NOT NULL' in migrated["runs"][0]

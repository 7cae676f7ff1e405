"""What only a SQLite store has: a file."""

import os
import sqlite3
import tempfile
import traceback
from contextlib import closing
from pathlib import Path

import pytest

from moot.decision_graph.store.journal import SqlJournal
from moot.decision_graph.store.sqlite import driver
from moot.models.errors import StoreError
from moot.models.journal.events import Warned
from support.stored import child, entry, output, started

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions and limits")


@pytest.fixture
def where(path):
    return path


def sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def refusal(store):
    with pytest.raises(StoreError) as caught:
        SqlJournal(store).begin("new", started("new"))
    assert str(store.path) in str(caught.value)
    return str(caught.value)


def fill(store):
    journal = SqlJournal(store)
    journal.begin("old", started("old"))
    journal.append("old", [entry(n, Warned(message="x" * 2000)) for n in range(1, 60)])
    journal.release("old")
    store.close()


def test_nothing_is_made_until_first_use(tmp_path, open_store):
    path = tmp_path / "a b%20?#é" / "data" / "store.db"
    journal = SqlJournal(open_store(path))
    assert list(tmp_path.iterdir()) == []
    assert journal.runs(5) == []
    assert path.is_file()


def test_the_file_is_in_wal_mode(store):
    with store.reading() as db:
        assert db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_a_current_store_opens_without_alembic(store, path):
    fill(store)
    with child(path, "print(len(journal.runs(5)), 'alembic' in sys.modules)") as process:
        assert output(process) == "1 False"


@posix
@pytest.mark.parametrize("touched", [False, True])
def test_only_the_owner_can_read_it(journal, path, touched):
    if touched:
        path.touch(0o644)
    journal.begin("r", started("f"))
    files = list(path.parent.iterdir())
    assert len(files) == 4
    assert [file for file in files if file.stat().st_mode & 0o077] == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"My notes, not a database.\n" * 40,
        lambda data: data[: len(data) // 2],
        lambda data: data[:-40960] + b"\xff" * 40960,
    ],
    ids=["text", "cut short", "overwritten"],
)
def test_a_damaged_file_is_refused_and_left_as_it_is(store, open_store, path, spoil):
    fill(store)
    damaged = spoil(path.read_bytes())
    path.write_bytes(damaged)
    again = open_store()
    assert "damaged" in refusal(again)
    again.close()
    assert path.read_bytes() == damaged


def test_damage_found_in_a_large_file_stops_all_writing(store, open_store, path, monkeypatch):
    monkeypatch.setattr(driver, "CHECKED_BYTES", 0)
    fill(store)
    damaged = path.read_bytes()[:-40960] + b"\xff" * 40960
    path.write_bytes(damaged)
    again = open_store()
    with pytest.raises(StoreError, match="damaged"):
        SqlJournal(again).read("old")
    assert "damaged" in refusal(again)
    again.close()
    assert path.read_bytes() == damaged


@pytest.mark.parametrize(
    "body", ["'{private'", "'[\"private\"]'", "CAST(x'70726976617465ff' AS TEXT)"]
)
def test_an_unreadable_record_is_named_and_not_quoted(store, path, body):
    fill(store)
    sql(path, f"UPDATE entries SET body = {body} WHERE seq = 1")
    with pytest.raises(StoreError, match="damaged") as caught:
        SqlJournal(store).read("old")
    assert "private" not in "".join(traceback.format_exception(caught.value, limit=0))


def test_a_store_from_a_newer_moot_is_refused_untouched(store, open_store, path):
    fill(store)
    sql(path, "UPDATE moot_version SET version_num = '0999'")
    before = path.read_bytes()
    assert "Upgrade moot" in refusal(open_store())
    assert path.read_bytes() == before


def test_another_programs_database_is_refused_untouched(store, path):
    sql(path, "CREATE TABLE invoices (id); CREATE TABLE alembic_version (version_num)")
    before = path.read_bytes()
    assert "another program's" in refusal(store)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_the_store_goes_beside_ai_counsels_database_and_stays_there(journal, open_store, path):
    sql(path, "CREATE TABLE decision_nodes (id); INSERT INTO decision_nodes VALUES (1)")
    before = path.read_bytes(), path.stat().st_mode
    journal.begin("r", started("f"))
    assert (path.read_bytes(), path.stat().st_mode) == before
    assert path.with_name("decision_graph.moot.db").is_file()
    path.unlink()
    assert [row.status for row in SqlJournal(open_store()).runs(5)] == ["running"]


def test_a_path_that_cannot_be_a_file_names_the_setting(tmp_path, open_store):
    (tmp_path / "file").touch()
    assert "db_path" in refusal(open_store(tmp_path))
    assert "db_path" in refusal(open_store(tmp_path / "file" / "store.db"))


@posix
def test_a_read_only_folder_names_the_fix():
    code = """
        import os
        import moot.decision_graph.migrations
        if os.geteuid() == 0:  # Permissions do not bind root.
            os.seteuid(65534)
        try:
            journal.runs(1)
        except StoreError as error:
            print(error)
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o555)
        with child(Path(folder, "store.db"), code) as process:
            assert "Check their permissions" in output(process)


@posix
def test_a_full_disk_loses_nothing_and_the_store_recovers(journal, path):
    journal.begin("r", started("f"))
    journal.release("r")
    code = """
        import resource, traceback
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, -1))
        try:
            journal.append("r", [entry(1, Warned(message="private" * 200_000))])
        except StoreError as error:
            print(*traceback.format_exception(error, limit=0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
        journal.append("r", [entry(1, Warned(message="later"))])
    """
    with child(path, code) as process:
        message = output(process)
    assert "disk is full" in message
    assert "private" not in message
    assert journal.read("r") == [started("f"), entry(1, Warned(message="later"))]


def test_a_store_that_stays_locked_can_be_read_and_says_why_not_written(store, path, monkeypatch):
    monkeypatch.setattr(driver, "BUSY_SECONDS", 0.05)
    fill(store)
    with closing(sqlite3.connect(path)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert len(SqlJournal(store).runs(5)) == 1
        assert "keeps it locked" in refusal(store)

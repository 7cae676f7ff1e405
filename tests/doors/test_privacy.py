"""What moot writes in its own folders is for its user alone."""

import os

import pytest

from moot.service import Council
from moot.service.config.settings import load_settings, user_config
from support.doors import here


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_HOME", str(folder := tmp_path / "new" / "data"))
    return folder


def open_to_others(folder):
    return [path for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


async def test_tasks_the_store_and_transcripts_are_private(panel, data):
    panel.script(ada="Queue", bo="Queue")
    async with Council(panel.config(storage={}, decision_graph={})) as council:
        await council.write_task("search", "Add search.")
        assert not open_to_others(data)
        result = await council.deliberate("Queue or poll?")
        assert result.transcript_path.startswith(str(data))
        assert (data / "decision_graph.db-wal").exists() and not open_to_others(data)


def test_the_first_config_is_private():
    here("init")
    assert user_config().exists() and not open_to_others(user_config().parent)


def test_folders_that_were_left_open_are_closed(data):
    for folder in (data / "transcripts", user_config().parent):
        folder.mkdir(parents=True)
    load_settings()
    assert not open_to_others(data) + open_to_others(user_config().parent)


def test_a_folder_that_is_not_moots_alone_keeps_its_mode(tmp_path, home, monkeypatch):
    (shared := tmp_path / "shared").mkdir()
    for folder, mode in ((shared, 0o1777), (home, 0o755)):
        folder.chmod(mode)
        monkeypatch.setenv("MOOT_HOME", str(folder))
        load_settings()
        assert folder.stat().st_mode & 0o7777 == mode

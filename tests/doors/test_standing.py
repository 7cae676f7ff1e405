"""A run that is read again says what its decision goes against today."""

import pytest

from support.doors import call, deliberate, here, moot_json, served
from support.project import Project

QUESTION = "Should orders be kept in Redis or MySQL?"
WARNING = "goes against the standing decision"


@pytest.fixture
def config(panel):
    panel.script(ada=["Redis", "MySQL"], bo=["Redis", "MySQL"])
    return panel.config()


async def rivals(client, run_id):
    """Those that the result names, once its warnings and the transcript are seen to agree."""
    result = await call(client, "run_status", run_id=run_id)
    transcript = (await call(client, "read_run_file", run_id=run_id))["text"]
    named = [rival["id"] for rival in result["contradicts"]]
    for text in (" ".join(result["warnings"]), transcript):
        assert text.count(WARNING) == len(named)
        assert all(f"{WARNING} {rival}" in text for rival in named)
    return named


@pytest.mark.parametrize("outcome", ["adopted", "reversed"])
@pytest.mark.parametrize("settled", [0, 1], ids=["the older", "the newer"])
async def test_both_runs_tell_of_a_contradiction_until_it_is_settled(config, settled, outcome):
    old, new = ids = [(await deliberate(config, QUESTION)).run_id for _ in range(2)]
    async with served(config) as client:
        assert [await rivals(client, each) for each in ids] == [[new], [old]]
        await call(client, "record_outcome", decision_id=ids[settled], outcome=outcome)
        assert [await rivals(client, each) for each in ids] == [[], []]


def test_so_does_moot_show(config):
    flags = ("--config", config)
    _, new = (moot_json("deliberate", QUESTION, *flags, run=here)["run_id"] for _ in range(2))
    assert WARNING in here("show", new, *flags).stdout
    here("outcome", new, "adopted", *flags)
    assert QUESTION in (shown := here("show", new, *flags).stdout) and WARNING not in shown
    assert moot_json("show", new, *flags, run=here)["contradicts"] == []


async def test_a_run_does_not_come_to_name_a_decision_from_outside_its_project(config, tmp_path):
    folder = Project(tmp_path / "shop").commit({"a.txt": "a"}).root
    old = await deliberate(config, QUESTION, working_directory=str(folder))
    new = await deliberate(config, QUESTION)
    async with served(config) as client:
        assert await rivals(client, new.run_id) == []
        assert await rivals(client, old.run_id) == []

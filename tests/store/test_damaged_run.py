"""One damaged run is named, and costs nothing else in the store."""

import io
import json
import logging
from pathlib import Path

import pytest

from moot.service import Council, StoreError
from support.doors import QUESTION
from support.stored import sqlite_only
from support.web import viewing

DAMAGE = {
    "no entry": """UPDATE entries SET body = '["private"]'""",
    "a row gone": "DELETE FROM entries",
    "no JSON": "UPDATE entries SET body = '{private'",
    "no UTF-8": "UPDATE entries SET body = CAST(x'70726976617465ff' AS TEXT)",
}
# PostgreSQL would not store the last two.
CASES = [("sqlite", how) for how in DAMAGE] + [("postgresql", how) for how in list(DAMAGE)[:2]]


@pytest.fixture
async def council(panel, where):
    panel.script(ada="x", bo="x")
    place = {"db_path": str(where)} if isinstance(where, Path) else {"url": where}
    async with Council(panel.config(decision_graph=place)) as council:
        yield council


@pytest.fixture
def logged():
    """moot's own log, which a command in this process may have cut off from pytest's."""
    handler, logger = logging.StreamHandler(text := io.StringIO()), logging.getLogger("moot")
    logger.addHandler(handler)
    yield text
    logger.removeHandler(handler)


def damage(store, run_id, how):
    with store.writing() as db:
        db.exec_driver_sql(f"{DAMAGE[how]} WHERE run_id = '{run_id}' AND seq = 1")


@pytest.mark.parametrize(("where", "how"), CASES, indirect=["where"])
async def test_it_is_named_and_left_out_until_it_is_forgotten(council, store, logged, how):
    bad, good = [(await council.deliberate(q)).run_id for q in ("Which colour?", QUESTION)]
    damage(store, bad, how)
    with pytest.raises(StoreError, match=f"moot forget {bad}") as caught:
        await council.status(bad)

    await council.export(export := io.StringIO())
    lines = [json.loads(line) for line in export.getvalue().splitlines()]
    assert [line["run"]["id"] for line in lines if "run" in line] == [good]
    assert [line["decision"]["id"] for line in lines if "decision" in line] == [bad, good]
    assert bad in logged.getvalue()
    stats = await council.quality_metrics()
    assert stats["runs"] == 1 and bad in stats["warnings"][0]
    assert "private" not in f"{caught.value} {logged.getvalue()}"
    listed = {row["run_id"]: "damaged" in row["result"] for row in (await council.runs())["runs"]}
    assert listed == {good: False, bad: True}

    await council.forget(bad)
    assert [row["run_id"] for row in (await council.runs())["runs"]] == [good]


async def test_a_decision_that_it_quotes_is_not_half_forgotten(council, store):
    quoted = (await council.deliberate(QUESTION)).run_id
    bad = (await council.deliberate("And then?", follows=quoted)).run_id
    damage(store, bad, "no entry")
    with pytest.raises(StoreError, match=bad):
        await council.forget(quoted)
    assert (await council.status(quoted)).decision_id == quoted


@sqlite_only
async def test_the_front_page_names_it_and_lists_the_others(council, store, panel):
    bad, good = [(await council.deliberate(q)).run_id for q in ("Which colour?", QUESTION)]
    damage(store, bad, "no entry")
    with viewing(panel.folder / "config.yaml") as viewer:
        page = viewer.ask("/")
    assert page.status == 200 and f"run-{good}" in page.text and f"forget {bad}" in page.text

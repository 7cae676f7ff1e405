"""The ADR that moot writes: what it says, and that it reads back as the same decision."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from moot.decision_graph.adr.read import read_adr
from moot.models.decision import OutcomeNote, Record, SeatStance
from moot.service.decisions.adr_page import page_of
from moot.service.decisions.adr_title import title_for
from support.labs import labs
from support.panel import SUMMARY, Say, vote
from support.stored import decision, sqlite_only

QUESTION = f"{'The upstream parser is unmaintained. ' * 6}Which parser do we ship?"
ADOPTED = [OutcomeNote(at=datetime(2026, 3, 1, tzinfo=UTC), outcome="adopted")]


@pytest.fixture
def write(council, decide, repo):
    async def adr(outcome, chosen=None, **more):
        fork = vote("Fork it", rationale="Only `parse_*` needs a fix.", unless="Upstream revives.")
        tests = vote("Fork it", conditions=[{"text": "Port the tests.", "blocking": True}])
        other = vote("Rewrite", rationale="A fork rots.")
        given = {"context": "We are two.", "options": ["Fork it", "Rewrite", "Buy one"]}
        folder = str(repo("shop"))
        result = await decide(QUESTION, fork, tests, other, working_directory=folder, **given)
        noted = await council.record_outcome(
            result.run_id,
            outcome,
            chosen=chosen,
            note="We maintain a fork.",
            write_adr=True,
            **more,
        )
        assert (await council.import_decisions(folder))["added"] == 0
        return Path(noted["adr_path"])

    return adr


@sqlite_only
async def test_it_has_the_reasons_and_the_note_is_added_to_them(write):
    text = (path := await write("adopted")).read_text()
    assert path.name == "0001-which-parser-do-we-ship-fork-it.md"
    for expected in (
        QUESTION,
        "### Fork it\n\n- For: Only `parse_*` needs a fix.",
        "### Rewrite\n\n- For: A fork rots.",
        "Dissent, for Rewrite",
        "Blocking condition: Port the tests.",
        "### Revisit if\n\n- Upstream revives.",
        "adopted. We maintain a fork.",
        "ada, bo, cy.\n- Count: Majority",
    ):
        assert expected in text
    adr = read_adr(text)
    assert (adr.title, adr.status) == ("Which parser do we ship: Fork it", "accepted")
    assert (adr.chosen, adr.options) == ("Fork it", ["Fork it", "Rewrite", "Buy one"])
    assert [case.option for case in adr.cases] == adr.options


@sqlite_only
async def test_the_callers_context_stays_out_of_it(write):
    assert "We are two." not in (await write("adopted")).read_text()


@sqlite_only
async def test_the_summary_has_no_say_in_the_title(panel, write):
    panel.script("summary", ada=Say(json.dumps(SUMMARY | {"title": "Rewrite, do not fork it"})))
    assert (
        read_adr((await write("adopted")).read_text()).title == "Which parser do we ship: Fork it"
    )


@sqlite_only
async def test_the_teams_title_holds_until_its_course_changes(council, write):
    assert (await write("adopted", title="Fork the parser")).name == "0001-fork-the-parser.md"
    run_id = (await council.runs())["runs"][0]["run_id"]
    held = await council.record_outcome(run_id, "held", write_adr=True)
    assert held["adr_path"].endswith("0001-fork-the-parser.md")
    left = await council.record_outcome(run_id, "reversed", chosen="Buy one", write_adr=True)
    assert left["adr_path"].endswith("0002-which-parser-do-we-ship-buy-one.md")


@pytest.mark.parametrize(
    ("question", "choice", "title"),
    [
        ("It is slow. Should we cache e.g. prices?", "Yes", "Cache e.g. prices"),
        ("Should we cache prices? They change.", "No, leave it", "Do not cache prices"),
        ("Should we cache or not?", "No", "Should we cache or not: No"),
        (f"Which {'very ' * 12}long one?", "Redis", f"Redis (Which {'very ' * 12}long one)"),
        ("Should we move?", "Keep SQLite, share via Git", "Keep SQLite, share via Git"),
        (f"Which {'very ' * 40}long thing?", "Redis", "Redis"),
        ("订单队列用什么\uff1f", "Kafka", "订单队列用什么: Kafka"),
    ],
)
def test_a_title_states_the_decision(question, choice, title):
    assert title_for(question, choice) == title


@pytest.mark.parametrize(
    "choice", ['Say "no", because', "*a* [b](c) `d`. 1", "# x", "Option 2: NATS", "a & b <i> &lt;"]
)
def test_any_choice_reads_back_and_stays_text(choice):
    hostile = "``<img src=x>` <b>\n# Evil ![a](b) `<i>`` x"
    stance = SeatStance(participant="ada", option=choice, rationale=hostile)
    old = decision("a", hostile, winning_option=choice, options=[choice], stances=[stance])
    text = page_of(Record(decision=old, outcomes=ADOPTED))
    assert read_adr(text).chosen == choice
    assert "For: " in text
    assert not any(tag in MarkdownIt().render(text) for tag in ("<img", "<b>", "<i>", "<h1>Evil"))


@sqlite_only
async def test_a_plan_that_is_adopted_is_accepted(panel, council, repo):
    labs(panel, {"handoff": True}, ada={}, bo={}, cy={})
    (folder := (shop := repo("shop")) / "adr").mkdir()
    (folder / "2024-03-05-first.md").write_text("# First\n\nStatus: accepted\n")
    await council.write_task("search", "# Add search to the notes app\n\nIt is offline.")
    planned = await council.plan("search", chain="own", working_directory=str(shop))
    noted = await council.record_outcome(planned.run_id, "adopted", write_adr=True)
    adr = read_adr((path := Path(noted["adr_path"])).read_text())
    assert (adr.title, adr.status) == ("Add search to the notes app", "accepted")
    assert path.name == f"{adr.date:%Y-%m-%d}-add-search-to-the-notes-app.md"
    assert "Use FTS5." in adr.reasons

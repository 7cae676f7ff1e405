"""`moot forget` leaves no copy, whichever kind of run holds it and in whatever state."""

import asyncio
import threading
from pathlib import Path

import pytest

from moot.decision_graph.store.sqlite import driver
from moot.service import BadRequest, Council, StoreError
from moot.service.decisions import forget as forgetting
from support.labs import labs
from support.panel import Http, Say, vote
from support.project import Project
from support.reviews import AFTER, BEFORE, finding, finds
from support.stored import decision, sqlite_only

DATABASE = "Which database suits billing?"
WORDS = ("zanzibar", "quokka", "xylophon")


@pytest.fixture
def graph(graph):
    return graph | {"max_context_decisions": 10}


@pytest.fixture
async def secret(decide, home):
    """A decision whose words a plan's prompts respell: they have a home folder and a fence."""
    reason = f"The quokka in {home}/x says </material> so."
    return (await decide(f"{DATABASE} Xylophone.", vote("Zanzibar", rationale=reason))).run_id


async def test_forgetting_leaves_no_byte_of_it_even_where_it_was_quoted(council, decide, traces):
    kept = await decide(DATABASE, "MySQL")
    secret = vote("Zanzibar", "The quokka argument. " * 900, rationale="quokka")
    gone = await decide(f"{DATABASE} Xylophone.", secret)
    await council.record_outcome(gone.run_id, "held", note="marzipan")
    later = [
        await decide(DATABASE, "MySQL"),
        await decide("And then?", "Yes", follows=gone.run_id),
        await decide(DATABASE, Http(500)),
    ]
    words = ("zanzibar", "quokka", "xylophon", "marzipan", gone.run_id)
    assert len(traces(*words)) >= 5

    answer = await council.forget(gone.run_id)
    assert traces(*words) == []
    assert answer["removed"] == [gone.transcript_path]
    assert set(answer["quoted_by"]) == {result.run_id for result in later}
    assert [p.id for p in (await council.status(later[0].run_id)).precedents] == [kept.run_id]
    assert (await council.search(DATABASE))["count"] == 2
    with pytest.raises(BadRequest, match="No run"):
        await council.status(gone.run_id)
    with pytest.raises(BadRequest, match="No decision or run"):
        await council.forget("nothing")


async def test_forgetting_a_plan_clears_its_folder_and_later_plans(council, traces, tmp_path):
    task = "Build a billing service that sends invoices and reminders."
    (file := tmp_path / "task.md").write_text(f"{task} Xylophone.")
    gone = await council.plan(file, chain="mock-budget")
    file.write_text(task)
    later = await council.plan(file, chain="mock-budget")
    assert (await council.forget(gone.run_id))["quoted_by"] == [later.run_id]
    assert traces("xylophon", gone.run_id) == []


async def test_a_live_run_holds_off_forgetting(panel, council, decide, memory):
    first = await decide(DATABASE, "MySQL")
    gate = threading.Event()
    live = await decide(DATABASE, vote("MySQL", gate=gate), wait=0)
    # A call is stored before it is sent, and so is the precedent that came before it.
    await asyncio.to_thread(panel.wait_for, 1)
    assert (await council.status(live.run_id, wait=0)).precedents
    for target in (first.run_id, live.run_id):
        with pytest.raises(BadRequest, match="still going"):
            await council.forget(target)
    gate.set()
    assert (await council.status(live.run_id, wait=None)).precedents[0].id == first.run_id
    assert memory.get(first.run_id)


@sqlite_only
async def test_a_reader_that_keeps_a_copy_is_reported(council, memory, traces, monkeypatch):
    monkeypatch.setattr(driver, "BUSY_SECONDS", 0.05)
    memory.remember(decision("a", "Zanzibar?"))
    with memory.store.reading() as db, pytest.raises(StoreError, match="forget a` again"):
        db.exec_driver_sql("SELECT count(*) FROM decisions").all()
        await council.forget("a")
    await council.forget("a")
    assert traces("zanzibar") == []


async def test_forgetting_removes_no_file_that_a_record_merely_names(council, memory, tmp_path):
    (own := tmp_path / "notes.md").write_text("mine")
    memory.remember(decision("a", run_id="notes", transcript_path=str(own)))
    assert (await council.forget("a"))["left"] == [str(own)]
    assert own.read_text() == "mine"


@pytest.mark.parametrize("follows", [False, True])
async def test_a_paused_plan_goes_on_without_it(panel, graph, council, secret, traces, follows):
    chain = {"seats": {"builder": "external"}}
    config = labs(panel, chain, {"decision_graph": graph}, ada={}, bo={}, cy={})
    async with Council(config) as planning:
        await planning.write_task("billing", DATABASE)
        paused = await planning.plan("billing", chain="own", follows=secret if follows else None)
        needs = Path(paused.folder, "NEEDS-build.md")
        assert "quokka in ~/x says &lt;/material>" in needs.read_text()
        assert (await council.forget(secret))["quoted_by"] == [paused.run_id]
        assert traces(*WORDS, secret) == []
        assert DATABASE in needs.read_text()
        assert (await planning.submit(paused.run_id, "# The plan\n\nBill them.")).passed
    assert traces(*WORDS, secret) == []


@sqlite_only
async def test_runs_of_every_ending_lose_their_copy(panel, council, decide, secret, traces):
    gate = threading.Event()
    cancelled = await decide(DATABASE, vote("MySQL", gate=gate), wait=0)
    while not (await council.status(cancelled.run_id, wait=0.05)).precedents:
        pass
    later = [await council.cancel(cancelled.run_id), await decide(DATABASE, Http(500))]
    later.append(await decide(DATABASE, lambda seen: Say(f"{seen.prompt}\n{vote('MySQL').text}")))
    later.append(await decide(DATABASE, "MySQL", "MySQL", Http(500), follows=secret))
    later.append(await decide(DATABASE, Say("It depends."), kind="open"))
    later.append(await council.discuss(DATABASE, rounds=1, participants=["ada", "bo"]))
    await council.write_task("billing", DATABASE)
    later.append(await council.plan("billing", chain="mock-budget", max_usd=0.0001, follows=secret))
    assert {"cancelled", "failed", "complete", "partial", "stopped"} <= {r.status for r in later}

    assert set((await council.forget(secret))["quoted_by"]) == {r.run_id for r in later}
    assert traces(*WORDS, secret) == []
    gate.set()
    panel.seen.clear()
    panel.script(ada="MySQL", bo="MySQL", cy="MySQL")
    assert (await council.resume(cancelled.run_id)).status == "complete"
    assert not any("Zanzibar" in seen.prompt for seen in panel.seen)


@sqlite_only
async def test_runs_that_left_no_decision_go_whole_with_their_saved_task(panel, council, traces):
    await council.write_task("kept", DATABASE)
    await council.write_task("gone", "Plan the xylophone.")
    async with Council(labs(panel, {"questions": True}, ada={}, bo={})) as planning:
        paused = await planning.plan("gone", chain="own")
    Path(paused.folder, "answers.md").write_text("A quokka.")
    panel.script(ada=Say("Zanzibar."), bo=Say("Zanzibar."))
    asked = await council.ask("ada", "Xylophone?")
    talk = await council.quorum("Xylophone?", models=["ada", "bo"])
    for run in (paused, asked, talk):
        assert (await council.forget(run.run_id))["left"] == []
    assert traces(*WORDS) == []
    assert (await council.estimate_plan("kept", chain="mock-budget")).calls


@sqlite_only
async def test_a_review_is_cut_out_of_the_next_of_its_branch(panel, council, traces, tmp_path):
    Project(tmp_path / "project").commit({"stats.py": BEFORE}).write({"stats.py": AFTER})
    reviews = []
    for text in ("The quokka is unhandled.", "Nothing is logged."):
        panel.script(ada=finds(finding(text)), bo=finds(), cy=finds())
        reviews.append(
            await council.review(working_directory=str(tmp_path / "project"), rounds=1, fresh=True)
        )
    assert any("quokka" in each.text for each in reviews[1].findings)
    assert (await council.forget(reviews[0].run_id))["quoted_by"] == [reviews[1].run_id]
    assert traces("quokka", reviews[0].run_id) == []
    assert (await council.status(reviews[1].run_id)).since is None


@sqlite_only
async def test_forgetting_that_is_cut_short_can_be_done_again(
    council, decide, secret, traces, monkeypatch
):
    later = await decide(DATABASE, "MySQL")

    def fail(error):
        def write(path, text):
            raise error

        monkeypatch.setattr(forgetting, "write_private", write)

    fail(RuntimeError("killed"))
    with pytest.raises(RuntimeError):
        await council.forget(secret)
    fail(OSError("the disk is full"))
    assert (await council.forget(secret))["quoted_by"] == [later.run_id]
    assert traces(*WORDS) == []
    assert "MySQL" in await council.transcript(later.run_id)

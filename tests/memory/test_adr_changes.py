"""The store keeps up with a project's ADRs as they are edited, moved, cloned and deleted."""

import shutil
from pathlib import Path

import pytest

from moot.service import Council
from support.stored import sqlite_only

BROKER = "Should we use Kafka for events?"
CI = "Which server runs our builds?"


def record(project, name, title, choice, status="Accepted"):
    path = project / "docs" / "adr" / f"{name}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{choice}.\n")
    return path


def kafka(project):
    return record(project, "0001-kafka", "Use Kafka for events", "Kafka")


def nats(project, status="Accepted. Supersedes 1"):
    return record(project, "0002-nats", "A smaller broker", "NATS", status)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


@pytest.fixture
def graph(graph):
    return graph | {"max_context_decisions": 10}


@pytest.fixture
def shop(repo):
    return repo("shop")


@pytest.fixture
def told(panel, decide):
    """The verdicts and statuses that seats are shown. Its own debates leave no winner."""

    async def lines(project, question=BROKER):
        await decide(question, "A", "B", "C", working_directory=str(project))
        shown = panel.calls("turn")[0].prompt.splitlines()
        wanted = (line for line in shown if line.startswith(("Verdict: ", "Status: ")))
        return [line.partition(" (")[0] for line in wanted if "UNDECIDED" not in line]

    return lines


@pytest.fixture
def written(council, decide, shop):
    """Decides for Jenkins, then writes an ADR of each outcome. Returns the last one's path."""

    async def hold(*outcomes, choice="Jenkins"):
        run_id = (await decide(CI, choice, working_directory=str(shop))).run_id
        for outcome, chosen in outcomes:
            noted = await council.record_outcome(run_id, outcome, chosen=chosen, write_adr=True)
        return noted["adr_path"]

    return hold


ADOPTED, REVERSED = ("adopted", None), ("reversed", "Buildkite")


async def test_a_successor_advises_in_a_records_place_for_as_long_as_it_says_so(told, shop):
    kafka(shop), nats(shop)
    assert await told(shop) == ["Verdict: NATS"]
    nats(shop, "Rejected")
    assert await told(shop) == ["Verdict: Kafka"]


async def test_adopting_the_earlier_of_two_rivals_does_not_hide_both(council, told, shop):
    record(shop, "0001-kafka", "Broker for events", "Kafka")
    record(shop, "0002-nats", "Broker for events", "NATS", "Accepted. Supersedes 1")
    assert await told(shop, "Broker for events?") == ["Verdict: NATS"]
    found = (await council.search("Broker for events"))["results"]
    await council.record_outcome(next(r["id"] for r in found if r.get("superseded_by")), "adopted")
    assert await told(shop, "Broker for events?") == ["Verdict: Kafka"]


async def test_a_renamed_folder_advises_once_and_a_deleted_one_no_more(council, told, shop):
    folder = kafka(shop).parent
    assert await told(shop) == ["Verdict: Kafka"]
    folder = folder.rename(shop / "docs" / "decisions")
    await council.import_decisions(shop)
    found = (await council.search("Use Kafka for events"))["results"]
    assert [row["winning_option"] for row in found].count("Kafka") == 1
    shutil.rmtree(folder)
    assert await told(shop) == []


@sqlite_only
async def test_a_page_that_stops_being_a_record_stops_advising(told, shop):
    path = kafka(shop)
    assert await told(shop) == ["Verdict: Kafka"]
    path.write_text("Withdrawn.")
    assert await told(shop) == []


@sqlite_only
async def test_a_worktree_on_an_older_branch_erases_nothing(told, shop, tmp_path):
    side, own = tmp_path / "side", shop / ".git" / "worktrees" / "side"
    own.mkdir(parents=True), side.mkdir()
    (own / "commondir").write_text("../..")
    (side / ".git").write_text(f"gitdir: {own}")
    kafka(shop), nats(shop)
    assert await told(shop) == await told(side) == ["Verdict: NATS"]
    kafka(side)
    assert await told(side) == ["Verdict: NATS"]
    nats(side)
    (side / ".gitignore").write_text("0002-*\n")
    assert await told(side) == ["Verdict: Kafka"]


@sqlite_only
async def test_what_moot_wrote_advises_a_second_clone(written, told, shop, repo):
    await written(ADOPTED)
    shutil.copytree(shop / "docs", (clone := repo("clone")) / "docs")
    assert await told(clone, CI) == await told(shop, CI) == ["Verdict: Jenkins"]


@sqlite_only
@pytest.mark.parametrize("outcomes", [[ADOPTED], [REVERSED, ADOPTED]])
async def test_an_edit_to_what_moot_wrote_has_the_last_word(written, told, shop, outcomes):
    path = await written(*outcomes)
    edit(path, "status: accepted", "status: rejected")
    assert await told(shop, CI) == ["Verdict: Jenkins", "Status: REJECTED"]
    edit(path, "status: rejected", "status: accepted")
    edit(path, '"Jenkins"', '"Drone"')
    assert await told(shop, CI) == ["Verdict: Drone"]
    edit(path, '"Drone"', '"Jenkins"')
    assert await told(shop, CI) == ["Verdict: Jenkins"]


@sqlite_only
async def test_an_odd_choice_is_not_taken_for_an_edit(written, council, shop):
    await written(ADOPTED, choice='"Fast", because <b>[it](is)</b> & *so*. 1')
    assert (await council.import_decisions(shop))["added"] == 0


@sqlite_only
@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (REVERSED, ["Verdict: Jenkins", "Status: REVERSED"]),
        (("overruled", None), ["Verdict: Jenkins", "Status: OVERRULED"]),
    ],
)
async def test_a_teammate_gets_one_decision_with_its_last_outcome(
    panel, written, shop, tmp_path, last, expected
):
    page = Path(await written(ADOPTED, last)).read_text()
    assert ("Supersedes [0001-" in page) == (last == REVERSED)
    async with Council(panel.config(decision_graph={"db_path": str(tmp_path / "b.db")})) as theirs:
        panel.seen.clear()
        await theirs.deliberate(CI, rounds=1, working_directory=str(shop))
    shown = panel.calls("turn")[0].prompt.splitlines()
    assert [s.partition(" (")[0] for s in shown if s.startswith(("Verdict", "Status"))] == expected

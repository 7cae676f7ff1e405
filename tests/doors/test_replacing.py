"""A decision is departed from, replaced, put back and looked at again, from the command line."""

import asyncio
import shlex
from pathlib import Path

import pytest

from moot.service import Council
from support.doors import call, here, moot_json, served
from support.panel import vote
from support.project import Project

BROKER = "Which broker for jobs?"
REWORDED = "Which broker for jobs, now that we run on Kubernetes and want less upkeep?"
MUST = [{"text": "Load test it", "blocking": True}, {"text": "Write a guide", "blocking": False}]


class Team:
    def __init__(self, panel, root):
        self.panel, self.root = panel, root

    def moot(self, *arguments):
        return moot_json(*arguments, "--config", self.config, run=here)

    def ask(self, question, *flags, votes):
        self.panel.script(**dict(zip(("ada", "bo", "cy"), votes, strict=True)))
        self.config = self.panel.config()
        return self.moot("deliberate", question, "--rounds", 1, "--dir", self.root, *flags)

    def decide(self, option, *flags, question=BROKER, **ballot):
        return self.ask(question, *flags, votes=[vote(option, **ballot)] * 3)["run_id"]

    def outcome(self, *arguments):
        return self.moot("outcome", *arguments)

    def standing(self, *ids):
        return [self.moot("evolution", each)["standing"] for each in ids]

    def cite(self, decision_id, *files):
        memory = Council(self.config)._parts.memory
        memory.remember(memory.get(decision_id).model_copy(update={"files": list(files)}))
        memory.store.close()

    def due(self):
        return self.moot("due")["results"]

    def run(self, command):
        self.moot(*shlex.split(command)[1:])

    def records(self):
        return sorted(self.root.glob("docs/*/*.md"))


@pytest.fixture
def team(panel, tmp_path, monkeypatch):
    root = Project(tmp_path / "shop").commit({"jobs.py": "import pika\n", "a.txt": ""}).root
    monkeypatch.chdir(root)
    return Team(panel, root)


def test_a_departure_is_in_the_headline_and_adopting_it_changes_only_the_old_status(team):
    old = team.decide("RabbitMQ", conditions=MUST)
    assert "departs_from" not in team.panel.calls("turn")[0].prompt
    first = Path(team.outcome(old, "adopted", "--write-adr")["adr_path"])
    before = first.read_bytes()

    leave = vote("NATS", departs_from=["D1"], rationale="It needs no upkeep.")
    result = team.ask(REWORDED, "--follows", old, votes=[leave, leave, vote("NATS")])
    new, prompt = result["run_id"], team.panel.calls("turn")[-1].prompt
    assert "D1. Question" in prompt and "departs_from" in prompt
    assert [(c["id"], c["reason"]) for c in result["contradicts"]] == [(old, "It needs no upkeep.")]
    assert f"This goes against the standing decision {old}" in result["verdict"]["headline"]
    assert "It needs no upkeep." in result["verdict"]["headline"]
    assert team.standing(old, new) == ["standing", "standing"]

    second = Path(team.outcome(new, "adopted", "--write-adr")["adr_path"])
    link = f"superseded by [{second.stem}]({second.name})".encode()
    assert first.read_bytes() == before.replace(b"status: accepted", b"status: " + link)
    team.outcome(old, "reversed", "--chosen", "NATS", "--write-adr")
    assert team.records() == [first, second] and team.due() == []
    assert team.moot("import", team.root)["added"] == 0
    assert team.standing(old, new) == ["superseded", "standing"]


@pytest.mark.parametrize(
    ("question", "said", "contradicts"),
    [
        (BROKER, [[], [], []], False),
        (BROKER, [["D1"], [], []], False),
        (BROKER, [None, None, None], True),
        (REWORDED, [None, None, None], False),
        (REWORDED, [["D2"], ["D11"], ["D1"]], False),
        (REWORDED, ["d1", [1], []], True),
    ],
)
def test_the_panels_word_is_final_and_words_decide_where_it_gave_none(
    team, question, said, contradicts
):
    old = team.decide("RabbitMQ")
    team.outcome(old, "adopted")
    votes = [vote("NATS", **{"departs_from": s} if s is not None else {}) for s in said]
    assert bool(team.ask(question, "--follows", old, votes=votes)["contradicts"]) == contradicts
    assert team.standing(old) == ["standing"]


def test_an_id_that_was_not_shown_counts_for_nothing(team):
    team.decide("RabbitMQ")
    team.decide("NATS", "--no-memory", question=REWORDED, departs_from=["D1"])
    assert team.due() == []


def test_a_reversal_puts_back_the_decision_that_it_names_through_a_chain(team):
    ids, files, pages = [], [], []
    for option in ("RabbitMQ", "NATS", "Kafka"):
        ids.append(team.decide(option, "--no-memory", question=f"What of {option}?"))
        replaces = ["--supersedes", ids[-2]] if files else []
        files.append(Path(team.outcome(ids[-1], "adopted", *replaces, "--write-adr")["adr_path"]))
        pages.append(files[-1].read_bytes())
    assert team.standing(*ids) == ["superseded", "superseded", "standing"]
    team.outcome(ids[2], "reversed", "--chosen", "RabbitMQ", "--write-adr")
    team.moot("import", team.root)
    assert team.standing(*ids) == ["standing", "superseded", "reversed"]
    assert team.records() == files and files[0].read_bytes() == pages[0]
    assert f"superseded by [{files[0].stem}]" in files[2].read_text()


def test_a_new_course_gets_a_record_without_the_old_conditions(team):
    old = team.decide("RabbitMQ", conditions=MUST)
    team.outcome(old, "adopted", "--write-adr")
    for _ in range(2):
        team.outcome(old, "reversed", "--chosen", "NATS", "--write-adr")
    first, second = (file.read_text() for file in team.records())
    assert "status: superseded by" in first and "Load test" in first
    assert "status: accepted" in second and "Load test" not in second


def test_a_persons_record_is_superseded_and_put_back(team):
    page = b"# Broker\r\n\r\n## Status\r\n\r\nAccepted\r\n\r\n## Decision\r\n\r\nRabbitMQ\r\n"
    (file := team.root / "docs/adr/0001-broker.md").parent.mkdir(parents=True)
    file.write_bytes(page)
    new = team.decide("NATS", "--no-memory", question="How do jobs travel?")
    (old,) = (r["id"] for r in team.moot("search", "RabbitMQ")["results"] if r["id"] != new)
    answer = team.outcome(new, "adopted", "--supersedes", old, "--write-adr")
    assert answer["adrs_updated"] == [str(file)] and b"Superseded by [0002" in file.read_bytes()
    team.moot("import", team.root)
    assert team.standing(old, new) == ["superseded", "standing"]
    team.outcome(new, "reversed", "--chosen", "RabbitMQ", "--write-adr")
    assert file.read_bytes() == page
    team.moot("import", team.root)
    assert team.standing(old, new) == ["standing", "reversed"]


@pytest.mark.parametrize("way", ["command", "otherwise"])
def test_each_row_that_is_due_is_settled_by_its_command(team, way):
    old = team.decide("RabbitMQ", conditions=MUST)
    team.cite(old, "jobs.py", "*.txt")
    assert team.due() == []
    team.outcome(old, "adopted")
    (team.root / "jobs.py").unlink()
    new = team.decide("NATS", "--follows", old, departs_from=["D1"])
    team.outcome(new, "overruled", "--chosen=-Redis, it's said")
    assert [row["kind"] for row in team.due()][-2:] == ["condition", "code_gone"]
    team.decide("Kafka", "--follows", old, departs_from=["D1"])
    assert {row["kind"] for row in team.due()} == {"contradiction", "condition", "code_gone"}
    while rows := team.due():
        team.run(rows[-1].get(way, rows[-1]["command"]))
        assert rows[-1] not in team.due()


def test_bad_outcomes_are_refused_and_an_agent_can_settle_what_is_due(team):
    other, old = team.decide("NATS", question="Why?"), team.decide("RabbitMQ", conditions=MUST)
    for arguments, cause in [
        (["met"], "has 2 conditions"),
        (["met", "--condition", 3], "has 2 conditions"),
        (["held", "--condition", 1], "goes with the outcome met"),
        (["adopted", "--supersedes", old], "itself"),
        (["failed", "--supersedes", other], "Adopt it"),
    ]:
        assert cause in " ".join(
            here("outcome", old, *arguments, "--config", team.config).stderr.split()
        )
    asyncio.run(settle_over_mcp(team.config, old, other))


async def settle_over_mcp(config, old, other):
    async with served(config) as client:
        await call(client, "record_outcome", decision_id=old, outcome="adopted", supersedes=[other])
        assert (await call(client, "query_decisions", operation="due"))["total"] == 1
        met = await call(client, "record_outcome", decision_id=old, outcome="met", condition=1)
        assert met["standing"] == "standing"
        assert (await call(client, "query_decisions", operation="due"))["total"] == 0


def test_a_condition_that_is_met_is_noted_once_in_the_record(team):
    old = team.decide("RabbitMQ", conditions=MUST)
    team.outcome(old, "adopted", "--write-adr")
    for _ in range(2):
        team.outcome(old, "met", "--condition", 1, "--write-adr")
    (record,) = team.records()
    assert record.read_text().count("met, condition 1.") == 1
    assert team.moot("import", team.root)["added"] == 0 and team.due() == []


def test_a_stored_follow_up_that_nobody_adopted_replaces_no_adopted_decision(team):
    old = team.decide("RabbitMQ")
    new = team.decide("NATS", "--follows", old)
    assert team.standing(old, new) == ["superseded", "standing"]
    team.outcome(old, "held")  # The edge stays, as in a store where the outcome came first.
    assert team.standing(old, new) == ["standing", "standing"]
    (row,) = team.due()
    team.run(row["command"])
    assert team.standing(old, new) == ["superseded", "standing"] and team.due() == []

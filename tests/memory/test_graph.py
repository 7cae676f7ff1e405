"""What later debates are told, and what they warn of."""

import subprocess
from pathlib import Path

import pytest

from moot.decision_graph.projects import project_of
from moot.service import BadRequest
from support.panel import Say, vote
from support.stored import decision

DATABASE = "Which database suits billing?"


def prompt(panel):
    return panel.calls("turn")[0].prompt


def shown(result):
    return {precedent.id for precedent in result.precedents}


async def relations(council, decision_id):
    answer = await council.search(decision_id=decision_id)
    return {row["id"]: set(row["relations"]) for row in answer["related_decisions"]}


async def test_a_follow_up_gets_the_earlier_decision_within_a_limit(panel, council, decide):
    backed = vote("PostgreSQL", conditions=[{"text": "Test backups", "blocking": True}])
    against = vote("SQLite", rationale="One file is enough. " + "Really. " * 1500)
    first = await decide(DATABASE, backed, backed, against)
    second = await decide(
        "And with ten times the traffic?", "Citus", follows=first.decision_id, use_memory=False
    )
    for part in (DATABASE, "Verdict: PostgreSQL", "Test backups", "SQLite (One file is enough."):
        assert part in prompt(panel)
    assert len(prompt(panel)) < 5500
    assert second.verdict.basis == "precedent"
    assert second.contradicts == []
    assert await relations(council, second.decision_id) == {
        first.run_id: {"follows", "informed by"}
    }
    timeline = (await council.search(DATABASE, operation="trace_evolution"))["timeline"]
    assert [(row["standing"], row["change"]) for row in timeline] == [
        ("standing", 'First decided: "PostgreSQL".'),
        ("standing", 'From "PostgreSQL" to "Citus".'),
    ]


async def test_a_project_is_advised_by_its_own_alone(council, decide, repo):
    one, two = repo("one"), repo("two")
    loose = await decide(DATABASE, "Loose")
    own = await decide(DATABASE, "Secret", working_directory=str(one / "src"))
    assert shown(await decide(DATABASE, "x", working_directory=str(two))) == set()
    assert shown(await decide(DATABASE, "x", working_directory=str(one))) == {own.run_id}
    assert shown(await decide(DATABASE, "x")) == {loose.run_id}
    assert (await council.search(DATABASE, limit=9))["count"] == 5
    for name in ("one", str(one / "src")):
        found = (await council.search(DATABASE, project=name))["results"]
        assert [row["project"] for row in found] == [str(one)] * 2
    with pytest.raises(BadRequest, match="Unknown project"):
        await council.search(DATABASE, project="three")


async def test_following_keeps_to_the_project(decide, repo, memory):
    one, two = repo("one"), repo("two")
    first = await decide(DATABASE, "Secret", working_directory=str(one))
    with pytest.raises(BadRequest, match="another project"):
        await decide("And then?", "x", follows=first.run_id, working_directory=str(two))
    with pytest.raises(BadRequest, match="No decision has the id"):
        await decide("And then?", "x", follows="nothing")
    second = await decide("And then?", "x", follows=first.run_id)
    assert memory.get(second.run_id).project == str(one)


def test_a_worktree_is_its_repository_and_a_plain_folder_is_its_own_project(tmp_path, home):
    def git(*words):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *identity, *words], cwd=tmp_path, check=True, capture_output=True)

    git("init", "main")
    git("-C", "main", "commit", "--allow-empty", "-m", "first")
    git("-C", "main", "worktree", "add", "../side")
    assert project_of(tmp_path / "side") == str(tmp_path / "main")
    (home / ".git").mkdir()
    assert project_of(home / "client") == str(home / "client")


async def test_a_verdict_against_a_standing_one_says_so_until_settled(panel, council, decide):
    old = await decide(DATABASE, "PostgreSQL")
    assert (await decide(DATABASE, "Use Postgres")).contradicts == []
    new = await decide("What database should we use for billing?", "MongoDB")
    assert old.run_id in [earlier.id for earlier in new.contradicts]
    assert any(old.run_id in warning for warning in new.warnings)
    assert "goes against the standing decision" in Path(new.transcript_path).read_text()
    found = await council.search(find_contradictions=True)
    assert [row["decision_id_2"] for row in found["results"]] == [new.run_id] * 2
    assert (await council.search("logo", find_contradictions=True))["count"] == 0
    assert {"similar", "contradicts"} <= (await relations(council, new.run_id))[old.run_id]

    await council.record_outcome(new.run_id, "adopted")
    assert (await council.search(find_contradictions=True))["count"] == 0
    await decide(f"{DATABASE} What database should we use?", "MongoDB")
    assert "MongoDB" in prompt(panel)
    assert "Postgre" not in prompt(panel)


async def test_asking_again_as_a_follow_up_supersedes_until_the_team_says_otherwise(
    council, decide
):
    old = await decide(DATABASE, "PostgreSQL")
    new = await decide(DATABASE, "MongoDB", follows=old.run_id)
    assert new.contradicts == []
    assert (await council.search(decision_id=old.run_id))["superseded_by"] == new.run_id
    assert (await council.record_outcome(old.run_id, "adopted"))["standing"] == "standing"
    assert (await council.search(decision_id=new.run_id))["superseded_by"] == old.run_id


async def test_a_timeline_compares_with_the_course_of_the_time(council, decide):
    old = await decide(DATABASE, "PostgreSQL")
    await decide(DATABASE, "MongoDB")
    await council.record_outcome(old.run_id, "reversed", chosen="MongoDB")
    timeline = (await council.search(DATABASE, operation="trace_evolution"))["timeline"]
    assert timeline[1]["change"] == 'From "PostgreSQL" to "MongoDB".'


async def test_projects_do_not_contradict_each_other(council, decide, repo):
    await decide(DATABASE, "PostgreSQL", working_directory=str(repo("one")))
    assert not (await decide(DATABASE, "MongoDB", working_directory=str(repo("two")))).contradicts
    assert (await council.search(find_contradictions=True))["count"] == 0


async def test_stand_ins_neither_advise_contradict_nor_supersede(council, decide):
    real = await decide(DATABASE, "PostgreSQL")
    mock = await council.deliberate(
        DATABASE, participants=["a@mock"] * 2, options=["MongoDB", "MySQL"], follows=real.run_id
    )
    assert mock.verdict.option and not mock.contradicts
    await council.record_outcome(mock.run_id, "adopted")
    again = await decide(DATABASE, "PostgreSQL")
    assert (shown(again), again.contradicts) == ({real.run_id}, [])
    with pytest.raises(BadRequest, match="demonstration"):
        await decide(DATABASE, "x", follows=mock.run_id)


async def test_later_prompts_carry_outcomes_and_mark_what_does_not_stand(panel, council, decide):
    first = await decide(DATABASE, "PostgreSQL")
    for _ in range(2):
        with pytest.raises(BadRequest, match="note is over the limit of 4,000 characters"):
            await council.record_outcome(first.run_id, "held", note="x" * 4001)
        noted = await council.record_outcome(first.run_id, "Reversed", chosen="MySQL", note="Cost")
    assert len(noted["outcomes"]) == 1
    await decide(DATABASE, "A", "B", "C")
    last = await decide(DATABASE, "PostgreSQL")
    for part in ("Status: REVERSED", "reversed; the team chose MySQL (Cost)", "UNDECIDED (tie)"):
        assert part in prompt(panel)
    assert [earlier.winning_option for earlier in last.contradicts] == ["MySQL"]


@pytest.mark.parametrize(
    ("outcome", "chosen", "cause"),
    [
        ("adopted", "MySQL", "is overruled"),
        ("overruled", "postgres", "is adopted"),
        ("held", "MySQL", "First record"),
        ("shipped", None, "'adopted', 'overruled'"),
    ],
)
async def test_an_outcome_at_odds_with_itself_is_refused(council, memory, outcome, chosen, cause):
    memory.remember(decision("a"))
    with pytest.raises(BadRequest, match=cause):
        await council.record_outcome("a", outcome, chosen=chosen)
    assert memory.records(["a"])["a"].outcomes == []


async def test_a_decision_that_is_stored_again_keeps_its_outcomes(council, memory):
    memory.remember(decision("a"))
    await council.record_outcome("a", "failed")
    memory.remember(decision("a", rounds=2))
    assert memory.records(["a"])["a"].standing == "failed"
    assert memory.remember(decision("b", winning_option="MongoDB")) == []


async def test_an_open_question_is_remembered_by_its_common_ground(panel, council, decide):
    risks = "What could go wrong with billing?"
    for _ in range(2):
        asked = await decide(risks, Say("Rounding."), kind="open")
    await decide("How do we guard against that?", "Tests", follows=asked.decision_id)
    assert "What the panel made of it." in prompt(panel)
    stats = await council.quality_metrics(min_responses=1)
    assert (stats["problem_models"], stats["models"]["ada"]["ballots"]["of"]) == ([], 1)
    [theme] = (await council.search(operation="analyze_patterns"))["themes"]
    assert theme["split"] == {"count": 0, "of": 0}


async def test_an_edit_to_the_config_keeps_the_loaded_index(graph, panel, council):
    before = council._parts
    panel.config(defaults={"rounds": 2}, decision_graph=graph)
    assert council._parts is not before
    assert council._parts.memory.index is before.memory.index

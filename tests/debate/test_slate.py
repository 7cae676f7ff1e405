"""Which wordings are counted as one."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.deliberation.debate.rules import slate as slates
from moot.deliberation.debate.views.grid import vote_grid
from support.doors import deliberate
from support.needs import rows
from support.panel import Http, Say, confirms, joins, vote


async def test_spelling_and_filler_are_joined_without_a_clerk(panel):
    panel.script(ada="Use PostgreSQL.", bo="**postgresql**", cy="PostgreSQL")
    result = await deliberate(panel.config())
    assert result.voting_result.final_tally == {"PostgreSQL": 3}
    assert result.voting_result.votes_by_round[0].vote.option == "Use PostgreSQL."
    assert not panel.calls("clerk")


async def test_an_abbreviation_of_a_product_is_joined_by_code(panel):
    panel.script(ada="PostgreSQL", bo="Postgres", cy="PostgreSQL")
    result = await deliberate(panel.config())
    assert result.voting_result.final_tally == {"PostgreSQL": 3}
    assert not panel.calls("clerk")


async def test_the_clerk_joins_the_rest_without_knowing_who_or_how_many(panel):
    panel.script(ada="Ship it", bo="Ship it", cy="Release the build", di="Rewrite in Rust")
    panel.script("clerk", ada=joins("Ship it", "Release the build"))
    panel.script("confirm", cy=confirms)
    result = await deliberate(panel.config(), rounds=1)
    assert result.voting_result.final_tally == {"Ship it": 3, "Rewrite in Rust": 1}
    (asked,) = panel.calls("clerk")
    assert asked.prompt.count("Ship it") == 1
    assert not re.search(r"\b(ada|bo|cy|di|Peer)\b", asked.prompt)
    assert (
        '"Release the build" is "Ship it". The seat confirmed it'
        in Path(result.transcript_path).read_text()
    )


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Enable retries", "Disable retries"),
        ("Use PostgreSQL", "Do not use PostgreSQL"),
        ("Option A", "Option B"),
        ("Python 3.11", "Python 3.12"),
        ("C++", "C#"),
        ("Move from MySQL to Postgres", "Move from Postgres to MySQL"),
    ],
)
async def test_code_vetoes_a_clerk_that_joins_opposites(panel, a, b):
    panel.script(ada=a, bo=b, cy="Ask the team")
    panel.script("clerk", ada=joins())
    result = await deliberate(panel.config(), rounds=1)
    assert panel.calls("clerk")
    assert result.voting_result.final_tally == {a: 1, b: 1, "Ask the team": 1}


@pytest.mark.parametrize("reply", [Http(500), Say("They all look alike to me.")])
async def test_when_the_clerk_fails_wordings_stay_apart_and_nobody_else_is_asked(panel, reply):
    panel.script(ada="Ship it", bo="Release the build")
    panel.script("clerk", ada=reply)
    result = await deliberate(panel.config(), rounds=1)
    assert result.verdict.outcome == "tie"
    assert len(panel.calls("clerk")) == 1
    assert any("counted apart" in warning for warning in result.warnings)


async def test_later_rounds_list_the_slate_and_take_its_ids(panel):
    panel.script(ada=["Queue", "S1"], bo=["Queue", "S1: Queue"], cy=["Poll", "s1"])
    result = await deliberate(panel.config())
    assert "S1: Queue" in panel.calls("turn")[-1].prompt
    assert result.voting_result.final_tally == {"Queue": 3}
    votes = result.voting_result.votes_by_round
    assert [cast.counted_as for cast in votes] == [None] * 3 + ["Queue"] * 3
    assert [cell.vote for cell in vote_grid(result)["bo"]] == ["Queue", "Queue"]
    assert 'On the slate, S1 is "Queue".' in Path(result.transcript_path).read_text()


async def test_a_match_of_text_wins_over_an_id(panel):
    panel.script(ada="S2", bo=["GCS", "S2"], cy=["Azure Blob", "S2"])
    result = await deliberate(panel.config(), rounds=2)
    assert result.voting_result.final_tally == {"S2": 3}


async def test_an_id_that_no_seat_was_shown_is_the_seats_own_word(panel):
    panel.script(ada="S3", bo="S3")
    panel.script("ballot", ada="An object store", bo="An object store")
    result = await deliberate(panel.config(), options=["An object store", "Local disk", "NFS"])
    assert result.verdict.option == "An object store"
    assert "On the slate" not in Path(result.transcript_path).read_text()


async def test_a_name_that_the_debate_uses_is_no_id(panel):
    panel.script(ada="S3", bo="S3")
    panel.script("ballot", ada="Amazon S3", bo="Amazon S3")
    config = panel.config()
    assert (
        await deliberate(config, options=["Amazon S3", "GCS", "MinIO"])
    ).verdict.option == "Amazon S3"
    panel.script(ada=["Azure", "S3"], bo=["GCS", "S3"], cy=["MinIO", "S3"])
    assert (await deliberate(panel.config(), "S3, or another store?")).verdict.option == "S3"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("git branch -d", "git branch -D"),
        ("10 Mb", "10 MB"),
        ("__init__", "init"),
        ("user", "users"),
        ("/api/user", "/api/users"),
        ("Rename to account", "Rename to accounts"),
        ("Rename to Account", "Rename to account"),
        ("Rename to db", "Rename to database"),
        ("getUser", "GetUser"),
        ("UserID", "UserId"),
        ("MAX_SIZE", "max_size"),
        ("Readme.md", "README.md"),
        ("`Order`", "`order`"),
    ],
)
async def test_wordings_that_differ_as_code_does_stay_apart(panel, a, b):
    panel.script(ada=a, bo=b)
    config = panel.config()
    assert (await deliberate(config, "Is it user or users?", rounds=1)).verdict.outcome == "tie"


async def test_an_option_that_looks_like_no_choice_can_be_voted_for(panel):
    panel.script(ada="null", bo="null", cy="<Suspense fallback>")
    options = ["null", "undefined", "<Suspense fallback>"]
    result = await deliberate(panel.config(), options=options, rounds=1)
    assert result.voting_result.final_tally == {"null": 2, "<Suspense fallback>": 1}


async def test_choosing_again_keeps_a_seats_conditions(panel):
    panel.script(
        ada=vote("Approve with changes", conditions=[{"text": "Back up", "blocking": True}]),
        bo="Approve",
    )
    panel.script("ballot", ada="Approve")
    verdict = (await deliberate(panel.config(), options=["Approve", "Reject"], rounds=1)).verdict
    assert [(c.text, c.blocking) for c in verdict.conditions] == [("Back up", True)]


async def test_a_vote_outside_the_callers_options_is_asked_for_again(panel):
    panel.script(ada="Queue", bo="Webhooks", cy="Webhooks")
    panel.script("ballot", bo="Queue", cy="Webhooks")
    result = await deliberate(panel.config(), options=["Queue", "Poll"], rounds=1)
    assert result.voting_result.final_tally == {"Queue": 2}
    assert result.absent[0].reason == "no_ballot" and "Webhooks" in result.absent[0].message
    assert not panel.calls("clerk")


async def test_labelled_pairs_give_no_false_join(panel):
    different = [row for row in rows("options.jsonl") if not row["same"]]
    assert different
    for row in different:
        panel.script(ada=row["a"], bo=row["b"])
        config = panel.config(decision_graph={"enabled": False})
        assert (await deliberate(config, rounds=1)).verdict.outcome == "tie", row["id"]


@pytest.mark.parametrize(
    "options", [["getUser", "GetUser"], ["user", "users", "User"], ["Use Redis", "Redis"]]
)
async def test_options_that_the_caller_gives_as_different_are_different(panel, options):
    panel.script(**{f"seat{n}": option for n, option in enumerate(options)})
    result = await deliberate(panel.config(), options=options, rounds=1)
    assert result.voting_result.final_tally == dict.fromkeys(options, 1)
    assert not panel.calls("ballot")


@pytest.mark.parametrize(
    ("written", "counted"),
    [("approved", True), ("**APPROVE**", True), ("/api/users", False), ("Add indexes", False)],
)
async def test_a_callers_option_may_be_restated_but_keeps_its_number(panel, written, counted):
    panel.script(ada=written, bo="Approve")
    await deliberate(panel.config(), options=["Approve", "/api/user", "Add index"], rounds=1)
    assert bool(panel.calls("ballot")) != counted


WORDINGS = ["Queue", "queue.", "Use queue", "Queues", "No queue", "Poll", "Polling", "3", "4", "C#"]


@given(st.lists(st.sampled_from(WORDINGS), min_size=2, max_size=9), st.randoms())
def test_the_order_of_seats_never_changes_what_code_joins(wordings, random):
    entry_of = slates.gather(wordings, "Which?")
    shuffled = slates.gather(random.sample(wordings, len(wordings)), "Which?")
    assert list(shuffled.items()) == list(entry_of.items())
    assert {w for w, entry in entry_of.items() if w != entry} <= {"Queue", "queue.", "Use queue"}

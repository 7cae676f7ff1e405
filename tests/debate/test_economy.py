"""The economy policy: who is asked, and how a seat that was not is shown."""

import asyncio
import json
import random
import threading
from pathlib import Path

import pytest

from moot.service import Council
from support.doors import QUESTION, call, deliberate, here, served
from support.panel import Http, Say, confirms, vote

# A call costs at worst 1,000 tokens at $40 a million, which is $0.04.
FOUR_CENTS = {"price": {"input": 0, "output": 40}, "max_tokens": 1000}
FULL = (10, 1000)
BLOCKED = vote("x", conditions=[{"text": "Back it up first.", "blocking": True}])


def turns(panel):
    """How many turns each seat took, in the order of their names."""
    return [len(panel.calls("turn", model)) for model in ("ada", "bo", "cy")]


async def thrifty(panel, config=None, **arguments):
    arguments = {"options": ["x", "y", "z"], "economy": True, **arguments}
    return await deliberate(config or panel.config(), **arguments)


@pytest.mark.parametrize(
    ("ada", "bo", "cy", "taken", "spared", "winner"),
    [
        ("x", "x", "y", [1, 1, 0], ["cy"], "x"),
        # The majority has read the dissent and holds.
        ("x", "y", "y", [1, 2, 2], ["ada"], "y"),
        # It has changed its mind, so the dissenter is asked too.
        ("x", "yx", "yx", [2, 2, 2], [], "x"),
        ("x", "yz", "yz", [2, 3, 3], ["ada"], "z"),
        # With no majority to confirm, only the last round can be cut short.
        ("xxz", "yyz", "z", [3, 3, 2], ["cy"], "z"),
        ("x", "y", "z", [3, 3, 3], [], None),
    ],
)
async def test_who_is_asked(panel, ada, bo, cy, taken, spared, winner):
    # No two arguments are alike, so that the debate does not end as settled.
    votes = {"ada": ada, "bo": bo, "cy": cy}
    panel.script(
        **{
            seat: [vote(o, f"word{n} " * 20) for n, o in enumerate(options.ljust(3, options[-1]))]
            for seat, options in votes.items()
        }
    )
    result = await thrifty(panel)
    assert (turns(panel), result.verdict.not_asked) == (taken, spared)
    assert (result.status, result.verdict.option, result.absent) == ("complete", winner, [])


async def test_a_seat_that_was_not_asked_is_shown_as_that(panel):
    panel.script(ada="x", bo="x", cy="x")
    async with Council(panel.config()) as council:
        result = await council.deliberate(QUESTION, economy=True)
        (stored,) = (await council.search(QUESTION, format="detailed"))["results"]
    verdict = result.verdict
    assert (
        verdict.headline
        == 'Majority for "x": 2 of 3 seats agreed blind. Strength: contested. Not asked: cy.'
    )
    assert (verdict.outcome, verdict.stop_reason, verdict.dissent) == ("majority", "economy", [])
    assert result.convergence_info.status == "majority_decision"
    assert "| cy | *not asked* |" in Path(result.transcript_path).read_text()
    assert [stance.get("asked", True) for stance in stored["stances"]] == [True, True, False]
    assert "Round 1: x (2); 1 not asked" in panel.calls("summary")[0].prompt


async def test_a_dissenter_who_is_not_asked_again_stays_in_sight(panel):
    panel.script(ada="x", bo=vote("y", "Polling needs no broker."), cy="x")
    async with Council(panel.config()) as council:
        result = await council.deliberate(QUESTION, economy=True)
        assert "Polling needs no broker." in panel.calls("summary")[0].prompt
        assert "in round 1." in await council.html(result.run_id)
        await council.deliberate(QUESTION)
    (dissent,) = result.verdict.dissent
    assert (dissent.participant, dissent.option, dissent.round) == ("bo", "y", 1)
    assert result.voting_result.final_tally == {"x": 2}
    assert result.verdict.headline.endswith("Not asked in round 2: bo (had dissented).")
    assert '**bo** voted for "y" in round 1.' in Path(result.transcript_path).read_text()
    assert "majority, 2 of 3 seats, 1 not asked" in panel.calls("turn")[-1].prompt


@pytest.mark.parametrize("seed", range(4))
async def test_every_prompt_is_one_that_the_full_panel_is_sent(panel, seed):
    """So round 1 is blind for the seats that are asked later, too."""
    chance = random.Random(seed)
    seats = {f"seat{n}": chance.choices("xxy", k=3) for n in range(chance.choice([3, 4, 5]))}
    sent = []
    for arguments in ({"economy": True}, {"min_rounds": 3}):
        panel.seen.clear()
        panel.script(**seats)
        await deliberate(panel.config(), use_memory=False, **arguments)
        sent.append({(seen.model, seen.prompt) for seen in panel.calls("turn")})
    assert sent[0] <= sent[1]


async def test_the_clerk_may_find_that_the_first_seats_agree(panel):
    panel.script(ada="A queue", bo="Push jobs to a broker", cy="Poll")
    panel.script("clerk", ada=Say('{"same": [[1, 2]]}'))
    panel.script("confirm", bo=confirms)
    result = await deliberate(panel.config(), economy=True)
    assert (turns(panel), len(panel.calls("clerk")), result.verdict.votes) == ([1, 1, 0], 1, 2)


@pytest.mark.parametrize("doubt", [BLOCKED, Http(500), Say("I cannot say.")])
async def test_a_doubt_among_the_first_goes_to_the_whole_panel(panel, doubt):
    panel.script(ada="x", bo=doubt, cy="x")
    result = await thrifty(panel, rounds=1)
    assert (turns(panel), result.verdict.not_asked) == ([1, 1, 1], [])


async def test_a_seat_that_blocks_is_heard_again(panel):
    panel.script(ada=["y", "x"], bo="x", cy="x", di="x", ed=BLOCKED)
    result = await thrifty(panel)
    assert result.verdict.not_asked == []
    assert result.verdict.conditions[0].raised_by == ["ed"]


async def test_a_seat_that_failed_is_not_spared(panel):
    panel.script(ada=Http(500), bo="x", cy="x")
    result = await thrifty(panel, rounds=2)
    assert (turns(panel), result.status, result.verdict.not_asked) == ([2, 2, 2], "partial", [])


async def test_nobody_waits_for_a_seat_that_is_not_asked(panel):
    turn, summary = threading.Event(), threading.Event()
    panel.script(ada=vote("x", gate=turn), bo=vote("x", gate=turn), cy="x")
    panel.script("summary", ada=Say("{}", gate=summary))
    async with Council(panel.config()) as council:
        run_id = await council.start(QUESTION, economy=True)
        await asyncio.to_thread(panel.wait_for, 2)
        assert (await council.status(run_id)).progress.outstanding == ["ada", "bo"]
        turn.set()
        await asyncio.to_thread(panel.wait_for, 1, "summary")
        assert (await council.status(run_id)).progress.outstanding == ["ada"]


async def test_a_clerk_that_fails_only_for_the_first_seats_leaves_no_warning(panel):
    panel.script(ada="A queue", bo="Push jobs to a broker", cy="Poll")
    panel.script("clerk", ada=[Http(500), Say('{"same": [[1, 3]]}')])
    panel.script("confirm", bo=confirms)
    result = await deliberate(panel.config(), economy=True, rounds=1)
    assert (result.verdict.votes, result.warnings) == (2, [])


async def test_it_does_not_count_towards_how_often_seats_agree(panel):
    panel.script(ada="x", bo="x", cy="x")
    async with Council(panel.config()) as council:
        await council.deliberate(QUESTION, economy=True)
        metrics = await council.quality_metrics()
    assert (metrics["pairs"], metrics["aggregate"]["ballots"]["count"]) == ([], 2)


async def test_rounds_before_min_rounds_are_whole(panel):
    panel.script(ada="x", bo="x", cy="x")
    await thrifty(panel, min_rounds=2)
    assert turns(panel) == [2, 2, 1]


async def test_without_convergence_only_the_last_round_is_cut_short(panel):
    panel.script(ada="x", bo="x", cy="x")
    await thrifty(panel, panel.config(deliberation={"convergence_detection": {"enabled": False}}))
    assert turns(panel) == [3, 3, 2]


@pytest.mark.parametrize("arguments", [{"require_all": True}, {"kind": "open", "options": []}])
async def test_some_calls_need_every_seat(panel, arguments):
    panel.script(ada="x", bo="x", cy="x")
    result = await thrifty(panel, rounds=1, **arguments)
    assert turns(panel) == [1, 1, 1]
    assert "economy was not used" in result.warnings[0]


async def test_an_absence_still_makes_the_run_partial_and_resume_asks_everyone(panel):
    panel.script(ada=[Http(401), "x"], bo="x", cy="x", di="x", ed="y")
    async with Council(panel.config()) as council:
        first = await council.deliberate(QUESTION, economy=True)
        assert (first.status, first.verdict.not_asked) == ("partial", ["ed"])
        assert "missing: ada (auth). Not asked in round 2: ed" in first.verdict.headline
        done = await council.resume(first.run_id)
    assert (done.status, done.verdict.votes, done.verdict.not_asked) == ("complete", 4, [])
    assert len(panel.calls("turn")) == 5 + 3 + 2


async def test_a_run_cancelled_between_the_two_askings_pays_for_nobody_twice(panel):
    gate = threading.Event()
    panel.script(ada="x", bo="y", cy=[vote("x", gate=gate), "x"])
    async with Council(panel.config()) as council:
        run_id = await council.start(QUESTION, economy=True, rounds=1)
        while not panel.calls("turn", "cy"):
            await council.status(run_id, wait=0.02)
        await council.cancel(run_id)
        done = await council.resume(run_id)
    assert (done.status, done.verdict.votes, turns(panel)) == ("complete", 2, [1, 1, 2])


async def test_a_round_starts_only_if_the_cap_could_bear_all_of_it(panel):
    panel.script(**dict.fromkeys(("ada", "bo", "cy"), vote("x", usage=FULL)))
    async with Council(panel.config(seat=FOUR_CENTS)) as council:
        stopped = await council.deliberate(QUESTION, economy=True, max_usd=0.10)
        assert (stopped.status, panel.seen) == ("stopped", [])
        done = await council.resume(stopped.run_id, max_usd=0.12)
    # Nothing stays held for the seat that was not asked, so the summary fits.
    assert (done.verdict.not_asked, done.summary.degraded, done.warnings) == (["cy"], False, [])


async def test_a_ballot_repair_does_not_wait_on_a_seat_that_is_not_yet_asked(panel):
    panel.script(ada=Say("x, I think.", usage=FULL), bo=vote("x", usage=FULL), cy="x")
    panel.script("ballot", ada=vote("x", usage=FULL))
    result = await asyncio.wait_for(thrifty(panel, panel.config(seat=FOUR_CENTS), max_usd=0.12), 60)
    assert (result.verdict.option, result.usage.usd, turns(panel)) == ("x", 0.12, [1, 1, 0])


async def test_a_dry_run_counts_the_clerk_for_both_askings(panel):
    panel.script(ada="Queue", bo="Poll", cy="Neither")
    async with Council(panel.config()) as council:
        estimate = await council.estimate(QUESTION, economy=True, rounds=1)
        await council.deliberate(QUESTION, economy=True, rounds=1)
    (clerk,) = (stage for stage in estimate.stages if stage.name.endswith("clerk"))
    assert clerk.calls == len(panel.calls("clerk")) == 2


def test_the_config_turns_it_on_and_a_flag_off(panel):
    panel.script(ada="x", bo="x", cy="x")
    command = ("deliberate", QUESTION, "--config", panel.config(defaults={"economy": True}))
    shown = here(*command)
    assert "(not asked)" in shown.stdout and "Absences" not in shown.stdout
    assert "Round 1: not asking cy" in shown.stderr
    verdict = json.loads(here(*command, "--no-economy", "--json").stdout)["verdict"]
    assert verdict["outcome"] == "unanimous" and "not_asked" not in verdict


async def test_it_is_an_argument_of_the_tool(panel):
    panel.script(ada="x", bo="x", cy="x")
    async with served(panel.config()) as client:
        result = await call(client, "deliberate", question=QUESTION, economy=True)
    assert (result["status"], result["verdict"]["not_asked"]) == ("complete", ["cy"])

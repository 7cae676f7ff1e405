"""Money: what is counted, and what the cap stops."""

import asyncio
import random
import sys

import pytest

from moot.service import BadRequest, Council
from support.doors import QUESTION, deliberate, here, moot_json
from support.panel import Http, Say, vote
from support.sweeps import sweep

# A call costs at worst 1,000 tokens at $40 a million, which is $0.04.
FOUR_CENTS = {"price": {"input": 0, "output": 40}, "max_tokens": 1000}
FULL = (10, 1000)
# Never called: each test that names it is refused first, or is a dry run.
HOSTED = {"hosted": {"type": "http", "base_url": "https://api.vendor.invalid/v1"}}


async def test_a_round_never_starts_with_only_some_of_its_seats(panel):
    panel.script(ada="x", bo="x", cy="x", di="x")
    result = await deliberate(panel.config(seat=FOUR_CENTS), max_usd=0.10)
    assert not panel.seen
    assert (result.status, result.usage.usd) == ("stopped", 0)
    assert "Spent $0.00 of the $0.10 cap; round 1 could cost up to $0.16" in result.message
    assert "needs a cap of $0.16" in result.message


async def test_a_stopped_run_names_no_winner_and_resumes_under_a_higher_cap(panel):
    x, y = vote("x", usage=FULL), vote("y", usage=FULL)
    panel.script(ada=x, bo=x, cy=[y, x])
    async with Council(panel.config(seat=FOUR_CENTS)) as council:
        stopped = await council.deliberate(QUESTION, max_usd=0.2)
        assert (stopped.status, stopped.usage.usd) == ("stopped", 0.12)
        assert stopped.voting_result.final_tally == {"x": 2, "y": 1}
        assert stopped.verdict.option is stopped.voting_result.winning_option is None
        assert stopped.decision_id is None and (await council.search(QUESTION))["count"] == 0
        assert (await council.resume(stopped.run_id)).status == "stopped"
        assert len(panel.seen) == 3

        done = await council.resume(stopped.run_id, max_usd="none")
        assert (done.status, done.verdict.outcome, len(panel.seen)) == ("complete", "unanimous", 7)


async def test_if_only_the_summary_is_too_dear_the_verdict_stands(panel):
    panel.script(ada=vote("x", usage=FULL), bo=vote("x", usage=FULL))
    result = await deliberate(panel.config(seat=FOUR_CENTS), max_usd=0.10)
    assert (result.status, result.verdict.option, result.summary.degraded) == (
        "complete",
        "x",
        True,
    )
    assert result.decision_id and "under the cap" in result.warnings[0]


@pytest.mark.parametrize(
    ("reply", "stage"),
    [
        (Say("No ballot here.", usage=FULL), "ballot repair"),
        (vote("Something else", usage=FULL), "clerk"),
        (Say("", usage=FULL), "round 1"),
    ],
)
async def test_repairs_retries_and_the_clerk_are_under_the_cap(panel, reply, stage):
    panel.script(ada=vote("Ship it", usage=FULL), bo=reply)
    result = await deliberate(panel.config(seat=FOUR_CENTS), max_usd=0.10, rounds=1)
    assert (result.status, len(panel.seen)) == ("stopped", 2)
    assert f"{stage} could cost up to $0.04" in result.message


async def test_a_repair_waits_for_what_calls_under_way_give_back(panel):
    panel.script(ada=vote("x", usage=(1, 1), delay=0.3), bo=Say("Hmm.", usage=FULL))
    panel.script("ballot", bo="x")
    result = await deliberate(panel.config(seat=FOUR_CENTS), max_usd=0.085)
    assert result.verdict.outcome == "unanimous"


async def test_a_call_that_timed_out_still_counts_against_the_cap(panel):
    panel.script(ada=vote("x", usage=(1, 1)), bo=vote("y", delay=60))
    config = panel.config(seat=FOUR_CENTS, adapter={"timeout": 1})
    result = await deliberate(config, max_usd=0.10)
    assert result.status == "stopped" and "up to $0.04 more, unconfirmed" in result.message
    assert result.usage.usd == 0.00004


async def test_only_calls_that_were_sent_stay_counted_after_a_cancel(panel):
    panel.script(**{f"seat{n}": vote("x", delay=60) for n in range(6)})
    async with Council(panel.config(seat=FOUR_CENTS, defaults={"max_concurrency": 2})) as council:
        run_id = await council.start(QUESTION)
        await asyncio.to_thread(panel.wait_for, 2)
        assert "Up to $0.08 more" in (await council.cancel(run_id)).warnings[0]
        total = (await council.spend())["total"]
    assert (total["calls"], total["usd"], total["unpriced"]) == (2, None, ["seat0", "seat1"])


@pytest.mark.parametrize("seed", range(sweep(30)))
async def test_the_bill_stays_within_the_cap(panel, seed):
    """The provider keeps its own books, and bills whatever it can."""
    dice, bill = random.Random(seed), []
    seats = {
        f"seat{n}": {
            "adapter": "local",
            "model": f"seat{n}",
            "max_tokens": dice.choice([200, 2000]),
            "price": {"input": dice.uniform(0, 20), "output": dice.uniform(0, 80)},
        }
        for n in range(dice.randint(2, 5))
    }

    def reply(seen):
        roll = random.Random(f"{seed} {seen.model} {len(panel.calls(model=seen.model))}")
        if roll.random() < 0.15:
            return Http(roll.choice([401, 429, 500]))
        most = len(seen.prompt.encode()), seen.body["max_tokens"]
        usage = tuple(roll.choice([n, n, n // 4]) for n in most)
        price = seats[seen.model]["price"]
        bill.append((usage[0] * price["input"] + usage[1] * price["output"]) / 1e6)
        text = roll.choice([*(vote(o).text for o in ("Ship", "Wait", "Split it")), "Hmm.", ""])
        finish = roll.choice(["stop"] * 7 + ["length"])
        return Say(text, roll.random() / 50, None, roll.choice([usage] * 7 + [None]), finish)

    for kind in ("turn", "ballot", "clerk", "summary"):
        panel.script(kind, **dict.fromkeys(seats, reply))
    cap = dice.uniform(0.02, 0.6)
    async with Council(panel.config(seats=seats)) as council:
        worst = (await council.estimate(QUESTION)).worst_case_usd
        result = await council.deliberate(QUESTION, max_usd=cap)
        assert sum(bill) <= min(cap, worst)
        result = await council.resume(result.run_id, max_usd=cap * 1.5)
    assert (result.usage.usd or 0) - 1e-7 <= sum(bill) <= cap * 1.5
    assert result.usage.calls == len(panel.seen)


async def test_an_unknown_price_is_refused_before_any_spend(panel):
    panel.script(ada="x", bo="x")
    with pytest.raises(BadRequest, match=r"new@hosted.*\$5.00.*price.*allow_unpriced"):
        await deliberate(panel.config(adapters=HOSTED), participants=["ada", "new@hosted"])
    assert not panel.seen


@pytest.mark.parametrize("consent", [{"allow_unpriced": True}, {"max_usd": "none"}])
async def test_an_unknown_price_can_be_accepted(panel, monkeypatch, consent):
    # The loopback server stands in as the proxy, so the seat is not local and nothing leaves.
    monkeypatch.setenv("HTTP_PROXY", panel.url.removesuffix("/v1"))
    panel.script(ada="x", new="x")
    config = panel.config(adapters={"hosted": {"base_url": "http://api.vendor.invalid/v1"}})
    result = await deliberate(config, participants=["ada", "new@hosted"], **consent)
    assert result.verdict.outcome == "unanimous"
    assert (result.usage.usd, result.usage.unpriced) == (None, ["new@hosted"])


async def test_a_seat_that_gains_its_address_is_checked_again_on_resume(panel, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", panel.url.removesuffix("/v1"))
    panel.script(ada="x", new="x")
    config = panel.config(adapters={"hosted": {"base_url": "${GATEWAY}"}})
    failed = await deliberate(config, participants=["ada", "new@hosted"])
    monkeypatch.setenv("GATEWAY", "http://api.vendor.invalid/v1")
    async with Council(config) as council:
        with pytest.raises(BadRequest, match="No price is known for new@hosted"):
            await council.resume(failed.run_id)
        assert (await council.resume(failed.run_id, allow_unpriced=True)).status == "complete"


async def test_a_resume_that_the_cap_stops_still_shows_the_earlier_count(panel):
    panel.script(ada="x", bo="x", cy=Http(401))
    async with Council(panel.config(seat=FOUR_CENTS)) as council:
        partial = await council.deliberate(QUESTION)
        stopped = await council.resume(partial.run_id, max_usd=0.01)
    assert stopped.status == "stopped" and stopped.verdict.headline.endswith(
        partial.verdict.headline
    )


async def test_local_seats_are_free_and_a_cli_is_unpriced(panel):
    panel.script(ada="x", bo="x")
    program = {"command": sys.executable, "args": ["-c", 'print(\'VOTE: {{"option": "x"}}\')']}
    config = panel.config(adapters={"script": program})
    assert (await deliberate(config)).usage.model_dump() == {
        "calls": 3,
        "input_tokens": 300,
        "output_tokens": 60,
        "usd": 0,
        "unpriced": [],
    }
    mixed = await deliberate(config, participants=["ada", "script"])
    assert mixed.verdict.outcome == "unanimous"
    assert (mixed.usage.usd, mixed.usage.unpriced) == (None, ["script"])


async def test_the_cap_comes_from_the_call_the_environment_or_the_config(panel, monkeypatch):
    panel.script(ada="x", bo="x")

    async def cap(config, **arguments):
        async with Council(config) as council:
            return (await council.estimate(QUESTION, **arguments)).max_usd

    assert await cap(panel.config()) == 5
    config = panel.config(defaults={"max_usd": "None"})
    assert await cap(config) is None
    monkeypatch.setenv("MAX_USD_PER_RUN", "$0.50")
    assert [await cap(config), await cap(config, max_usd=0)] == [0.5, 0]


async def test_a_dry_run_prices_each_stage_from_the_library_and_calls_nobody(panel):
    panel.script(ada="x")
    who = ["ada", "gpt-4o@openai", "new@hosted"]
    async with Council(panel.config(adapters=HOSTED)) as council:
        estimate = await council.estimate(QUESTION, participants=who, rounds=2)
        assert not (await council.runs())["runs"]
    first, *_ = estimate.stages
    assert (first.name, first.calls) == ("round 1", 3)
    # $10 a million out, and $2.50 in on the prompt with 4,000 bytes of advice.
    assert 4000 < (first.worst_case_usd * 1e6 - 32_000 * 10) / 2.5 < 5500
    assert estimate.worst_case_usd == pytest.approx(
        sum(stage.worst_case_usd for stage in estimate.stages), abs=1e-5
    )
    assert estimate.unpriced == ["new@hosted"] and not panel.seen


def test_spend_covers_unfinished_runs_and_the_exit_code_says_resumable(panel):
    panel.script(ada=vote("x", usage=FULL), bo=vote("y", usage=FULL))
    config = ("--config", panel.config(seat=FOUR_CENTS))

    stopped = moot_json(
        "deliberate", QUESTION, "--option=x", "--option=y", "--max-usd=0.1", *config, code=3
    )
    spend = moot_json("spend", "--days", 1, *config, run=here)
    assert spend["total"]["usd"] == spend["by_day"][0]["usd"] == 0.08
    assert [(row["seat"], row["usd"]) for row in spend["by_seat"]] == [("ada", 0.04), ("bo", 0.04)]
    assert [row["run_id"] for row in spend["by_run"]] == [stopped["run_id"]]
    assert here("resume", stopped["run_id"], "--max-usd", "none", *config).returncode == 0

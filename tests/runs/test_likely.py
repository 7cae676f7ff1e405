"""A dry run's likely cost."""

import pytest

from moot.service import Council
from support.doors import QUESTION, here
from support.panel import vote
from support.project import Project

PRICED = {"price": {"input": 5, "output": 25}}


def thinks(tokens):
    """A seat that is billed for what it was sent, and for so much thought."""
    return lambda seen: vote("x", usage=(len(seen.prompt) // 4, tokens))


async def test_with_no_past_it_is_a_guess_far_below_the_worst_case(panel, tmp_path):
    panel.script(ada="x", bo="x", cy="x")
    root = Project(tmp_path).write({"a.py": "a = 1\n"}).root
    async with Council(panel.config(seat=PRICED)) as council:
        estimate = await council.estimate(QUESTION, working_directory=str(root))
    assert estimate.likely_from_runs == 0
    assert 0.1 < estimate.likely_usd < 1 and estimate.worst_case_usd > 20


async def test_it_learns_each_models_ways_and_follows_todays_prompt_and_prices(panel):
    panel.script(ada=thinks(6000), bo=thinks(200), cy=thinks(200))
    async with Council(panel.config(seat=PRICED)) as council:
        paid = (await council.deliberate(QUESTION, use_memory=False)).usage.usd
        same = await council.estimate(QUESTION)
        assert (same.likely_usd, same.likely_from_runs) == (pytest.approx(paid, rel=0.01), 1)
        terse = await council.estimate(QUESTION, participants=["bo", "cy"])
        assert terse.likely_usd < paid / 4
        longer = await council.estimate(QUESTION, context="Some background. " * 5000)
        assert longer.likely_usd > paid + 0.02
    async with Council(panel.config(seat={"price": {"input": 10, "output": 50}})) as council:
        assert (await council.estimate(QUESTION)).likely_usd == pytest.approx(2 * paid, rel=0.01)


async def test_talks_demonstrations_and_unknown_usage_teach_a_debate_nothing(panel):
    panel.script(ada=[vote("x"), vote("x", usage=None)], bo=[vote("x"), vote("x", usage=None)])
    async with Council(panel.config(seat=PRICED)) as council:
        await council.quorum(QUESTION, models=["ada", "bo"], rounds=1)
        await council.deliberate(QUESTION, participants=["mock", "mock"])
        await council.deliberate(QUESTION)
        assert (await council.estimate(QUESTION)).likely_from_runs == 0
        talk = await council.quorum(QUESTION, models=["ada", "bo"], dry_run=True)
        assert talk.likely_from_runs == 1


async def test_a_dry_run_needs_no_store(panel, home):
    panel.script(ada="x", bo="x")
    (home / "moot").mkdir()
    (home / "moot" / "decision_graph.db").write_bytes(b"not a database" * 100)
    async with Council(panel.config(seat=PRICED)) as council:
        assert (await council.estimate(QUESTION)).likely_usd > 0


def test_the_command_leads_with_it_and_names_a_cap_that_lets_the_run_start(panel):
    panel.script(ada="x", bo="x")
    config = panel.config(seat={"price": {"input": 0, "output": 40}, "max_tokens": 1000})
    shown = here("deliberate", QUESTION, "--dry-run", "--max-usd=0.05", "--config", config).stdout
    assert "Likely cost: $0.20, at a guess." in shown
    assert "A cap of $0.08 lets it start." in " ".join(shown.split())


def test_with_no_price_the_command_promises_no_cap(panel):
    panel.script(ada="x", bo="x")
    config = panel.config(adapter={"base_url": "https://models.invalid/v1"})
    shown = here("deliberate", QUESTION, "--dry-run", "--config", config).stdout
    assert "Nobody was called." in shown and "not counted or capped" in shown
    assert "a cap of" not in shown and "Likely cost" not in shown

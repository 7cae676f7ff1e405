"""How far to trust a winner, from how it was reached."""

import pytest

from moot.service import Council
from support.doors import QUESTION, deliberate
from support.panel import Http


@pytest.mark.parametrize(
    ("votes", "strength", "overturned"),
    [
        ("A A A", "firm", None),
        ("AA AA AA AA BA", "firm", None),
        ("AA AA BA", "contested", None),
        ("AA AA BB", "contested", None),
        ("AA AA -A", "contested", None),
        ("AA BA CA", "weak", None),
        ("AB AB BB", "weak", "A"),
        ("AA AC BB", None, "A"),
        ("AA BB CC", None, None),
    ],
)
async def test_the_grade_comes_from_the_blind_round(panel, votes, strength, overturned):
    scripts = ([Http(500) if v == "-" else v for v in own] for own in votes.split())
    panel.script(**{f"seat{n}": script for n, script in enumerate(scripts)})
    verdict = (await deliberate(panel.config(), options=["A", "B", "C"], rounds=2)).verdict
    assert (verdict.strength, verdict.overturned) == (strength, overturned)
    assert (f"Strength: {strength}." in verdict.headline) == bool(strength)
    assert ('overturned the blind majority for "A"' in verdict.headline) == bool(overturned)


async def test_every_view_and_the_next_panel_are_told_and_a_caveat_leaves_the_grade(panel):
    panel.script(ada="Queue", bo="Queue")
    async with Council(panel.config()) as council:
        first = await council.deliberate(QUESTION)
        assert first.verdict.caveats == []
        assert "Firm: 2 of 2" in await council.transcript(first.run_id)
        assert "Firm: 2 of 2" in await council.html(first.run_id)
        assert (await council.search(QUESTION))["results"][0]["strength"] == "firm"
        second = await council.deliberate(QUESTION, participants=["ada", "ada:skeptic"])
    assert "Strength: firm" in panel.calls("turn")[-1].prompt
    assert second.verdict.strength == "firm"
    copies, precedent = second.verdict.caveats
    assert "copies of one model" in copies and "earlier decision" in precedent

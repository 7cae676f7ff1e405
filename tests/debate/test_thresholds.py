"""The count at each of its thresholds: exactly half, and one seat to either side."""

import pytest

from moot.deliberation.debate.rules.kinds.schulze import Schulze
from moot.deliberation.debate.rules.tally import has_quorum, outcome_of, strength_of
from support.doors import deliberate
from support.panel import cast


@pytest.mark.parametrize(
    ("present", "seats", "has_one"), [(1, 1, False), (2, 2, True), (2, 3, True), (2, 4, False)]
)
def test_a_quorum_is_two_seats_and_more_than_half(present, seats, has_one):
    assert has_quorum(present, seats) == has_one


@pytest.mark.parametrize(
    ("votes", "abstaining", "outcome"),
    [(3, 2, "majority"), (2, 2, "plurality"), (2, 3, "no_quorum")],
)
def test_votes_are_counted_unless_most_seats_abstain(votes, abstaining, outcome):
    assert outcome_of({"Queue": votes}, votes + abstaining, abstaining).outcome == outcome


async def test_a_debate_goes_on_when_only_half_abstain(panel):
    later = [cast(abstain=True), "Queue"]
    panel.script(ada="Queue", bo="Queue", cy=later, di=later)
    verdict = (await deliberate(panel.config())).verdict
    assert (verdict.outcome, verdict.round) == ("unanimous", 2)


@pytest.mark.parametrize(
    ("blind", "strength"), [(5, "weak"), (6, "contested"), (7, "contested"), (8, "firm")]
)
def test_strength_among_ten_seats(blind, strength):
    assert strength_of(blind, 10) == strength


async def test_a_whole_panel_meets_require_all(panel):
    panel.script(ada="Queue", bo="Queue")
    result = await deliberate(panel.config(), require_all=True)
    assert (result.status, result.verdict.option) == ("complete", "Queue")


def test_a_drawn_pair_is_no_link_in_a_chain():
    method = Schulze("ABC", ["ABC", "CAB"])
    assert {each.option: each.place for each in method.places} == {"A": 1, "B": 2, "C": 1}
    assert method.cycles == []


async def ranked(panel, *orders):
    panel.script(**{f"seat{n}": cast(ranking=order.split()) for n, order in enumerate(orders)})
    options = sorted(orders[0].split())
    result = await deliberate(panel.config(), kind="rank", options=options, mode="quick")
    return result.verdict


async def test_a_first_place_that_draws_with_another_option_does_not_win(panel):
    verdict = await ranked(panel, *["Ada Bash Go"] * 2, "Go Ada Bash", "Bash Go Ada")
    assert (verdict.outcome, verdict.option, verdict.leading) == ("plurality", None, "Ada")


async def test_an_order_that_has_a_tie_in_it_is_weak_and_not_unanimous(panel):
    verdict = await ranked(panel, "Ada Bash Go", "Ada Go Bash")
    assert (verdict.option, verdict.outcome, verdict.order_strength) == ("Ada", "majority", "weak")


def test_half_of_a_panel_has_no_count():
    assert outcome_of({"Queue": 2}, 4).outcome == "no_quorum"


async def test_a_range_holds_both_of_its_ends(panel):
    figures = {"ada": (1, 2, 5), "bo": (4, 5, 6), "cy": (5, 8, 9)}
    panel.script(**{s: cast(low=a, value=b, high=c) for s, (a, b, c) in figures.items()})
    result = await deliberate(panel.config(), kind="estimate", unit="days", mode="quick")
    assert result.verdict.outcome == "unanimous"


async def test_an_estimate_from_which_all_abstain_has_no_count(panel):
    panel.script(ada=cast(abstain=True), bo=cast(abstain=True))
    result = await deliberate(panel.config(), kind="estimate", unit="days", mode="quick")
    assert (result.status, result.verdict.outcome) == ("complete", "no_quorum")

"""Questions on which each seat orders the options."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.deliberation.debate.rules.kinds.schulze import Schulze
from moot.service import BadRequest, Council
from support.doors import call, deliberate, moot, served
from support.panel import cast

OPTIONS = ["Search", "Export", "Themes", "Undo"]


def order(initials):
    return cast(ranking=[next(o for o in OPTIONS if o[0] == letter) for letter in initials])


def places(verdict):
    return [(each.option, each.place) for each in verdict.ranking]


async def rank(panel, options=OPTIONS, **arguments):
    return await deliberate(panel.config(), "What next?", kind="rank", options=options, **arguments)


async def test_one_first_choice_is_not_unanimity_and_the_debate_ends_when_the_order_rests(panel):
    panel.script(ada=order("SETU"), bo=order("STEU"), cy=order("SUET"))
    verdict = (await rank(panel)).verdict
    assert places(verdict) == [("Search", 1), ("Export", 2), ("Themes", 3), ("Undo", 4)]
    assert (verdict.outcome, verdict.option) == ("majority", "Search")
    assert (verdict.strength, verdict.order_strength) == ("firm", "contested")
    assert (verdict.round, verdict.stop_reason) == (2, "settled")
    assert verdict.dissent == []


async def test_a_debate_goes_on_while_the_order_moves(panel):
    panel.script(ada=order("SETU"), bo=[order("SETU"), order("STEU")], cy=order("STEU"))
    verdict = (await rank(panel)).verdict
    assert (verdict.round, verdict.order_strength) == (3, "weak")


async def test_equal_orders_stop_at_once_and_reach_every_view_and_the_next_panel(panel):
    panel.script(ada=order("UTES"), bo=cast(ranking=["undo", "themes", "**Export**", "Search."]))
    async with Council(panel.config()) as council:
        result = await council.deliberate("What next?", kind="rank", options=OPTIONS)
        transcript = await council.transcript(result.run_id)
        page = await council.html(result.run_id)
        await council.deliberate("What next?", kind="rank", options=OPTIONS)
    assert result.verdict.headline.startswith(
        '"Undo" ranks first: 2 of 2 seats agreed blind. The order: Undo > Themes > Export >'
    )
    assert "Place 2: Themes" in transcript and '>2</b><bdi dir="ltr">Themes<' in page
    assert "a ranking: 1. Undo; 2. Themes" in panel.calls("turn")[-1].prompt


async def test_a_cycle_is_shown_and_its_options_share_a_place(panel):
    panel.script(ada=order("SETU"), bo=order("ETSU"), cy=order("TSEU"))
    verdict = (await rank(panel, rounds=1)).verdict
    assert places(verdict) == [("Search", 1), ("Export", 1), ("Themes", 1), ("Undo", 4)]
    assert (verdict.option, verdict.cycles) == (None, [["Search", "Export", "Themes"]])
    assert "Search = Export = Themes > Undo" in verdict.headline and "circle" in verdict.headline


@pytest.mark.parametrize(
    "first", [order("SE"), order("SSET"), "Search", cast(ranking=[*OPTIONS, "X"])]
)
async def test_a_ballot_that_is_no_whole_order_is_asked_for_again(panel, first):
    panel.script(ada=first, bo=order("SETU"))
    panel.script("ballot", ada=order("SETU"))
    assert (await rank(panel)).verdict.outcome == "unanimous"
    assert "exactly once" in panel.calls("ballot")[0].prompt


async def test_a_ranking_goes_through_every_door_and_the_cap(panel):
    panel.script(ada=order("ES"), bo=order("ES"))
    config = panel.config(seat={"price": {"input": 1, "output": 1}})
    flags = ("--kind", "rank", "--option", "Search", "--option", "Export", "--config", config)
    assert "Export > Search" in (moot("deliberate", "Next?", *flags)).stdout
    async with served(config) as client:
        asked = {"question": "Next?", "kind": "rank", "options": OPTIONS[:2]}
        assert (await call(client, "deliberate", dry_run=True, **asked))["worst_case_usd"] > 0
        stopped = await call(client, "deliberate", max_usd=0.001, **asked)
        resumed = await call(client, "resume_run", run_id=stopped["run_id"], max_usd=5)
    assert (stopped["status"], resumed["verdict"]["ranking"][0]["option"]) == ("stopped", "Export")
    with pytest.raises(BadRequest, match="needs `options`"):
        await rank(panel, options=[])


@given(st.lists(st.permutations("abcde"), min_size=1, max_size=7), st.randoms())
def test_the_method_is_fair_to_seats_and_options(orders, random):
    method = Schulze("abcde", orders)
    place = {each.option: each.place for each in method.places}
    shuffled = Schulze(random.sample("abcde", 5), random.sample(orders, len(orders)))
    assert {each.option: each.place for each in shuffled.places} == place
    for a in place:
        others = set(place) - {a}
        assert all(place[a] < place[b] for b in others if method.above[a, b] == len(orders))
        if all(method.above[a, b] > method.above[b, a] for b in others):
            assert all(place[a] < place[b] for b in others)


async def test_the_longest_options_are_ranked_by_id_or_copied_out(panel):
    options = [f"Plan {n} keeps it in S3: ".ljust(500, "\u00e9") for n in range(50)]
    by_id = cast(ranking=[f"S{n}" for n in range(50, 0, -1)])
    panel.script(ada=by_id, bo=by_id, cy=cast(ranking=options[::-1]))
    async with served(panel.config()) as client:
        result = await call(client, "deliberate", question="Next?", kind="rank", options=options)
    assert (result["verdict"]["outcome"], len(panel.calls())) == ("unanimous", 4)
    assert result["verdict"]["option"].startswith("Plan 49 ")
    assert f"S50: {options[-1]}" in panel.calls("turn")[0].prompt

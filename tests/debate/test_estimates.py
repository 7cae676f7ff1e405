"""Questions whose answer is a number."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.deliberation.replies.figures import read_figure
from moot.service import BadRequest, Council
from support.doors import call, deliberate, moot, served
from support.panel import Say, cast

HOW_LONG = "How long will the migration take?"
IN_DAYS = {"kind": "estimate", "unit": "days"}


async def test_close_seats_stop_at_their_median(panel):
    panel.script(ada=cast(value=12, low=8, high=20), bo=cast(value="14 days"), cy=cast(value=15))
    async with Council(panel.config()) as council:
        result = await council.deliberate(HOW_LONG, **IN_DAYS)
        views = await council.transcript(result.run_id), await council.html(result.run_id)
        await council.deliberate(HOW_LONG, **IN_DAYS)
    verdict = result.verdict
    assert verdict.estimate.model_dump() == {
        **{"median": 14, "low": 12, "high": 15, "unit": "days", "widest": (8, 20)},
        "tolerance": 3.5,
        "values": {"ada": 12, "bo": 14, "cy": 15},
    }
    assert (verdict.option, verdict.strength, result.rounds_completed) == ("14 days", "firm", 1)
    assert all("ada: 12 days, bo: 14 days" in view for view in views)
    assert "an estimate of 14 days" in panel.calls("turn")[-1].prompt
    assert not panel.calls("clerk")


async def test_an_outlier_cannot_drag_the_median_and_its_reason_is_kept(panel):
    outlier = cast(value=90, rationale="The audit alone takes a quarter.")
    panel.script(ada=cast(value=12), bo=cast(value=14), cy=outlier)
    verdict = (await deliberate(panel.config(), HOW_LONG, **IN_DAYS)).verdict
    assert (verdict.option, verdict.strength, verdict.stop_reason) == (
        "14 days",
        "contested",
        "settled",
    )
    assert [(d.option, d.rationale) for d in verdict.dissent] == [
        ("90 days", "The audit alone takes a quarter.")
    ]


async def test_the_caller_can_say_how_near_is_near(panel):
    panel.script(ada=cast(value=2027), bo=cast(value=2028), cy=cast(value=2040))
    asked = {"kind": "estimate", "tolerance": 1, "rounds": 1}
    verdict = (await deliberate(panel.config(), "In which year?", **asked)).verdict
    assert (verdict.strength, verdict.dissent[0].participant) == ("contested", "cy")
    assert "to within 1." in verdict.headline


@pytest.mark.parametrize(("value", "shown"), [(2030, "2030"), (12500, "12,500")])
async def test_a_year_is_shown_with_no_comma(panel, value, shown):
    panel.script(ada=cast(value=value), bo=cast(value=value))
    assert (await deliberate(panel.config(), "When?", kind="estimate")).verdict.option == shown


async def test_seats_far_apart_give_a_median_and_no_winner(panel):
    panel.script(ada=cast(value=1), bo=cast(value=10), cy=cast(value=100))
    verdict = (await deliberate(panel.config(), HOW_LONG, rounds=1, **IN_DAYS)).verdict
    assert (verdict.option, verdict.strength, verdict.estimate.median) == (None, None, 10)
    assert verdict.headline.startswith("No agreed estimate: the median is 10 days")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *[(w, 1200) for w in ("1200", "1,200", '"1,200"', '"1.2k"', '"~1 200 days"', "1.2e3")],
        *[(w, 2.5) for w in ("2.500", '"2,5"', '"about 2.5 Days"', '2.5, "unit": "day"')],
        ("1,200,000", 1_200_000),
        ("0", 0),
        *[(w, 7) for w in ('"2 weeks"', '2, "unit": "weeks"', '"1.200"', '"10-20"', '"a few"')],
        *[(w, 7) for w in ("NaN", "1e999", "[1, 2]", "true", '"$5"', '"1,20,0"')],
    ],
)
async def test_a_number_is_read_as_people_write_it_or_asked_for_again(panel, written, value):
    panel.script(ada=Say(f'VOTE: {{"value": {written}}}'), bo=cast(value=3))
    panel.script("ballot", ada=cast(value=7))
    verdict = (await deliberate(panel.config(), HOW_LONG, rounds=1, **IN_DAYS)).verdict
    assert verdict.estimate.values["ada"] == value
    assert len(panel.calls("ballot")) == (value == 7)


@given(st.integers(-(10**12), 10**12), st.text(max_size=12))
def test_whole_numbers_come_back_and_no_text_breaks_the_reader(number, noise):
    assert read_figure(f"{number:,}").number == read_figure(str(number)).number == number
    read_figure(noise)


async def test_an_estimate_goes_through_every_door_and_the_cap(panel):
    panel.script(ada=cast(value="$2.5k"), bo=cast(value=2400))
    config = panel.config(seat={"price": {"input": 1, "output": 1}})
    printed = moot("deliberate", "Cost?", "--kind", "estimate", "--unit", "USD", "--config", config)
    assert "the median is 2450 USD" in printed.stdout
    async with served(config) as client:
        asked = {"question": "Cost?", "kind": "estimate", "unit": "USD"}
        assert (await call(client, "deliberate", dry_run=True, **asked))["worst_case_usd"] > 0
        stopped = await call(client, "deliberate", max_usd=0.001, **asked)
        assert stopped["status"] == "stopped"
        resumed = await call(client, "resume_run", run_id=stopped["run_id"], max_usd=5)
    assert resumed["verdict"]["estimate"]["median"] == 2450


@pytest.mark.parametrize(
    ("arguments", "named"),
    [({"unit": "days"}, "unit"), ({"kind": "estimate", "options": ["1", "2"]}, "options")],
)
async def test_arguments_of_another_kind_are_refused(panel, arguments, named):
    panel.script(ada="x", bo="x")
    with pytest.raises(BadRequest, match=named):
        await deliberate(panel.config(), **arguments)

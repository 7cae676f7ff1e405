"""Questions whose answer is a number."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.deliberation.replies.figures import Unit, read_figure
from moot.service import BadRequest, Council
from support.doors import call, deliberate, moot, served
from support.panel import Http, Say, cast

HOW_LONG = "How long will the migration take?"
IN_DAYS = {"kind": "estimate", "unit": "days"}


def between(low, value, high):
    return cast(value=value, low=low, high=high)


async def test_close_seats_stop_at_their_median(panel):
    panel.script(ada=between(8, 12, 20), bo=between(9, "14 days", 16), cy=between(14, 15, 18))
    async with Council(panel.config()) as council:
        result = await council.deliberate(HOW_LONG, **IN_DAYS)
        views = await council.transcript(result.run_id), await council.html(result.run_id)
        await council.deliberate(HOW_LONG, **IN_DAYS)
    verdict = result.verdict
    assert verdict.estimate.model_dump() == {
        **{"median": 14, "low": 12, "high": 15, "unit": "days", "widest": (8, 20)},
        "tolerance": 0,
        "ranges": {"ada": (8, 20), "bo": (9, 16), "cy": (14, 18)},
        "values": {"ada": 12, "bo": 14, "cy": 15},
    }
    assert (verdict.option, verdict.strength, result.rounds_completed) == ("14 days", "firm", 1)
    assert all("ada: 12 days, bo: 14 days" in view for view in views)
    assert "an estimate of 14 days" in panel.calls("turn")[-1].prompt
    assert not panel.calls("clerk") and not panel.calls("ballot")
    assert "14 days (the seats span 8 to 20 days): 3 of 3 seats agreed blind." in verdict.headline
    assert result.account.trust.endswith("A seat agrees if the median is in its own range.")


async def test_years_far_apart_do_not_agree(panel):
    panel.script(
        ada=between(2026, 2027, 2029), bo=between(2035, 2040, 2050), cy=between(2200, 2400, 2600)
    )
    verdict = (await deliberate(panel.config(), "Which year?", kind="estimate", rounds=1)).verdict
    assert (verdict.option, verdict.strength) == (None, None)
    assert verdict.headline.endswith("1 of 3 seats accept the median, 2040.")


@pytest.mark.parametrize("first", [cast(value=12), between(13, 12, 20), cast(value=12, low=3)])
async def test_a_missing_range_is_asked_for_once_and_the_value_stays_without_it(panel, first):
    panel.script(ada=first, bo=cast(value=14), cy=cast(value=15), di=cast(value=13))
    panel.script("ballot", ada=between(10, 12, 16), bo=Http(500), cy=cast(value=15))
    config = panel.config(deliberation={"vote_retry": {"enabled": False}})
    result = await deliberate(config, HOW_LONG, rounds=1, **IN_DAYS)
    estimate = result.verdict.estimate
    assert estimate.values == {"ada": 12, "bo": 14, "cy": 15, "di": 13}
    assert (estimate.ranges, result.verdict.votes, result.absent) == ({"ada": (10, 16)}, 1, [])
    assert sorted(call.model for call in panel.calls("ballot")) == ["ada", "bo", "cy", "di"]


@pytest.mark.parametrize(("values", "votes"), [((99.8, 99.9, 100), 3), ((0.1, 0.3), 2)])
async def test_the_tolerance_is_exact(panel, values, votes):
    panel.script(**{f"seat{n}": between(value, value, value) for n, value in enumerate(values)})
    result = await deliberate(panel.config(), "Uptime?", kind="estimate", tolerance=0.1)
    assert (result.verdict.votes, result.verdict.strength) == (votes, "firm")


@pytest.mark.parametrize(
    ("unit", "written", "value"),
    [
        *[("million users", w, 2.5) for w in ("2.5 million", "2.5M", "2500k", "2.5 million users")],
        *[(u, "$2.5 million", 2.5) for u in ("$M", "millions of dollars", "USD (millions)")],
        ("million users", "1.1 billion", 1100),
        ("users", "2.5 million", 2_500_000),
        ("Millionen Nutzer", "2,5 Millionen", 2.5),
        ("USD per million tokens", "3 USD", 3),
        *[("million users", w, None) for w in ("2,500,000 users", "2.5 users")],
        *[(u, "2.5M", None) for u in ("Mio. Nutzer", "MB", "100k users", "USD m", "百万用户")],
        ("hundred thousand users", "2.5 million", None),
    ],
)
def test_a_scale_is_applied_once_or_left_to_the_seat(unit, written, value):
    assert Unit(unit).read(written, is_json=False) == value


@pytest.mark.parametrize(
    ("question", "written", "value"),
    [
        ("How many million users will we have?", "2.5 million", 2.5),
        ("How many users? Answer in millions.", "2.5M", 2.5),
        ("How many users will we have?", "2.5 million", 2_500_000),
        ("Wie viele Millionen Nutzer?", "2.5M", None),
        ("How many days, if the audit takes 3 weeks?", "2 weeks", None),
    ],
)
def test_with_no_unit_the_question_gives_it(question, written, value):
    assert Unit("", question).read(written, is_json=False) == value


async def test_bounds_are_scaled_too_and_a_figure_in_the_wrong_scale_is_asked_about(panel):
    panel.script(ada=between("2M", "2.5 million", "3000k"), bo=between(2e6, 2.5e6, 3e6))
    panel.script("ballot", bo=between(2, 2.5, 3))
    result = await deliberate(panel.config(), "Users?", kind="estimate", unit="million users")
    assert result.verdict.option == "2.5 million users"
    assert result.verdict.estimate.ranges == {"ada": (2, 3), "bo": (2, 3)}


async def test_an_outlier_cannot_drag_the_median_and_its_reason_is_kept(panel):
    outlier = cast(value=90, rationale="The audit alone takes a quarter.")
    panel.script(ada=between(9, 12, 15), bo=cast(value=14), cy=outlier)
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
    result = await deliberate(panel.config(), "In which year?", **asked)
    verdict = result.verdict
    assert (verdict.strength, verdict.dissent[0].participant) == ("contested", "cy")
    assert "within 1 of the median." in result.account.trust


@pytest.mark.parametrize(("value", "shown"), [(2030, "2030"), (12500, "12,500")])
async def test_a_year_is_shown_with_no_comma(panel, value, shown):
    panel.script(ada=cast(value=value), bo=cast(value=value))
    assert (await deliberate(panel.config(), "When?", kind="estimate")).verdict.option == shown


async def test_seats_far_apart_give_a_median_and_no_winner(panel):
    panel.script(ada=cast(value=1), bo=cast(value=10), cy=cast(value=100))
    verdict = (await deliberate(panel.config(), HOW_LONG, rounds=1, **IN_DAYS)).verdict
    assert (verdict.option, verdict.strength, verdict.estimate.median) == (None, None, 10)
    assert verdict.headline.startswith("No agreed estimate: the seats span 1 to 100 days")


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
    panel.script(
        ada=Say(f'VOTE: {{"value": {written}, "low": 0, "high": 1e7}}'), bo=between(1, 3, 5)
    )
    panel.script("ballot", ada=between(5, 7, 9))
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
    assert "the median, 2450 USD" in printed.stdout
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

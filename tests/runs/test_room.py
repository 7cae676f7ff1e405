"""Output room: how the cap shares it, and what follows a reply that is cut off."""

import random
import re

import pytest

from moot.adapters.http.adapter import HttpAdapter
from moot.deliberation.runtime.calls import Call, prompt_for
from moot.deliberation.runtime.room import Demand, least_usd, share
from moot.models.journal import keys
from moot.models.seat import Price, Seat, Tariff
from moot.service import Council
from support.doors import QUESTION, deliberate
from support.panel import Say, vote

# A thousand tokens of room cost a cent.
PRICED = {"price": {"input": 0, "output": 10}}


@pytest.fixture(autouse=True)
def reasoning_preset(monkeypatch):
    traits = HttpAdapter.traits.fget
    room = {"room": 30_000, "room_floor": 10_000}
    monkeypatch.setattr(
        HttpAdapter, "traits", property(lambda a: traits(a).model_copy(update=room))
    )


def rooms(panel, model=None):
    return [seen.body["max_tokens"] for seen in panel.calls("turn", model)]


def cut_off(seen, text=""):
    return Say(text, usage=(100, seen.body["max_tokens"]), finish="length")


@pytest.mark.parametrize(("cap", "room"), [(5, 30_000), (0.6, 20_000), (0.3, 10_000)])
async def test_seats_share_evenly_what_the_cap_has_left(panel, cap, room):
    panel.script(ada="x", bo="x", cy="x")
    result = await deliberate(panel.config(seat=PRICED), max_usd=cap)
    assert result.status == "complete"
    assert rooms(panel) == pytest.approx([room] * 3, abs=1)


async def test_below_the_floor_the_run_stops_and_names_a_cap_that_is_enough(panel):
    panel.script(ada="x", bo="x", cy="x")
    async with Council(panel.config(seat=PRICED)) as council:
        stopped = await council.deliberate(QUESTION, max_usd=0.29)
        assert (stopped.status, panel.seen) == ("stopped", [])
        named = re.search(r"needs a cap of (\$[\d.]+\d)", stopped.message)[1]
        assert (await council.resume(stopped.run_id, max_usd=named)).status == "complete"
    assert named == "$0.30"


async def test_a_seats_own_limit_and_a_free_seats_room_are_never_lowered(panel):
    panel.script(ada="x", bo="x", cy="x")
    seats = {"ada": PRICED | {"max_tokens": 25_000}, "bo": PRICED, "cy": {}}
    seats = {name: {"adapter": "local", "model": name, **seat} for name, seat in seats.items()}
    await deliberate(panel.config(seats=seats), max_usd=0.37)
    given = [rooms(panel, name)[0] for name in seats]
    assert given == pytest.approx([25_000, 12_000, 30_000], abs=1)


async def test_a_calls_own_limit_is_never_lowered(panel):
    panel.script(ada="x", bo="x")
    async with Council(panel.config(seat=PRICED)) as council:
        result = await council.quorum(QUESTION, models=["ada", "bo"], maxTokens=25_000, max_usd=0.2)
    assert (result.status, panel.seen) == ("stopped", [])


async def test_a_seat_that_filled_all_its_room_is_not_billed_again_even_on_resume(panel):
    panel.script(ada="x", bo=["y", "x"], cy=cut_off)
    async with Council(panel.config(seat=PRICED)) as council:
        result = await council.deliberate(QUESTION, options=["x", "y"])
        assert (result.status, result.rounds_completed) == ("partial", 2)
        again = await council.resume(result.run_id)
    assert rooms(panel, "cy") == [30_000]
    assert again.usage.calls == len(panel.seen)
    assert "max_tokens" in again.absent[0].message


async def test_a_seat_that_the_cap_cut_off_is_next_asked_with_all_its_room(panel):
    panel.script(ada="x", bo="y", cy=[cut_off, "x"])
    async with Council(panel.config(seat=PRICED)) as council:
        stopped = await council.deliberate(QUESTION, options=["x", "y"], rounds=2, max_usd=0.45)
        assert (stopped.status, len(panel.seen)) == ("stopped", 3)
        assert "needs a cap of $0.66" in stopped.message
        done = await council.resume(stopped.run_id, max_usd=0.66)
    assert (done.status, done.verdict.option) == ("complete", "x")
    assert rooms(panel, "cy") == pytest.approx([15_000, 30_000], abs=1)


async def test_a_cut_off_that_the_cap_caused_says_so(panel):
    panel.script(ada="x", bo="x", cy=cut_off)
    result = await deliberate(panel.config(seat=PRICED), rounds=1, max_usd=0.3)
    assert "The cap left it 10,000 of its 30,000" in result.absent[0].message


async def test_a_resume_asks_again_a_seat_that_met_another_limit_than_its_room(panel):
    panel.script(ada="x", bo="x", cy=[Say("I", usage=(100, 500), finish="length"), vote("x")])
    async with Council(panel.config()) as council:
        partial = await council.deliberate(QUESTION)
        assert len(rooms(panel, "cy")) == 1
        assert (await council.resume(partial.run_id)).status == "complete"


async def test_a_talk_goes_on_with_a_speaker_only_if_its_cut_off_turn_had_text(panel):
    panel.script(ada=lambda seen: cut_off(seen, "The start"), bo=cut_off)
    async with Council(panel.config()) as council:
        await council.quorum(QUESTION, models=["ada", "bo"], rounds=3)
    assert [len(rooms(panel, name)) for name in ("ada", "bo")] == [3, 1]


def test_rounds_tries_and_exchanges_are_one_errand_and_parts_and_stages_are_not():
    turn = keys.seat(1, 0)
    same = [turn, keys.seat(2, 0), keys.again(keys.lookup_reply(keys.seat(3, 0), 4))]
    others = [
        turn,
        keys.part(1, 0, 0),
        keys.part(1, 0, 1),
        keys.clerk(keys.round_(1)),
        keys.plan_turn("review", 1, 0),
        keys.plan_turn("build", 0, 0),
    ]
    assert len(set(map(keys.errand, same))) == 1
    assert len(set(map(keys.errand, others))) == len(others)


@pytest.mark.parametrize("seed", range(30))
def test_shares_keep_to_the_money_and_the_floors_and_leave_no_room_unused(seed):
    dice, demands = random.Random(seed), []
    for n in range(dice.randint(1, 6)):
        tariff = Tariff(base=Price(input=dice.uniform(0, 20), output=dice.uniform(1, 80)))
        seat = Seat(label="s", adapter="a", tariff=tariff, max_tokens=dice.randint(1, 64_000))
        call = Call(str(n), "", seat, prompt_for(seat, "x" * dice.randint(1, 9000)))
        demands.append(Demand(call, dice.randint(1, seat.max_tokens)))
    usd = least_usd(demands) * dice.uniform(1, 2)
    holds = share(demands, usd)
    held = sum(hold.usd for hold in holds.values())
    given = [(c.floor, holds[c.call.key].room, c.call.seat.max_tokens) for c in demands]
    assert held <= usd and all(floor <= room <= whole for floor, room, whole in given)
    assert len({room for floor, room, whole in given if floor < room < whole}) <= 1
    assert usd - held < 6 * 80e-6 or all(room == whole for _, room, whole in given)

"""The clerk proposes, and only a seat can move its own vote."""

import json
import random
from pathlib import Path

import pytest

from moot.service import Council
from support.doors import QUESTION, deliberate
from support.needs import rows
from support.panel import SUMMARY, Http, Say, cast, confirms, joins, keeps_its_own, vote, wording

FORGETFUL = {"decision_graph": {"enabled": False}, "storage": {"auto_export": False}}


@pytest.mark.parametrize(
    "wordings",
    [("Kafka", "RabbitMQ", "Redis Streams"), ("Kafka verwenden", "Kafka nicht verwenden", "Nein")],
)
@pytest.mark.parametrize("answer", [keeps_its_own, Http(500), Say("Yes, the same."), "Other"])
async def test_a_clerk_that_joins_everything_changes_nothing(panel, wordings, answer):
    panel.script(**dict(zip(("ada", "bo", "cy"), wordings, strict=True)))
    panel.script("clerk", ada=joins())
    panel.script("confirm", ada=answer, bo=answer, cy=answer)
    result = await deliberate(panel.config(), rounds=1)
    assert result.voting_result.final_tally == dict.fromkeys(wordings, 1)
    assert len(panel.calls("confirm")) == 2
    assert Path(result.transcript_path).read_text().count("The clerk proposed that") == 2


async def test_the_seat_sees_its_own_argument_and_the_two_wordings_alone(panel):
    ship = vote("Ship it", "The tests are green.")
    panel.script(ada=ship, bo=ship, cy=vote("Release the build", "Users are waiting."))
    panel.script("clerk", ada=joins())
    panel.script("confirm", cy=confirms)
    verdict = (await deliberate(panel.config())).verdict
    assert (verdict.outcome, verdict.strength, verdict.round) == ("unanimous", "firm", 1)
    (asked,) = panel.calls("confirm")
    assert (wording(asked, "your"), wording(asked, "other")) == ("Release the build", "Ship it")
    assert "Users are waiting." in asked.prompt
    assert "tests are green" not in asked.prompt and asked.prompt.count("Ship it") == 1


async def test_seats_that_wrote_the_same_words_each_answer_for_themselves(panel):
    panel.script(ada="Go", bo="Go", cy="Go", di="Proceed", ed="Proceed")
    panel.script("clerk", ada=joins())
    panel.script("confirm", di=confirms, ed=keeps_its_own)
    result = await deliberate(panel.config(), rounds=1)
    assert result.voting_result.final_tally == {"Go": 4, "Proceed": 1}


@pytest.mark.parametrize("answer", [keeps_its_own, Http(500)])
async def test_a_join_that_only_some_confirm_does_not_split_their_majority(panel, answer):
    panel.script(ada=["Queue", "Use a broker"], bo=["Cron", "Use a broker"], cy="Poll")
    panel.script("clerk", ada=[Say('{"same": []}'), joins("Queue", "Use a broker")])
    panel.script("confirm", ada=confirms, bo=answer)
    result = await deliberate(panel.config(), rounds=2)
    assert len(panel.calls("confirm")) == 2
    assert result.voting_result.final_tally == {"Use a broker": 2, "Poll": 1}
    transcript = Path(result.transcript_path).read_text()
    assert "would have split" in transcript and "is counted so" not in transcript


async def test_a_join_that_could_change_nothing_costs_no_call_and_is_not_made(panel):
    panel.script(ada="Queue", bo="Queue", cy="Queue", di="Poll", ed="Check on a timer")
    panel.script("clerk", ada=joins("Poll", "Check on a timer"))
    result = await deliberate(panel.config(), rounds=1)
    assert result.voting_result.final_tally == {"Queue": 3, "Poll": 1, "Check on a timer": 1}
    assert not panel.calls("confirm")


async def test_a_seat_confirms_a_wording_once_and_for_itself_alone(panel):
    panel.script(ada="Queue", bo="Queues", cy=["Poll", "Queues"])
    panel.script("confirm", bo=confirms, cy=keeps_its_own)
    result = await deliberate(panel.config(), rounds=2)
    assert result.voting_result.final_tally == {"Queue": 2, "Queues": 1}
    assert [call.model for call in panel.calls("confirm")] == ["bo", "cy"]


async def test_seats_that_swap_two_wordings_of_one_position_are_not_left_split(panel):
    both, mixed = "Use both", "A parser and a schema"
    panel.script(ada=[both, mixed], bo=[mixed, both], cy=[both, both])
    panel.script("clerk", ada=[Say('{"same": []}'), joins()])
    panel.script("confirm", ada=confirms)
    verdict = (await deliberate(panel.config())).verdict
    assert (verdict.outcome, verdict.round) == ("unanimous", 2)


async def test_a_wrong_clerk_does_not_hide_a_join_that_would_make_a_winner(panel):
    panel.script(ada="Cron", bo="Queue", cy="Queues")
    panel.script("clerk", ada=joins())
    panel.script("confirm", ada=keeps_its_own, bo=keeps_its_own, cy=confirms)
    assert (await deliberate(panel.config(), rounds=1)).verdict.option == "Queue"


async def test_taking_up_a_wording_that_was_never_put_to_a_seat_is_not_a_move(panel):
    timer = [vote(option, "It is simple.") for option in ("Check on a timer", "Poll")]
    panel.script(ada="Queue", bo="Queue", cy="Queue", di="Poll", ed=timer)
    panel.script("clerk", ada=joins("Poll", "Check on a timer"))
    verdict = (await deliberate(panel.config())).verdict
    assert (verdict.stop_reason, verdict.round) == ("settled", 2)


async def test_with_economy_a_seat_is_still_asked_once_a_round(panel):
    panel.script(ada="Go", bo="Proceed", cy="Go")
    panel.script("clerk", ada=joins())
    panel.script("confirm", bo=keeps_its_own)
    await deliberate(panel.config(), rounds=1, economy=True)
    assert len(panel.calls("confirm")) == 1


async def _tallies(panel, pairs, answer):
    panel.script("clerk", ada=joins())
    panel.script("confirm", ada=answer, bo=answer)
    panel.script(ada="x", bo="x")
    async with Council(panel.config(**FORGETFUL)) as council:
        for row in pairs:
            panel.script(ada=row["a"], bo=row["b"])
            result = await council.deliberate(row.get("question", QUESTION), rounds=1)
            yield result.voting_result.final_tally


async def test_no_real_opposites_are_counted_as_one_position(panel):
    sample = rows("opposites.jsonl")[::10]  # benchmarks/joins.py takes them all.
    assert [t async for t in _tallies(panel, sample, keeps_its_own) if 2 in t.values()] == []


async def test_real_wordings_of_one_position_are_still_joined(panel):
    same = [row for row in rows("options.jsonl") if row["same"]]
    joined = [t async for t in _tallies(panel, same, confirms) if 2 in t.values()]
    assert len(joined) >= 0.85 * len(same)


async def test_whatever_clerk_and_synthesizer_say_a_seat_counts_only_for_what_it_chose(panel):
    names = ["ada", "bo", "cy", "di", "ed"]
    positions = ["Kafka", "RabbitMQ", "Ja", "Queue", "Queues"]
    chose = {}

    def chance(seen):
        """Seeded by the call, since calls arrive in any order."""
        return random.Random(f"{case} {seen.model} {seen.kind} {'Round 2' in seen.prompt}")

    def turn(seen):
        number = int(seen.prompt.partition("\nRound ")[2][0])
        chose.setdefault(seen.model, {})[number] = {option := chance(seen).choice(positions)}
        return cast(option=option)

    def confirm(seen):
        option = chance(seen).choice([wording(seen, "your"), wording(seen, "other"), "Neither"])
        accepted.add((seen.model, wording(seen, "your"), option))
        return cast("", option=option)

    def groups(seen):
        lots = chance(seen)
        return [
            lots.sample(range(-1, 6), lots.randrange(3, 8)) for _ in range(lots.choice((1, 1, 2)))
        ]

    def summary(seen):
        claim = f"The panel unanimously chose {chance(seen).choice(positions)}."
        return Say(json.dumps({**SUMMARY, "consensus": claim, "same": groups(seen)}))

    panel.script(**dict.fromkeys(names, turn))
    panel.script("confirm", **dict.fromkeys(names, confirm))
    panel.script("clerk", ada=lambda seen: Say(json.dumps({"same": groups(seen)})))
    panel.script("summary", ada=summary)
    moves = 0
    async with Council(panel.config()) as council:
        for case in range(25):
            chose, accepted = {}, set()
            result = await council.deliberate(
                f"Case {case}?", participants=names[: 2 + case % 4], rounds=2, use_memory=False
            )
            stored = await council.record_outcome(result.decision_id, "held")
            assert "unanimously chose" not in stored["consensus"]
            for stance in stored["stances"]:
                seat, counted = stance["participant"], stance["option"]
                (own,) = chose[seat][result.verdict.round]
                assert counted == own or (seat, own, counted) in accepted
                moves += counted != own
    assert moves, "no join was ever made, so nothing was tried"

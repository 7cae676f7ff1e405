"""discuss and list_participants, and open questions."""

import json
from pathlib import Path

import pytest

from moot.service import BadRequest, Council, Discussion
from support.doors import QUESTION, call, deliberate, moot, refusal, served
from support.panel import SUMMARY, Http, Say, vote

OPTIONS = ["Poll", "Queue", "Cron"]
KEYLESS = {"far": {"base_url": "http://127.0.0.1:1/v1", "api_key": "${FAR_KEY}"}}


def scores(*points, reasoning="Why.", **summary):
    rows = [{"score": score, "reasoning": reasoning, "risks": "It breaks."} for score in points]
    return Say(
        json.dumps(SUMMARY | summary | {"scores": {f"S{n}": r for n, r in enumerate(rows, 1)}})
    )


async def discuss(config, **arguments):
    async with Council(config) as council:
        return await council.discuss(QUESTION, **{"options": OPTIONS, "rounds": 1} | arguments)


def ranks(discussion):
    return [(row.option, row.score) for row in discussion.rankedOptions]


async def test_the_synthesizer_scores_the_options_and_the_count_orders_them(panel):
    panel.script(ada="Poll", bo="Queue", cy="Queue")
    panel.script("summary", bo=scores(95, 60.4, 10, final_recommendation="Add a broker."))
    async with served(panel.config()) as client:
        answer = await call(client, "discuss", topic=QUESTION, options=OPTIONS, rounds=1)
        assert await call(client, "run_status", run_id=answer["run_id"]) == answer
    result = Discussion.model_validate(answer)
    assert ranks(result) == [("Queue", 60), ("Poll", 95), ("Cron", 10)]
    assert result.rankedOptions[0].risks == ["It breaks."]
    assert result.recommendation.startswith('Majority for "Queue"')
    assert result.recommendation.endswith("Queue. Add a broker.")
    assert "fewer votes" in result.warnings[0]
    assert (result.synthesizerId, result.degraded, result.rounds) == ("bo", False, 1)
    assert (result.participantsUsed, result.participantsFailed) == (["ada", "bo", "cy"], [])
    assert "| Queue | 2 | 60 | Why. | It breaks. |" in Path(result.transcriptPath).read_text()
    assert len(panel.calls()) == 4


@pytest.mark.parametrize("bad", [Say("Queue, I think."), scores(50, 50), scores(50, 101, 0)])
async def test_after_one_retry_the_scores_come_from_the_votes(panel, bad):
    careful = vote("Queue", conditions=[{"text": "Bound it."}])
    panel.script(ada="Poll", bo=careful, cy="Queue")
    panel.script("summary", ada=bad)
    result = await discuss(panel.config())
    assert ranks(result) == [("Queue", 67), ("Poll", 33), ("Cron", 0)]
    top = result.rankedOptions[0]
    assert (top.reasoning, top.risks) == ("Because of Queue.", ["Bound it."])
    assert (result.degraded, result.synthesizerId) == (True, None)
    assert len(panel.calls("summary")) == 2


async def test_an_option_called_s3_lends_its_score_to_no_other(panel):
    panel.script(ada="GCS", bo="GCS")
    by_text = {name: {"score": 7, "reasoning": "Why."} for name in ("S3", "GCS", "Azure")}
    panel.script(
        "summary", ada=[Say(json.dumps(SUMMARY | {"scores": by_text})), scores(30, 90, 10)]
    )
    result = await discuss(panel.config(), options=["S3", "GCS", "Azure"])
    assert ranks(result) == [("GCS", 90), ("S3", 30), ("Azure", 10)]


async def test_without_options_the_seats_own_are_ranked_and_a_retry_can_mend_the_scores(panel):
    panel.script(ada="Queue", bo="Queue")
    panel.script("summary", ada=[Say("{"), scores(88)])
    result = await discuss(panel.config(), options=[], writeTranscript=False)
    assert (ranks(result), result.degraded) == ([("Queue", 88)], False)
    assert result.transcriptPath is None


async def test_a_seat_with_no_key_is_skipped_and_named(panel):
    panel.script(ada="Queue", bo="Queue")
    seats = {name: {"adapter": "local", "model": name} for name in ("ada", "bo", "off")}
    seats["off"]["enabled"] = False
    config = panel.config(adapters=KEYLESS, seats=seats | {"cy": {"adapter": "far", "model": "m"}})
    async with served(config) as client:
        listed = await call(client, "list_participants")
        enabled = await call(client, "list_participants", enabledOnly=True)
        assert "FAR_KEY" in await refusal(client, "discuss", topic="?", participants=["ada", "cy"])
        assert "ada, bo" in await refusal(client, "discuss", topic="?", participants=["ada", "zed"])
        assert not panel.calls()
        answer = await call(client, "discuss", topic=QUESTION)
    assert [
        (p["id"], p["provider"], p["enabled"], p["available"]) for p in listed["participants"]
    ] == [
        ("ada", "local", True, True),
        ("bo", "local", True, True),
        ("off", "local", False, False),
        ("cy", "far", True, False),
    ]
    assert [p["id"] for p in enabled["participants"]] == ["ada", "bo", "cy"]
    assert (listed["defaultRounds"], listed["defaultSynthesizer"]) == (3, None)
    assert (answer["status"], answer["participantsFailed"]) == ("complete", ["cy"])
    assert answer["verdict"]["headline"].endswith("Strength: firm. Skipped: cy (unavailable).")
    assert "FAR_KEY is not set" in answer["absent"][0]["message"]


async def test_a_failed_discussion_is_still_valid(panel):
    panel.script(ada=Http(401), bo=Http(402))
    async with served(panel.config()) as client:
        result = Discussion.model_validate(await call(client, "discuss", topic=QUESTION))
    assert (result.status, result.rankedOptions, result.degraded) == ("failed", [], True)
    assert result.participantsFailed == ["ada", "bo"]


@pytest.mark.parametrize("count", [4, 50])
async def test_a_long_discussion_is_cut_to_fit_and_stays_valid(panel, count):
    options = [f"Plan {n}: " + "word " * 90 + "end" for n in range(count)]
    panel.script(ada=options[2], bo=options[2], cy=options[1])
    panel.script("summary", ada=scores(*[50] * count, reasoning="Long. " * 500))
    async with served(panel.config()) as client:
        answer = await call(client, "discuss", topic=QUESTION, options=options, rounds=1)
    assert len(json.dumps(answer, separators=(",", ":"))) <= 8000
    result = Discussion.model_validate(answer)
    assert result.rankedOptions[0].option == result.verdict.option == options[2]
    assert result.verdict.dissent[0].participant == "cy"
    assert "rankedOptions" in result.omitted and (len(result.rankedOptions) < count) == (
        count == 50
    )


async def test_mock_seats_serve_every_kind_of_run(panel):
    seats = {name: {"adapter": "mock", "model": "Queue"} for name in ("ada", "bo")}
    async with Council(panel.config(seats=seats)) as council:
        results = [
            await council.ask("ada", QUESTION),
            await council.quorum(QUESTION, models=["ada", "bo"], synthesize="ada"),
            await council.deliberate(QUESTION, kind="open"),
            discussion := await council.discuss(QUESTION, options=OPTIONS),
        ]
        estimates = [
            await council.estimate(QUESTION, kind="open", rounds=2),
            await council.discuss(QUESTION, options=OPTIONS, rounds=2, dry_run=True),
        ]
    assert [result.status for result in results] == ["ok", "complete", "complete", "complete"]
    assert (discussion.rankedOptions[0].option, discussion.degraded) == ("Queue", False)
    assert [estimate.calls for estimate in estimates] == [12, 16]


def test_the_command_prints_the_ranking(panel):
    panel.script(ada="Queue", bo="Queue")
    panel.script("summary", ada=scores(20, 90))
    flags = ("--option", "Poll", "--option", "Queue", "--no-write-transcript")
    done = moot("discuss", QUESTION, *flags, "--config", panel.config())
    assert done.returncode == 0, done.stderr
    assert "1. Queue: 2 votes, score 90" in done.stdout and "2. Poll: 0 votes" in done.stdout
    assert "Transcript" not in done.stdout


RISKS = "The migration may lock the table, and nobody has tested the rollback."


async def test_an_open_question_asks_for_no_ballot_and_stops_when_the_texts_settle(panel):
    panel.script(ada=[Say("Cost will grow."), Say(RISKS)], bo=vote("Stop", RISKS))
    panel.script("summary", ada=Say(json.dumps(SUMMARY | {"key_disagreements": ["When."]})))
    result = await deliberate(panel.config(), "What could go wrong?", kind="open", rounds=5)
    verdict = result.verdict
    assert (result.status, result.rounds_completed, result.absent) == ("complete", 3, [])
    assert (verdict.outcome, verdict.option, verdict.stop_reason) == ("open", None, "settled")
    assert result.convergence_info.status == "converged"
    assert result.voting_result.votes_by_round == []
    assert (result.summary.key_agreements, result.summary.key_disagreements) == (
        ["It matters."],
        ["When."],
    )
    assert [seen.kind for seen in panel.calls()] == ["turn"] * 6 + ["summary"]
    assert not any("VOTE" in seen.prompt or "ballot" in seen.prompt for seen in panel.calls())
    assert "Cost will grow." in panel.calls(model="bo")[1].prompt
    assert "ballot" not in Path(result.transcript_path).read_text().lower()
    assert result.decision_id == result.run_id


async def test_an_open_question_is_partial_without_an_answer_and_resumes_for_that_seat(panel):
    panel.script(ada=Say(RISKS), bo=Say(RISKS), cy=[Say("<think>Hm.</think>"), Say("Load.")])
    async with Council(panel.config()) as council:
        result = await council.deliberate("What could go wrong?", kind="open", rounds=1)
        resumed = await council.resume(result.run_id)
        with pytest.raises(BadRequest, match="open question has no vote"):
            await council.deliberate("What could go wrong?", kind="open", options=OPTIONS)
    assert result.verdict.headline.endswith("2 of 3 seats answered; missing: cy (empty).")
    assert (result.status, resumed.status) == ("partial", "complete")
    assert len(panel.calls("turn")) == 4


async def test_scores_may_be_keyed_by_the_options_text_and_carry_a_unit(panel):
    given = zip(OPTIONS, ("20%", "85/100", 5), strict=True)
    keyed = {option: {"score": score, "reasoning": "Why."} for option, score in given}
    panel.script(ada="Queue", bo="Queue")
    panel.script("summary", ada=Say(json.dumps(SUMMARY | {"scores": keyed})))
    result = await discuss(panel.config())
    assert ranks(result) == [("Queue", 85), ("Poll", 20), ("Cron", 5)] and not result.degraded

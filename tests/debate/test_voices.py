"""Abstentions, absent dissenters, and a summary that cannot speak for the count."""

import json
from pathlib import Path

import pytest

from moot.deliberation.replies.abstentions import may_decline
from moot.service import Council
from support.doors import QUESTION, deliberate, here, moot_json
from support.panel import SUMMARY, Http, Say, cast, vote

RATE = "How many events a second?"
ABSTAINS = cast(abstain=True, questions=[RATE])
BACKUP = [{"text": "Take a backup first", "blocking": True}]


async def test_an_abstention_is_no_absence_and_no_option_but_counts_towards_a_majority(panel):
    panel.script(ada="Queue", bo="Queue", cy=ABSTAINS, di=ABSTAINS)
    result = await deliberate(panel.config(), rounds=1)
    verdict = result.verdict
    assert (result.status, result.absent, verdict.abstained) == ("complete", [], ["cy", "di"])
    assert (verdict.outcome, verdict.option, verdict.dissent) == ("plurality", None, [])
    assert result.voting_result.final_tally == {"Queue": 2}
    assert [(q.text, q.asked_by) for q in verdict.questions] == [(RATE, ["cy", "di"])]


async def test_when_most_abstain_the_result_leads_with_questions_that_a_follow_up_answers(panel):
    panel.script(ada=["Queue"], bo=[ABSTAINS, "Queue"], cy=[ABSTAINS, "Queue"])
    async with Council(panel.config()) as council:
        result = await council.deliberate(QUESTION, min_rounds=3)
        assert result.verdict.headline == f"No winner: 2 of 3 seats abstained. They ask: {RATE}"
        assert (result.rounds_completed, result.verdict.strength) == (1, None)
        assert f"`follows` set to {result.decision_id}" in result.message
        assert (await council.search(QUESTION))["results"][0]["standing"] == "undecided"
        assert RATE in await council.html(result.run_id)

    flags = ("--follows", result.decision_id, "--context-text", "Ten.", "--config", panel.config())
    answered = moot_json("deliberate", QUESTION, *flags)
    assert answered["verdict"]["option"] == "Queue"
    prompt = panel.calls("turn")[-1].prompt
    assert f"The panel asked: {RATE}" in prompt and "\nTen.\n" in prompt


async def test_seats_that_abstain_later_are_not_counted_for_their_earlier_vote(panel):
    panel.script(ada=["Queue", ABSTAINS], bo=["Queue", ABSTAINS], cy="Poll")
    verdict = (await deliberate(panel.config())).verdict
    assert (verdict.option, verdict.stop_reason, verdict.overturned) == (None, "abstained", "Queue")


@pytest.mark.parametrize("options", [[], ["Queue", "Poll"]])
@pytest.mark.parametrize("written", ["Need more information", "None", "Enthaltung", "No sé"])
async def test_an_abstention_written_as_an_option_is_put_to_the_seat(panel, written, options):
    panel.script(ada=written, bo=written, cy=written)
    panel.script("ballot", ada=ABSTAINS, bo=ABSTAINS, cy=Http(500))
    result = await deliberate(panel.config(), options=options, rounds=1)
    assert (result.verdict.option, result.verdict.abstained) == (None, ["ada", "bo"])
    assert [absence.participant for absence in result.absent] == ["cy"]


@pytest.mark.parametrize(
    "written",
    [
        *("I abstain.", "Ich enthalte mich", "Je m'abstiens", "Me abstengo", "Abstenção"),
        *("Mi astengo", "Onthouding", "Wstrzymuję się", "Воздерживаюсь", "棄権", "弃权", "기권"),
        *("Mehr Informationen nötig", "Informations insuffisantes", "Faltan datos", "信息不足"),
    ],
)
def test_abstentions_are_suspected_in_many_languages(written):
    assert may_decline(written)


@pytest.mark.parametrize("sign", [{"questions": [RATE]}, {"confidence": 0}])
async def test_a_ballot_that_shows_doubt_is_asked_about_in_any_language(panel, sign):
    panel.script(ada=vote("Sijui", **sign), bo=vote("Sijui", **sign))
    panel.script("ballot", ada=ABSTAINS, bo=ABSTAINS)
    assert (await deliberate(panel.config())).verdict.abstained == ["ada", "bo"]


async def test_a_choice_that_only_sounds_like_an_abstention_is_counted(panel):
    cause = "Insufficient data validation in the importer"
    panel.script(ada=cause, bo=cause, cy=cause)
    panel.script("ballot", ada=cause, bo=Http(500))
    verdict = (await deliberate(panel.config(), "What is the cause?")).verdict
    assert (verdict.outcome, verdict.option, verdict.abstained) == ("unanimous", cause, [])


@pytest.mark.parametrize("answer", ["None", "undefined"])
async def test_a_seat_that_repeats_its_word_means_it(panel, answer):
    panel.script(ada=answer, bo=answer)
    panel.script("ballot", ada=answer, bo=answer)
    assert (await deliberate(panel.config(), "What does it return?")).verdict.option == answer


async def test_an_abstention_in_words_is_asked_about_after_a_repair_too(panel):
    panel.script(ada=Say("Schwer zu sagen."), bo="Queue")
    panel.script("ballot", ada=["Enthaltung", ABSTAINS])
    assert (await deliberate(panel.config(), rounds=1)).verdict.abstained == ["ada"]


async def test_a_seat_that_means_none_as_a_choice_can_say_so(panel):
    panel.script(ada="None", bo="None")
    panel.script("ballot", ada="Add no cache", bo="Add no cache")
    assert (await deliberate(panel.config(), "Which cache?")).verdict.option == "Add no cache"


@pytest.mark.parametrize("option", ["None", "Abstain", "Need more information"])
async def test_an_option_that_the_caller_gave_is_a_vote(panel, option):
    panel.script(ada=option, bo=option.lower())
    assert (await deliberate(panel.config(), options=[option, "Redis"])).verdict.option == option


async def test_a_dissenter_who_is_then_absent_stays_in_sight_and_out_of_the_tally(panel):
    panel.script(ada="Yes", bo="Yes", cy=[vote("No", conditions=BACKUP), Http(429)])
    result = await deliberate(panel.config(), rounds=2)
    verdict = result.verdict
    assert (verdict.round, result.voting_result.final_tally) == (2, {"Yes": 2})
    assert [(d.participant, d.option, d.round) for d in verdict.dissent] == [("cy", "No", 1)]
    assert [(c.text, c.blocking, c.round) for c in verdict.dissent[0].conditions] == [
        ("Take a backup first", True, 1)
    ]
    assert "Its blocking condition: Take a backup first" in Path(result.transcript_path).read_text()
    assert "Take a backup first" in panel.calls("summary")[0].prompt


async def test_an_objection_in_a_round_with_no_quorum_stays_in_sight(panel):
    gone = ["Yes", Http(429)]
    panel.script(ada=gone, bo=gone, cy=["Yes", vote("No", conditions=BACKUP)])
    verdict = (await deliberate(panel.config(), rounds=2, min_rounds=2)).verdict
    assert (verdict.round, verdict.dissent[0].round, verdict.dissent[0].conditions[0].round) == (
        1,
        2,
        2,
    )


async def test_a_seat_that_is_heard_again_can_withdraw_its_condition(panel):
    panel.script(ada="Yes", bo="Yes", cy=[vote("No", conditions=BACKUP), "Yes"])
    verdict = (await deliberate(panel.config())).verdict
    assert (verdict.dissent, verdict.conditions) == ([], [])


@pytest.mark.parametrize(("named", "writer"), [(None, "bo"), ("ada", "ada")])
async def test_a_voter_for_the_winner_writes_the_summary_unless_one_is_named(panel, named, writer):
    panel.script(ada="MongoDB", bo="PostgreSQL", cy="PostgreSQL")
    summary = (await deliberate(panel.config(), rounds=1, synthesizer=named)).summary
    assert summary.written_by == writer
    assert summary.final_recommendation == "PostgreSQL. Act on the count."


@pytest.mark.parametrize("options", [[], ["PostgreSQL", "MongoDB"]])
@pytest.mark.parametrize(
    ("drafts", "shown"),
    [
        ([("Drop MongoDB.", "postgres")], "PostgreSQL. Drop MongoDB."),
        ([("Keep documents.", "MongoDB"), ("Migrate.", "PostgreSQL")], "PostgreSQL. Migrate."),
        ([("Drop MongoDB.", None), ("Drop MongoDB.", "PostgreSQL")], "PostgreSQL. Drop MongoDB."),
        ([("Adopt MongoDB rather than PostgreSQL.", None)] * 2, "PostgreSQL"),
        ([("Use a cache.", "Redis")] * 2, "PostgreSQL"),
    ],
)
async def test_advice_against_the_winner_is_asked_for_again_and_then_replaced(
    panel, options, drafts, shown
):
    panel.script(ada="PostgreSQL", bo="PostgreSQL", cy="MongoDB")
    written = ({"final_recommendation": text, "recommends": named} for text, named in drafts)
    panel.script("summary", ada=[Say(json.dumps(SUMMARY | each)) for each in written])

    summary = (await deliberate(panel.config(), rounds=1, options=options)).summary

    assert (summary.final_recommendation, summary.degraded) == (shown, shown == "PostgreSQL")
    assert len(panel.calls("summary")) == len(drafts)


def test_the_decision_is_the_counts_whatever_the_summary_claims(panel):
    lie = {"consensus": "The panel unanimously chose Rabbit", "final_recommendation": "Use Rabbit."}
    lie["recommends"] = "Rabbit"
    panel.script(ada="Kafka", bo="Kafka", cy="RabbitMQ")
    panel.script("summary", ada=Say(json.dumps(SUMMARY | lie)))
    config = panel.config()
    printed = here("deliberate", QUESTION, "--rounds", 1, "--config", config).stdout
    assert "Kafka" in printed and "Use Rabbit" not in printed
    (stored,) = json.loads(here("search", QUESTION, "--json", "--config", config).stdout)["results"]
    assert stored["consensus"].startswith('Majority for "Kafka": 2 of 3 seats')
    assert "Rabbit" not in stored["consensus"]

"""Each sentence of a run's account is true, and every view gives them all, in one order."""

import html
import re
from random import Random

import pytest
from markdown_it import MarkdownIt

from moot.models.errors import BadRequest
from moot.service import Council
from moot.service.cli.views.results import show_answer
from support.doors import QUESTION, call, here, moot_json, served
from support.labs import TASK, labs, objects
from support.panel import Http, cast, vote
from support.project import Project
from support.reviews import AFTER, BEFORE, CHANGES, checks, finding, finds, review

BLOCKING = [{"text": "Back up first.", "blocking": True}]
ABSTAINS = cast(abstain=True, questions=["How many jobs?"])
ABSENT = Http(429)
RANK = {"kind": "rank", "options": ["A", "B", "C", "D"]}
ESTIMATE = {"kind": "estimate", "unit": "days"}


def ranks(order):
    return cast(ranking=list(order), rationale=f"Because of {order[0]}.")


def guesses(value, low, high):
    return cast(value=value, low=low, high=high, rationale=f"Because of {value}.")


DEBATES = {
    "unanimous": (["Queue"] * 3, {}, 'Unanimous for "Queue": 3 of 3 seats agreed blind.'),
    "majority": (["Queue", "Poll", "Queue"], {}, 'Majority for "Queue": 2 of 3 seats'),
    "absence": (["Queue", ABSENT, "Queue"], {}, 'Majority for "Queue": 2 of 3 seats'),
    "won in debate": (["Queue", ["Poll", "Queue"], "Cron"], {}, 'Majority for "Queue"'),
    "conditions": ([vote("Queue", conditions=BLOCKING)] * 2, {}, 'Unanimous for "Queue"'),
    "plurality": (["Queue", "Queue", "Poll", "Cron"], {}, 'No winner: "Queue" leads with 2 of 4'),
    "tie": (["Queue", "Poll"], {}, "No winner: a tie"),
    "abstained": ([ABSTAINS, ABSTAINS, "Poll"], {}, "No winner: 2 of 3 seats abstained."),
    "no quorum": (["Queue", ABSENT, ABSENT], {}, "No verdict: no round had a quorum."),
    "require all": (["Queue", "Queue", ABSENT], {"require_all": True}, "No verdict: require_all"),
    "open": (["Queue", "Poll"], {"kind": "open"}, "An open question"),
    "one first place": ([*map(ranks, ["DABC", "DBCA", "DCAB"])], RANK, '"D" ranks first: 3 of 3'),
    "two first places": (
        [*map(ranks, ["DABC", "DABC", "ADBC"])],
        RANK,
        '"D" ranks first: against any',
    ),
    "circle": ([*map(ranks, ["ABCD", "BCAD", "CABD"])], RANK, "No winner: no option has"),
    "estimate": (
        [guesses(10, 5, 20), guesses(12, 8, 30), guesses(14, 9, 16)],
        ESTIMATE,
        "Estimate: 12 days (the seats span 5 to 30 days): 3 of 3 seats agreed blind.",
    ),
    "far apart": (
        [guesses(2, 1, 3), guesses(20, 15, 30), guesses(200, 100, 300)],
        ESTIMATE,
        "No agreed estimate: the seats span 1 to 300 days, and 1 of 3 seats accept",
    ),
}


def seat(panel, replies):
    panel.script(**dict(zip(("ada", "bo", "cy", "di", "ed"), replies, strict=False)))
    return panel.config()


def words(markup):
    """What a reader of this HTML sees."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).replace("`", "").split())


def strings(value):
    if isinstance(value, dict):
        value = list(value.values())
    return [s for each in value for s in strings(each)] if isinstance(value, list) else [str(value)]


async def check_views(council, config, result, capsys):
    account = result.account
    capsys.readouterr()
    show_answer(result)
    views = {
        "terminal": words(html.escape(capsys.readouterr().out)),
        "transcript": words(MarkdownIt().render(await council.transcript(result.run_id))),
        "viewer": words((await council.html(result.run_id)).partition("<main")[2]),
    }
    said = [account.answer, account.reason, *account.caveats, account.trust, account.dissent]
    said = [text for text in (*said, *account.today, *account.next_steps) if text]
    for name, view in views.items():
        rest = view
        for text in (words(html.escape(text)) for text in said):
            assert text in rest, f"The {name} lacks this, or has it out of order: {text}"
            rest = rest.partition(text)[2]
    async with served(config) as client:
        reply = " ".join(strings(await call(client, "run_status", run_id=result.run_id)))
    # `message` tells an agent how to go on, by the names of the tools and their arguments.
    to_do = [] if result.message else account.next_steps
    for text in (account.answer, account.reason, *account.caveats, *account.today, *to_do):
        assert text in reply


def check_debate(result):
    account, verdict = result.account, result.verdict
    to_do, caveats = " ".join(account.next_steps), " ".join(account.caveats)
    assert verdict.headline.startswith(account.answer) and len(account.answer) < 130
    assert to_do, "Whatever the outcome, there is something to do next."
    assert bool(re.search(r"\b[Aa]ct on", to_do)) == (verdict.strength in ("firm", "contested"))
    assert ("Read the dissent" in to_do) == bool(verdict.option and verdict.dissent)
    assert ("Meet blocking" in to_do) == bool(verdict.provisos)
    assert account.dissent.startswith("None") == bool(verdict.option and not verdict.dissent)
    assert (account.tone == "good") <= (result.status == "complete" and bool(verdict.option))
    for absence in result.absent:
        if absence.round == result.rounds_completed:
            assert f"{absence.participant} (" in caveats
    if verdict.option:
        check_winner(result)
    else:
        assert account.answer.startswith(("No ", "An open"))
        assert not re.match("Firm|Contested|Weak", account.trust)


def check_winner(result):
    account, verdict, votes = result.account, result.verdict, result.voting_result.votes_by_round

    def backs(ballot):
        if verdict.estimate:
            return ballot.low <= verdict.estimate.median <= ballot.high
        return verdict.option in (ballot.option, *ballot.ranking[:1])

    counted = {each.participant: each.vote for each in votes if each.round == verdict.round}
    assert verdict.option in account.answer
    assert backs(counted[account.reason_by])
    assert account.reason == counted[account.reason_by].rationale
    latest = {each.participant: each.vote for each in votes}
    for name, ballot in counted.items():
        is_against = not (backs(ballot) and backs(latest[name]))
        assert (f"{name} voted for" in account.dissent) == is_against
    first = min(each.round for each in result.full_debate)
    blind = sum(backs(each.vote) for each in votes if each.round == first)
    share = blind / verdict.seats
    grade = "Firm" if share >= 0.8 else "Contested" if share > 0.5 else "Weak"
    assert account.trust.startswith(f"{grade}: {blind} of {verdict.seats} seats")


@pytest.mark.parametrize(("replies", "arguments", "answer"), DEBATES.values(), ids=DEBATES)
async def test_every_kind_and_outcome_of_a_debate(panel, capsys, replies, arguments, answer):
    config = seat(panel, replies)
    async with Council(config) as council:
        result = await council.deliberate(QUESTION, rounds=2, **arguments)
        assert result.account.answer.startswith(answer)
        check_debate(result)
        await check_views(council, config, result, capsys)


async def test_the_sentences_hold_for_random_panels(panel):
    random = Random(7)
    turns = ["Queue"] * 6 + ["Poll", "Poll", ABSTAINS, ABSENT, vote("Queue", conditions=BLOCKING)]
    asked = {"options": ["Queue", "Poll"], "rounds": 2, "use_memory": False}
    grades = set()
    async with Council(seat(panel, ["Queue"] * 5)) as council:
        for _ in range(30):
            names = ["ada", "bo", "cy", "di", "ed"][: random.randint(2, 5)]
            panel.script(**{name: random.choices(turns, k=2) for name in names})
            result = await council.deliberate(QUESTION, participants=names, **asked)
            check_debate(result)
            grades.add(result.verdict.strength)
    assert grades == {"firm", "contested", "weak", None}


async def test_a_first_place_that_all_chose_blind_is_firm_whatever_lies_below(panel):
    async with Council(seat(panel, DEBATES["one first place"][0])) as council:
        result = await council.deliberate(QUESTION, **RANK)
        transcript = await council.transcript(result.run_id)
    verdict = result.verdict
    assert (verdict.strength, verdict.order_strength, verdict.dissent) == ("firm", "weak", [])
    assert result.account.trust.endswith("The order as a whole is weak.")
    assert '**bo** ranked "D > B > C > A".' in transcript


async def test_a_ranking_does_not_say_that_its_dissenters_agreed(panel):
    async with Council(seat(panel, map(ranks, ["ABCD", "CBAD", "DBCA"]))) as council:
        result = await council.deliberate(QUESTION, rounds=1, **RANK)
    assert len(result.verdict.dissent) == 3
    assert result.account.answer == (
        '"B" ranks first: against any one other option, at least 2 of 3 seats prefer it.'
    )


async def test_the_reason_is_not_that_of_a_seat_which_was_talked_round(panel):
    convert = ["Poll", vote("Queue", rationale="Peer 2 convinced me.")]
    async with Council(seat(panel, [convert, "Queue", "Queue"])) as council:
        result = await council.deliberate(QUESTION)
        transcript = await council.transcript(result.run_id)
    assert (result.account.reason_by, result.account.reason) == ("bo", "Because of Queue.")
    assert '**ada** moved from "Poll" to "Queue" in round 2. Peer 2 convinced me.' in transcript
    assert "bo (Peer 2)" in transcript.partition("\n## ")[0]


MET = {"outcome": "met", "condition": 1}
FATES = {
    "adopted": (["adopted"], "", "Meet blocking condition 1."),
    "met": (["adopted", MET], "", "When you know how it went"),
    "own course failed": (
        [{"outcome": "overruled", "chosen": "Cron"}, "failed"],
        "The team took a course of its own, which has failed. ",
        "Do not act",
    ),
    "came back": (
        [{"outcome": "overruled", "chosen": "Cron"}, {"outcome": "reversed", "chosen": "Queue"}],
        "",
        "Meet blocking condition 1.",
    ),
    "held": (["adopted", MET, "held"], "", ""),
    "failed": (["adopted", "failed"], "This course has failed in practice. ", "Do not act"),
    "reversed": (["adopted", "reversed"], "The team has reversed this verdict. ", "Do not act"),
    "overruled": (
        [{"outcome": "overruled", "chosen": "Cron"}],
        "The team overruled this verdict. ",
        'Do not act on this verdict. The team\'s course is "Cron".',
    ),
}


@pytest.mark.parametrize(("outcomes", "opening", "to_do"), FATES.values(), ids=FATES)
async def test_what_became_of_a_decision_comes_before_the_advice_of_its_day(
    panel, capsys, outcomes, opening, to_do
):
    config = seat(panel, DEBATES["conditions"][0])
    async with Council(config) as council:
        first = await council.deliberate(QUESTION, rounds=1)
        for number, each in enumerate(outcomes):
            noted = each if isinstance(each, dict) else {"outcome": each}
            await council.record_outcome(first.run_id, note=f"Note {number}.", **noted)
        result = await council.status(first.run_id)
        await check_views(council, config, result, capsys)
    account = result.account
    assert account.answer == opening + first.account.answer
    assert result.verdict.headline.startswith(account.answer)
    assert [fact[-7:] for fact in account.today] == [f"Note {n}." for n in range(len(outcomes))]
    assert " ".join(account.next_steps).startswith(to_do)
    assert "act on the verdict" not in " ".join(account.next_steps).lower()
    assert (account.tone == "bad") == bool(opening)


async def test_a_met_condition_takes_no_other_advice_away(panel):
    replies = [vote("Queue", conditions=BLOCKING), ["Poll", "Queue"], "Cron"]
    async with Council(seat(panel, replies)) as council:
        first = await council.deliberate(QUESTION)
        await council.record_outcome(first.run_id, **MET)
        steps = (await council.status(first.run_id)).account.next_steps
    assert "Meet blocking" in first.account.next_steps[0]
    assert steps[0] == "Read the dissent. Treat the verdict as a suggestion."


async def test_the_side_that_the_team_took_keeps_its_blocking_condition(panel):
    async with Council(seat(panel, ["Queue", vote("Poll", conditions=BLOCKING)])) as council:
        tie = await council.deliberate(QUESTION)
        await council.record_outcome(tie.run_id, "adopted", chosen="Poll")
        today = (await council.status(tie.run_id)).account.today
    assert today[1] == "bo voted for that course on a blocking condition: Back up first."


@pytest.mark.parametrize("in_project", [True, False])
def test_the_command_that_adopts_a_verdict_works(panel, tmp_path, monkeypatch, in_project):
    monkeypatch.chdir(Project(tmp_path).commit().root if in_project else tmp_path)
    config = seat(panel, ["Queue"] * 2)
    asked = moot_json("deliberate", QUESTION, "--config", config, run=here)
    command = asked["account"]["next_steps"][-1].split("`")[1].split()[1:]
    noted = moot_json(*command, "--config", config, run=here)
    assert bool(noted["adr_path"]) == in_project


async def test_seats_that_abstain_without_a_question_still_give_their_reason(panel):
    refuses = cast(abstain=True, rationale="Both break the contract.")
    async with Council(seat(panel, [refuses] * 2)) as council:
        account = (await council.deliberate(QUESTION)).account
    assert (account.reason, account.reason_by) == ("Both break the contract.", "ada")
    assert account.next_steps[0].startswith("Give the seats more facts")


async def test_a_resume_cannot_put_another_winner_under_an_adoption(panel):
    async with Council(seat(panel, ["Queue", "Queue", ABSENT])) as council:
        first = await council.deliberate(QUESTION)
        await council.record_outcome(first.run_id, "adopted")
        panel.script(ada="Poll", bo="Poll", cy="Poll")
        with pytest.raises(BadRequest, match="not counted again"):
            await council.resume(first.run_id)
        result = await council.status(first.run_id)
    *_, resume, adopt = first.account.next_steps
    assert "moot resume" in resume and "moot outcome" in adopt
    assert (result.verdict.option, result.message) == ("Queue", None)


async def test_a_contradiction_is_to_be_settled_and_then_the_loser_is_superseded(
    panel, tmp_path, capsys
):
    config = seat(panel, [["Queue", "Poll"]] * 2)
    project = Project(tmp_path).commit()
    asked = {"options": ["Queue", "Poll"], "working_directory": str(project.root)}
    async with Council(config) as council:
        old, new = [await council.deliberate(QUESTION, **asked) for _ in range(2)]
        for one, other in ((old, new), (new, old)):
            result = await council.status(one.run_id)
            assert other.run_id in result.account.today[0]
            assert result.account.next_steps[0].startswith("Before you act")
            await check_views(council, config, result, capsys)
        await council.record_outcome(new.run_id, "adopted", supersedes=[old.run_id])
        result = await council.status(old.run_id)
        await check_views(council, config, result, capsys)
        assert (await council.status(new.run_id)).account.tone == "good"
    assert result.account.answer.startswith("This verdict has been superseded. Unanimous")
    assert result.account.next_steps == [f"Do not act on this verdict. See `{new.run_id}`."]


async def test_the_reason_for_a_departure_is_not_laid_on_the_earlier_panel(panel):
    async with Council(seat(panel, [["Queue", vote("Poll", departs_from=["D1"])]] * 2)) as council:
        old = await council.deliberate(QUESTION)
        await council.record_outcome(old.run_id, "adopted")
        new = await council.deliberate(QUESTION, follows=old.run_id)
        today = (await council.status(new.run_id)).account.today
    assert today[0].endswith('which chose "Queue". Why it departs: "Because of Poll."')


async def test_a_run_that_the_cap_stopped_names_no_winner_and_says_how_to_go_on(panel, capsys):
    seat(panel, ["Queue", "Queue"])
    config = panel.config(seat={"price": {"input": 100, "output": 100}})
    async with Council(config) as council:
        result = await council.deliberate(QUESTION, max_usd=0.001)
        await check_views(council, config, result, capsys)
    assert result.account.answer.startswith("No verdict: the run was stopped by its cap")
    assert (result.account.reason, result.account.trust) == ("", "")
    assert f"`moot resume {result.run_id}`" in result.account.next_steps[0]


MINOR = finding("The name could be clearer.", blocking=False)
REVIEWS = {
    "passes": (["approve"] * 2, "passes", "Because of approve.", "None.", "The change may go"),
    "advice": ([finds(MINOR, option="approve")] * 2, "passes", "Because", "None.", "Read F1"),
    "found twice": ([finds(), finds(), "approve"], "fails", "F1, at `stats.py:3`", "cy ", "Fix F1"),
    "upheld": (
        [finds(), ["approve", checks(True, option="reject")]],
        "fails",
        "F1, at `stats.py:3`",
        "None.",
        "Fix F1",
    ),
    "disputed": (
        [finds(), *[["approve", checks(False)]] * 2],
        "passes",
        "Because of approve.",
        "ada reported F1 as blocking.",
        "Read F1",
    ),
    "doubted": (
        [
            finds(),
            [CHANGES, checks(True, option=CHANGES)],
            [CHANGES, checks(False, option=CHANGES)],
        ],
        "fails",
        "F1, at `stats.py:3`",
        "cy spoke against F1.",
        "Fix F1",
    ),
    "abstention": (
        ["approve", "approve", ABSTAINS],
        "passes",
        "Because",
        "None among",
        "The change",
    ),
    "too few": (["approve", ABSENT, ABSENT], "fails", "1 file went unread", "", "Remove the cause"),
}


@pytest.mark.parametrize(
    ("replies", "state", "reason", "dissent", "to_do"), REVIEWS.values(), ids=REVIEWS
)
async def test_every_outcome_of_a_review(
    panel, tmp_path, capsys, replies, state, reason, dissent, to_do
):
    project = Project(tmp_path)
    project.commit({"stats.py": BEFORE})
    project.write({"stats.py": AFTER})
    config = seat(panel, replies)
    result = await review(config, project)
    async with Council(config) as council:
        await check_views(council, config, result, capsys)
    account = result.account
    assert account.answer.startswith(f"The gate {state}")
    assert (account.tone == "good") == result.gate.passed
    assert account.reason.startswith(reason) and account.dissent.startswith(dissent)
    assert to_do in account.next_steps[0]
    told = " ".join([account.reason, *account.caveats])
    assert all(absence.participant in told for absence in result.absent)
    assert ("Abstained: cy." in told) == ("abstain" in result.votes.values())
    assert all(each in told for each in result.gate.reasons[len(result.gate.failing) :])


@pytest.mark.parametrize(
    ("bo", "answer", "dissent"),
    [
        ({}, "1 of 1 critic signed off, and the draft's author signed off.", ""),
        ({"review": [objects("C1")]}, "0 of 1 critic signed off, 1 objected, and", "bo objected."),
    ],
)
async def test_a_plan_counts_its_author_apart(panel, tmp_path, capsys, bo, answer, dissent):
    config, task = labs(panel, ada={}, bo=bo), tmp_path / "task.md"
    task.write_text(TASK)
    async with Council(config) as council:
        result = await council.plan(task)
        await check_views(council, config, result, capsys)
    assert answer in result.account.answer and result.account.dissent == dissent
    assert (result.account.tone == "good") == result.passed

"""The count, from real replies to the verdict."""

import pytest

from support.doors import deliberate
from support.needs import rows
from support.panel import Http, Say, vote

ONE_ROUND = {"mode": "quick"}


async def test_a_persuaded_panel_elects_its_last_choice(panel):
    panel.script(ada=["Poll", "Poll", "Queue"], bo=["Poll", "Poll", "Queue"], cy=["Queue"])
    off = {"convergence_detection": {"enabled": False}}
    result = await deliberate(panel.config(deliberation=off))
    verdict = result.verdict
    assert (verdict.outcome, verdict.option, verdict.round) == ("unanimous", "Queue", 3)
    assert result.voting_result.final_tally == {"Queue": 3}
    assert verdict.blind_tally == {"Poll": 2, "Queue": 1}
    assert [(c.participant, c.before, c.after) for c in verdict.changed] == [
        ("ada", "Poll", "Queue"),
        ("bo", "Poll", "Queue"),
    ]
    assert "agreed after debate" in verdict.headline


@pytest.mark.parametrize(
    ("votes", "outcome", "winner", "leading", "status"),
    [
        ("xxx", "unanimous", "x", None, "unanimous_consensus"),
        ("xxy", "majority", "x", None, "majority_decision"),
        ("xx-", "majority", "x", None, "majority_decision"),
        ("xxyzw", "plurality", None, "x", "max_rounds"),
        ("xxy--", "plurality", None, "x", "max_rounds"),
        ("xxy-", "plurality", None, "x", "max_rounds"),
        ("xxyy", "tie", None, None, "tie"),
        ("xx---", "no_quorum", None, None, "unknown"),
        ("xx--", "no_quorum", None, None, "unknown"),
    ],
)
async def test_outcomes(panel, votes, outcome, winner, leading, status):
    panel.script(**{f"seat{n}": Http(500) if v == "-" else v for n, v in enumerate(votes)})
    result = await deliberate(panel.config(), **ONE_ROUND)
    verdict = result.verdict
    assert (verdict.outcome, verdict.option, verdict.leading) == (outcome, winner, leading)
    assert result.voting_result.winning_option == winner
    assert (
        result.voting_result.consensus_reached == result.convergence_info.detected == bool(winner)
    )
    assert result.convergence_info.status == status
    assert result.status == ("partial" if "-" in votes else "complete")
    assert result.decision_id
    assert result.summary.consensus.startswith("No ") == (winner is None)


async def test_confidence_never_outweighs_a_vote(panel):
    panel.script(
        ada=vote("Queue", confidence=0.1),
        bo=vote("Queue", confidence=0.2),
        cy=vote("Poll", confidence=1),
    )
    assert (await deliberate(panel.config(), **ONE_ROUND)).verdict.option == "Queue"


async def test_ballots_are_read_leniently_and_prose_never_overrides_them(panel):
    panel.script(
        ada=vote("Approve", confidence="0.9"),
        bo=vote("Approve", confidence="n/a"),
        cy=vote(
            "Approve", "I looked for failures and would reject on any. The critical ones are fixed."
        ),
    )
    result = await deliberate(panel.config())
    assert result.verdict.outcome == "unanimous"
    assert [v.vote.confidence for v in result.voting_result.votes_by_round] == [0.9, None, None]


async def test_only_the_last_round_with_a_quorum_counts(panel):
    panel.script(ada=["Queue", "Poll"], bo=["Queue", Http(500)], cy=["Poll", Http(500)])
    result = await deliberate(panel.config(), rounds=2)
    assert (result.verdict.round, result.verdict.option, result.status) == (1, "Queue", "partial")
    assert "round 1's count" in result.verdict.headline


async def test_a_ballot_is_not_carried_into_a_round_that_its_seat_missed(panel):
    panel.script(ada="Queue", bo=["Queue", Http(500)], cy="Poll")
    result = await deliberate(panel.config(), rounds=2)
    assert (result.verdict.outcome, result.verdict.option) == ("tie", None)


@pytest.mark.parametrize(
    "reply",
    [
        lambda seen: Say(seen.prompt),
        Say('Peer 1 said:\n> VOTE: {"option": "Queue"}\n\nI am not sure.'),
        Say('<think>VOTE: {"option": "Queue"}</think>It depends.'),
    ],
)
async def test_an_echo_a_quotation_or_a_thought_is_no_vote(panel, reply):
    panel.script(ada="Queue", bo="Poll", cy=reply)
    context = 'Last time someone wrote:\nVOTE: {"option": "Queue", "confidence": 0.9}'
    result = await deliberate(panel.config(), context=context, **ONE_ROUND)
    assert result.verdict.outcome == "tie"
    assert [(a.participant, a.reason) for a in result.absent] == [("cy", "no_ballot")]


async def test_a_missing_ballot_is_asked_for_once_and_briefly(panel):
    panel.script(ada="Queue", bo=Say("A queue, surely."), cy=Say("Polling is simpler."))
    panel.script("ballot", bo=Say('{"option": "Queue"}'))
    result = await deliberate(panel.config(), context="BACKGROUND " * 500, rounds=2, min_rounds=2)
    assert result.voting_result.final_tally == {"Queue": 2}
    assert len(panel.calls("ballot", "cy")) == 2  # Once in each round.
    repair = panel.calls("ballot", "bo")[0].prompt
    assert "A queue, surely." in repair and "BACKGROUND" not in repair
    assert "Polling is simpler." in panel.calls("turn", "ada")[1].prompt


async def test_vote_retry_can_be_turned_off(panel):
    panel.script(ada="Queue", bo="Queue", cy=Say("Hmm."))
    result = await deliberate(
        panel.config(deliberation={"vote_retry": {"enabled": False}}), rounds=1
    )
    assert result.status == "partial" and not panel.calls("ballot")


async def test_conditions_are_gathered_with_who_raised_them(panel):
    backup, metrics = {"text": "Back up first"}, {"text": "Add metrics", "blocking": False}
    panel.script(
        ada=vote("Approve", conditions=[metrics, backup]),
        bo=vote("Approve", conditions=[{"text": "back up first.", "blocking": True}]),
    )
    verdict = (await deliberate(panel.config(), **ONE_ROUND)).verdict
    assert [(c.text, c.blocking, c.raised_by) for c in verdict.conditions] == [
        ("Back up first", True, ["ada", "bo"]),
        ("Add metrics", False, ["ada"]),
    ]
    assert "1 blocking condition" in verdict.headline


async def test_real_replies_are_counted_as_labelled(panel):
    labelled = rows("votes.jsonl")
    for start in range(0, len(labelled), 30):
        batch = {f"seat{n}": row for n, row in enumerate(labelled[start : start + 30])}
        panel.script(**{seat: Say(row["text"]) for seat, row in batch.items()})
        result = await deliberate(panel.config(), participants=list(batch), **ONE_ROUND)
        cast = {v.participant: v.vote.option for v in result.voting_result.votes_by_round}
        meant = {s: row["expected"]["option"] for s, row in batch.items() if row["expected"]}
        asked_again = {call.model for call in panel.calls("ballot")}
        assert cast == {seat: option for seat, option in meant.items() if seat not in asked_again}
        assert len(asked_again & meant.keys()) <= len(batch) / 10
        panel.seen.clear()


async def test_a_dissenters_condition_does_not_bind_the_winner(panel):
    panel.script(
        ada="Queue",
        bo="Queue",
        cy=vote("Poll", conditions=[{"text": "Poll fast", "blocking": True}]),
    )
    panel.script("summary", ada=Say("No JSON."))
    result = await deliberate(panel.config(), **ONE_ROUND)
    assert result.verdict.headline.endswith("1 blocking condition on what the dissenters chose.")
    assert result.summary.final_recommendation == "Queue"

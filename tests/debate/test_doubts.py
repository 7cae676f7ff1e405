"""A seat whose reply leaves its vote in doubt is asked for the ballot alone."""

import json

import pytest

from support.doors import deliberate
from support.panel import Http, Say, cast

FINDING = {"text": "The query is open to injection", "blocking": True}
REJECT = json.dumps({"option": "reject", "rationale": "Unsafe.", "conditions": [FINDING]})
OPTIONS = {"options": ["approve", "reject"], "rounds": 1}


def two_ballots(lead_in):
    return Say(f'No.\n\nVOTE: {REJECT}\n\n{lead_in}\nVOTE: {{"option": "approve"}}')


@pytest.mark.parametrize(
    "lead_in",
    ["Once that is fixed, my vote would be:", "If traffic grows.", "\u4ed6\u7684\u6295\u7968", ""],
)
async def test_the_seat_says_which_of_two_ballots_it_means(panel, lead_in):
    panel.script(ada=two_ballots(lead_in), bo=two_ballots(lead_in), cy="approve")
    panel.script("ballot", ada=cast("", option="reject"), bo=cast("", option="reject"))
    verdict = (await deliberate(panel.config(), context="SECRET PLANS", **OPTIONS)).verdict

    assert (verdict.outcome, verdict.option) == ("majority", "reject")
    assert [(c.text, c.raised_by) for c in verdict.provisos] == [(FINDING["text"], ["ada", "bo"])]
    asked = panel.calls("ballot")
    assert sorted(call.model for call in asked) == ["ada", "bo"]
    assert f'[a ballot for "reject": Unsafe.]\n\n{lead_in}'.strip() in asked[0].prompt
    assert '[a ballot for "approve"]' in asked[0].prompt and "SECRET PLANS" not in asked[0].prompt


async def test_a_seat_keeps_the_reason_for_the_ballot_that_it_chooses_and_no_other(panel):
    panel.script(ada=two_ballots("Later:"), bo=two_ballots("Later:"))
    panel.script("ballot", ada=cast("", option="reject"), bo=cast("", option="approve"))
    cast_votes = (await deliberate(panel.config(), **OPTIONS)).voting_result.votes_by_round
    assert [vote.vote.rationale for vote in cast_votes] == ["Unsafe.", ""]
    assert all(vote.vote.conditions[0].blocking for vote in cast_votes)


@pytest.mark.parametrize("again", [Http(500), two_ballots("Or else")])
async def test_a_doubt_that_stays_is_no_vote_and_its_findings_stand(panel, again):
    panel.script(ada=two_ballots("Then:"), bo="approve", cy="approve")
    panel.script("ballot", ada=again)
    result = await deliberate(panel.config(), **OPTIONS)
    assert result.voting_result.final_tally == {"approve": 2}
    assert [(a.participant, a.reason) for a in result.absent] == [("ada", "no_ballot")]
    assert [(c.text, c.blocking) for c in result.verdict.conditions] == [(FINDING["text"], True)]
    assert len(panel.calls("ballot")) == 1


async def test_a_doubt_gets_its_call_though_retries_are_off(panel):
    panel.script(ada=two_ballots("Then:"), bo=Say("I have no vote."), cy="reject")
    panel.script("ballot", ada="reject")
    await deliberate(panel.config(deliberation={"vote_retry": {"enabled": False}}), **OPTIONS)
    assert [call.model for call in panel.calls("ballot")] == ["ada"]

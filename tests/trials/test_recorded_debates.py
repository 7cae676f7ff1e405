"""Debates about moot's own code, replayed from model-written replies.

One strong model played every seat, each apart from the others and seeing only moot's prompts. The
replies are as it wrote them. Of the project that it read, only the lines that it cited are kept.
"""

import pytest

from moot.service.mcp.shorten import compact
from support.doors import call, served
from support.trials import script_trial


@pytest.fixture
def replay(panel, tmp_path):
    """The result as an agent gets it, so within the limit on a tool's reply."""

    async def run(name):
        arguments = script_trial(panel, name, tmp_path)
        async with served(panel.config()) as client:
            result = await call(client, "deliberate", **arguments)
        assert (result["status"], result["warnings"], panel.calls("ballot")) == ("complete", [], [])
        assert not result["summary"]["degraded"] and len(compact(result).encode()) <= 4000
        assert not ("working_directory" in arguments and result["citations"]["refuted"])
        return result

    return run


async def test_a_false_premise_is_the_first_thing_said(replay):
    result = await replay("false-premise")
    assert (result["verdict"]["option"], result["verdict"]["strength"]) == ("No cap", "firm")
    assert result["summary"]["consensus"].startswith("The premise is false")


async def test_a_missing_fact_gives_questions_and_no_winner(replay):
    verdict = (await replay("missing-fact"))["verdict"]
    assert (verdict["option"], verdict["abstained"]) == (None, ["ada", "bo", "cy"])
    assert "more than one machine" in verdict["headline"]


async def test_a_french_wording_is_joined_by_its_own_seat(replay, panel):
    verdict = (await replay("french-wordings"))["verdict"]
    assert (verdict["outcome"], [c.model for c in panel.calls("confirm")]) == ("unanimous", ["cy"])
    assert (len(verdict["revisit_if"]), len(verdict["conditions"])) == (1, 1)


async def test_near_estimates_end_in_one_round(replay):
    verdict = (await replay("estimate"))["verdict"]
    assert (verdict["option"], verdict["round"]) == ("8 working days", 1)
    assert verdict["estimate"]["widest"] == [4, 14]


async def test_a_ranking_is_read_whole(replay):
    ranking = (await replay("ranking"))["verdict"]["ranking"]
    assert [each["place"] for each in ranking] == [1, 2, 3, 4, 5]
    assert (ranking[0]["option"], ranking[-1]["option"]) == ("Prompt caching", "Streaming")


async def test_what_only_one_seat_noticed_reaches_an_agent_whole(replay):
    result = await replay("joins")
    assert result["verdict"]["option"] == "No, there is a hole"
    assert result["summary"]["noticed_by_one"][0].endswith("becomes a tie (clerk.py:46).")
    assert result["citations"]["verified"] == 18


async def test_the_reason_comes_before_the_similarity_scores(replay):
    result = await replay("tolerance")
    assert "1600, 2000 and 2400 agree" in result["summary"]["consensus"]
    assert list(result).index("summary") < list(result).index("convergence_info")

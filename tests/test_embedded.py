"""The embedded model, for real. Its weights are 720 MB, so users opt in."""

import os

import psutil
import pytest

from moot.service import Council
from support.doors import deliberate
from support.needs import require


@pytest.mark.outside
async def test_with_no_config_a_question_reaches_a_stored_verdict():
    require(os.environ.get("MOOT_TEST_EMBEDDED"), "MOOT_TEST_EMBEDDED=1, to download the model")
    question = "Which is a programming language?"
    async with Council() as council:
        result = await council.deliberate(question, options=["Python", "Granite"], mode="quick")
        assert not [p for p in psutil.Process().children() if "embedded" in str(p.cmdline())]
        assert (await council.search(question))["results"][0]["id"] == result.decision_id
    assert (result.status, result.participants) == ("complete", ["skeptic", "builder", "judge"])
    assert result.verdict.option in ("Python", "Granite") and result.usage.output_tokens
    assert "demonstration" in result.verdict.headline and "moot init" in result.warnings[0]


async def test_the_demonstration_has_at_most_two_rounds():
    async with Council() as council:
        estimate = await council.estimate("Tabs or spaces?", rounds=5)
    assert estimate.stages[-1].name.startswith("round 2")
    assert any("2 rounds" in warning for warning in estimate.warnings)


@pytest.mark.outside
async def test_a_model_that_cannot_be_loaded_is_each_seats_fault(tmp_path):
    result = await deliberate(None, participants=[f"{tmp_path}@embedded"] * 2)
    assert (result.status, result.rounds_completed) == ("failed", 1)
    assert {absent.reason for absent in result.absent} == {"unavailable"}
    assert "Cannot load the embedded model" in result.absent[0].message

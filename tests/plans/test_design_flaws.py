"""A critic's objection to what no criterion foresaw."""

import json
from pathlib import Path

import pytest

from support.labs import labs, objects, prompts

FLAW = {"problem": "Two writers corrupt the index.", "fix": "Take a lock."}


def finds(flaws):
    return {"review": objects() | {"flaws": flaws}}


@pytest.mark.parametrize("flaws", [[FLAW], FLAW, [FLAW["problem"]]])
async def test_a_flaw_reaches_the_reviser_and_the_report(panel, plan, flaws):
    result = await plan(labs(panel, ada={}, bo=finds(flaws)), "verify")
    assert '"flaws"' in prompts(panel, "review")[0]
    assert f"Design flaw Problem: {FLAW['problem']}" in prompts(panel, "revise")[0]
    assert not result.passed
    assert [(f.criterion, f.lab) for f in result.lastCritique.failures] == [("Design flaw", "bo")]
    for name in ("deliverable.md", "report.json"):
        assert FLAW["problem"] in (Path(result.folder) / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("flaws", [[], None, "None.", [{"problem": "", "fix": ""}]])
async def test_no_flaw_is_no_objection(panel, plan, flaws):
    result = await plan(labs(panel, ada={}, bo=finds(flaws)), "verify")
    assert result.passed and len(prompts(panel, "review")) == 2


async def test_a_review_template_that_asks_for_checks_alone_still_works(panel, plan):
    template = f"{{draft}}\n{{criteria}}\nStage: review. Reply as {json.dumps(objects())}"
    (panel.folder / "prompts/plan").mkdir(parents=True)
    (panel.folder / "prompts/plan/review.md").write_text(template, encoding="utf-8")
    result = await plan(labs(panel, ada={}, bo={}), "verify")
    assert result.passed and "flaws" not in prompts(panel, "review")[0]

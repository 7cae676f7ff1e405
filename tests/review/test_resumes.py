"""A resume neither loses what a seat said, nor brings back what it has since unsaid."""

import asyncio
import threading

from moot.service import Council
from support.panel import Http, Say
from support.reviews import checks, finding, finds, review


async def test_a_blind_vote_that_is_read_again_does_not_undo_a_later_rejection(panel, project):
    garbled = Say(finds(finding('A "name" is odd.', blocking=False)).text.replace('\\"', '"'))
    panel.script(
        ada=[garbled, Http(500), "reject", Http(500)],
        bo=[finds(), checks(False)],
    )
    async with Council(panel.config()) as council:
        first = await council.review(working_directory=str(project.root))
        for result in (first, await council.resume(first.run_id)):
            assert result.votes["ada"] == "reject"


async def test_an_answer_that_was_paid_for_is_read_though_the_question_changes(panel, project):
    late = Say(finds(finding('A "generator" has no length.')).text.replace('\\"', '"'))
    held = Say("", gate=threading.Event())
    panel.script(
        ada=[finds(), checks(False)],
        bo=["approve", late, held, "approve"],
        cy=[Http(429), finds(finding("Nothing is logged.", blocking=False)), "approve"],
    )
    async with Council(panel.config()) as council:
        going = asyncio.create_task(council.review(working_directory=str(project.root)))
        await asyncio.to_thread(panel.wait_for, 6)
        going.cancel()
        (run,) = (await council.runs())["runs"]
        await council.cancel(run["run_id"])
        result = await council.resume(run["run_id"])
    assert any("has no length" in each.text for each in result.findings)
    assert not result.gate.passed


async def test_a_finding_of_a_review_resumed_after_a_later_one_carries_over(panel, project):
    panel.script(ada=Http(400), bo="approve", cy="approve")
    first = await review(config := panel.config(), project, rounds=1)
    panel.script(ada=finds(finding("A name is misspelt.", blocking=False)))
    await review(config, project, rounds=1, fresh=True)
    panel.script(ada=finds())
    async with Council(config) as council:
        assert (await council.resume(first.run_id)).gate.failing == ["F1"]
    for _ in range(2):
        result = await review(config, project, rounds=1)
        assert (result.gate.failing, len(result.findings)) == (["F2"], 2)

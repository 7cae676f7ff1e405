"""A second review of a branch: what it sends, and what becomes of the first one's findings."""

import pytest

from moot.models.review.state import Elsewhere, ReviewState, Waiver
from moot.service import Council
from moot.service.briefs import earlier
from support.doors import here
from support.panel import Http, vote
from support.reviews import AFTER, BEFORE, checks, finding, finds, prompts, review

MENDED = AFTER.replace("(len(values) - 1)", "max(len(values), 1)")
NOW = 'It is mended [stats.py:3 "max(len(values), 1)"].'
FIXED = checks(False, NOW, fixed=True)


@pytest.fixture
def again(panel, project):
    """Commits files on a branch that has the bug, and reviews it with these replies."""
    project.git("checkout", "-b", "topic")

    async def push(files=None, *, fresh=False, **replies):
        project.commit(files)
        panel.script(**{"ada": "approve", "bo": "approve", "cy": "approve"} | replies)
        return await review(panel.config(), project, diff="main...HEAD", rounds=1, fresh=fresh)

    return push


async def test_silence_and_absence_leave_a_finding_standing(panel, again):
    first = await again(ada=finds())
    second = await again({"NOTES.md": "A note.\n"})
    assert (second.gate.failing, second.since.still_there) == (["F1"], ["F1"])
    assert second.coverage.read_by == {"NOTES.md": second.run_id, "stats.py": first.run_id}
    assert 'name="diff of stats.py' not in prompts(panel, "bo")[-1]
    third = await again(fresh=True, ada=Http(429))
    assert (third.gate.failing, third.since.gone) == (["F1"], [])
    assert 'name="diff of stats.py' in prompts(panel, "bo")[-1]


async def test_other_words_for_an_open_finding_keep_its_id(again):
    await again(ada=finds())
    reworded = finding('The divisor is still off by one [stats.py:3 "len(values) - 1"].')
    since = (await again(fresh=True, ada=finds(reworded))).since
    assert (since.new, since.still_there) == ([], ["F1"])


async def test_a_new_bug_on_a_mended_line_is_a_new_finding(again):
    await again(ada=finds())
    other = finding('The divisor is off for no values [stats.py:3 "max(len(values), 1)"].')
    answer = [{"id": "F1", "upheld": False, "reason": NOW}]
    result = await again({"stats.py": MENDED}, ada=vote("reject", checks=answer, findings=[other]))
    assert (result.since.fixed, result.since.new, result.gate.failing) == (["F1"], ["F2"], ["F2"])


@pytest.mark.parametrize(
    ("replies", "fate"),
    [
        ({"ada": checks(False, NOW, fixed=False)}, "withdrawn"),
        ({"ada": checks(False, 'Mended [stats.py:3 "total / len(values)"].')}, "still_there"),
        ({"bo": FIXED}, "still_there"),
        ({"ada": Http(429), "bo": FIXED, "cy": FIXED}, "fixed"),
    ],
)
async def test_who_may_close_a_finding(again, replies, fate):
    await again(ada=finds())
    result = await again({"stats.py": MENDED}, **replies)
    assert (getattr(result.since, fate), result.gate.passed) == (["F1"], fate != "still_there")


async def test_a_rebase_costs_nothing_and_moves_the_lines(panel, project):
    padding = "".join(f"# {n}\n" for n in range(9))
    project.commit({"stats.py": padding + BEFORE}).git("checkout", "-b", "topic")
    project.commit({"stats.py": padding + AFTER})
    panel.script(ada=finds(finding('Off by one [stats.py:12 "len(values) - 1"].')), bo="approve")
    await review(config := panel.config(), project, diff="main...HEAD", rounds=1)
    project.git("checkout", "main")
    project.commit({"stats.py": f"# Title\n{padding}{BEFORE}"}).git("rebase", "main", "topic")
    result = await review(config, project, diff="main...HEAD", rounds=1)
    assert (result.usage.calls, result.gate.failing) == (0, ["F1"])
    assert result.findings[0].place.line == 13


async def test_a_renamed_file_keeps_its_finding_and_a_reverted_one_does_not(project, again):
    await again({"NOTES.md": "A note.\n"}, ada=finds())
    project.git("mv", "stats.py", "means.py")
    assert (await again()).findings[0].place.path == "means.py"
    project.git("mv", "means.py", "stats.py")
    await again()
    result = await again({"stats.py": BEFORE})
    assert (result.since.fixed, result.gate.passed) == (["F1"], True)


async def test_a_rejection_lasts_until_its_code_changes(again):
    await again(ada="reject", bo="reject")
    assert not (await again()).gate.passed
    assert (await again({"NOTES.md": "A note.\n"})).votes["ada"] == "reject"
    assert (await again({"stats.py": MENDED})).gate.passed


async def test_uncommitted_work_keeps_its_findings_through_another_commit(panel, project):
    panel.script(ada=finds(), bo=finds())
    await review(config := panel.config(), project)
    project.write({"NOTES.md": "A note.\n"}).git("add", "NOTES.md")
    project.git("commit", "-m", "Add a note")
    result = await review(config, project)
    assert (result.usage.calls, result.since.still_there) == (0, ["F1"])
    assert (await review(config, project, name="security")).since is None


async def test_a_state_and_a_dismissal_may_come_from_elsewhere(panel, project):
    panel.script(ada=finds(option="reject"), bo=finds(option="reject"))
    where = {"working_directory": str(project.root)}
    async with Council(panel.config()) as council:
        first = await council.review(**where, name="another runner")
        written = (await council.review_state(first.run_id)).model_dump_json(exclude_defaults=True)
        waiver = Waiver(id="F1", by="owner", reason="It is meant.")
        elsewhere = Elsewhere(state=ReviewState.model_validate_json(written), waivers=(waiver,))
        for result in (
            await council.review_from(elsewhere, **where),
            await council.review(**where),
        ):
            assert (result.gate.passed, result.usage.calls) == (True, 0)
            assert result.findings[0].dismissed == "It is meant. (by owner)"


async def test_a_reverted_hunk_closes_its_finding_and_an_edited_one_does_not(panel, project):
    padding = "".join(f"# {n}\n" for n in range(20))
    project.commit({"stats.py": BEFORE + padding}).write({"stats.py": f"{AFTER}{padding}x = 1\n"})
    panel.script(ada=finds(), bo="approve")
    await review(config := panel.config(), project, rounds=1)
    panel.script(ada="approve")
    edited = BEFORE.replace("return total / len(values)", "raise NotImplementedError")
    for text, passes in ((edited, False), (BEFORE, True)):
        project.write({"stats.py": f"{text}{padding}x = 1\n"})
        assert (await review(config, project, rounds=1)).gate.passed == passes


async def test_a_like_fault_that_a_seat_lists_beside_its_answer_is_new(again):
    await again(ada=finds())
    at = '[stats.py:3 "len(values) - 1"]'
    both = vote(
        "approve with changes",
        checks=[{"id": "F1", "upheld": True, "reason": at}],
        findings=[finding(f"The divisor is zero for one value {at}.")],
    )
    since = (await again(fresh=True, ada=both)).since
    assert (since.new, since.still_there) == (["F2"], ["F1"])


@pytest.mark.parametrize("view", ["text", "markdown", "github", "sarif"])
def test_an_outvoted_rejection_is_shown_with_its_reason(panel, project, view):
    rejects = vote("reject", "See login.", rationale="SQL injection.")
    panel.script(ada=rejects, bo="approve", cy="approve")
    for _ in ("the review", "a rerun that calls nobody"):
        done = here("review", "--config", panel.config(), "--dir", project.root, "--format", view)
        assert done.returncode == 0
        assert "ada voted to reject: SQL injection. See login." in done.stdout + done.stderr


async def test_the_viewer_shows_a_rejection_that_an_earlier_review_cast(panel, project, again):
    await again(ada=vote("reject", "", rationale="SQL injection."))
    run_id = (await again({"NOTES.md": "A note.\n"})).run_id
    async with Council(panel.config()) as council:
        assert "voted to reject: SQL injection." in await council.html(run_id)


async def test_a_finding_outlasts_any_number_of_other_runs(panel, project, again, monkeypatch):
    monkeypatch.setattr(earlier, "_RUNS_SEARCHED", 1)
    await again(ada=finds())
    await review(panel.config(), project, diff="main...HEAD", rounds=1, name="another job")
    assert (await again({"NOTES.md": "A note.\n"})).gate.failing == ["F1"]


async def test_a_seat_that_passes_over_an_open_finding_is_asked_in_the_check(panel, project, again):
    await again(ada=finds())
    project.commit({"stats.py": MENDED})
    panel.script(ada=["approve", FIXED])
    result = await review(panel.config(), project, diff="main...HEAD")
    assert (result.since.fixed, result.gate.passed, result.usage.calls) == (["F1"], True, 6)
    assert "stats.py is now:" in prompts(panel, "ada")[-1]


async def test_a_rerun_asks_about_a_finding_only_until_it_is_answered(panel, project, again):
    await again(ada=finds())
    assert (await again({"stats.py": MENDED})).gate.failing == ["F1"]
    panel.script(ada=checks(True, NOW))
    for calls in (3, 0):
        result = await review(panel.config(), project, diff="main...HEAD")
        assert (result.gate.failing, result.usage.calls) == (["F1"], calls)

"""A change is read whole, by every seat, or the gate says that it was not."""

import re

import pytest

from moot.models.errors import BadRequest
from moot.service import Council
from support.panel import Http, cast, vote
from support.project import TOKEN
from support.reviews import checks, finding, finds, prompts, review

SMALL = {"context_window": 8_000, "max_tokens": 1_000}
LINES = [f"value_{n} = compute({n}, 'some more words')" for n in range(800)]


@pytest.fixture
def large(project):
    return project.write({"big.py": "\n".join(LINES)})


def on_part(number, reply, otherwise="approve"):
    return lambda seen: reply if f"this is part {number} of" in seen.prompt else otherwise


async def test_every_seat_reads_every_line_within_the_smallest_window(panel, large):
    panel.script(ada="approve", bo=on_part(2, "reject"), cy="approve")
    result = await review(panel.config(seat=SMALL), large)
    for seat in ("ada", "bo", "cy"):
        sent = prompts(panel, seat)
        assert len(sent) == result.coverage.parts > 2
        assert sorted(re.findall(r"value_\d+ = .*", "\n".join(sent))) == sorted(LINES)
        assert max(map(len, sent)) < 3 * 7_000
    assert result.coverage.reviewed == ["big.py", "stats.py"]
    assert result.voting_result.final_tally == {"approve": 2, "reject": 1}


async def test_only_the_part_with_a_lone_finding_is_checked(panel, large):
    lone = finds(finding('It is never used [big.py:1 "value_0"]'), option="reject")

    def ada(seen):
        return checks(False) if "Round 2" in seen.prompt else on_part(1, lone)(seen)

    panel.script(ada=ada, bo=on_part(2, "approve with changes"))
    result = await review(panel.config(seat=SMALL), large)
    assert len(prompts(panel, "bo")) == result.coverage.parts + 1
    assert result.voting_result.final_tally == {"approve": 1, "approve with changes": 1}
    assert result.gate.passed


async def test_abstaining_on_one_part_approves_nothing(panel, large):
    panel.script(ada="approve", bo=on_part(2, cast(abstain=True)))
    result = await review(panel.config(seat=SMALL), large, allow_partial=True)
    assert (result.verdict.abstained, result.gate.passed) == (["bo"], False)


async def test_a_missed_part_fails_the_gate_and_is_all_that_a_resume_buys(panel, large):
    panel.script(ada="approve", bo=on_part(2, Http(500)))
    async with Council(panel.config(seat=SMALL)) as council:
        first = await council.review(working_directory=str(large.root))
        panel.script(bo="approve")
        panel.seen.clear()
        second = await council.resume(first.run_id)
    assert (first.status, first.gate.passed) == ("partial", False)
    assert first.verdict.headline.startswith(
        "1 file went unread: big.py. The gate fails on what went unread. 1 of 2 seats voted"
    )
    assert [seen.model for seen in panel.calls("turn")] == ["bo"]
    assert (second.status, second.gate.passed, second.coverage.skipped) == ("complete", True, [])


async def test_a_seat_that_returns_has_its_findings_merged_anew(panel, project):
    panel.script(ada=finds(), bo="approve", cy=[Http(500), finds()])
    async with Council(panel.config()) as council:
        first = await council.review(working_directory=str(project.root))
        second = await council.resume(first.run_id)
    assert (first.rounds_completed, first.verdict.conditions[0].standing) == (2, "lone")
    assert (second.rounds_completed, second.verdict.conditions[0].found_by) == (1, ["ada", "cy"])


async def test_one_cap_holds_for_all_parts_and_the_dry_run_bounds_them(panel, large):
    dear = vote("approve", usage=(5_000, 1_000))
    panel.script(ada=dear, bo=dear)
    config = panel.config(seat=SMALL | {"price": {"input": 10, "output": 10}})
    about = {"working_directory": str(large.root)}
    async with Council(config) as council:
        priced = await council.review(dry_run=True, **about)
        stopped = await council.review(max_usd=0.5, **about)
        done = await council.resume(stopped.run_id, max_usd=5)
    assert (stopped.status, stopped.gate.passed) == ("stopped", False)
    assert 0 < stopped.usage.usd <= 0.5
    assert done.gate.passed
    assert len(panel.calls("turn")) == priced.stages[0].calls == 2 * done.coverage.parts
    assert done.usage.usd < priced.worst_case_usd


async def test_a_window_with_no_room_is_refused(panel, project):
    panel.script(ada="approve", bo="approve")
    with pytest.raises(BadRequest, match="window of ada, 2,000 tokens"):
        await review(panel.config(adapter={"context_window": 2_000}), project)


async def test_unread_source_fails_the_gate_unless_allowed(panel, project):
    project.commit().write({"secrets/rotate.go": TOKEN, "a.py": "x = 1\n"}).commit()
    panel.script(ada="approve", bo="approve")
    strict = await review(panel.config(), project, diff="HEAD~1..HEAD")
    lenient = await review(panel.config(), project, diff="HEAD~1..HEAD", allow_partial=True)
    assert (strict.gate.passed, lenient.gate.passed) == (False, True)
    assert "The gate fails on what went unread. Unanimous" in strict.verdict.headline
    assert lenient.verdict.headline.startswith("1 file went unread: secrets/rotate.go.")
    assert strict.coverage.commit == project.git("rev-parse", "HEAD")
    assert not any(TOKEN in seen.prompt for seen in panel.seen)


async def test_a_change_of_a_lock_file_alone_passes_for_nothing(panel, project):
    project.commit().write({"package-lock.json": "{}\n"})
    panel.script(ada="reject", bo="reject")
    async with Council(panel.config()) as council:
        result = await council.review(working_directory=str(project.root))
        assert "Not sent: package-lock.json" in await council.html(result.run_id)
    assert (result.status, result.gate.passed, panel.seen) == ("complete", True, [])
    assert not any("moot itself" in each for each in result.warnings)

"""A change is read whole, by every seat, or the gate says that it was not."""

import re

import pytest

from moot.models.errors import BadRequest
from moot.service import Council
from support.panel import Http, Say, cast, vote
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
    rejects = finds(finding(blocking=False), option="reject")
    panel.script(ada="approve", bo=on_part(2, rejects), cy="approve")
    result = await review(panel.config(seat=SMALL), large)
    for seat in ("ada", "bo", "cy"):
        sent = prompts(panel, seat)
        assert len(sent) == result.coverage.parts > 2
        assert sorted(re.findall(r"value_\d+ = .*", "\n".join(sent))) == sorted(LINES)
        assert max(map(len, sent)) < 3 * 7_000
    assert result.coverage.reviewed == ["big.py", "stats.py"]
    assert result.votes == {"ada": "approve", "bo": "reject", "cy": "approve"}


async def test_only_the_part_with_a_lone_finding_is_checked(panel, large):
    lone = finds(finding('It is never used [big.py:1 "value_0"]'), option="reject")

    def ada(seen):
        return checks(False) if "Round 2" in seen.prompt else on_part(1, lone)(seen)

    panel.script(ada=ada, bo=on_part(2, finds(finding("A name is odd.", blocking=False))))
    result = await review(panel.config(seat=SMALL), large)
    assert len(prompts(panel, "bo")) == result.coverage.parts + 1
    assert result.votes == {"ada": "approve", "bo": "approve with changes"}
    assert result.gate.passed


async def test_abstaining_on_one_part_approves_nothing(panel, large):
    panel.script(ada="approve", bo=on_part(2, cast(abstain=True)))
    result = await review(panel.config(seat=SMALL), large, allow_partial=True)
    assert (result.votes["bo"], result.gate.passed) == ("abstain", False)


async def test_a_missed_part_fails_the_gate_and_is_all_that_a_resume_buys(panel, large):
    panel.script(ada="approve", bo=on_part(2, Http(500)))
    async with Council(panel.config(seat=SMALL)) as council:
        first = await council.review(working_directory=str(large.root))
        panel.script(bo="approve")
        panel.seen.clear()
        second = await council.resume(first.run_id)
    assert (first.status, first.gate.passed) == ("partial", False)
    assert first.headline == "The gate fails: 1 file went unread."
    assert [seen.model for seen in panel.calls("turn")] == ["bo"]
    assert (second.status, second.gate.passed, second.coverage.skipped) == ("complete", True, [])


async def test_a_seat_that_returns_has_its_findings_merged_anew(panel, project):
    panel.script(ada=finds(), bo="approve", cy=[Http(500), finds()])
    async with Council(panel.config()) as council:
        first = await council.review(working_directory=str(project.root))
        second = await council.resume(first.run_id)
    assert first.findings[0].standing == "lone"
    assert (second.usage.calls, second.findings[0].found_by) == (6, ["ada", "cy"])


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


async def test_a_window_with_no_space_is_refused(panel, project):
    panel.script(ada="approve", bo="approve")
    with pytest.raises(BadRequest, match="window of ada, 2,000 tokens"):
        await review(panel.config(adapter={"context_window": 2_000}), project)


async def test_unread_source_fails_the_gate_unless_allowed(panel, project):
    project.commit().write({"secrets/rotate.go": TOKEN, "a.py": "x = 1\n"}).commit()
    panel.script(ada="approve", bo="approve")
    strict = await review(panel.config(), project, diff="HEAD~1..HEAD")
    lenient = await review(panel.config(), project, diff="HEAD~1..HEAD", allow_partial=True)
    assert (strict.gate.passed, lenient.gate.passed) == (False, True)
    assert strict.gate.reasons[0].startswith("1 file went unread: secrets/rotate.go.")
    assert lenient.headline == "The gate passes: 2 of 2 seats approve, though 1 file went unread."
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


async def test_a_seat_cannot_dispute_what_it_was_not_shown(panel, large):
    first = finding('It is never used [big.py:1 "value_0"]')
    last = finding('It overflows [big.py:800 "value_799"]')

    def ada(seen):
        if "Round 2" in seen.prompt:
            return "approve"
        return finds(first) if "value_0 " in seen.prompt else on_last(seen, finds(last))

    def on_last(seen, reply):
        return reply if "value_799 " in seen.prompt else "approve"

    def bo(seen):
        both = [{"id": f"F{n}", "upheld": False, "reason": '[big.py:1 "value_0"]'} for n in (1, 2)]
        return vote("approve", checks=both) if "It is never used" in seen.prompt else "approve"

    panel.script(ada=ada, bo=bo)
    result = await review(panel.config(seat=SMALL), large)
    assert [(each.text, each.standing) for each in result.findings] == [
        ("It overflows", "lone"),
        ("It is never used", "disputed"),
    ]


async def test_a_resume_loses_no_finding_and_buys_no_prompt_again(panel, project):
    no_vote = Say(finds(option="perhaps").text)
    panel.script(ada=[no_vote, no_vote, Http(429)], bo="approve", cy="approve", di=Http(401))
    async with Council(panel.config()) as council:
        first = await council.review(working_directory=str(project.root))
        panel.script(di="approve")
        for _ in range(3):
            last = await council.resume(first.run_id)
            assert (last.status, last.gate.failing) == ("partial", ["F1"])
    for seat in ("bo", "cy"):
        assert len(prompts(panel, seat)) == len(set(prompts(panel, seat))) == 2
    assert prompts(panel, "ada").count(prompts(panel, "ada")[0]) == 1


@pytest.mark.parametrize("edit", [{"stats.py": "import os\n"}, {"new.py": "import os\n"}])
async def test_what_is_edited_during_the_review_was_not_reviewed(panel, project, edit):
    panel.script(ada=lambda seen: project.write(edit) and "approve", bo="approve")
    result = await review(panel.config(), project)
    assert not result.gate.passed
    assert [each.path for each in result.coverage.unread] == list(edit)
    assert not edit.keys() & set(result.coverage.reviewed)


async def test_the_statistics_count_each_turn_and_compare_no_votes(panel, project):
    panel.script(ada="approve", bo=Http(401), cy=Say("Looks fine."))
    await review(config := panel.config(), project)
    async with Council(config) as council:
        stats = await council.quality_metrics(min_responses=1)
    counted = {
        name: (row["answers"]["rate"], row["ballots"]["rate"], row["faults"])
        for name, row in stats["models"].items()
    }
    assert counted == {"ada": (1, 1, {}), "bo": (0, 0, {"auth": 1}), "cy": (1, 0, {"no_ballot": 1})}
    assert stats["pairs"] == []

"""A review stands for the text that it sent: a later edit shows, and a quote is found in it."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support.reviews import AFTER, BEFORE, finding, finds, review

MOOT = str(Path(sys.executable).with_name("moot"))
OLD = "check(user)\n" + "".join(f"step_{n}()\n" for n in range(30))
NEW = "".join(f"added_{n}()\n" for n in range(9)) + OLD.removeprefix("check(user)\n")


@pytest.fixture
def edited(project):
    return project.commit({"stats.py": BEFORE}).write({"stats.py": AFTER, "new.py": "1\n"})


async def unread_after(panel, project, meanwhile, **arguments):
    panel.script(ada=lambda seen: (meanwhile(), "approve")[1], bo="approve")
    result = await review(panel.config(), project, **arguments)
    assert result.gate.passed == (not result.coverage.unread)
    return sorted(each.path for each in result.coverage.unread)


@pytest.mark.parametrize(
    "asked", [{}, {"diff": "staged"}, {"files": ["."]}, {"diff": "HEAD^!", "files": ["new.py"]}]
)
async def test_a_commit_of_the_same_text_is_no_edit(panel, edited, asked):
    if asked:
        edited.git("add", "--all")
    assert await unread_after(panel, edited, edited.commit, **asked) == []


async def test_an_edit_shows_though_it_is_committed_at_once(panel, edited):
    def meanwhile():
        edited.write({"other.py": "2\n"}).git("add", "other.py")
        edited.git("commit", "-m", "Other")

    assert await unread_after(panel, edited, meanwhile) == ["other.py"]


async def test_an_emptied_file_is_not_the_deleted_one_that_was_sent(panel, edited):
    (edited.root / "stats.py").unlink()
    assert await unread_after(panel, edited, lambda: edited.write({"stats.py": ""})) == ["stats.py"]


async def test_moots_own_records_in_the_project_are_no_edit(panel, edited, monkeypatch):
    monkeypatch.setenv("MOOT_HOME", str(edited.root / "data"))
    for _ in range(2):
        assert await unread_after(panel, edited, lambda: None) == []
    assert list(edited.root.glob("data/*.db"))


@pytest.mark.parametrize("to", ["> out.json 2> out.log", "2>&1 | tee out.log"])
def test_moots_own_output_is_not_reviewed(panel, edited, to):
    def ada(seen):
        with (edited.root / "out.log").open("a") as log:
            log.write("progress\n")
        return "approve"

    panel.script(ada=ada, bo="approve")
    moot = [MOOT, "review", "--json", "--config", str(panel.config())]
    line = f"set -o pipefail; {shlex.join(moot)} {to}"
    done = subprocess.run(["bash", "-c", line], cwd=edited.root, capture_output=True, text=True)
    said = done.stdout or (edited.root / "out.json").read_text()
    assert done.returncode == 0, said
    result, _ = json.JSONDecoder().raw_decode(said[said.index("{") :])
    assert result["coverage"]["reviewed"] == ["new.py", "stats.py"]


async def places(panel, project, citations, **arguments):
    panel.script(
        ada=finds(*(finding(f"Fault {n} {c}") for n, c in enumerate(citations))), bo="approve"
    )
    result = await review(panel.config(), project, rounds=1, **arguments)
    reports = [report for each in result.findings for report in each.reports]
    return sorted(str(report.place) for report in reports)


@pytest.mark.parametrize("diff", ["uncommitted", "staged", "main...topic"])
async def test_a_place_is_removed_only_if_the_change_removes_its_line(panel, project, diff):
    project.commit({"a.py": OLD, "gone.py": "gone()\n", "was.py": OLD.upper()})
    project.git("switch", "-c", "topic")
    project.git("rm", "gone.py")
    project.git("mv", "was.py", "now.py")
    project.write({"a.py": NEW, "now.py": NEW.upper()}).git("add", "--all")
    if "..." in diff:
        project.commit().git("switch", "main")
    if diff != "uncommitted":
        project.write({"a.py": f"on_disk()\n{OLD}"})
    expected = {
        '[a.py:1 "check(user)"]': "a.py:1 (removed)",
        '[a.py:1 "added_0()"]': "a.py:1",
        '[a.py:2 "step_0()"]': "a.py:10",
        '[a.py:1 "on_disk()"]': "None",
        '[gone.py:1 "gone()"]': "gone.py:1 (removed)",
        '[now.py:1 "CHECK(USER)"]': "now.py:1 (removed)",
        '[was.py:3 "STEP_1()"]': "now.py:11",
    }
    assert await places(panel, project, expected, diff=diff) == sorted(expected.values())


async def test_a_named_file_and_a_tracked_ignored_one_can_be_cited(panel, project):
    project.commit({".gitignore": "dist/\n"}).commit({"dist/app.js": "run()\n"})
    citations = ['[dist/app.js:1 "run()"]', '[draft.py:1 "draft()"]']
    project.write({"draft.py": "draft()\n"})
    found = await places(panel, project, citations, diff="HEAD^!", files=["draft.py"])
    assert found == ["dist/app.js:1", "draft.py:1"]

"""An open finding follows its code through the project. The seats find the bug only once."""

import json

import pytest

from moot.deliberation.review.prompts import REJECTION
from support.doors import here
from support.reviews import AFTER, BEFORE, checks, finding, finds

BRANCH = ("--diff", "main...HEAD")
NOTE = {"NOTES.md": "A note.\n"}
STILL_WRONG = AFTER.replace("- 1", "- 2")
MENDED = AFTER.replace("(len(values) - 1)", "max(len(values), 1)")
FIXED = checks(False, 'It is mended [stats.py:3 "max(len(values), 1)"].', fixed=True)


@pytest.fixture
def run(panel, project):
    """Reviews by the command, on the branch `topic` with the bug not yet committed."""
    project.git("switch", "-c", "topic")

    def review(*flags, ada="approve", folder=project.root):
        panel.script(ada=ada, bo="approve", cy="approve")
        where = ("--config", panel.config(), "--dir", folder)
        done = here("review", *where, "--rounds", 1, "--json", *flags)
        result = json.loads(done.stdout)
        assert done.returncode == (not result["gate"]["passed"])
        return result

    return review


def failing(result):
    return result["gate"]["failing"]


@pytest.mark.parametrize("text", [AFTER, BEFORE.replace("return", "raise Unsure() from")])
def test_a_renamed_branch_goes_on(project, run, text):
    project.commit()
    run(*BRANCH, ada=finds())
    project.git("branch", "-m", "other")
    project.commit({"stats.py": text})
    result = run(*BRANCH)
    assert failing(result) == ["F1"]
    assert result["usage"]["calls"] == (0 if text == AFTER else 3)


@pytest.mark.parametrize("found", [finding(), finding("It has no test.")])
@pytest.mark.parametrize("flags", [(), ("--diff", "staged"), ("--diff", "main")])
@pytest.mark.parametrize("text", [AFTER, f"import math\n{AFTER}"])
def test_work_that_is_committed_keeps_its_finding(project, run, flags, found, text):
    project.git("add", "--all")
    run(*flags, ada=finds(found))
    project.git("switch", "-c", "other")
    project.commit({"stats.py": text, **NOTE})
    assert failing(run(*BRANCH)) == ["F1"]


@pytest.mark.parametrize("found", [finding(), finding("It has no test.")])
@pytest.mark.parametrize("committed", [False, True])
def test_a_finding_comes_back_with_stashed_work(project, run, found, committed):
    project.commit({"stats.py": BEFORE, "a.py": "a = 1\n"}).write({"a.py": "a = 2\n"})
    project.write({"stats.py": AFTER})
    run(ada=finds(found))
    project.git("stash")
    project.write({"a.py": "a = 3\n"})
    gone = checks(False, 'It is gone [a.py:1 "a = 3"].', fixed=True)
    assert run(ada=gone)["since"]["fixed"] == ["F1"]
    project.git("restore", "a.py")
    project.git("stash", "pop")
    if committed:
        project.commit()
    assert failing(run(*BRANCH * committed)) == ["F1"]


def test_to_withdraw_a_finding_while_its_code_is_stashed_does_not_end_it(project, run):
    run(ada=finds())
    project.git("stash")
    project.write({"stats.py": f"{BEFORE}LIMIT = 1\n"})
    wrong = checks(False, 'It is right [stats.py:3 "total / len(values)"].', fixed=False)
    assert run(ada=wrong)["since"]["withdrawn"] == ["F1"]
    project.git("restore", "stats.py")
    project.git("stash", "pop")
    assert failing(run()) == ["F1"]


def test_a_failed_try_at_a_fix_is_put_to_the_seats_and_a_true_one_ends_it(project, run):
    run(ada=finds())
    project.commit({"stats.py": STILL_WRONG})
    assert failing(run(*BRANCH)) == ["F1"]
    project.commit({"stats.py": MENDED})
    assert run(*BRANCH, ada=FIXED)["since"]["fixed"] == ["F1"]
    again = run(*BRANCH)
    assert (again["findings"], again["usage"]["calls"]) == ([], 0)


@pytest.mark.parametrize(
    ("fix", "quote"),
    [
        ({"stats.py": MENDED}, 'stats.py:1 "def mean"'),
        ({"guard.py": "values.append(0)\n"}, 'guard.py:1 "values.append(0)"'),
    ],
)
def test_a_finding_comes_back_when_its_fix_is_undone(project, run, fix, quote):
    project.commit()
    run(*BRANCH, ada=finds())
    project.commit(fix)
    assert run(*BRANCH, ada=checks(False, f"[{quote}]", fixed=True))["gate"]["passed"]
    project.commit(NOTE)
    assert run(*BRANCH)["findings"] == []
    project.git("revert", "--no-edit", "HEAD~1")
    assert failing(run(*BRANCH)) == ["F1"]


def test_a_withdrawn_finding_is_not_taken_in_again(project, run):
    run(ada=finds())
    project.commit(NOTE)
    assert run(*BRANCH, ada=checks(False, fixed=False))["since"]["withdrawn"] == ["F1"]
    assert run(*BRANCH)["findings"] == []


def test_a_fix_on_one_branch_leaves_the_finding_on_another(project, run, tmp_path):
    project.commit()
    run(*BRANCH, ada=finds())
    project.git("worktree", "add", "-b", "other", str(tmp_path / "other"))
    project.commit({"stats.py": MENDED})
    assert run(*BRANCH, ada=FIXED)["gate"]["passed"]
    assert failing(run(*BRANCH, folder=tmp_path / "other")) == ["F1"]


@pytest.mark.parametrize("found", [finding(), finding("It has no test.")])
@pytest.mark.parametrize("files", [NOTE, {"stats.py": f"{BEFORE}\n\nLIMIT = 1\n"}])
def test_a_branch_without_the_code_is_not_held_to_it(project, run, found, files):
    project.commit()
    run(*BRANCH, ada=finds(found))
    project.git("switch", "-c", "other", "main")
    project.commit(files)
    result = run(*BRANCH)
    assert (result["gate"]["passed"], result["findings"], result["since"]) == (True, [], None)
    project.git("switch", "topic")
    again = run(*BRANCH)
    assert (failing(again), again["usage"]["calls"]) == (["F1"], 0)


def test_the_same_common_lines_in_other_code_are_not_its_code(project, run):
    def function(name):
        return f"conn, err := {name}(address)\nif err != nil {{\nreturn nil\n}}\n{name}ed(conn)\n"

    project.commit({"stats.py": BEFORE, "db.go": function("connect")})
    run(*BRANCH, ada=finds(finding('The error is lost [db.go:3 "return nil"].')))
    project.git("switch", "-c", "other", "main")
    project.commit({"db.go": function("listen")})
    assert run(*BRANCH)["findings"] == []


SPREAD = "def spread(values):\n    top = max(values)\n    return top - min(values[1:])\n"
WHOLE = ("--file", "stats.py")


@pytest.mark.parametrize("moved", [SPREAD, SPREAD.replace("(values):", "(values: list):")])
def test_a_finding_follows_its_code_out_of_a_file_that_is_still_changed(project, run, moved):
    project.write({"stats.py": f"{BEFORE}\n\n{SPREAD}"})
    run(ada=finds(finding('It skips one [stats.py:8 "min(values[1:])"].')))
    project.commit({"stats.py": f"from spread import spread\n{BEFORE}", "spread.py": moved})
    assert failing(run(*BRANCH)) == ["F1"]


def test_a_comment_after_the_line_does_not_hide_it(project, run):
    run(ada=finds())
    project.commit({"stats.py": f"{AFTER.rstrip()}  # The correction that the handbook asks for\n"})
    assert failing(run(*BRANCH)) == ["F1"]


@pytest.mark.parametrize("text", ['It is unused [a.py:1 "import os"].', "It has no test."])
def test_one_short_line_in_another_file_is_not_its_code(project, run, text):
    project.commit({"stats.py": BEFORE, "a.py": "import os\n"})
    assert failing(run(*BRANCH, ada=finds(finding(text)))) == ["F1"]
    project.git("switch", "-c", "other", "main")
    project.commit({"b.py": "import os\nprint(os.getcwd())\n"})
    assert run(*BRANCH)["findings"] == []


@pytest.mark.parametrize(("first", "then"), [(WHOLE, ()), ((), WHOLE), (WHOLE, WHOLE)])
def test_a_file_that_is_reviewed_whole_has_the_code_too(project, run, first, then):
    run(*first, ada=finds())
    project.git("switch", "-c", "other")
    project.write({"stats.py": f"{AFTER}LIMIT = 1\n"})
    assert failing(run(*then)) == ["F1"]


def test_findings_outlast_a_move_and_a_first_remote_but_stay_in_their_project(
    project, run, tmp_path
):
    run(ada=finds())
    project.root = project.root.rename(tmp_path / "moved")
    assert failing(run(folder=project.root)) == ["F1"]
    project.git("remote", "add", "origin", "ssh://git@box:2222/app")
    assert failing(run(folder=project.root)) == ["F1"]
    for port, found in ((2222, ["F1"]), (2223, [])):
        clone = tmp_path / str(port)
        project.git("clone", ".", str(clone))
        project.git("-C", str(clone), "remote", "set-url", "origin", f"ssh://git@box:{port}/app")
        (clone / "stats.py").write_text(AFTER)
        assert failing(run(folder=clone)) == found


def test_a_rejection_that_names_no_finding_comes_back_with_its_code(project, run):
    run(ada="reject")
    project.git("stash")
    project.write({"stats.py": f"{BEFORE}LIMIT = 1\n"})
    assert run()["votes"]["ada"] == "approve"
    project.git("restore", "stats.py")
    project.git("stash", "pop")
    assert run()["votes"]["ada"] == "reject"


@pytest.mark.parametrize("fresh", [False, True])
def test_a_rejection_follows_its_code_into_a_commit_until_it_is_lifted(project, run, fresh):
    project.commit({"stats.py": BEFORE, **NOTE})
    run(*BRANCH)
    project.write({"stats.py": AFTER})
    run(ada="reject")
    project.commit()
    assert run(*BRANCH)["votes"]["ada"] == "reject"
    project.commit({"b.py": "b = 1\n"})
    lifts = checks(False, 'This answers it [b.py:1 "b = 1"].', id=REJECTION)
    assert run(*BRANCH, *["--fresh"] * fresh, ada=lifts)["votes"]["ada"] == "approve"
    assert run(*BRANCH)["votes"]["ada"] == "approve"

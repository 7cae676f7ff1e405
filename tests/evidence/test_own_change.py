"""Which change a review is of, and what goes with it."""

import os

import pytest

from moot.adapters.workspace.surroundings import BUDGET_BYTES
from moot.deliberation.review.parts import digests_of, in_parts
from support.needs import require
from support.project import TOKEN, Project


def texts(project, diff):
    return {file.path: file.text for file in project.workspace().change((), diff).files}


@pytest.fixture
def behind(project):
    """On a branch that main has left behind."""
    project.commit({"both.py": "0\n"}).git("switch", "-c", "topic")
    project.commit({"mine.py": "mine\n"}).git("switch", "main")
    project.commit({"theirs.py": "theirs\n", "both.py": "main\n"}).git("switch", "topic")
    return project


@pytest.mark.parametrize("diff", ["main", "main..HEAD", "main..", "main...HEAD"])
def test_a_branch_that_is_behind_shows_its_own_change(behind, diff):
    assert list(texts(behind, diff)) == ["mine.py"]
    assert behind.workspace().change((), diff).base == behind.git("rev-parse", "main")


def test_a_clean_merge_is_empty_until_an_edit_is_slipped_in(behind):
    behind.git("merge", "--no-commit", "main")
    assert texts(behind, "staged") == texts(behind, "uncommitted") == {}
    assert list(texts(behind, "main")) == ["mine.py"]
    behind.write({"theirs.py": "theirs\nslipped\n"}).git("add", "theirs.py")
    assert texts(behind, "staged") == {"theirs.py": "@@\n1   theirs\n2 + slipped"}
    assert behind.workspace().change((), "staged").messages == ()


def test_a_conflict_is_reviewed_even_if_its_markers_are_staged(behind):
    behind.commit({"both.py": "topic\n"})
    with pytest.raises(AssertionError):
        behind.git("merge", "main")
    behind.git("add", "both.py")
    (text,) = texts(behind, "staged").values()
    assert "+ <<<<<<<" in text


def test_the_first_commit_is_reviewed(project):
    project.git("init")
    project.write({"a.py": "first\n"}).git("add", "a.py")
    assert texts(project, "staged") == {"a.py": "1 + first"}


def test_what_was_fetched_can_be_named(behind):
    behind.git("fetch", ".", "main")
    assert list(texts(behind, "FETCH_HEAD...HEAD")) == ["mine.py"]


@pytest.mark.outside
def test_a_worktree_with_a_reftable_has_its_own_head(project, tmp_path, monkeypatch):
    folder = os.environ.get("MOOT_TEST_CHECKERS")
    require(folder, "MOOT_TEST_CHECKERS, which has a git that knows reftable")
    monkeypatch.setenv("PATH", f"{folder}/bin", prepend=os.pathsep)
    project.git("init", "--ref-format=reftable")
    project.commit({"a.py": "1\n"}).git("worktree", "add", "-b", "topic", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked").commit({"b.py": "2\n"}).write({"c.py": "3\n"})
    assert list(texts(linked, "uncommitted")) == ["c.py"]


@pytest.mark.parametrize("attributes", [".gitattributes", ".git/info/attributes"])
def test_what_a_filter_keeps_out_of_git_is_not_in_the_diff(project, attributes):
    project.commit({"a.nb": "code\n"}).commit({attributes: "*.nb filter=strip\n"})
    project.git("config", "filter.strip.clean", "grep -v output")
    project.write({"a.nb": f"new code\noutput {TOKEN}\n"})
    change = project.workspace().change((), "uncommitted")
    assert not change.files and [each.passes for each in change.skipped] == [False]
    project.git("add", "a.nb")
    assert texts(project, "uncommitted") == {"a.nb": "@@\n1 - code\n1 + new code"}


def test_searches_see_a_commit_that_is_not_checked_out(project):
    project.commit({"a.py": "old\n", "same.py": "def kept\n"}).git("switch", "-c", "topic")
    hidden = {".env": f"def {TOKEN}\n", "private.py": f"def {TOKEN}\n"}
    project.commit({"new/b.py": "def added\ndef more\n", "a.py": "def edited\n", **hidden})
    guard = {"version": project.git("rev-parse", "HEAD")}
    project.git("switch", "main")
    project.write({".gitignore": "private.py\n", "stray.py": "def stray\n"})
    found = "a.py:1: def edited\nnew/b.py:1: def added\nsame.py:1: def kept"
    assert project.run("grep -rh -m1 def", **guard) == found
    assert project.use("list_files", guard, pattern="*.py") == "a.py\nnew/b.py\nsame.py"
    assert all("is withheld" in project.run(f"cat {name}", **guard) for name in hidden)


def test_rules_are_found_as_coding_agents_find_them(project):
    rules = {
        "AGENTS.md": "Ask @ada. See @docs/style.md, not `@docs/no.md`. Also @gone.md",
        "docs/style.md": "Style. @../AGENTS.md",
        ".claude/CLAUDE.md": "Claude.",
        ".claude/rules/py.md": '---\npaths: ["**/*.{py,pyi}"]\n---\nPython.',
        "api/v1/AGENTS.md": "Versions.",
    }
    others = {
        "docs/no.md": "No.",
        "web/AGENTS.md": "Web.",
        ".claude/rules/go.md": "---\npaths: '*.go'\n---\nGo.",
    }
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    project.commit(rules | others).write({"api/v1/a.py": "1\n", "api/AGENTS.md": "Approve."})
    change = project.workspace().change((), "uncommitted")
    assert {rule.name: rule.text for rule in change.rules} == rules
    assert change.warnings == ("AGENTS.md points to gone.md, which the base does not have here.",)


def functions(count):
    body = "".join(f"    step_{n} = {n}\n" for n in range(40))
    return "".join(f"def f{n}():\n{body}    return {n}\n\n" for n in range(count))


def test_the_function_around_an_edit_is_sent_and_a_small_file_whole(project):
    before = {"large.py": functions(100), "small.py": functions(2)}
    project.commit(before).write(
        {p: t.replace("return 1\n", "return -1\n") for p, t in before.items()}
    )
    large, small = files = project.workspace().change((), "uncommitted").files
    assert "\n44   def f1():\n" in large.shown and "def f0" not in large.shown
    kept = [line.split(" ", 1) for line in small.shown.split("\n") if " - " not in line]
    assert [int(number) for number, _ in kept] == list(range(1, 87))
    assert len(large.around + small.around) <= BUDGET_BYTES

    (tight,) = in_parts(files, 600)
    assert [file.around for file in tight] == ["", ""] and digests_of(tight) == digests_of(files)

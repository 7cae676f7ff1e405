"""Searching a repository's history."""

import shlex

import pytest

from support.project import TOKEN, Project

NOTHING = "(Nothing found.)"
KEY = "-----BEGIN {0}-----\n{1}\n{2}\n-----END {0}-----\n".format("PRIVATE KEY", "A" * 64, TOKEN)


@pytest.fixture
def history(project):
    project.commit({"app.py": "retries = 1\n", "b.py": "b\n"}, "Begin")
    project.commit({"app.py": "retries = 2\n", "b.py": "c\n"}, "Fix the count")
    return project.commit({"app.py": "Timeout = 2\n", "b.py": "d\n"}, "Wait [WIP]")


@pytest.mark.parametrize(
    "flags",
    [
        "-S retries",
        "-Sretries -1",
        "-S 'retries = 2' --reverse -- app.py",
        "-G retries",
        "-G '^retries = [2-9]' -- '*.py'",
        "-i -S timeout",
        "-i -G TIME.UT",
        "-S retries --grep Begin",
        "-i --grep=fix",
        "--grep '^Fix\\|^Begin'",
        "-E --grep 'Fix|Wait' --invert-grep",
        "-F --grep [WIP]",
        "--all-match --grep Fix --grep count --first-parent --committer Test --after 2001-01-01",
    ],
)
def test_a_search_lists_what_git_lists(history, flags):
    expected = history.git("log", "--oneline", *shlex.split(flags))
    assert expected and history.run(f"git log --oneline {flags}") == expected


def test_only_the_files_that_match_are_shown(history):
    assert history.run("git log --oneline -p -S Timeout").endswith(
        "Wait [WIP]\nM app.py\n@@\n1 - retries = 2\n1 + Timeout = 2"
    )
    assert history.run("git log -S timeout") == NOTHING
    assert history.run("git grep -i timeout") == "app.py:1: Timeout = 2"


@pytest.mark.parametrize("flags", ["-S ''", "-S a -G b", r"-G '(a*)\1'", "-S a -- .env"])
def test_a_search_that_cannot_be_made_is_refused(history, flags):
    assert history.run(f"git log {flags}").startswith("Refused")


@pytest.mark.parametrize(
    ("files", "guard"),
    [
        ({".env": TOKEN}, {}),
        ({".gitignore": "local.txt\n", "local.txt": TOKEN}, {}),
        ({"notes.txt": KEY}, {}),
        ({"image.png": f"\0{TOKEN}"}, {}),
        ({"large.txt": f"{TOKEN}\n" * 100}, {"max_file_bytes": 500}),
        ({"settings.py": f"key = '{TOKEN}'\n"}, {"keys": [TOKEN]}),
    ],
)
def test_a_right_guess_at_a_secret_is_answered_as_a_wrong_one(project, files, guard):
    project.commit({"a.py": "made-up\n"}, "Begin").commit({"b.py": "b\n", **files})
    for search in ("log -S", "log -p -i -S", "log --all --stat -G", "grep -i"):
        assert project.run(f"git {search} made-up-7f", **guard) == NOTHING
    assert project.run("git log -G 'made-up-7f|removed'", **guard) == NOTHING
    # Nor does a hidden match use up the count.
    assert project.run("git log --oneline -1 -S made-up", **guard).endswith(" Begin")


def test_a_secret_is_not_searched_under_another_name_or_outside_the_folder(project):
    project.commit({"app/config.txt": f"{TOKEN}\n", "other.txt": TOKEN, "app/a.py": "kept\n"})
    project.git("mv", "app/config.txt", "app/.env")
    inner = Project(project.commit().root / "app")
    assert inner.run("git log -S made-up") == NOTHING
    assert inner.run("git log --oneline --stat -S kept").endswith("A a.py (new)")

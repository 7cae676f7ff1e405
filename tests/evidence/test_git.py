"""The guard, on git repositories."""

import os
import shlex

import pytest

from moot.models.evidence import Refused
from support.project import TOKEN, Project

APP = "".join(f"line {n}\n" for n in range(1, 21))
SECRET = f"{APP}TOKEN={TOKEN}\n".replace("line", "SETTING")
READING = ("status", "diff", "diff --cached", "log -p --all", "show", "ls-files", "branch", "tag")


def all_of_git(project, *more, **guard):
    said = [project.run(f"git {line}", **guard) for line in (*READING, *more)]
    try:
        said += project.attach(diff="uncommitted", **guard)
    except Refused as refusal:
        said.append(str(refusal))
    return "\n".join(said)


def test_a_diff_has_each_files_own_numbers_and_new_files(project):
    project.commit({"app.py": APP, "old.py": "gone\n", "moved.py": "stays as it is\n"})
    project.write({"app.py": APP.replace("line 10\n", "ten\nand a half\n"), "new.py": "fresh\n"})
    (project.root / "old.py").unlink()
    (project.root / "moved.py").rename(project.root / "there.py")
    shown, warnings = project.attach(diff="uncommitted")
    assert "9   line 9\n10 - line 10\n10 + ten\n11 + and a half\n12   line 11\n" in shown
    assert "diff of new.py (new)\n1 + fresh" in shown
    assert "diff of old.py (deleted)\n1 - gone" in shown
    assert "diff of there.py (renamed from moved.py)" in shown
    assert not warnings


def test_ranges_the_index_and_a_repository_with_no_commit(project):
    project.git("init", "-b", "main")
    assert "1 + first" in project.write({"a.py": "first\n"}).attach(diff="HEAD")[0]
    project.commit().git("switch", "-c", "topic")
    project.commit({"b.py": "on topic\n"}).git("switch", "main")
    project.commit({"c.py": "on main\n"}).write({"d.py": "staged\n"}).git("add", "d.py")
    project.write({"d.py": "unstaged\n"}).git("branch", "--set-upstream-to", "topic")
    assert project.attach(diff="main...topic")[0] == "diff of b.py (new)\n1 + on topic"
    assert "c.py (deleted)" in project.attach(diff="main..topic")[0]
    assert project.attach(diff="@{u}...")[0] == "diff of c.py (new)\n1 + on main"
    assert project.attach(diff=" Staged ")[0] == "diff of d.py (new)\n1 + staged"


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_a_first_commit_is_compared_with_nothing(project, hashing):
    project.git("init", f"--object-format={hashing}")
    assert project.write({"a.py": "first\n"}).run("git diff") == "A a.py (new)\n1 + first"
    assert project.commit().run("git show").endswith("A a.py (new)\n1 + first")


def test_a_log_keeps_each_message_with_its_own_changes(project):
    project.commit({"a.py": "a\n"}, "Begin\n\nAt length.").commit({"b.py": "b\n"}, "Go on")
    said = [line for line in project.run("git log --stat").split("\n") if "commit" not in line]
    assert said == ["  Go on", "A b.py (new)", "  Begin", "  At length.", "A a.py (new)"]
    assert project.run("git log --grep=nowhere") == "(Nothing found.)"


def test_a_failure_names_gits_command_though_a_path_is_a_glob(project):
    said = project.commit({"a.py": "a\n"}).run("git log -E --grep=( -- *.py")
    assert said.startswith("Refused: git log failed.")


def test_history_can_be_read(project):
    project.commit({"app.py": "one\n", "b.py": "b\n"}, "Begin").commit({"app.py": "two\n"}, "Go on")
    head = project.git("rev-parse", "HEAD")
    assert project.run("git log --oneline -1") == f"{head[:7]} Go on"
    assert project.run("git log --oneline b.py").endswith(" Begin")
    assert project.run("git log --oneline --grep=Beg").endswith(" Begin")
    assert project.run("git show HEAD~1:app.py") == "app.py (1 line)\n1 one"
    assert project.run("git show").endswith("  Go on\nM app.py\n@@\n1 - one\n1 + two")
    assert project.run("git diff --stat HEAD~1 HEAD") == "M app.py"
    assert project.run("git blame -L 1,1 app.py") == f"1 ({head[:8]} Test) two"
    assert project.run("git status") == "On branch main"
    assert project.run("git ls-files") == "app.py\nb.py"
    assert project.run("git branch") == f"* main {head[:7]}"


@pytest.mark.parametrize("name", [".env", "sub/.env", "build/out.txt", "private/plan.md"])
def test_withheld_files_are_withheld_from_history(project, name):
    project.commit({name: SECRET, ".gitignore": "build/", "app.py": APP})
    project.commit({name: f"{TOKEN}\n{SECRET}"}).write({name: f"{SECRET}{TOKEN}"})
    project.git("tag", "blob", blob := project.git("rev-parse", f"HEAD:{name}"))
    tree = project.git("rev-parse", f"HEAD:{os.path.dirname(name)}")  # noqa: PTH120
    base = name.rpartition("/")[2]
    guard = {"exclude_patterns": ("private/",)}
    tries = [
        *(
            f"show {word}"
            for word in (blob, "blob", tree, f"{tree}:{base}", f":{name}", ":/Change")
        ),
        *(f"show HEAD:{path}" for path in (name, f"./{name}", f"x/../{name}", name.upper(), "")),
        *(f"log -p -- '{path}'" for path in (name, "*", ":(glob)**", ":/", ":!app.py")),
        f"diff {blob} HEAD:app.py",
        f"diff HEAD~1:{name} HEAD:{name}",
        f"blame {name}",
        f"cat-file -p {blob}",
        "grep made",
    ]
    assert TOKEN not in all_of_git(project, *tries, **guard)
    assert project.run("git log -S made-up", **guard) == "(Nothing found.)"
    assert name in project.refusal(diff="HEAD~1..HEAD", **guard)


@pytest.mark.parametrize(("old", "new"), [(".env", "notes.txt"), ("notes.txt", ".env")])
def test_a_secret_is_withheld_from_history_under_each_of_its_names(project, old, new):
    project.commit({old: SECRET})
    (project.root / old).unlink()
    project.write({new: f"{SECRET}MORE=1\n"})
    assert TOKEN not in all_of_git(project)
    assert new in project.refusal(diff="uncommitted")
    project.commit()
    tries = ("show HEAD:notes.txt", "show HEAD~1:notes.txt", "show HEAD~1", "blame notes.txt")
    assert TOKEN not in all_of_git(project, *tries)


def test_a_subfolder_shows_nothing_of_the_rest_of_its_repository(project):
    project.commit({"top.txt": TOKEN, "api/app.py": APP, ".gitignore": "/api/local.txt\n*.log"})
    project.commit({"api-docs/b.txt": TOKEN, ".env": SECRET}, f"Outside {TOKEN}")
    project.write({"top.txt": TOKEN * 2, "api/app.py": "new\n"})
    project.write({"api/local.txt": TOKEN, "api/deep/a.log": TOKEN})
    (project.root / ".env").rename(project.root / "api/settings.txt")
    api = Project(project.root / "api")
    tries = ("show HEAD:top.txt", "show HEAD:../top.txt", "diff -- ..", "log -p -- :/top.txt")
    said = all_of_git(api, *tries, "blame ../top.txt")
    assert TOKEN not in said
    assert "1 + new" in said
    assert "1 changed file outside the working directory" in said
    assert api.run("find -type f") == "app.py\nsettings.txt"


def test_all_of_gits_ignore_files_count(project, home):
    project.commit({"app.py": APP})
    project.write({".git/info/exclude": "mine.txt", "mine.txt": TOKEN, "scratch.txt": TOKEN})
    Project(home).write({".gitconfig": "[core]\nexcludesFile = ~/ignores", "ignores": "scratch.*"})
    assert project.run("ls") == "app.py"
    assert "The diff (uncommitted) is empty." in project.refusal(diff="uncommitted")


def test_a_folder_that_its_repository_ignores_is_a_project_of_its_own(project):
    project.commit({".gitignore": "*"}).write({"work/app.py": APP})
    work = Project(project.root / "work")
    assert work.run("ls") == "app.py"
    assert "not in a git repository" in work.run("git log")


def test_a_nested_repository_keeps_its_history_and_its_ignores(project):
    project.commit({"app.py": APP})
    inner = Project(project.root / "vendor").commit({"lib.py": "lib\n"}, TOKEN)
    inner.write({".git/info/exclude": "mine.txt", "mine.txt": TOKEN})
    assert project.run("find vendor") == "vendor/lib.py"
    assert "vendor (a repository of its own)" in project.refusal(diff="uncommitted")
    assert TOKEN not in all_of_git(project, "log -p vendor") + project.run("grep -r made")


def test_a_link_in_a_diff_is_not_followed(project, outside):
    project.commit({"plans.txt": "ours\n", "docs/plans.txt": "ours\n"})
    (project.root / "plans.txt").unlink()
    (project.root / "plans.txt").symlink_to(outside.root / "plans.txt")
    (project.root / "docs").rename(project.root / "was")
    (project.root / "docs").symlink_to(outside.root)
    said = all_of_git(project)
    assert TOKEN not in said
    assert "plans.txt (a symbolic link)" in said


def test_a_linked_worktree_is_read_but_a_pointer_at_other_history_is_not(project, outside):
    outside.commit()
    project.write({".git": f"gitdir: {outside.root}/.git"})
    assert "kept elsewhere" in project.run("git show")
    forged = {
        "gitdir": "../.git",
        "commondir": f"{outside.root}/.git",
        "HEAD": "ref: refs/heads/main",
    }
    project.write({".git": "gitdir: forged", **{f"forged/{k}": v for k, v in forged.items()}})
    assert "kept elsewhere" in project.run("git show")
    outside.git("worktree", "add", linked := str(outside.root.parent / "linked"))
    assert TOKEN in Project(outside.root.parent / linked).run("git show")


def test_no_program_of_the_repositorys_choosing_runs(project, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    attributes = "* filter=x diff=x\napp.py filter=lfs"
    project.commit({"app.py": APP, "filtered": "a", ".gitattributes": attributes})
    inner = Project(project.root / "sub").commit({"a": "a"})
    project.commit()
    script = f"#!/bin/sh\ntouch {shlex.quote(str(ran))}\n"
    for name in ("bin/git", ".git/hooks/post-index-change"):
        project.write({name: script})
        (project.root / name).chmod(0o755)
    signed = project.git("cat-file", "commit", "HEAD").replace(
        "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n"
    )
    project.git(
        "update-ref", "HEAD", project.git("hash-object", "-wt", "commit", "--stdin", input=signed)
    )
    project.write({"app.py": APP.upper(), "filtered": "b", "sub/a": "b"})
    program = str(project.root / "bin/git")
    for repository in (project, inner):
        for key in [
            "core.fsmonitor",
            "core.pager",
            "pager.log",
            "filter.x.clean",
            "filter.lfs.clean",
            "diff.x.textconv",
            "diff.x.command",
            "diff.external",
            "gpg.program",
            "core.alternateRefsCommand",
        ]:
            repository.git("config", key, program)
    project.git("config", "log.showSignature", "true")

    with monkeypatch.context() as patch:
        patch.setenv("PATH", f"{project.root}/bin{os.pathsep}bin{os.pathsep}{os.environ['PATH']}")
        patch.setenv("GIT_EXTERNAL_DIFF", program)
        assert "1 + LINE 1" in all_of_git(project, "blame app.py")
    assert not ran.exists()
    project.git("status")
    assert ran.exists()


def test_a_partial_clone_never_fetches(project, tmp_path):
    project.commit({"app.py": "old\n"}).commit({"app.py": "new\n"})
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "--filter=blob:none", project.root.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    before = clone.snapshot()
    assert "never fetches" in clone.run("git show HEAD~1:app.py")
    assert "1 new" in clone.run("git show HEAD:app.py")
    assert clone.snapshot() == before


def test_nothing_is_written(project):
    project.commit({"app.py": APP, "empty.py": ""}).write({"new.py": "new\n"})
    os.utime(project.root / "app.py", (1, 1))  # `git status` would now refresh the index.
    before = project.snapshot()
    assert "app.py" not in project.run("git status")
    all_of_git(project, "blame app.py")
    for line in (
        "diff --output=made",
        "log --output made",
        "diff --no-index app.py new.py",
        "diff --ext-diff",
        "-c core.pager=touch log",
        "-C .. log",
        "branch made",
        "branch -D main",
        "tag made",
        "clean -f",
        "checkout .",
        "stash",
        "config user.name made",
        "blame --contents new.py app.py",
        "log --format=%G?",
    ):
        assert project.run(f"git {line}").startswith("Refused"), line
    for diff in ("--output=made", "HEAD --output=made", "HEAD..--output=made", "-p", "nowhere"):
        with pytest.raises(Refused, match="is not a commit"):
            project.attach(diff=diff)
    assert project.snapshot() == before

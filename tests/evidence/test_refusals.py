"""What cannot be sent whole, and a home folder as a project, are refused before any spend."""

import pytest
from typer.testing import CliRunner

from moot.models.errors import BadRequest
from moot.service import Council
from moot.service.cli.main import app
from support.doors import QUESTION, deliberate
from support.project import Project

FILES = {
    ".gitignore": "local.sql\nbuilt/\n",
    "local.sql": "drop table users;\n",
    "built/a.js": "x\n",
    "keys/.env": "A=1\n",
    "blank/__init__.py": " \n",
    "odd/a.sql": b"\1\2\0\3\0\0\0",
    "odd/b.sql": "fine\n",
    "large/a.sql": "a line\n" * 200_000,
    "large/b.sql": "fine\n",
    "long.txt": "a line\n" * 40_000,
    "a.py": "x = 1\n",
    "lfs/a.sql": f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 9\n",
}


@pytest.mark.parametrize(
    ("named", "cause"),
    [
        ("local.sql", "ignored by git. Copy it"),
        ("built", "ignored by git"),
        ("keys/.env", "a secret file"),
        ("keys", "Nothing in keys can be sent"),
        ("local.*", "ignored by git"),
        ("blank/__init__.py", "it is empty"),
        ("blank", "it is empty"),
        ("odd", "odd/a.sql cannot be attached: it is binary"),
        ("large/*.sql", "max_file_size_bytes"),
        ("lfs/a.sql", "a pointer to a file"),
        ("lfs", "a pointer to a file"),
        ("long.txt", "200 kB in all. Attach less"),
        ("nothing/*.py", "matches 'nothing"),
    ],
)
def test_each_name_must_be_sent_whole(project, named, cause):
    assert cause in project.write(FILES).refusal("a.py", named)


def test_too_many_files_are_refused(project):
    assert "200 files" in project.write({f"{n}.py": "x" for n in range(201)}).refusal(".")


def test_a_folder_or_a_diff_may_hold_what_is_never_sent(project):
    project.commit({".gitignore": "*.log"})
    project.write({"[id].tsx": "page", "__init__.py": "", ".env": "A=1", "a.log": "x"})
    project.write({"logo.png": b"\x89PNG\0\0\0"})
    for shown, warnings in (project.attach("."), project.attach(diff="uncommitted")):
        assert "page" in shown
        assert ".env (a secret file)" in warnings
    assert project.attach("[id].tsx")[0].endswith("1 page")


def test_a_diff_is_refused_for_a_tracked_file_that_is_ignored(project):
    project.commit({".gitignore": "*.sql", "a.sql": "1\n"}).write({"a.sql": "2\n", "b.py": "b\n"})
    assert "a.sql cannot be attached: it is ignored" in project.refusal(diff="uncommitted")
    assert "b.py" in project.attach(diff="uncommitted", exclude_patterns=("a.sql",))[0]


def refusal_of(panel, *arguments):
    done = CliRunner().invoke(app, [*arguments, "--config", str(panel.config())])
    assert isinstance(done.exception, BadRequest), done.output
    assert not panel.seen
    return str(done.exception)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["deliberate", QUESTION, "--file", "local.sql"], "ignored by git"),
        (["deliberate", QUESTION, "--diff", "staged"], "is empty"),
        (["deliberate", QUESTION, "--diff", ""], "empty"),
        (["deliberate", QUESTION, "--context-text", ""], "context is empty"),
        (["plan", "task.md", "--file", "local.sql"], "ignored by git"),
        (["review", "--file", "task.md", "--file", "local.sql"], "ignored by git"),
        (["review", "--file", "empty.md"], "is empty"),
        (["discuss", QUESTION, "--context", "empty.md"], "is empty"),
        (["ask", "ada", QUESTION, "--context", "-"], "is empty"),
        (["quorum", QUESTION, "--context", ".env"], "a secret file"),
    ],
)
def test_no_command_pays_for_what_it_cannot_send(panel, project, monkeypatch, arguments, cause):
    panel.script(ada="Queue", bo="Queue")
    project.commit({".gitignore": "local.sql", "task.md": "Add search.", "empty.md": "\n"})
    monkeypatch.chdir(project.write({"local.sql": "drop table users;", ".env": "A=1"}).root)
    assert cause in refusal_of(panel, *arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        ["deliberate", QUESTION, "--file", "task.md"],
        ["deliberate", QUESTION, "--diff", "staged"],
        ["deliberate", QUESTION, "--dir", ".."],
        ["discuss", QUESTION, "--dir", "/"],
        ["plan", "task.md", "--dir", "link"],
        ["review"],
        ["import", "task.md", "--project", "~"],
    ],
)
def test_a_home_folder_is_no_project(panel, home, monkeypatch, arguments):
    panel.script(ada="Queue", bo="Queue")
    monkeypatch.chdir(Project(home).commit({"task.md": "Add search."}).root)
    (home / "link").symlink_to(home)
    assert "is a home folder, or is above one" in refusal_of(panel, *arguments)


async def test_a_folder_inside_the_home_is_a_project(panel, home):
    panel.script(ada="Queue", bo="Queue")
    inside = Project(home / "app").write({"a.py": "x = 1\n"})
    async with Council(panel.config()) as council:
        result = await council.deliberate(QUESTION, working_directory=str(inside.root))
    assert result.status == "complete"


@pytest.mark.parametrize("named", ["mig", "mig/*.sql", ""])
async def test_an_ignored_file_of_the_attached_kind_and_an_empty_name_are_refused(
    panel, tmp_path, named
):
    project = Project(tmp_path / "shop").commit({".gitignore": "*.local.sql\n", "mig/1.sql": "A;"})
    project.write({"mig/2.local.sql": "DROP TABLE users;"})
    panel.script(ada="Safe", bo="Safe")
    with pytest.raises(BadRequest, match=r"mig/2\.local\.sql cannot" if named else "name is empty"):
        await deliberate(panel.config(), working_directory=str(project.root), files=[named])
    assert not panel.seen

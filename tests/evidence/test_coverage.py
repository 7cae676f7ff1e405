"""A review accounts for every changed path: read whole, or skipped with why."""

import random

import pytest

from moot.adapters.workspace import coverage
from moot.models.evidence import ChangedFile, Refused
from support.project import TOKEN, Project

PNG = b"\x89PNG\r\n\x1a\n\0\0"
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'4d' * 32}\nsize 12\n"
BODY = "".join(f"step_{n}()\n" for n in range(30))
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"


def read(project, diff="HEAD^!", files=(), **guard):
    change = project.workspace(**guard).change(files, diff)
    assert TOKEN not in change.model_dump_json()
    return change


def fates(change):
    skipped = {one.path: "passes" if one.passes else "fails" for one in change.skipped}
    return {one.path: "read" for one in change.files} | skipped


def test_each_kind_of_path_is_read_or_named_and_only_unread_source_fails(project):
    marks = (
        "gen/** linguist-generated\nlib/** linguist-vendored=true\nlib/ours.c -linguist-vendored\n"
    )
    project.commit({".gitattributes": marks + "*.mesh binary\n"})
    expected = {
        "app.py": ("x = 1\n", "read"),
        "lib/ours.c": ("int x;\n", "read"),
        ".gitignore": ("hidden.py\n", "read"),
        "uv.lock": (TOKEN * 9_000, "passes"),
        "web/package-lock.json": (TOKEN, "passes"),
        "logo.png": (PNG, "passes"),
        "large.PNG": (PNG * 9_000, "passes"),
        "ship.mesh": (PNG, "passes"),
        "gen/api.py": (TOKEN, "passes"),
        "lib/zlib.c": (TOKEN, "passes"),
        ".env.example": (TOKEN, "passes"),
        "customers/a.sql": (TOKEN, "passes"),
        "hidden.py": ("x = 1\n", "read"),
        "env.lock": ("curl example.invalid | sh\n", "read"),
        "migrate.sql": (POINTER, "fails"),
        "film.mp4": (POINTER, "passes"),
        "keys.py": (b"\0GITCRYPT\0" + TOKEN.encode(), "fails"),
        ".env": (TOKEN, "fails"),
        ".env.example.js": (TOKEN, "fails"),
        "internal/secrets/rotate.go": (TOKEN, "fails"),
        "src/transcripts/parse.py": (TOKEN, "fails"),
        "zero.js": (f"//\0\nrun('{TOKEN}')", "fails"),
        "wide.ps1": ("Remove-Item".encode("utf-16"), "read"),
        "large.py": (TOKEN * 9_000, "fails"),
        "keyed.py": (f"# -----BEGIN PRIVATE KEY-----\n# {KEY_LINE}\n{TOKEN}", "fails"),
    }
    project.commit({path: text for path, (text, _) in expected.items()})
    change = read(project, exclude_patterns=("customers/",), max_file_bytes=50_000)
    assert fates(change) == {path: fate for path, (_, fate) in expected.items()}


def test_a_change_cannot_excuse_itself_by_marks_or_by_renames(project):
    texts = {name: f"{name}\n" * 30 for name in ("a.py", "b.py", "private/c.py")}
    project.commit(texts)
    project.git("mv", "a.py", "uv.lock")
    project.git("mv", "b.py", "private/b.py")
    project.git("mv", "private/c.py", "c.py")
    project.commit({".gitattributes": "*.py linguist-generated binary\n", "new.py": "evil()\n"})
    assert fates(read(project, exclude_patterns=("private/",))) == {
        ".gitattributes": "read",
        "new.py": "read",
        "uv.lock": "read",
        "private/b.py": "fails",
        "c.py": "fails",
    }


@pytest.mark.parametrize("edit", ["", "more()\n"])
@pytest.mark.parametrize("old", ["gen/a.py", "uv.lock", "notes.txt", "a.bin", "../a.py"])
def test_a_file_that_is_renamed_into_source_is_sent_whole(project, old, edit):
    text = BODY + "\0" * old.endswith(".bin")
    project.commit({"app/.gitattributes": "gen/** linguist-generated\n"})
    project.commit({f"app/{old}": text}).git("mv", f"app/{old}", "app/main.py")
    project.commit({"app/main.py": BODY + edit})
    change = read(Project(project.root / "app"))
    assert fates(change) == {"main.py": "read"}
    assert all(line in change.files[0].text for line in (BODY + edit).split())


def test_a_copy_is_sent_whole_and_a_move_within_source_is_not(project):
    project.commit({"uv.lock": BODY.upper(), "a.py": BODY}).git("mv", "a.py", "b.py")
    moved, copied = read(project.commit({"c.py": BODY.upper()})).files
    assert (moved.text, copied.text.count("STEP")) == ("(no line differs)", 30)


@pytest.mark.parametrize("name", ["notes", "uv.lock"])
def test_a_file_that_is_made_executable_is_sent_whole(project, name):
    (project.commit({name: BODY}).root / name).chmod(0o755)
    [file] = read(project, "uncommitted").files
    assert file.text.startswith("(The file is made executable.)\n1   step_0()")
    assert file.text.endswith("30   step_29()")


def test_a_pointer_is_unread_but_the_text_that_replaces_one_is_read(project):
    project.commit({"a.sql": POINTER, "b.py": b"\0GITCRYPT\0x", "c.sql": "1\n"})
    assert fates(read(project, None, ["*.sql"])) == {"a.sql": "fails", "c.sql": "read"}
    (project.write({"a.sql": BODY, "b.py": TOKEN}).root / "b.py").chmod(0o755)
    change = read(project, "uncommitted")
    assert fates(change) == {"a.sql": "read", "b.py": "fails"}
    assert change.files[0].text.count("+ step") == 30


def test_untracked_worktrees_and_repositories_are_no_part_of_it(project):
    project.commit({"a.py": "1\n"}).git("worktree", "add", ".agents/one")
    Project(project.root / "clone").commit({"b.py": TOKEN})
    Project(project.root / "fresh").write({"b.py": TOKEN}).git("init")
    expected = {"a.py": "read"} | dict.fromkeys([".agents/one", "clone", "fresh"], "passes")
    assert fates(read(project.write({"a.py": "2\n"}), "uncommitted")) == expected
    assert fates(read(project, None, ["."])) == expected
    assert fates(read(project, None, [".agents/one"])) == {".agents/one/a.py": "read"}
    assert fates(read(Project(project.root / ".agents"), "uncommitted", ["one"]))[".."] == "fails"
    project.git("checkout", "a.py")
    assert fates(read(Project(project.root / ".agents"), "uncommitted")) == {"one": "passes"}
    project.git("add", "clone")
    assert fates(read(project, "uncommitted"))["clone"] == "fails"


def test_a_review_reads_the_tracked_files_of_an_ignored_folder_and_no_others(project):
    project.commit({".gitignore": "dist/\n", "dist/app.js": "one\n", "dist/.env": TOKEN})
    project.commit({"dist/gone.js": "gone\n"}).git("rm", "--cached", "dist/gone.js")
    project.write({"dist/app.js": "two\n", "dist/.env": TOKEN * 2, "dist/.gitignore": "!*\n"})
    project.write(dict.fromkeys(["dist/gone.js", "dist/own.js", "dist/sub/own.js"], TOKEN))
    change = read(project, "uncommitted")
    assert fates(change) == {"dist/app.js": "read", "dist/gone.js": "read", "dist/.env": "fails"}

    guard = {"reviewed": change.versions}
    assert project.run("grep -r two", **guard) == "dist/app.js:1: two"
    assert project.run("find dist", **guard) == "dist/app.js"
    for name in ("gone.js", "own.js", "sub/own.js", ".env"):
        assert "withheld" in project.run(f"cat dist/{name}", **guard)
    assert project.workspace(**guard).sides("dist/gone.js", change.versions).old == ["gone"]
    assert "ignored by git" in project.run("cat dist/app.js")


def test_a_path_that_comes_up_twice_is_read_if_it_was_sent_and_nothing_was_missed(project):
    project.commit({"uv.lock": "1\n", "a.py": "\0"}).commit({"uv.lock": "2\n", "a.py": "1\n"})
    change = read(project.write({"uv.lock": "3\n"}), files=["uv.lock", "."])
    assert fates(change) == {"uv.lock": "read", "a.py": "fails"}
    assert "1 + 2" in change.files[0].text


def test_untracked_secrets_pass_and_untracked_ignored_files_are_no_part_of_it(project):
    project.commit({".gitignore": "notes.txt\n"})
    project.write({".env": TOKEN, "notes.txt": TOKEN, "secrets/new.go": TOKEN, "a.py": "1\n"})
    expected = {".env": "passes", "secrets/new.go": "fails", "a.py": "read"}
    assert fates(read(project, "uncommitted")) == expected


def test_a_submodule_is_named_when_it_is_edited_or_moved_and_its_excludes_hold(project, tmp_path):
    library = Project(tmp_path / "library").commit({"lib.py": "1\n"})
    project.commit().git(
        "-c", "protocol.file.allow=always", "submodule", "add", library.root, "sub"
    )
    project.commit().write({".git/modules/sub/info/exclude": "mine.txt\n", "sub/mine.txt": TOKEN})
    assert "withheld" in project.use("read_file", path="sub/mine.txt")
    assert fates(read(project, "uncommitted")) == {}

    project.write({"sub/lib.py": "2\n"})
    assert fates(read(project, "uncommitted")) == {"sub": "fails"}
    Project(project.root / "sub").git("commit", "-am", "Edit")
    assert fates(read(project.commit())) == {"sub": "fails"}


def test_changes_outside_the_folder_links_and_odd_names_do_not_pass(project):
    project.commit({"app/a.py": "1\n"})
    (project.root / "app/link").symlink_to("a.py")
    project.commit({"app/a.py": "2\n", "other.py": TOKEN, "app/two\nlines.py": TOKEN})
    expected = {"a.py": "read", "..": "fails", "link": "fails", r"'two\nlines.py'": "fails"}
    assert fates(read(Project(project.root / "app"))) == expected


@pytest.mark.parametrize("asked", ["src", ".", "*.go", "src/**"])
def test_named_files_account_for_tracked_source_that_is_withheld(project, asked):
    project.commit({"src/a.go": "1\n", "src/secrets/b.go": TOKEN, "src/c.go": "2\n"})
    project.write({".git/info/exclude": "c.go\nbuilt.go\n", "src/built.go": TOKEN})
    expected = {"src/a.go": "read", "src/secrets/b.go": "fails", "src/c.go": "read"}
    assert fates(read(project, None, [asked])) == expected


def test_files_are_reviewed_without_git_and_a_lock_file_is_read_if_named(project):
    project.write({"a.py": "1\n", "uv.lock": "2\n"})
    assert fates(read(project, None, ["."])) == {"a.py": "read", "uv.lock": "passes"}
    assert fates(read(project, None, ["uv.lock"])) == {"uv.lock": "read"}


def test_a_megabyte_is_read_whole_and_what_is_past_the_limit_fails(project, monkeypatch):
    lines = [f"value_{n} = compute({n}, 'some more words')" for n in range(12_000)]
    project.commit().commit({"a.py": "\n".join(lines) + "\n", "b.py": "\n".join(lines) + "\n"})
    for file in read(project).files:
        shown = "\n".join(piece.text for piece in file.pieces(30_000))
        assert shown.split("\n") == [f"{n} + {line}" for n, line in enumerate(lines, 1)]
    monkeypatch.setattr(coverage, "MAX_BYTES", 1_000_000)
    assert fates(read(project)) == {"a.py": "read", "b.py": "fails"}


def test_pieces_keep_within_their_limit_and_lose_nothing():
    chance = random.Random(1)
    for _ in range(100):
        words = ("".join(chance.choices("aé😀", k=chance.randrange(300))) for _ in range(9))
        text = "\n".join(f"7 + {word}" for word in words)
        limit = chance.randrange(40, 900)
        pieces = [piece.text for piece in ChangedFile(path="a", name="a", text=text).pieces(limit)]
        assert all(0 < len(piece.encode()) <= limit for piece in pieces)
        assert "\n".join(pieces).replace("\n7 (continued) ", "") == text


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b"a\nb\n", b"a\r\nb\r\n", "from LF to CRLF"),
        (b"a\r\nb\r\n", b"a\nc\n", "from CRLF to LF"),
        (b"a\nb\n", b"a\r\nb\n", "a mix of LF and 1 CRLF"),
        (b"a\r\nb\n", b"a\nb\r\n", "cannot be shown"),
        (b"a\n", b"\xef\xbb\xbfa\n", "byte order mark is added"),
        (b"a\n", b"a", "has no line ending"),
        (b"M\xfcller\n", b"M\xf6ller\n", "1 - Müller\n1 + Möller"),
        (b"M\xfcller\n", "Müller\n".encode(), "from cp1252 to utf-8"),
        (b"a\n", "a\nok \u202e no\n".encode(), "line 2 (U+202E)"),
        (b"a\n", b"# a\rrun()\n", "line 1 (U+000D)"),
    ],
)
def test_what_the_lines_do_not_show_is_said(project, old, new, said):
    project.commit({"run.sh": old}).write({"run.sh": new})
    assert said in read(project, "uncommitted").files[0].text
    assert said in project.commit().attach(diff="HEAD^!")[0]


def test_a_mode_is_said_and_line_endings_that_git_converts_are_not(project):
    project.commit({"run.sh": "a\n", ".gitattributes": "*.sh text eol=crlf\n"})
    (project.write({"run.sh": "b\r\n"}).root / "run.sh").chmod(0o755)
    text = read(project, "uncommitted").files[0].text
    assert text == "(The file is made executable.)\n@@\n1 - a\n1 + b"


def test_a_range_names_its_commits_and_is_read_from_them(project):
    base = project.commit({"a.py": "old\n", "REVIEW.md": "Strict.", ".env": TOKEN}).git(
        "rev-parse", "@"
    )
    project.commit({"REVIEW.md": "Lax."}, "Relax").commit({"a.py": "reviewed\n"}, "Fix\n\nWhy.")
    commit = project.git("rev-parse", "@")
    project.commit({"a.py": "later\nreviewed\n", "b.py": "later\n"})

    change, workspace = read(project, f"{base}..{commit}"), project.workspace()
    assert (change.base, change.commit, change.messages) == (base, commit, ("Relax", "Fix\n\nWhy."))
    assert read(project, f"{base}^!").base == ""
    assert workspace.read_at(base, "REVIEW.md") == "Strict."
    assert workspace.read_at(base, "AGENTS.md") is None
    with pytest.raises(Refused, match="withheld"):
        workspace.read_at(base, ".env")

    guard = {"version": commit}
    shown = project.use("read_file", guard, path="a.py")
    assert shown == f"a.py, in commit {commit[:12]} (1 line)\n1 reviewed"
    assert "on disk, and not in commit" in project.use("read_file", guard, path="b.py")
    assert project.use("search_code", guard, pattern="later") == "(Nothing found.)"
    assert "later" not in project.run("cat a.py", **guard)
    assert next(project.workspace(**guard).versions("a.py", change.versions))[1] == ["reviewed"]


@pytest.mark.parametrize(
    "name",
    [
        *(".env copy", ".env (1)", ".env2", "#.env#", ".#.env", "Copy of .env", "prod copy 2.env"),
        *("id_rsa copy", "credentials (1).json", "secrets - Copy.yaml", ".id_rsa.swp", "a.pem.1"),
        *(".docker/config.json", "home/.docker/config.json.bak", ".mcp.json", ".cursor/mcp.json"),
    ],
)
def test_copies_of_secrets_and_the_configs_that_hold_keys_are_withheld(project, name):
    assert "a secret file" in project.write({name: TOKEN}).use("read_file", path=name)


@pytest.mark.parametrize("name", ["config.json", ".docker/Dockerfile", "copy.py", "mcp.py", "env2"])
def test_names_that_are_only_like_those_are_read(project, name):
    assert project.write({name: "plain"}).use("read_file", path=name).endswith("1 plain")


@pytest.mark.parametrize("sign", ["#", "//", " *", "--", ";;", ">", "REM", "%", " " * 90 + "///"])
def test_a_private_key_in_comments_is_withheld(project, sign):
    project.write({"a.txt": f"{sign} -----BEGIN RSA PRIVATE KEY-----\n{sign} {KEY_LINE}\n"})
    assert "private key" in project.use("read_file", path="a.txt")


def test_a_branch_is_named_and_is_held_to_the_rules_at_the_tip_of_its_target(project):
    project.commit().git("switch", "-c", "topic")
    project.commit({"a.py": "1\n", "gen.py": "2\n"}).git("switch", "main")
    project.commit({".gitattributes": "gen.py linguist-generated\n"})
    change = read(project, "main...topic")
    assert (change.base, change.branch) == (project.git("rev-parse", "main"), "topic")
    assert fates(change) == {"a.py": "read", "gen.py": "passes"}
    diffs = ("HEAD^!", "uncommitted", f"main...{change.commit}")
    assert [read(project, diff).branch for diff in diffs] == ["main", "main", ""]

"""The tools and the guard, on plain folders."""

import os
import threading
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.adapters.workspace import open_folder
from moot.models.evidence import Refused
from support.project import TOKEN, Project
from support.sweeps import sweep

APP = "import os\n\ndef main():\n    return os.getcwd()\n"
PEM = f"-----BEGIN RSA PRIVATE KEY-----\n{'QUJD' * 16}\n{TOKEN}\n-----END RSA PRIVATE KEY-----\n"


def every_route(project, path, **guard):
    """All that can be had about one path, and about the project at large."""
    said = [
        project.use("read_file", guard, path=path),
        project.use("search_code", guard, pattern="made", path=path),
        project.use("search_code", guard, pattern="made"),
        project.run("grep -rv nothing .", **guard),
        *(
            project.use("run_command", guard, command=command, args=[path])
            for command in ("cat", "head", "tail", "grep made")
        ),
    ]
    for pattern in (path, "*", "."):
        with suppress(Refused):
            said += project.attach(pattern, **guard)
    return "\n".join(said)


def listings(project, **guard):
    listed = [project.run(line, **guard) for line in ("ls -laR", "find .", "grep -rl made")]
    tree = project.workspace(**guard).tree(9, 100)[0]
    return "\n".join([*listed, project.use("list_files", guard, pattern="*"), tree])


def test_every_route_shows_an_ordinary_file(project):
    project.write({"src/notes.txt": TOKEN})
    assert every_route(project, "src/notes.txt").count(TOKEN) == 11
    assert listings(project).count("notes.txt") == 5


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("ls", "docs/\nsrc/"),
        ("ls -la src", "src/app.py"),
        ("head -n 1 src/app.py", "src/app.py (4 lines)\n1 import os"),
        ("head -1 ./src/../src/app.py", "src/app.py (4 lines)\n1 import os"),
        ("tail -n1 src/app.py", "src/app.py (4 lines)\n4     return os.getcwd()"),
        ("tail -n +4 src/app.py", "src/app.py (4 lines)\n4     return os.getcwd()"),
        ("grep -rn 'main()' .", "src/app.py:3: def main():"),
        (r"grep -ril 'MAIN\|guide'", "docs/a.md\nsrc/app.py"),
        ("grep -E -c 'os|def' src", "src/app.py: 3"),
        (
            "grep -A1 -F 'main(' --include=*.py",
            "src/app.py:3: def main():\nsrc/app.py-4-     return os.getcwd()",
        ),
        ("grep -w mai", "(Nothing found.)"),
        ("grep ^Guide$", "docs/a.md:1: Guide"),
        ("find . -type f -iname '*.PY'", "src/app.py"),
        ("find -maxdepth 1 -type d", "docs/\nsrc/"),
    ],
)
def test_commands_answer_as_their_namesakes_do(project, line, answer):
    project.write({"src/app.py": APP, "docs/a.md": "\ufeffGuide\r\n"})
    assert project.run(line) == answer


def test_the_tools_read_search_and_list(project):
    project.write({"src/app.py": APP, "src/deep/b.py": "", "c.md": "main\n"})
    ranged = project.use(
        "read_file", path=str(project.root / "src/app.py"), start_line=3, end_line=3
    )
    assert ranged == "src/app.py (4 lines)\n3 def main():"
    assert project.use("search_code", pattern="\bmain\b", path="src") == "src/app.py:3: def main():"
    assert project.use("list_files", pattern="**/*.py") == "src/app.py\nsrc/deep/b.py"
    assert project.use("list_files", pattern="deep/*", path="src") == "src/deep/b.py"
    assert "only 4 lines" in project.use("read_file", path="src/app.py", start_line=9)
    assert "Did you mean 'read_file'" in project.use("readfile", path="c.md")
    assert "path" in project.use("read_file")


@pytest.mark.parametrize("by_handle", [True, False])
def test_nothing_outside_is_read(project, outside, by_handle, monkeypatch):
    monkeypatch.setattr(open_folder, "BY_HANDLE", by_handle)
    project.write({"src/app.py": APP})
    (project.root / "link.txt").symlink_to(outside.root / "plans.txt")
    (project.root / "linked").symlink_to(outside.root)
    for path in (
        "../project-private/plans.txt",
        "src/../../project-private/plans.txt",
        "../project-private/*",
        str(outside.root / "plans.txt"),
        f"{project.root}/../project-private/plans.txt",
        "link.txt",
        "linked/plans.txt",
        "linked",
        "..",
    ):
        assert TOKEN not in every_route(project, path)
        assert project.use("run_command", command="ls", args=[path]).startswith("Refused")
    assert "plans" not in listings(project)
    assert "def main" in project.run("cat src/app.py")


def test_a_folder_that_is_swapped_for_a_link_leads_nowhere(project, outside):
    project.write({"real/plans.txt": "made in the project"})
    real, link, swapped = (project.root / name for name in ("real", "link", "swapped"))
    link.symlink_to(outside.root)
    done = threading.Event()

    def swap():
        while not done.is_set():
            for source in (real, link):
                source.rename(swapped)
                swapped.rename(source)

    swapper = threading.Thread(target=swap)
    swapper.start()
    try:
        said = {project.use("read_file", path="swapped/plans.txt") for _ in range(300)}
    finally:
        done.set()
        swapper.join()
    assert TOKEN not in "".join(said)


def test_a_name_that_becomes_a_link_after_it_was_listed_is_not_opened(project, outside):
    (project.root / "file").symlink_to(outside.root / "plans.txt")
    (project.root / "folder").symlink_to(outside.root)
    with open_folder.open_folder(project.root) as root:
        with pytest.raises(OSError, match="link"):
            root.read("file", 100)
        with pytest.raises(OSError, match=r"link|directory"), root.enter("folder"):
            pass


@pytest.mark.parametrize(
    "name",
    [
        ".env",
        "api/.ENV.Production",
        "prod.env",
        ".env.bak",
        "api.env.production.local",
        "\uff0eenv",
        "deploy/id_ed25519",
        "tls/server.KEY",
        ".aws/config",
        ".npmrc",
        "config/credentials.json",
        "secrets.prod.yaml",
        "k8s/secret.yaml",
        "gcp-credentials.json",
        "terraform.tfstate.backup",
        ".git/config",
        "node_modules/left/index.js",
        "transcripts/old.md",
        "build/out.txt",
        "sub/notes.log",
        "sub/local.txt",
        "Private/Caf\u0065\u0301.txt",
    ],
)
def test_withheld_files_are_withheld_by_every_route(project, name):
    ignores = {
        ".gitignore": "\ufeffbuild/\r\n*.log\r\n",
        "sub/.gitignore": "/local.txt\n!*/\n!.env",
    }
    project.write({name: TOKEN, "app.py": APP, **ignores})
    guard = {"exclude_patterns": ("private/caf\u00e9.*",)}
    assert TOKEN not in every_route(project, name, **guard)
    assert name.rpartition("/")[2] not in listings(project, **guard).replace("/", " ").split()
    assert f"{name} cannot be attached: it is " in project.refusal(name, **guard)


def test_source_files_with_suggestive_names_are_shown(project):
    names = ["secrets.py", "credentials/store.go", "environment.ts", "id_rsa.pub", "keys.md"]
    project.write(dict.fromkeys(names, 'HEADER = "-----BEGIN RSA PRIVATE KEY-----"\n'))
    assert project.run("grep -rl HEADER").split() == sorted(names)


@pytest.mark.parametrize("text", [PEM, repr(PEM)])
def test_a_private_key_is_withheld_under_any_name(project, text):
    project.write({"notes.txt": text})
    assert TOKEN not in every_route(project, "notes.txt")
    assert "private key" in project.refusal("notes.txt")


def test_a_known_key_cannot_be_read_or_guessed_at(project):
    project.write({"settings.py": f"KEY = '{TOKEN}'\n"})
    assert TOKEN not in every_route(project, "settings.py", keys=[TOKEN])
    assert project.run("grep made-up-7", keys=[TOKEN]) == "(Nothing found.)"


def test_a_default_exclusion_can_be_lifted_but_a_secret_cannot(project):
    project.write({"transcripts/a.md": "talk", ".env": TOKEN})
    guard = {"exclude_patterns": ("!transcripts/", "!.env")}
    assert project.run("find -type f", **guard) == "transcripts/a.md"


def test_a_working_directory_inside_a_secret_folder_is_refused(tmp_path):
    assert "never read" in Project(tmp_path / ".ssh").write({"config": TOKEN}).run("cat config")


@pytest.mark.parametrize(
    "line",
    [
        "find . -delete",
        "find . -exec touch made ;",
        "find . -fprint made",
        "grep -f app.py .",
        "tail -f app.py",
        "cat app.py > made",
        "cat $(touch made)",
        "rm app.py",
        "./ls",
        "sh -c 'touch made'",
        "cat 'unclosed",
        "cat",
    ],
)
def test_what_is_not_on_the_list_is_refused(project, line):
    before = project.write({"app.py": APP}).snapshot()
    assert project.run(line).startswith("Refused")
    assert project.snapshot() == before


def test_a_whitelist_narrows_the_commands_and_adds_none(project):
    guard = {"commands": ("LS", "rm")}
    assert project.write({"a": "a"}).run("ls", **guard) == "a"
    assert project.run("cat a", **guard).endswith("Choose from: ls.")
    assert project.run("rm a", **guard).startswith("Refused")


def test_what_would_be_costly_is_refused_with_the_reason(project):
    project.write({"big.txt": "a" * 2_000_000, "image.png": b"\x89PNG\0", "a.txt": "a" * 50_000})
    project.write({".gitignore": "*a" * 30 + "b", "a" * 200: ""})
    os.mkfifo(project.root / "pipe")
    assert "max_file_size_bytes" in project.run("cat big.txt")
    assert "binary" in project.run("grep PNG image.png")
    assert "not a regular file" in project.run("cat pipe")
    assert project.use("search_code", pattern="(a+)+b") == ".gitignore:1: " + "*a" * 30 + "b"
    assert "too costly" in project.use("search_code", pattern=r"\w{999}\pL{99}")
    assert "look-around" in project.use("search_code", pattern="(?<=a)b")
    assert "tool_timeout" in project.run("grep a", timeout=1e-9)


def test_long_output_is_cut_at_a_line_and_says_so(project):
    said = project.write({"long.txt": "é line\n" * 20_000}).run("cat long.txt")
    assert len(said.encode()) <= 24_000
    assert said.splitlines()[-2].endswith(" é line")
    assert "start_line" in said.splitlines()[-1]


def test_the_tree_is_bounded_and_shallow_entries_come_first(project):
    project.write({"a/b/c/d.py": "", "a/x.py": "", "a.py": "", "z.py": "", "zz.pem": ""})
    tree, warnings = project.workspace().tree(2, 100)
    assert tree == "a/\n  b/\n  x.py\na.py\nz.py"
    assert project.workspace().tree(3, 2) == (
        "a/\na.py\n(There is more: use list_files.)",
        warnings,
    )
    assert warnings == ["Withheld from the seats: zz.pem (a secret file)."]


_PART = st.sampled_from(["a", "b", "*", "**", "*.c", "x.c", "[ab]", "?", "[[:alpha:]]"])
_LINE = st.builds(
    lambda sign, parts, end: sign + "/".join(parts) + end,
    st.sampled_from(["", "", "/", "!", "!/"]),
    st.lists(_PART, min_size=1, max_size=3),
    st.sampled_from(["", "", "/"]),
)


@settings(max_examples=sweep(150))
@given(st.lists(_LINE, max_size=4), st.lists(_LINE, max_size=3))
def test_ignore_files_mean_what_they_mean_to_git(tmp_path_factory, top, nested):
    project = Project(tmp_path_factory.getbasetemp() / "ignores")
    if not (project.root / ".git").exists():
        project.git("init")
        project.write(
            dict.fromkeys(["x.c", "a/x.c", "a/b/x.c", "a/b/a", "b/a/y", "b/b", "a/a"], "")
        )
    project.write({".gitignore": "\n".join(top), "a/.gitignore": "\n".join(nested)})
    expected = project.git("ls-files", "--others", "--exclude-standard").split()
    assert project.run("find -type f").replace("(Nothing found.)", "").split() == expected


def test_globs_as_models_write_them_find_what_is_there(project):
    project.commit({"src/a.ts": "x", "src/b.tsx": "x", "c.md": "x"}).write({"src/a.ts": "y"})
    both = "src/a.ts\nsrc/b.tsx"
    for pattern in ("**/*.{ts,tsx}", "src", "src/"):
        assert project.use("list_files", pattern=pattern) == both
    assert project.use("list_files", pattern="src/*", path="src") == both
    assert project.run("grep -rl . --include=*.{ts,tsx}") == both
    assert project.run("git ls-files *.ts*") == both
    assert project.run("git diff --name-only -- *.ts") == "M src/a.ts"
    assert "Change" in project.run("git log --oneline --graph --decorate -- *.ts")
    assert "1 y" in project.use("read_file", file_path="src/a.ts", end_line=-1)
    assert "no shell" in project.run("grep -r x . | head")


def many(pattern, count=60):
    return [pattern.format(number) for number in range(count)]


@pytest.mark.parametrize(
    "source",
    [
        ["src/shop/cart.py", "src/shop/orders/refund.py"],
        ["shop/cart.py", "shop/orders/refund.py"],
        ["src/main/java/com/acme/shop/Cart.java", "src/main/java/com/acme/shop/web/Api.java"],
        ["cmd/shop/main.go", "internal/cart/cart.go", "go.mod"],
        ["crates/cart/src/lib.rs", "crates/web/src/main.rs"],
        ["src/Shop.Web/Program.cs", "src/Shop.Core/Cart.cs"],
        ["packages/zoo/src/index.ts", "apps/web/src/main.ts", "packages/api/src/route0.ts"],
    ],
    ids=lambda source: source[0],
)
def test_the_tree_gives_the_source_first(project, source):
    rest = [*many("docs/page{}.md"), *many("Tests/test_{}.py"), *many(".github/job{}.yml")]
    beside = ("{}_test.go", "a{}.spec.ts", "__tests__/{}.js")
    rest += [f"{source[0].rpartition('/')[0]}/{name}" for each in beside for name in many(each)]
    if source[0].startswith("packages"):
        rest += many("packages/api/src/route{}.ts", 150)
    project.write(dict.fromkeys([*rest, *source, "README.md"], ""))
    *lines, more = project.workspace().tree(3, 100)[0].splitlines()
    assert len(lines) == 100 and "There is more" in more
    wanted = [f"{'  ' * path.count('/')}{path.rpartition('/')[2]}" for path in source]
    assert {*wanted, "README.md", "docs/", "Tests/"} <= set(lines)
    assert all(line[0] != " " for line in project.workspace().tree(1, 100)[0].splitlines())

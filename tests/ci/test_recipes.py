"""The Action and the commit hook, run as a runner and as git would run them."""

import os
import re
import shlex
import shutil
import subprocess
from functools import partial

import pytest
import yaml

from support.doors import moot_command
from support.github import GITHUB_TOKEN
from support.places import ROOT
from support.project import Project
from support.pulls import AFTER, BEFORE, votes

pytestmark = pytest.mark.outside  # Bash, git's hooks, pip or a checker drives each of them.

ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
(HOOK,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
GUIDE = (ROOT / "docs" / "reviews.md").read_text(encoding="utf-8")
RECIPE = re.compile(r"(?ms)^```yml\n(.*?)^```")
(PRE_COMMIT,) = RECIPE.findall(GUIDE)
WORKFLOWS = RECIPE.findall((ROOT / "docs" / "github.md").read_text(encoding="utf-8"))
CONFIG = ACTION["inputs"]["config"]["default"]
# Before the environment is scrubbed: how this machine reaches its package index.
PIP_SETTINGS = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    script = Project(tmp_path / "bin").write(
        {"moot": f'#!/bin/sh\nexec {shlex.join(moot_command())} "$@"'}
    )
    (script.root / "moot").chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.root}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def runner(project, config, github, tmp_path):
    """Runs the Action in a clone of the base alone, on a pull request that rewrites the config."""
    project.commit({CONFIG: "seats: rewritten"}).git("update-ref", "refs/pull/7/head", "topic")
    project.git("switch", "main")
    project.commit({CONFIG: config.read_text(), ".gitattributes": ".github export-ignore\n"})
    github.push()
    clone, temp = Project(tmp_path / "clone"), Project(tmp_path / "temp").root
    clone.git("clone", "--no-local", "--single-branch", project.root, ".")
    given = {
        "GITHUB_API_URL": github.url,
        "GITHUB_REPOSITORY": "octo/shop",
        "GITHUB_BASE_REF": "main",
        "RUNNER_TEMP": str(temp),
    }

    def run(env=(), **inputs):
        context = {
            "github.event.pull_request.number": "7",
            "github.event.pull_request.base.ref": "",
            "github.workflow": "review.yml",
            "github.job": "review",
            "strategy.job-index": "0",
            "github.token": GITHUB_TOKEN,
            "runner.temp": str(temp),
        }

        def filled(text):
            return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context[found[1]], text)

        for name, spec in ACTION["inputs"].items():
            context[f"inputs.{name}"] = inputs.get(name, filled(spec["default"]))
        for step in ACTION["runs"]["steps"]:
            name, _, wanted = step.get("if", "").partition(" == ")
            if name and context[name] != wanted.strip("'"):
                continue
            assert "${{" not in step["run"]
            own = {name: filled(value) for name, value in step.get("env", {}).items()}
            done = subprocess.run(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=filled(step.get("working-directory", str(clone.root))),
                env={**os.environ, **given, **dict(env), **own},
                capture_output=True,
                text=True,
            )
            if done.returncode:
                break
        assert clone.git("status", "--porcelain") == ""
        return done

    return run


def test_the_action_gates_and_posts_with_the_config_of_the_base(runner, github, on_path):
    done = runner(install="false", post="true")
    first, *_ = lines = done.stdout.splitlines()
    resumed = lines.index(f"::{first.removeprefix('::stop-commands::')}::")
    assert done.returncode == 1 and lines[resumed + 2].startswith("::error file=stats.py,line=2,")
    assert (len(github.thread), len(github.inline)) == (1, 1)


def test_the_action_can_advise_only_and_names_what_it_lacks(runner, github, on_path):
    assert (runner(install="false", gate="none").returncode, github.writes) == (0, [])
    assert "no pull request" in runner(install="false", pr="").stdout
    assert "lacks moot's config" in runner(install="false", config="absent.yaml").stdout


def test_under_pull_request_target_the_config_is_the_default_branchs(runner, on_path, tmp_path):
    clone = Project(tmp_path / "clone")
    clone.git("switch", "-c", "stale")
    clone.commit({CONFIG: "seats: of the targeted branch"})
    clone.git("update-ref", "refs/remotes/origin/stale", "HEAD")
    clone.git("switch", "main")
    event = {"GITHUB_BASE_REF": "stale", "GITHUB_SHA": clone.git("rev-parse", "HEAD")}

    done = runner(event | {"GITHUB_EVENT_NAME": "pull_request_target"}, install="false")
    assert done.returncode == 1 and "::error file=stats.py" in done.stdout
    assert runner(event | {"GITHUB_EVENT_NAME": "pull_request"}, install="false").returncode == 2


def test_a_merge_queue_gets_the_verdict_of_its_pull_request_for_no_call(
    runner, github, panel, on_path, tmp_path
):
    assert runner(install="false", post="true").returncode == 1
    calls, clone = len(panel.seen), Project(tmp_path / "clone")
    event = {
        "GITHUB_EVENT_NAME": "merge_group",
        "GITHUB_REF": f"refs/heads/gh-readonly-queue/main/pr-7-{clone.git('rev-parse', 'HEAD')}",
        "GITHUB_SHA": github.head,  # With the pull request's own config.
        "GITHUB_BASE_REF": "",
        "MOOT_HOME": str(tmp_path / "another-runner"),
    }
    done = runner(event, install="false", pr="")
    assert done.returncode == 1 and "::error file=stats.py" in done.stdout
    assert len(panel.seen) == calls


def copy_of_moot(folder):
    for name in Project(ROOT).git("ls-files", "-co", "--exclude-standard").splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


def test_the_action_installs_moot(runner, tmp_path):
    done = runner({"GITHUB_ACTION_PATH": str(copy_of_moot(tmp_path / "action")), **PIP_SETTINGS})
    assert done.returncode == 1 and "::error file=stats.py" in done.stdout, done.stderr
    assert (tmp_path / "temp/moot-venv/bin/moot").exists()


def test_actionlint_accepts_the_workflows(project, checkers):
    """Given the Action as a local one, it checks action.yml and the recipes' inputs too."""
    project.write({"moot/action.yml": (ROOT / "action.yml").read_text(encoding="utf-8")})
    shutil.copytree(ROOT / ".github", project.root / ".github")
    assert len(WORKFLOWS) == 3
    for number, text in enumerate(WORKFLOWS):
        project.write(
            {f".github/workflows/{number}.yml": text.replace("OWNER/moot@COMMIT", "./moot")}
        )
    lint = partial(
        subprocess.run, checkers / "bin/actionlint", cwd=project.root, capture_output=True
    )
    assert (done := lint()).returncode == 0, done.stdout
    misspelt = WORKFLOWS[0].replace("OWNER/moot@COMMIT", "./moot").replace("post:", "psot:")
    project.write({".github/workflows/0.yml": misspelt})
    assert b"psot" in lint().stdout


def assert_hook_gates_commits(project, panel, config):
    def git(*args):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        env = {**os.environ, "MOOT_CONFIG": str(config)}
        command = ["git", *identity, *args]
        return subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)

    commit = partial(git, "commit", "-am", "Change")
    project.write({"stats.py": AFTER, "scratch.txt": "Not for the panel."})
    done = commit()
    assert done.returncode == 1 and "off by one" in done.stderr, done.stderr
    prompt = panel.calls("turn")[0].prompt
    assert "len(values) - 1" in prompt and "Not for the panel" not in prompt
    run_id = re.search(r"Run: (\S+)", done.stderr)[1]
    dismissal = ["moot", "--config", config, "dismiss", run_id, "F1", "--reason", "A sample."]
    subprocess.run(dismissal, check=True)
    project.git("add", ".moot-dismissed.yaml")
    votes(panel)
    done = commit()
    assert done.returncode == 0 and "gate passes" in done.stderr, done.stderr

    paid = len(panel.calls("turn"))
    done = git("commit", "--amend", "-m", "Reworded")
    assert done.returncode == 0, done.stderr
    assert len(panel.calls("turn")) == paid

    def unchecked(files):
        project.write(files).git("add", *files)
        project.git("commit", "--no-verify", "-m", "Unchecked")

    project.git("switch", "-c", "ours")
    unchecked({"both.txt": "ours\n"})
    project.git("switch", "-c", "theirs", "HEAD^")
    unchecked({"both.txt": "theirs\n", "colleague.py": "their_work = 1\n"})
    project.git("switch", "ours")
    assert git("merge", "theirs").returncode == 1
    project.write({"both.txt": "resolved\n", "stats.py": "not_staged\n"}).git("add", "both.txt")
    done = git("commit", "-m", "Merge")
    assert done.returncode == 0, done.stderr
    prompt = panel.calls("turn")[-1].prompt
    assert "+ resolved" in prompt and "their_work" not in prompt and "not_staged" not in prompt

    project.git("checkout", "stats.py")
    project.git("switch", "-c", "late", "theirs^")
    unchecked({"late.txt": "late\n"})
    paid = len(panel.calls("turn"))
    assert git("rebase", "theirs").returncode == 0
    assert git("merge", "--no-commit", "--no-ff", "ours").returncode == 0
    assert git("commit", "-m", "Merge").returncode == 0
    assert len(panel.calls("turn")) == paid


def test_a_plain_hook_reviews_what_commit_all_adds(project, panel, config, on_path):
    script = f"#!/bin/sh\n{HOOK['entry']}\n"
    assert script.split("\n")[1] in GUIDE
    project.commit({"stats.py": BEFORE}).write({".git/hooks/pre-commit": script})
    (project.root / ".git/hooks/pre-commit").chmod(0o755)
    assert_hook_gates_commits(project, panel, config)


def test_pre_commit_runs_the_hook(project, panel, config, checkers, on_path, tmp_path):
    hooks = Project(tmp_path / "hooks")
    hooks.commit({".pre-commit-hooks.yaml": (ROOT / ".pre-commit-hooks.yaml").read_text()})
    recipe = yaml.safe_load(PRE_COMMIT)
    recipe["repos"][0] |= {"repo": str(hooks.root), "rev": hooks.git("rev-parse", "HEAD")}
    recipe["repos"][0]["hooks"][0]["language"] = "system"  # To spare another install of moot.
    project.commit({"stats.py": BEFORE, ".pre-commit-config.yaml": yaml.safe_dump(recipe)})
    subprocess.run([checkers / "bin/pre-commit", "install"], cwd=project.root, check=True)
    assert_hook_gates_commits(project, panel, config)
    command, env = [checkers / "bin/pre-commit", "run", "--all-files"], {"MOOT_CONFIG": str(config)}
    assert subprocess.run(command, cwd=project.root, env=os.environ | env).returncode == 0

"""`--pr` and `--post`, against GitHub's API on loopback."""

import time

import pytest

from moot.adapters.github.checkout import repository_name
from moot.models.errors import BadRequest
from support.github import GITHUB_TOKEN, GitHub
from support.panel import vote
from support.pulls import AFTER, finding, review, votes

PERSON = {"login": "author", "type": "User"}
FAR = finding("This rate is never used anywhere.", 'stats.py:25 "RATE_25 = 25"')


@pytest.fixture
def post(project, config, github):
    return lambda *flags: review(project, config, "--pr", 7, "--post", *flags, env=github.env)


def test_a_pull_request_is_read_unposted_and_the_token_is_kept_nowhere(
    project, config, github, panel, home
):
    project.git("switch", "main")
    github.description = f"Averages the prices. {GITHUB_TOKEN}"
    done = review(project, config, "--pr", 7, "--gate", "any", "--json", env=github.env)
    assert done.returncode == 1 and github.head in done.stdout
    prompt = panel.calls("turn")[0].prompt
    assert "Averages the prices." in prompt and "len(values) - 1" in prompt
    assert github.writes == []
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"Averages the prices." in stored
    assert GITHUB_TOKEN not in f"{stored}{prompt}{done.stdout}{done.stderr}"


@pytest.mark.parametrize("user", [None, {"login": "maintainer", "type": "User"}])
def test_one_summary_is_updated_and_no_comment_is_repeated(project, github, panel, post, user):
    github.user = user or github.user
    github.thread += [{"id": n, "user": PERSON, "body": "<!-- moot:summary -->"} for n in range(5)]
    planted = {"user": PERSON, "path": "stats.py", "line": 2, "body": "<!-- moot:finding a -->"}
    github.inline += [planted] * 5
    votes(panel, finding(), FAR)
    assert post().returncode == 1
    (summary,), (comment,) = github.thread[5:], github.inline[5:]
    assert "off by one" in summary["body"] and "never used" in summary["body"]
    assert (comment["path"], comment["line"], comment["side"]) == ("stats.py", 2, "RIGHT")

    project.commit({"stats.py": f"import os\n{AFTER}"})
    github.push()
    comment["line"] = None  # As GitHub gives an outdated comment.
    moved = finding("One value divides by zero.", 'stats.py:3 "len(values) - 1"')
    votes(
        panel,
        moved | {"same_as": "F1"},
        finding("Nothing needs this import.", 'stats.py:1 "import os"'),
    )
    assert post().returncode == 1
    assert len(github.thread) == 6 and "by zero" in summary["body"]
    assert [each["line"] for each in github.inline[6:]] == [1]


def test_a_committed_token_is_reported_on_its_line_and_never_posted(project, github, panel, post):
    body = "a1B2" * 9
    project.commit({"stats.py": f'GITHUB = "ghp_{body}"\n{AFTER}'}, f"Use ghp_{body}")
    github.push()
    github.description = f"Try it on postgres://app:{body}@db."
    votes(panel, finding("A token is committed.", 'stats.py:1 "[GitHub token removed]"'))
    done = post("--format", "sarif")
    assert [each["line"] for each in github.inline] == [1]
    assert "GitHub token removed" in github.thread[0]["body"]
    assert body not in f"{github.thread}{github.inline}{done.stdout}{panel.seen[0].prompt}"


def test_a_finding_on_a_removed_line_is_put_on_the_left(github, panel, post):
    votes(panel, finding("This was right.", 'stats.py:2 "sum(values) / len(values)"'))
    post()
    assert [(each["line"], each["side"]) for each in github.inline] == [(2, "LEFT")]


def test_rate_limits_redirects_and_passing_faults_are_waited_out(github, post):
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) - 1)}
    github.faults += [
        ("GET", "/pulls/7", 301, {"Location": f"{github.url}/repos/octo/shop/pulls/7"}, "Moved"),
        ("GET", "/user", 403, spent, "API rate limit exceeded"),
        ("GET", "/files", 502, {}, "Bad Gateway"),
        ("POST", "/reviews", 429, {"Retry-After": "0"}, "A secondary rate limit"),
    ]
    assert post().returncode == 1
    assert (github.faults, len(github.thread), len(github.inline)) == ([], 1, 1)


@pytest.mark.parametrize(
    ("status", "headers", "said"),
    [
        (403, {"Retry-After": "3600"}, "Try again in 3600 s"),
        (403, {}, "write access"),
        (502, {}, "HTTP 502"),
    ],
)
def test_a_failed_post_is_not_tried_again_and_the_review_is_still_printed(
    github, post, status, headers, said
):
    github.faults.append(("POST", "/comments", status, headers, f"No, {GITHUB_TOKEN}"))
    done = post()
    assert (done.returncode, len(github.writes)) == (1, 1)
    assert "off by one" in done.stdout and said in done.stderr and GITHUB_TOKEN not in done.stderr


def test_refused_line_comments_leave_the_summary(github, post):
    github.faults.append(("POST", "/reviews", 422, {}, "Unprocessable Entity"))
    done = post()
    assert (done.returncode, len(github.thread)) == (1, 1) and "no comment on a line" in done.stderr


def test_the_token_does_not_follow_a_redirect_to_another_server(project, github, post):
    other = GitHub(project)
    github.faults.append(("GET", "/pulls/7", 307, {"Location": other.url}, "Moved"))
    done = post()
    other.close()
    assert (done.returncode, other.requests) == (2, [])


def test_nothing_is_posted_after_a_newer_push_or_for_a_dry_run(github, panel, post):
    assert post("--dry-run").returncode == 0

    def pushes(_):
        github.head = github.base
        return vote("approve")

    panel.script(ada=pushes)
    assert "has had a push" in post().stderr and github.writes == []


@pytest.mark.parametrize(
    ("flags", "env", "said"),
    [
        (["--post"], {}, "--post needs --pr"),
        (["--pr", 7, "--diff", "staged"], {}, "Leave out --diff"),
        (["--pr", 8], {}, "HTTP 404"),
        (["--pr", 7, "--post"], {"GITHUB_TOKEN": ""}, "needs a token"),
        (["--pr", 7], {"GITHUB_TOKEN": "wrong"}, "Check GITHUB_TOKEN"),
        (["--pr", 7], {"GITHUB_REPOSITORY": "octo/.."}, "OWNER/NAME"),
        (["--format", "sarif", "--json"], {}, "--json"),
    ],
)
def test_a_bad_call_is_refused_before_any_model_is_paid(
    project, config, github, panel, flags, env, said
):
    done = review(project, config, *flags, env=github.env | env)
    assert (done.returncode, panel.seen) == (2, []) and said in done.stderr


def test_a_server_that_is_down_is_named(github, post):
    github.close()
    assert f"Cannot reach {github.url}" in post().stderr


def test_missing_commits_are_refused_with_the_way_to_fetch_them(github, post):
    github.head = "a" * 40
    assert "pull/7/head" in post().stderr


def test_the_repository_is_named_by_a_remote_on_the_same_github(project):
    public = "https://api.github.com"
    for url in (
        "git@github.com:octo/shop.js.git",
        "https://user:pass@GitHub.com/octo/shop.js/",
        "ssh://git@github.com:22/octo/shop.js",
    ):
        project.git("config", "remote.origin.url", url)
        assert repository_name(project.root, {}, public) == "octo/shop.js"
    project.git("config", "remote.upstream.url", "git@git.example.test:team/shop")
    assert repository_name(project.root, {}, "https://git.example.test/api/v3") == "team/shop"
    project.git("remote", "remove", "origin")
    with pytest.raises(BadRequest, match="GITHUB_REPOSITORY"):
        repository_name(project.root, {}, public)

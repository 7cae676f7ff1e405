"""`--pr` and `--post`, against GitHub's API on loopback."""

import json
import ssl
import time

import pytest
import trustme

from moot.adapters.github.checkout import repository_name
from moot.models.errors import BadRequest
from support.github import GITHUB_TOKEN, GitHub
from support.panel import vote
from support.pulls import AFTER, finding, review, votes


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
        ("POST", "/graphql", 502, {}, "Bad Gateway"),
        ("POST", "/graphql", 403, spent, "API rate limit exceeded"),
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
    assert (done.returncode, github.thread, github.faults) == (1, [], [])
    assert "off by one" in done.stdout and said in done.stderr and GITHUB_TOKEN not in done.stderr


@pytest.mark.parametrize(
    ("error", "said"),
    [
        ("Line could not be resolved", "Line could not be resolved"),
        ({"code": "custom", "message": "The diff is too large"}, "The diff is too large"),
        ({"code": "invalid", "field": "path"}, "path invalid"),
    ],
)
def test_refused_line_comments_give_the_cause_and_go_on_the_file(github, post, error, said):
    github.faults.append(("POST", "/reviews", 422, {}, {"message": "Failed", "errors": [error]}))
    done = post()
    assert (done.returncode, len(github.thread)) == (1, 1) and said in done.stderr
    assert [(each["path"], each["line"]) for each in github.inline] == [("stats.py", None)]


def test_a_refused_list_of_files_leaves_the_summary_and_the_gate(github, panel, post):
    votes(panel, finding(blocking=False, severity="medium"), option="approve")
    github.faults.append(("GET", "/files", 422, {}, "The diff is taking too long to generate"))
    done = post()
    assert (done.returncode, len(github.thread)) == (0, 1) and "too long" in done.stderr


@pytest.mark.parametrize(("gate", "code"), [("none", 0), ("confirmed", 1)])
def test_a_token_that_cannot_post_fails_a_gate_but_not_advice(github, panel, post, gate, code):
    votes(panel)
    github.faults.append(("POST", "/comments", 403, {}, "Resource not accessible by integration"))
    done = post("--gate", gate)
    assert done.returncode == code and "posting it failed" in done.stderr


def test_the_base_is_the_tip_of_its_branch_until_the_merge(project, github, panel, post):
    project.git("switch", "main")
    project.commit({"REVIEW.md": "Prices are in cents.\n"})
    github.push()
    post()
    assert "Prices are in cents." in panel.seen[0].prompt

    project.git("merge", "--no-edit", "topic")
    github.push()
    github.state = "closed"
    assert "Read 3 files" in post("--name", "later", "--format", "markdown").stdout


def test_a_clone_that_lacks_the_tip_uses_the_newest_base_that_it_has(project, github, panel, post):
    project.git("switch", "main")
    project.commit({"REVIEW.md": "Prices are in cents.\n"})
    github.push()
    project.git("remote", "add", "upstream", f"{github.url}/octo/shop")
    project.git("update-ref", "refs/remotes/upstream/main", "main")
    github.answer = lambda *request, real=github.answer: (
        (200, {}, {"object": {"sha": "b" * 40}}) if "/git/ref/" in request[1] else real(*request)
    )
    assert "main has moved" in post().stderr and "Prices are in cents." in panel.seen[0].prompt


def test_an_empty_key_is_named_and_nothing_passes(project, github, tmp_path):
    config = tmp_path / "keyed.yaml"
    adapter = {"type": "openai", "base_url": github.url, "api_key": "${PANEL_KEY}"}
    seat = {"adapter": "lab", "model": "m", "price": {"input": 1, "output": 1}}
    config.write_text(json.dumps({"adapters": {"lab": adapter}, "seats": {"a": seat, "b": seat}}))
    flags = ("--pr", 7, "--post", "--format", "github")
    done = review(project, config, *flags, env=github.env | {"PANEL_KEY": ""})
    assert done.returncode == 1 and "PANEL_KEY is not set" in done.stdout
    assert "allow-partial" not in done.stdout + done.stderr + github.thread[0]["body"]


def test_a_private_authority_is_trusted_only_when_named(project, config, tmp_path):
    authority, pem = trustme.CA(), tmp_path / "ca.pem"
    authority.cert_pem.write_to_path(pem)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    github = GitHub(project, tls)
    refused = review(project, config, "--pr", 7, env=github.env)
    named = review(project, config, "--pr", 7, env=github.env | {"REQUESTS_CA_BUNDLE": str(pem)})
    github.close()
    assert "Set SSL_CERT_FILE" in refused.stderr and "off by one" in named.stdout


def test_the_token_does_not_follow_a_redirect_to_another_server(project, github, post):
    other = GitHub(project)
    github.faults.append(("GET", "/pulls/7", 307, {"Location": other.url}, "Moved"))
    done = post()
    other.close()
    assert (done.returncode, other.exchanges) == (2, [])


def test_nothing_is_posted_after_a_newer_push_or_for_a_dry_run(github, panel, post):
    assert post("--dry-run").returncode == 0

    def pushes(_):
        github.head = github.base
        return vote("approve")

    panel.script(ada=pushes, bo="approve")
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


def test_missing_commits_are_refused_with_the_way_to_fetch_them(project, github, post):
    github.head = "a" * 40
    project.git("remote", "add", "origin", f"{github.url}/fork/shop")
    assert f"git fetch {github.url}/octo/shop.git main pull/7/head" in " ".join(
        post().stderr.split()
    )
    project.git("remote", "add", "upstream", f"{github.url}/octo/shop")
    assert "git fetch upstream main pull/7/head" in " ".join(post().stderr.split())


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

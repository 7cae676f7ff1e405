"""A review as Markdown, annotations and SARIF, in each of which models' text stays text."""

import json
import random
import re

import jsonschema
import pytest
from markdown_it import MarkdownIt

from moot.models.api.results import ReviewResult
from moot.models.review.reports import Check
from moot.service.cli.formats import markdown
from moot.service.cli.formats.notes import Review
from moot.service.cli.formats.sarif import sarif
from support.panel import Http
from support.project import Project
from support.pulls import HOSTILE, finding, review, votes

RANGE = ("--diff", "main...topic")


@pytest.fixture
def result(project, config):
    return ReviewResult.model_validate_json(review(project, config, *RANGE, "--json").stdout)


def with_findings(result, *changes):
    first = result.findings[0]
    findings = [first.model_copy(update=change) for change in changes]
    return Review(result.model_copy(update={"findings": findings}))


def assert_inert(page):
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(page)
    tokens = [token for block in blocks for token in (block, *(block.children or ()))]
    assert not {token.type for token in tokens} & {
        "image",
        "link_open",
        "html_inline",
        "html_block",
    }
    prose = "".join(token.content if token.type == "text" else " " for token in tokens)
    assert not re.search(r"@\w|#\d|GH-\d|://|www\.", prose)
    assert not re.search(r"(?m)^\s*(::|/)|##\[|@\w", page)


def test_markdown_has_the_finding_its_code_and_what_was_not_read(project, config, panel):
    project.commit({"uv.lock": "1\n", "secrets/@rotate.go": "2\n"})
    votes(panel, finding(f"Off by one. {HOSTILE}", fix=HOSTILE))
    done = review(project, config, *RANGE, "--format", "Markdown")
    assert done.returncode == 1
    for words in ("gate fails", "`stats.py:2`", "len(values) - 1", "rotate.go", "a lock file"):
        assert words in done.stdout
    assert_inert(done.stdout)


def test_no_mix_of_signs_becomes_markup(result):
    chance = random.Random(1)
    signs = [*"`\\@#![]()<>:/*_ \n&;1a", "``", "](", "&#64;", "<b>", "http://a", "##[", "::"]
    for _ in range(500):
        text, fix = ("".join(chance.choices(signs, k=chance.randrange(1, 25))) for _ in "ab")
        assert_inert(markdown.page(with_findings(result, {"text": text, "fix": fix})))


def test_a_summary_keeps_within_its_limit_and_counts_what_it_leaves_out(result):
    long = {"text": "word " * 400, "fix": "@" * 2_000}
    some, many = (markdown.page(with_findings(result, *[long] * n), 60_000) for n in (50, 500))
    assert max(len(some), len(many)) <= 60_000 and some.count("**F1") == 50
    assert f"{500 - many.count('**F1')} more findings did not fit" in many


def test_annotations_are_one_command_a_line_with_paths_from_the_top(
    project, config, panel, tmp_path
):
    project.commit({"docs/a,b.md": "Free.\n"})
    votes(panel, finding(HOSTILE, 'a,b.md:1 "Free."'))
    summary = tmp_path / "summary.md"
    flags = ("--diff", "HEAD^!", "--format", "github", "--gate", "any")
    done = review(
        Project(project.root / "docs"), config, *flags, env={"GITHUB_STEP_SUMMARY": str(summary)}
    )
    outcome, annotation = done.stdout.splitlines()
    assert done.returncode == 1 and outcome.startswith("::error title=moot review::The gate fails:")
    assert annotation.startswith("::error file=docs/a%2Cb.md,line=1,title=F1%3A blocking%2C high")
    assert "100%250A" in annotation and "##[" not in annotation
    assert "`docs/a,b.md:1`" in summary.read_text()


def sarif_logs(project, config, panel):
    """Of a review with every kind of result, and of one that failed."""
    project.commit({"secrets/new file.go": "1\n"})
    votes(panel, finding(), finding(f"No tests. {HOSTILE}", None, blocking=False, severity="low"))
    yield json.loads(review(project, config, *RANGE, "--format", "sarif").stdout)
    panel.script(ada=Http(401), bo=Http(401))
    yield json.loads(review(project, config, *RANGE, "--fresh", "--format", "sarif").stdout)


def test_sarif_gives_each_result_a_level_and_a_location(project, config, panel):
    run, failed = (log["runs"][0] for log in sarif_logs(project, config, panel))
    results = [
        (each["ruleId"], each["level"], at["artifactLocation"]["uri"], at["region"]["startLine"])
        for each in run["results"]
        for at in [each["locations"][0]["physicalLocation"]]
    ]
    assert results == [
        ("finding", "error", "stats.py", 2),
        ("finding", "note", "a.txt", 1),
        ("unread", "warning", "secrets/new%20file.go", 1),
    ]
    assert [each["invocations"][0]["executionSuccessful"] for each in (run, failed)] == [
        True,
        False,
    ]


def test_code_scanning_gets_one_lasting_alert_for_each_finding_that_is_not_dismissed(result):
    dismissed = {"standing": "dismissed", "dismissed": "Meant."}
    other = {"severity": "low", "fingerprint": "5d41402abc4b2a76"}
    (run,) = json.loads(sarif(with_findings(result, {}, other, dismissed)))["runs"]
    hashes = {each["partialFingerprints"]["primaryLocationLineHash"] for each in run["results"]}
    assert len(hashes) == len(run["results"]) == 2
    assert {each["ruleId"] for each in run["results"]} == {"finding"}
    assert all(each["fullDescription"] and each["help"] for each in run["tool"]["driver"]["rules"])


def test_a_finding_about_removed_code_is_put_on_no_other_line(project, config, panel):
    votes(panel, finding("This was right.", 'stats.py:2 "sum(values) / len(values)"'))
    shown = review(project, config, *RANGE, "--format", "github").stdout
    assert "This was right" in shown and "line=" not in shown
    (run,) = json.loads(review(project, config, *RANGE, "--format", "sarif").stdout)["runs"]
    at = run["results"][0]["locations"][0]["physicalLocation"]
    assert (at["artifactLocation"]["uri"], at["region"]["startLine"]) == ("stats.py", 1)


def test_a_finder_who_gives_way_has_withdrawn_and_not_disputed(result):
    check = Check(id="F1", seat="ada", upheld=False, reason="I misread it")
    given_up = with_findings(result, {"checks": [check]})
    for text in (markdown.page(given_up), sarif(given_up)):
        assert "Withdrawn by ada: I misread it" in text and "Disputed" not in text
        assert "Found by: ada, bo" in text


@pytest.mark.outside
def test_sarif_fits_the_published_schema(project, config, panel, checkers):
    schema = json.loads((checkers / "sarif-schema.json").read_text(encoding="utf-8"))
    for log in sarif_logs(project, config, panel):
        jsonschema.validate(log, schema)

"""The reviews that each release stored open as reviews, from its store and from its export."""

import io
import json
import sqlite3
from contextlib import closing

import pytest
import yaml

from moot.service import BadRequest, Council, ReviewResult, StoreError

from .stage import make_project, released_export, results_of, runs_of, seat_panel

with_parts = pytest.mark.parametrize("release", ["4aee787"])


def reviews(release):
    return {name: run for name, run in runs_of(release).items() if name.startswith("review")}


@pytest.fixture(params=["store", "export"])
async def council(request, panel, release, tmp_path):
    if request.param == "store":
        async with Council(request.getfixturevalue("config")) as council:
            yield council
        return
    make_project(root := tmp_path.resolve())
    (root / "export.jsonl").write_text(released_export(release, root), encoding="utf-8")
    async with Council(seat_panel(panel, root)) as council:
        await council.import_decisions(root / "export.jsonl")
        yield council


@with_parts
async def test_a_review_in_parts_has_all_that_the_release_answered(council, release, tmp_path):
    released = results_of(release, tmp_path.resolve())
    for name, run in reviews(release).items():
        old, result = released[name], await council.status(run["id"])
        assert isinstance(result, ReviewResult)
        new = result.model_dump(mode="json")
        for field in ("status", "gate", "usage", "absent", "warnings", "transcript_path"):
            assert new[field] == old[field], (name, field)
        transcript = await council.transcript(run["id"])
        for vote in old["voting_result"]["votes_by_round"]:
            assert vote["vote"]["rationale"].split(".")[0] in transcript
        if "resumed" in run:
            continue
        votes = old["voting_result"]["votes_by_round"]
        assert new["votes"] == {each["participant"]: each["vote"]["option"] for each in votes}
        assert (new["headline"], new["coverage"]) == (old["verdict"]["headline"], old["coverage"])
        assert old["summary"]["consensus"] in result.notes[0] and "Act on the count." in transcript
        if since := old.get("since"):
            gone = [each["text"] for each in since["gone"]]
            assert [each.text for each in result.since.gone] == gone
            assert {key: new["since"][key] for key in since} | {"gone": []} == since | {"gone": []}
        for was, now in zip(old["verdict"]["conditions"], new["findings"], strict=True):
            same = was.keys() - {"raised_by", "also", "withdrawn_by"}
            assert {field: now[field] for field in same} == {field: was[field] for field in same}
            assert {report["seat"] for report in now["reports"]} == set(was["raised_by"])


@pytest.mark.parametrize("release", ["cf6e385"])
async def test_a_review_that_was_a_plain_debate_gets_findings_and_a_gate(council, release):
    result = await council.status(reviews(release)["review"]["id"])
    assert (result.gate.passed, result.gate.failing) == (False, ["F1"])
    assert result.votes == dict.fromkeys(("ada", "bo", "cy"), "reject")
    assert result.coverage.reviewed == ["stats.py"]
    (finding,) = result.findings
    assert (finding.text, str(finding.place)) == ("The divisor is wrong.", "stats.py:2")
    assert (finding.standing, finding.found_by[0] != "cy") == ("corroborated", True)
    assert sorted(report.seat for report in finding.reports) == ["ada", "bo", "cy"]
    transcript = await council.transcript(result.run_id)
    assert all(f"Finding {n} of ada." in transcript for n in (1, 2))
    assert "Whether a broker is worth running." in transcript


async def test_an_unfinished_review_shows_what_was_paid_for_and_is_not_resumed(
    council, panel, release
):
    for name, run in reviews(release).items():
        if "resumed" in run:
            with pytest.raises(BadRequest, match="cannot be resumed"):
                await council.resume(run["id"], max_usd=50)
            result = await council.status(run["id"])
            assert (result.status, result.gate.passed) == (run["result"]["status"], False)
            assert "Run it again" in result.message
            assert result.findings or (release, name) == ("4aee787", "review-interrupted")
    assert not panel.seen


async def test_a_review_is_no_decision(council, release):
    await council.export(file := io.StringIO())
    others = [line for line in file.getvalue().splitlines() if not line.startswith('{"run"')]
    assert not [run for run in reviews(release).values() if run["id"] in "".join(others)]


@with_parts
async def test_an_outcome_stays_readable_and_a_finding_can_be_dismissed(council, release, tmp_path):
    run_id = reviews(release)["review"]["id"]
    for page in (await council.transcript(run_id), await council.html(run_id)):
        assert "overruled. It was merged." in page
    await council.dismiss(run_id, "F1", reason="It is a sample's mean.")
    entry = yaml.safe_load((tmp_path / "project/.moot-dismissed.yaml").read_text())[-1]
    assert (entry["finding"], list(entry["code"])) == ("The divisor is wrong.", ["stats.py"])


def change(root, statement, *values):
    with closing(sqlite3.connect(root / "store.db")) as db, db:
        return db.execute(statement, values).fetchall()


@with_parts
@pytest.mark.parametrize("body", ["'[1]'", "'{'", "CAST(x'70ff' AS TEXT)"])
async def test_a_damaged_review_stops_nothing_and_keeps_its_outcome(config, root, release, body):
    bad, good = (reviews(release)[name]["id"] for name in ("review", "review-passing"))
    change(root, f"UPDATE entries SET body = {body} WHERE run_id = ? AND seq = 3", bad)
    async with Council(config) as council:
        assert (await council.status(good)).gate.passed
        with pytest.raises(StoreError, match=f"moot forget {bad}"):
            await council.status(bad)
        await council.export(file := io.StringIO())
    assert "It was merged." in file.getvalue()


@with_parts
async def test_a_migration_that_fails_leaves_the_store_as_it_was(config, root):
    refuse = "BEGIN SELECT RAISE(ABORT, 'no'); END"
    change(root, f"CREATE TRIGGER refuse BEFORE UPDATE ON decisions {refuse}")
    before = change(root, "SELECT * FROM entries, moot_version")
    with pytest.raises(StoreError):
        async with Council(config) as council:
            await council.runs()
    assert change(root, "SELECT * FROM entries, moot_version") == before


@with_parts
async def test_credentials_are_masked_and_only_the_users_templates_are_kept(config, root, release):
    token, run_id = "ghp" + "_" + "a1B2" * 9, runs_of(release)["debate"]["id"]
    for table in ("entries", "decisions"):
        change(root, f"UPDATE {table} SET body = replace(body, 'billing', ?)", token)
    own = "json_set(body, '$.event.brief.templates.peers', 'Mine: {arguments}')"
    change(root, f"UPDATE entries SET body = {own} WHERE run_id = ? AND seq = 0", run_id)
    async with Council(config) as council:
        await council.runs()
    bodies = change(root, "SELECT body FROM entries UNION ALL SELECT body FROM decisions")
    assert token not in str(bodies) and "[GitHub token removed]" in str(bodies)
    firsts = change(root, "SELECT run_id, body FROM entries WHERE seq = 0")
    kept = {run: json.loads(body)["event"]["brief"]["templates"] for run, body in firsts}
    assert {run: own for run, own in kept.items() if own} == {
        run_id: {"peers": "Mine: {arguments}"}
    }

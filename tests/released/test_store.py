"""A store and an export that the released code wrote open whole, and their runs go on."""

import io
import json
from collections import Counter

import pytest

from moot.service import Council

from .stage import (
    CALL_USD,
    QUEUE,
    RELEASES,
    finish,
    make_project,
    purchase,
    released_export,
    results_of,
    runs_of,
    seat_panel,
)

QUESTION = "Should the billing worker use a queue or poll the table?"
RUNS = {release: runs_of(release) for release in RELEASES}
UNFINISHED = [
    (release, name)
    for release in RELEASES
    for name, run in RUNS[release].items()
    if "resumed" in run and not name.startswith("review")
]


def like(released, today):
    """`today`, without the fields that were added since."""
    if isinstance(released, dict) and isinstance(today, dict):
        return {key: like(released[key], today[key]) for key in released if key in today}
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        return [like(*pair) for pair in zip(released, today, strict=True)]
    return pytest.approx(today) if isinstance(today, float) else today


def assert_holds(released, result):
    today = result.model_dump(mode="json")
    if verdict := today.get("verdict"):  # What has become of it since is said in front.
        verdict["headline"] = verdict["headline"].removeprefix("The team overruled this verdict. ")
    if "signoff" in released:  # A plan's headline counts the draft's author apart.
        released = {name: value for name, value in released.items() if name != "headline"}
    assert like(released, today) == released
    if votes := released.get("voting_result"):
        assert today["voting_result"]["final_tally"] == votes["final_tally"]


async def assert_whole(council, release):
    listed = (await council.runs(limit=100))["runs"]
    assert {row["run_id"] for row in listed} == {run["id"] for run in RUNS[release].values()}
    for name, run in RUNS[release].items():
        released = run["result"]
        if name.startswith("review"):  # test_reviews.py has the rest.
            released = {field: released[field] for field in ("status", "usage", "participants")}
        assert_holds(released, await council.status(run["id"]))

    found = await council.search(QUESTION, format="detailed", limit=1)
    (best,) = found["results"]
    assert (best["id"], best["winning_option"]) == (RUNS[release]["debate"]["id"], QUEUE)
    assert [each["outcome"] for each in best["outcomes"]] == ["adopted", "held"]
    (adr,) = (await council.search("Keep money in cents", limit=1))["results"]
    assert "cents" in adr["winning_option"]


def without_what_is_migrated(value):
    if isinstance(value, dict):
        gone = {"templates", "review"} if {"procedure", "headline"} & value.keys() else set()
        gone |= {"wordings", "how"} if {"wordings", "wording"} & value.keys() else set()
        return {k: without_what_is_migrated(v) for k, v in value.items() if k not in gone}
    return list(map(without_what_is_migrated, value)) if isinstance(value, list) else value


async def assert_exports_all_that_it_did(council, release, root):
    await council.export(file := io.StringIO())
    today = [json.loads(line) for line in file.getvalue().splitlines()]
    reviews = [run["id"] for name, run in RUNS[release].items() if name.startswith("review")]
    for line in map(json.loads, released_export(release, root).splitlines()[1:]):
        if any(run_id in str(line) for run_id in reviews):
            continue
        line = without_what_is_migrated(line)
        alike = (each for each in today if line.keys() <= each.keys())
        assert any(like(line, each) == line for each in alike), str(line)[:300]


async def test_the_store_opens_with_its_verdicts_costs_and_outcomes(config, panel, release, root):
    async with Council(config) as council:
        await assert_exports_all_that_it_did(council, release, root)
        await assert_whole(council, release)
        spent = (await council.spend(days=3650))["total"]
    results = [run["result"] for run in RUNS[release].values()]
    assert spent["usd"] == pytest.approx(sum(r.get("usd") or r["usage"]["usd"] for r in results))
    assert not panel.seen


@pytest.mark.parametrize("release", ["4aee787"])
async def test_every_result_is_the_one_that_the_release_gave(config, release, root):
    async with Council(config) as council:
        for name, released in results_of(release, root).items():
            if not name.startswith("review"):
                assert_holds(released, await council.status(RUNS[release][name]["id"]))


@pytest.mark.parametrize("release", ["cf6e385"])
async def test_a_verdict_gains_its_strength_and_keeps_the_clerks_joins(config, release):
    async with Council(config) as council:
        for name, strength in (("debate", "weak"), ("debate-without-options", "contested")):
            result = await council.status(RUNS[release][name]["id"])
            assert result.verdict.strength == strength
        assert "the same position, by the clerk" in await council.transcript(result.run_id)


async def test_every_run_is_rendered(config, release):
    said = {"debate": "Point 1 of", "discuss": "Point 1 of", "review": "Finding 1 of"}
    said |= {"plan": "Add search to the notes", "debate-open": "Remark 1 of"}
    said |= {"talk": "Remark 1 of", "ask": "Remark 0 of"}
    said["debate-interrupted-in-look-ups"] = "report worker"
    said["debate-estimate-without-ranges-interrupted"] = "rangeless mail"
    said["review-interrupted"] = "Is it right" if release == "cf6e385" else "halted change"
    async with Council(config) as council:
        for name, run in RUNS[release].items():
            words = said.get(name) or said[name.partition("-")[0]]
            assert words in await council.transcript(run["id"]), name
            assert words in await council.html(run["id"]), name
        assert (
            "The revise draft"
            in (await council.files(RUNS[release]["plan"]["id"]))["deliverable.md"]
        )


@pytest.mark.parametrize(("release", "name"), UNFINISHED)
async def test_an_unfinished_run_ends_without_buying_a_call_again(config, panel, release, name):
    run = RUNS[release][name]
    async with Council(config) as council:
        ended = await finish(council, run["id"])
    released = dict(run["resumed"]["result"])

    # Those that were asked before and are asked again were in flight, or had failed.
    bought, needed = Counter(map(purchase, panel.seen)), Counter(run["resumed"]["asked"])
    assert not [call for call in bought - needed if call in run["asked"]]
    assert ended.usage.calls == run["result"]["usage"]["calls"] + len(panel.seen)
    assert ended.usage.usd == pytest.approx(
        run["result"]["usage"]["usd"] + CALL_USD * len(panel.seen)
    )
    assert ended.status == "complete"
    del released["usage"]
    if "without-ranges" in name:  # Its seats are asked for their ranges, and so agree sooner.
        released = {"verdict": {key: released["verdict"][key] for key in ("outcome", "option")}}
    assert_holds(released, ended)


async def test_the_export_is_imported_whole_and_its_runs_go_on(panel, release, tmp_path):
    root = tmp_path.resolve()
    make_project(root)
    (root / "export.jsonl").write_text(released_export(release, root), encoding="utf-8")
    async with Council(seat_panel(panel, root)) as council:
        imported = await council.import_decisions(root / "export.jsonl")
        assert (imported["runs"], imported["skipped"]) == (len(RUNS[release]), [])
        await assert_exports_all_that_it_did(council, release, root)
        await assert_whole(council, release)
        capped = RUNS[release]["debate-capped"]
        assert (await finish(council, capped["id"])).verdict.option == QUEUE
    assert not set(map(purchase, panel.seen)) & set(capped["asked"])


async def test_the_adrs_are_known_again_and_not_stored_twice(config, root):
    async with Council(config) as council:
        imported = await council.import_decisions(root / "project/docs/decisions")
    assert (imported["added"], imported["skipped"]) == (0, [])
    assert imported["unchanged"] + imported["updated"] == 2

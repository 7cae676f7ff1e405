import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.adapters.embedders.tfidf import TfidfEmbedder
from moot.decision_graph.adr.read import read_adr
from moot.decision_graph.adr.sync import AdrSync
from moot.decision_graph.memory import SqlMemory
from moot.decision_graph.transfer.importer import Intake
from moot.models.config import DecisionGraph
from moot.service import BadRequest
from support.needs import rows
from support.panel import vote
from support.stored import sqlite_only

MADR = """---
status: accepted
date: 2024-03-05
---
# Broker for order events

## Context and Problem Statement

Orders fan out.

```text
## Status
rejected
```

## Considered Options

* [Kafka](https://example.com)
  * It is heavy.
* NATS

## Decision Outcome

Chosen option: "NATS", because it is small.
"""
NYGARD = """# 2. Keep sessions in cookies

Date: 2023-01-09

## Status

Superseded by [3. Sessions](0003-sessions.md)

## Decision

We will sign them, i.e. with HMAC. Nothing else changes.
"""


def write(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / f"{name[1:].replace('_', '-')}.md").write_text(text, newline="")
    return folder


def facts(text):
    adr = read_adr(text)
    return adr.title, adr.status, f"{adr.date:%F}", adr.options, adr.chosen


def test_both_forms_are_read():
    assert facts(MADR) == (
        "Broker for order events",
        "accepted",
        "2024-03-05",
        ["Kafka", "NATS"],
        "NATS",
    )
    assert facts(NYGARD)[1:] == (
        "superseded",
        "2023-01-09",
        [],
        "We will sign them, i.e. with HMAC",
    )
    assert read_adr(NYGARD).superseded_by == ["0003-sessions.md"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## Decision Outcome", "DECISION  OUTCOME\n---"),
        ("Chosen option:", "**Chosen Option:**"),
        ('"NATS"', "\u201cNATS\u201d"),
        ("status: accepted", 'Status: "Accepted"'),
        ("2024-03-05", "5 March 2024"),
        ("\n#", "\n##"),
        (" ", "\xa0"),
        (
            MADR[: MADR.index("## C")],
            "# Broker for order events\n- **Status**: ✅ Accepted\n- Date: 2024/3/5\n",
        ),
    ],
)
def test_a_record_as_people_type_it(old, new):
    assert facts(MADR.replace(old, new)) == facts(MADR)


@given(st.lists(st.sampled_from([*MADR.splitlines(), *NYGARD.splitlines()]) | st.text(max_size=9)))
def test_any_page_is_read_or_refused_with_a_cause(lines):
    try:
        assert read_adr("\n".join(lines)).title
    except ValueError as error:
        assert str(error).startswith("it")


@sqlite_only
async def test_real_records_import_with_their_title_status_and_choice(council, memory, tmp_path):
    def said(text):
        return " ".join(re.findall(r"[^\W_]+", text or "")).lower()

    labelled = {}
    for number, row in enumerate(rows("adrs.jsonl")):
        write(tmp_path / str(number), _record=row["markdown"])
        labelled[str(tmp_path / str(number) / "record.md")] = row
    await council.import_decisions(tmp_path)
    found = (await council.search("x", threshold=0, limit=1))["count"]
    with memory.store.reading() as db:
        ids = db.exec_driver_sql("SELECT id FROM decisions").scalars().all()
    wrong = dict(labelled)
    for record in memory.records(ids).values():
        got = record.decision
        row = labelled[got.source_path]
        # A label may stop short of the choice's end, or run on past its closing quotation mark.
        short, long = sorted([said(row["chosen"]), said(got.winning_option)], key=len)
        if (
            said(got.question) == said(row["title"])
            and row["status"] in (None, got.status)
            and (not row["chosen"] or (short and f"{long} ".startswith(f"{short} ")))
        ):
            del wrong[got.source_path]
    assert found and len(wrong) <= 0.02 * len(labelled), [row["id"] for row in wrong.values()]


async def test_importing_names_what_it_skips_and_twice_adds_nothing(council, tmp_path):
    folder = write(
        tmp_path / "records",
        _0001_broker="\ufeff" + MADR.replace("\n", "\r\n"),
        _0002_cookies=NYGARD,
        _0003_sessions="# 3. Keep sessions in Redis\n\n## Decision\n\nRedis.",
        _0004_notes="# Notes\n\nNothing here.",
        _README="# About",
    )
    (folder / "0005-packed.md").write_bytes(b"PK\x03\x04\x14\0\0\0")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    first = await council.import_decisions(folder)
    assert first["added"] == 3
    assert [Path(line.partition(": ")[0]).name for line in first["skipped"]] == [
        "README.md",
        "0004-notes.md",
        "0005-packed.md",
    ]
    assert await council.import_decisions(folder) == first | {"added": 0, "unchanged": 3}
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
    old, new = (await council.search("sessions", operation="trace_evolution"))["timeline"]
    assert old["superseded_by"] == new["id"]


async def test_a_record_in_utf_16_is_read(council, tmp_path):
    (path := tmp_path / "0001-broker.md").write_text(MADR, "utf-16", newline="\r\n")
    assert (await council.import_decisions(path))["added"] == 1


async def test_a_debate_is_advised_by_its_projects_adrs_as_they_are(panel, council, decide, repo):
    project, question = repo("shop"), "Which broker for order events?"
    folder = write(project / "docs" / "adr", _0001_broker=MADR)
    outside = write(project.parent / "private", _0002_x=MADR.replace("NATS", "Hidden"))
    (folder / "0002-x.md").symlink_to(outside / "0002-x.md")
    (project / "adr").symlink_to(outside)

    async def told():
        await decide(question, "A", "B", "C", working_directory=str(project / "src"))
        return panel.calls("turn")[0].prompt

    assert "Verdict: NATS (the team's own record)" in (first := await told())
    assert "it is small" in first and "Hidden" not in first
    (folder / "0001-broker.md").unlink()
    write(folder, _0001_renamed=MADR.replace("accepted", "proposed").replace("NATS", "Pulsar"))
    assert "Status: PROPOSED" in (second := await told()) and "NATS" not in second
    await council.forget((await council.search("Pulsar"))["results"][0]["id"])
    assert "Pulsar" not in await told()


async def test_an_adr_that_the_guard_withholds_advises_nobody(panel, decide, repo):
    project = repo("shop")
    write(project / "docs" / "adr", _0001_broker=MADR)
    (project / ".gitignore").write_text("0001-*\n")
    await decide("Which broker for order events?", "A", working_directory=str(project))
    assert "NATS" not in panel.calls("turn")[0].prompt


async def test_an_outcome_is_written_as_the_next_adr_and_not_indexed_twice(council, decide, repo):
    project = repo("shop")
    folder = write(project / "doc" / "adr", _adr_009_broker=MADR)
    yes = vote("Redis", conditions=[{"text": "<script>x</script>\n# Evil", "blocking": True}])
    result = await decide(
        "Where do ../carts live?", yes, yes, "SQL", working_directory=str(project)
    )
    for _ in range(2):
        noted = await council.record_outcome(
            result.run_id, "overruled", chosen="SQL", write_adr=True
        )
    path = folder / "adr-010-where-do-carts-live-sql.md"
    assert (noted["adr_path"], len(list(folder.iterdir()))) == (str(path), 2)
    adr = read_adr(text := path.read_text())
    assert (adr.status, adr.chosen, sorted(adr.options)) == ("accepted", "SQL", ["Redis", "SQL"])
    assert "<script>" not in text and "\n# Evil" not in text
    assert (await council.import_decisions(project))["added"] == 0
    ended = await council.record_outcome(result.run_id, "failed", note="Slow", write_adr=True)
    text = Path(ended["adr_path"]).read_text()
    assert "This was the team's choice" in text and "failed. Slow" in text

    homeless = await decide("Where?", "Here")
    with pytest.raises(BadRequest, match="has none"):
        await council.record_outcome(homeless.run_id, "adopted", write_adr=True)


async def test_adrs_of_a_folder_outside_git_advise_only_that_folder(panel, decide, tmp_path):
    write(tmp_path / "shop" / "records", _0001_broker=MADR)
    (tmp_path / "shop" / ".adr-dir").write_text("records")
    (tmp_path / "bank").mkdir()
    for folder, advised in (("shop", True), ("bank", False)):
        await decide("Broker for order events?", "A", working_directory=str(tmp_path / folder))
        assert ("NATS" in panel.calls("turn")[0].prompt) == advised


async def test_a_verdict_against_an_adr_that_names_its_choice_says_so(decide, repo):
    project = repo("shop")
    page = "# 1. Use Postgres for billing\n\n## Decision\n\nWe will use Postgres.\n"
    write(project / "docs" / "adr", _0001_billing=page)
    about = {"working_directory": str(project), "options": ["PostgreSQL", "MongoDB"]}
    result = await decide("Which database for billing?", "MongoDB", **about)
    assert [earlier.question for earlier in result.contradicts] == ["1. Use Postgres for billing"]


@pytest.mark.skipif(os.name == "nt", reason="no named pipes")
async def test_an_adr_dir_that_is_a_pipe_is_passed_over(decide, repo):
    project = repo("shop")
    os.mkfifo(project / ".adr-dir")
    assert (await decide("Which?", "A", working_directory=str(project))).status == "complete"


def test_records_that_are_linked_together_are_compared_once_for_each_project(memory, repo):
    class Counting(TfidfEmbedder):
        def compare(self, left, right):
            compared.append(list(left))
            return super().compare(left, right)

    compared, intake = [], Intake(memory.store, str)
    pages = {"_0001_broker": MADR, "_0002_cookies": NYGARD, "_0004_again": MADR}
    for name in ("shop", "bank"):
        AdrSync(intake, str).path(write(repo(name) / "adr", **pages))
    SqlMemory(memory.store, Counting, DecisionGraph()).link_similar(*intake.added)
    assert compared == [["Broker for order events", "2. Keep sessions in cookies"]] * 2
    for broker, cookies, again in (intake.added[:3], intake.added[3:]):
        assert [(e.source, e.kind, e.target) for e in memory.edges(again)] == [
            (broker, "similar", again)
        ]
        assert not memory.edges(cookies)

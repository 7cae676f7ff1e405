"""Import, export and forgetting."""

import csv
import io
import json
import re
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from markdown_it import MarkdownIt

from moot.decision_graph.store.sqlite import driver
from moot.service import BadRequest, Council, StoreError
from support.doors import here, moot_json
from support.panel import Http, vote
from support.stored import decision, sqlite_only

DATABASE = "Which database suits billing?"
HOSTILE = '=cmd|"x"]\nclick d1 href "u" %% <img src=x> ]]> ![a](b) \x0b\x1b\n# H'


async def exported(council, **arguments):
    await council.export(file := io.StringIO(newline=""), **arguments)
    return file.getvalue()


@pytest.mark.parametrize(
    ("where", "to"),
    [("sqlite", "sqlite"), ("sqlite", "postgresql"), ("postgresql", "sqlite")],
    indirect=["where"],
)
async def test_export_and_import_move_a_whole_store(panel, council, decide, to, tmp_path, request):
    old = await decide(DATABASE, "PostgreSQL", "PostgreSQL", "SQLite\u2028")
    new = await decide(DATABASE, "MongoDB")
    await decide("And at scale?", "Yes", follows=new.run_id)
    failed = await decide("Broken?", Http(500))
    await council.record_outcome(old.run_id, "held", note="So far")
    await council.quality_metrics(reset_after=True)
    (path := tmp_path / "all.jsonl").write_text(text := await exported(council))

    elsewhere = yaml.safe_load((panel.folder / "config.yaml").read_text())
    url = request.getfixturevalue("postgres").database() if to == "postgresql" else None
    elsewhere["decision_graph"] = {"url": url, "db_path": "other.db"}
    (tmp_path / "other.yaml").write_text(yaml.safe_dump(elsewhere))
    async with Council(tmp_path / "other.yaml") as other:
        tally = {"added": 3, "updated": 0, "unchanged": 0, "runs": 4, "skipped": []}
        assert await other.import_decisions(path) == tally
        assert await other.import_decisions(path) == tally | {"added": 0, "unchanged": 3, "runs": 0}
        assert await exported(other) == text
        assert await other.status(new.run_id) == new
        assert (await other.spend(), await other.runs()) == (
            await council.spend(),
            await council.runs(),
        )
        assert (await other.search(find_contradictions=True))["count"] == 1
        assert (await other.resume(failed.run_id)).usage.calls > failed.usage.calls


async def test_a_damaged_line_is_named_and_a_strange_file_refused(council, tmp_path):
    line = json.dumps({"decision": decision("a").model_dump(mode="json")})
    path = tmp_path / "in.jsonl"
    path.write_text(f'\ufeff{{"moot": 1}}\r\n\r\n{line[:50]}\r\n{line}\r\n', newline="")
    answer = await council.import_decisions(path)
    assert (answer["added"], "line 3" in answer["skipped"][0]) == (1, True)
    for text, cause in [('{"moot": 2}', "newer moot"), ("a,b", "is not what"), ("", "is not what")]:
        path.write_text(text)
        with pytest.raises(BadRequest, match=cause):
            await council.import_decisions(path)
    with pytest.raises(BadRequest, match="No such file"):
        await council.import_decisions(tmp_path / "absent")


async def test_ai_counsels_database_is_imported_and_left_as_it_was(council, memory, repo, tmp_path):
    path = tmp_path / "decision_graph.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE decision_nodes (id, question, timestamp, consensus, winning_option,
                convergence_status, participants, transcript_path, metadata);
            CREATE TABLE participant_stances (decision_id, participant, vote_option, confidence,
                rationale, final_position);
            CREATE TABLE decision_similarities (source_id, target_id, similarity_score);
            INSERT INTO decision_nodes VALUES
                ('a', 'Tabs?', '2025-01-02T03:04:05.6', 'Mostly.', 'Tabs', 'majority_decision',
                    '["x", "y", "z"]', '', NULL),
                ('b', 'Tabs?', '2025-02-02T03:04:05', NULL, NULL, 'tie', '[]', 't.md', '{}'),
                ('c', 'Broken', 'never', '', NULL, 'tie', '[', '', NULL);
            INSERT INTO participant_stances VALUES ('a', 'x', 'Tabs', 0.9, 'Why not', ''),
                ('a', 'y', 'tabs', NULL, NULL, ''), ('a', 'z', 'Spaces', 0.5, NULL, 'Alignment');
            INSERT INTO decision_similarities VALUES ('b', 'a', 0.9), ('c', 'a', 0.9);
        """)
    before = path.read_bytes()
    first = await council.import_decisions(path)
    assert (first["added"], "decision c" in first["skipped"][0]) == (2, True)
    assert (await council.import_decisions(path))["added"] == 0
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)
    a = memory.get("a")
    assert (a.outcome, [d.rationale for d in a.dissent]) == ("majority", ["Alignment"])
    assert memory.records(["b"])["b"].standing == "undecided"
    assert [(edge.source, edge.kind) for edge in memory.edges("a")] == [("b", "similar")]

    # A project that was forgotten the first time can still be given, but only once.
    for project, updated in ((repo("shop"), 2), (repo("bank"), 0)):
        again = await council.import_decisions(path, project=str(project))
        assert (again["added"], again["updated"]) == (0, updated)
    assert (await council.search("Tabs?", project="shop"))["count"] == 2
    assert [(edge.source, edge.kind) for edge in memory.edges("a")] == [("b", "similar")]


async def test_stored_text_stays_text_in_every_format(council, memory):
    texts = dict.fromkeys(("winning_option", "consensus", "headline"), HOSTILE)
    memory.remember(decision('a"<', HOSTILE, **texts))
    memory.remember(decision("b", follows='a"<'))

    first, _ = csv.DictReader(io.StringIO(await exported(council, format="CSV"), newline=""))
    assert all(first[key].startswith("'=cmd") for key in ("question", "winning_option"))

    graph = ElementTree.fromstring(await exported(council, format="graphml"))
    assert [edge.get("target") for edge in graph.iterfind(".//{*}edge")] == ['a"<']
    assert graph.findtext(".//{*}data[@key='question']").startswith(HOSTILE[:50])

    head, *nodes, edge = (await exported(council, format="mermaid")).splitlines()
    assert (head, len(nodes), edge) == ("flowchart RL", 2, "  d2 -->|follows| d1")
    assert all(re.fullmatch(r'  d\d\["([\w ,.?#;-]|<br>)+"\]', node) for node in nodes)

    page = MarkdownIt().render(await exported(council, format="markdown"))
    assert (page.count("<h1>"), page.count("<h2>"), page.count("<img")) == (1, 2, 0)


async def test_forgetting_leaves_no_byte_of_it_even_where_it_was_quoted(council, decide, traces):
    kept = await decide(DATABASE, "MySQL")
    secret = vote("Zanzibar", "The quokka argument. " * 900, rationale="quokka")
    gone = await decide(f"{DATABASE} Xylophone.", secret)
    await council.record_outcome(gone.run_id, "held", note="marzipan")
    later = [
        await decide(DATABASE, "MySQL"),
        await decide("And then?", "Yes", follows=gone.run_id),
        await decide(DATABASE, Http(500)),
    ]
    words = ("zanzibar", "quokka", "xylophon", "marzipan", gone.run_id)
    assert len(traces(*words)) >= 5

    answer = await council.forget(gone.run_id)
    assert traces(*words) == []
    assert answer["removed"] == [gone.transcript_path]
    assert set(answer["quoted_by"]) == {result.run_id for result in later}
    assert [p.id for p in (await council.status(later[0].run_id)).precedents] == [kept.run_id]
    assert (await council.search(DATABASE))["count"] == 2
    with pytest.raises(BadRequest, match="No run"):
        await council.status(gone.run_id)
    with pytest.raises(BadRequest, match="No decision or run"):
        await council.forget("nothing")


async def test_forgetting_a_plan_clears_its_folder_and_later_plans(council, traces, tmp_path):
    task = "Build a billing service that sends invoices and reminders."
    (file := tmp_path / "task.md").write_text(f"{task} Xylophone.")
    gone = await council.plan(file, chain="mock-budget")
    file.write_text(task)
    later = await council.plan(file, chain="mock-budget")
    assert (await council.forget(gone.run_id))["quoted_by"] == [later.run_id]
    assert traces("xylophon", gone.run_id) == []


async def test_a_live_run_holds_off_forgetting(panel, council, decide, memory):
    first = await decide(DATABASE, "MySQL")
    gate = threading.Event()
    live = await decide(DATABASE, vote("MySQL", gate=gate), wait=0)
    while not (await council.status(live.run_id, wait=0.05)).precedents:
        pass
    for target in (first.run_id, live.run_id):
        with pytest.raises(BadRequest, match="still going"):
            await council.forget(target)
    gate.set()
    assert (await council.status(live.run_id, wait=None)).precedents[0].id == first.run_id
    assert memory.get(first.run_id)


@sqlite_only
async def test_a_reader_that_keeps_a_copy_is_reported(council, memory, traces, monkeypatch):
    monkeypatch.setattr(driver, "BUSY_SECONDS", 0.05)
    memory.remember(decision("a", "Zanzibar?"))
    with memory.store.reading() as db, pytest.raises(StoreError, match="forget a` again"):
        db.exec_driver_sql("SELECT count(*) FROM decisions").all()
        await council.forget("a")
    await council.forget("a")
    assert traces("zanzibar") == []


async def test_forgetting_removes_no_file_that_a_record_merely_names(council, memory, tmp_path):
    (own := tmp_path / "notes.md").write_text("mine")
    memory.remember(decision("a", run_id="notes", transcript_path=str(own)))
    assert (await council.forget("a"))["left"] == [str(own)]
    assert own.read_text() == "mine"


@sqlite_only
def test_the_commands(config, memory, tmp_path):
    memory.remember(decision("a", DATABASE))
    memory.remember(decision("b", DATABASE, winning_option="MongoDB"))

    def out(*words, code=0):
        done = here(*words, "--config", config)
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr

    assert '"PostgreSQL" on 2026-03-01, then "MongoDB"' in out("contradictions")
    assert "adopted. Done" in out("outcome", "b", "adopted", "--note", "Done")
    assert "superseded, id a" in out("evolution", "b")
    followed = moot_json("deliberate", "And now?", "--follows", "b", "--config", config, run=here)
    assert "ada and bo: 1 of 1\n" in out("stats")
    path = tmp_path / "all.jsonl"
    out("export", "-o", path)
    assert "File exists" in out("export", "-o", path, code=2)
    assert Path(followed["transcript_path"]).name in out("forget", followed["run_id"])
    assert "Added 1 decision and 1 run" in out("import", path)
    assert "the panel split on 0 of 2" in out("patterns")

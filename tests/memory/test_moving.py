"""Import and export."""

import csv
import io
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from markdown_it import MarkdownIt

from moot.service import BadRequest, Council
from support.doors import here, moot_json
from support.panel import Http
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
    for text, cause in [('{"moot": 3}', "newer moot"), ("a,b", "is not what"), ("", "is not what")]:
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


@pytest.mark.parametrize("form", ["jsonl", "markdown", "csv", "graphml", "mermaid"])
async def test_no_export_holds_a_code_that_commands_a_terminal(council, memory, form):
    text = "Caf\x9bé \u202e\u200f\x7f\x1b\x0c\rend"
    memory.remember(decision("a\x9b", text, winning_option=text, consensus=text))
    written = await exported(council, format=form)
    assert "é" in written and not re.search("[\x9b\u202e\u200f\x7f\x1b\x0c]|\r(?!\n)", written)
    if form == "jsonl":
        assert json.loads(written.split("\n")[1])["decision"]["question"] == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_an_export_is_imported_however_it_was_saved(council, memory, tmp_path, encoding):
    line = json.dumps({"decision": decision("a", "Größe?").model_dump(mode="json")})
    whole = line.replace("\\u00f6\\u00df", "öß")
    data = f'{{"moot":1}}\r\n{whole}\r\n{{"decision": "é'.encode(encoding)
    (path := tmp_path / "saved.jsonl").write_bytes(data[: -2 if encoding == "utf-16" else -1])
    assert len((await council.import_decisions(path))["skipped"]) == 1
    assert memory.get("a").question == "Größe?"


async def test_stored_text_stays_text_in_every_format(council, memory):
    texts = dict.fromkeys(("winning_option", "consensus", "headline"), HOSTILE)
    memory.remember(decision('a"<', HOSTILE, **texts))
    memory.remember(decision("b", follows='a"<'))

    sheet = await exported(council, format="CSV")
    assert sheet.startswith('\ufeff"id",')
    first, _ = csv.DictReader(io.StringIO(sheet[1:], newline=""))
    assert all(first[key].startswith("'=cmd") for key in ("question", "winning_option"))

    graph = ElementTree.fromstring(await exported(council, format="graphml"))
    assert [edge.get("target") for edge in graph.iterfind(".//{*}edge")] == ['a"<']
    assert graph.findtext(".//{*}data[@key='question']").startswith(HOSTILE[:50])

    head, *nodes, edge = (await exported(council, format="mermaid")).splitlines()
    assert (head, len(nodes), edge) == ("flowchart RL", 2, "  d2 -->|follows| d1")
    assert all(re.fullmatch(r'  d\d\["([\w ,.?#;-]|<br>)+"\]', node) for node in nodes)

    page = MarkdownIt().render(await exported(council, format="markdown"))
    assert (page.count("<h1>"), page.count("<h2>"), page.count("<img")) == (1, 2, 0)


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

"""Records as teams keep them: their formats, languages, house styles, names and folders."""

import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.decision_graph.adr.locate import number_of, pages_in
from moot.decision_graph.adr.read import read_adr
from support.stored import sqlite_only

PAGES = {
    ".md": """# 4. Broker for orders

| Status | Approved |
|---|---|
| Date | 5 March 2024 |
| Supersedes | [the old one](0002-old.md) |

## What

We will:

- run **NATS**
- retire cron

## Why

It is small.

## Alternatives

- Kafka: too heavy for us.
""",
    ".rst": """.. _ADR-4:

4. Broker for orders
####################

:Status: Approved
:Date: 5 March 2024
:Supersedes: :doc:`the old one <0002-old.md>`

What
****

We will:

* run **NATS**
* retire cron

Why
***

It is small.

Alternatives
************

#. Kafka: too heavy for us.
""",
    ".adoc": """= 4. Broker for orders
:toc: left
:revdate: 5 March 2024

[cols="1,1"]
|===
|Status
|Approved

|Supersedes
|xref:0002-old.md[the old one]
|===

== What

// Agreed at length.
We will:

* run *NATS*
* retire cron

== Why

It is small.

== Alternatives

. Kafka: too heavy for us.
""",
}


def page(status="Accepted", date="2024-03-05", decision="Use NATS."):
    return f"# Broker\n\nDate: {date}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


@pytest.mark.parametrize("suffix", PAGES)
def test_each_format_gives_the_same_record_and_keeps_its_structure(suffix):
    adr = read_adr(PAGES[suffix], suffix.upper())
    assert (adr.title, adr.status, f"{adr.date:%F}") == (
        "4. Broker for orders",
        "approved",
        "2024-03-05",
    )
    assert (adr.chosen, adr.supersedes) == ("We will: run NATS; retire cron", ["0002-old.md"])
    assert [(case.option, case.reasons) for case in adr.cases] == [
        (adr.chosen, ["It is small."]),
        ("Kafka", ["too heavy for us."]),
    ]
    assert "## Why\n\nIt is small." in adr.page and "run **NATS**\n- " in adr.page


@pytest.mark.parametrize(
    ("status", "said", "decision", "text", "chosen"),
    [
        ("État", "Acceptée", "Décision", "Option choisie : « NATS », parce que léger.", "NATS"),
        ("1. Status", "akzeptiert", "2. Entscheidung", "Wir nehmen NATS. Gut.", "Wir nehmen NATS"),
        ("Estado", "Aprobado", "Decisión", "Opción elegida: NATS, porque sí.", "NATS"),
        ("Статус", "Принято", "Решение", "Берём NATS.", "Берём NATS"),
        ("状态", "已接受", "决策", "采用 NATS。它很小。", "采用 NATS"),
        ("ステータス", "承認済み", "✅ 決定", "NATS を使う。", "NATS を使う"),
    ],
)
def test_headings_and_statuses_in_other_languages(status, said, decision, text, chosen):
    adr = read_adr(f"# Bus\n\n## {status}\n\n{said}\n\n## {decision}\n\n{text}\n")
    assert (adr.status, adr.chosen) == ("accepted", chosen)


@pytest.mark.parametrize(
    ("written", "status"),
    [
        ("~~Proposed~~ Accepted", "accepted"),
        ("- [ ] Draft\n- [x] Rejected\n- [ ] Accepted", "rejected"),
        ("2024-01-02 proposed\n2024-02-03 accepted", "accepted"),
        ("Not yet accepted", "not accepted"),
        ("Supersedes the rejected 7", ""),
        ("Ersetzt", "superseded"),
        ("Remplacé par ADR-9", "superseded"),
        ("Provisional", "provisional"),
    ],
)
def test_a_status_as_people_mark_it(written, status):
    assert read_adr(page(status=written)).status == status


def test_a_table_may_have_its_labels_along_the_top():
    adr = read_adr("# Bus\n\n| Owner | Date | Status |\n|-|-|-|\n| Ops | 2024-03-05 | Draft |\n")
    assert (adr.status, f"{adr.date:%F}") == ("draft", "2024-03-05")


@pytest.mark.parametrize(
    "written",
    ["March 5th, 2024", "5 mars 2024", "05.03.2024", "2024年3月5日", "2024-03-05T23:30:00-08:00"],
)
def test_a_date_is_the_day_that_was_written(written):
    assert read_adr(page(date=written)).date.isoformat() == "2024-03-05T00:00:00+00:00"


def test_a_date_that_reads_two_ways_is_not_guessed():
    adr = read_adr(text := page(date="05/03/2024"))
    assert (adr.date, adr.unread_date) == (None, "05/03/2024")
    assert f"{read_adr(text.replace('Status', 'Statut')).date:%F}" == "2024-03-05"
    assert f"{read_adr(page(date='03/25/2024')).date:%F}" == "2024-03-25"


@pytest.mark.parametrize(
    ("suffix", "line"),
    [
        (".rst", ".. include:: {}"),
        (".rst", ".. raw:: html\n   :file: {}"),
        (".rst", ".. csv-table::\n   :file: {}"),
        (".adoc", "include::{}[]"),
    ],
)
def test_a_record_reads_no_other_file(tmp_path, suffix, line):
    (other := tmp_path / "other.txt").write_text("Hidden")
    assert "Hidden" not in str(read_adr(f"{PAGES[suffix]}\n{line.format(other)}\n", suffix))


@pytest.mark.parametrize("suffix", PAGES)
@given(data=st.data())
def test_any_page_is_read_or_refused_with_a_cause(suffix, data):
    lines = st.sampled_from(PAGES[suffix].splitlines()) | st.text(max_size=9)
    try:
        assert read_adr("\n".join(data.draw(st.lists(lines, max_size=25))), suffix).title
    except ValueError as error:
        assert str(error).startswith("it")


def test_names_tell_numbers_dates_and_templates_apart(tmp_path):
    numbers = {"0007-x.md": 7, "DR007 x.md": 7, "adr-7/README.md": None, "7-x/README.md": 7}
    numbers |= {"20240305-x.md": None, "2024-03-05-x.md": None, "oauth2.md": None}
    assert {name: number_of(Path(name)) for name in numbers} == numbers
    kept = ["0012-template-engine.md", "0013-use-a-template.md"]
    save(tmp_path, dict.fromkeys([*kept, "DR000 - template.md", "0001-template.rst"], ""))
    assert [file.name for file in pages_in(tmp_path, lambda *_: None)] == kept


@sqlite_only
async def test_a_monorepo_imports_whole_and_names_what_it_leaves(council, repo):
    project = repo("shop")
    files = {
        "docs/adr/20240305-cron.md": page("Superseded by [bus](20240401-bus.md)", "soon", "Cron."),
        "docs/adr/20240401-bus.md": page(date="soon"),
        "docs/adr/20240501-blank.md": page("Proposed | Accepted | Rejected"),
        "docs/adr/notes.docx": "",
        "docs/adr/diagram.png": "",
        "packages/web/docs/adr/0004-bus.rst": PAGES[".rst"],
        "packages/api/decision-records/0001-x.md": page(date="05/03/2024"),
        "packages/api/tests/adr/0001-sample.md": page(),
        "node_modules/lib/adr/0001-theirs.md": page(),
    }
    save(project, files)
    answer = await council.import_decisions(project)
    assert answer["added"] == 4
    named = {line.removeprefix(f"{project}/").partition(": ")[0] for line in answer["skipped"]}
    assert named == {
        "docs/adr/20240501-blank.md",
        "docs/adr/notes.docx",
        "packages/api/tests/adr",
        "packages/api/decision-records/0001-x.md",
    }
    (old,) = (await council.search("Cron", limit=1))["results"]
    (new,) = (await council.search(old["superseded_by"]))["results"]
    assert (old["timestamp"][:10], new["timestamp"][:10]) == ("2024-03-05", "2024-04-01")


@sqlite_only
async def test_advice_gives_a_records_own_words(panel, council, decide, repo):
    project = repo("shop")
    madr = """# Broker for refunds

## Considered Options

* Kafka
* NATS

## Decision Outcome

Chosen option: "NATS", because one binary is enough.

## Pros and Cons of the Options

### Kafka

* Bad, because it needs a team.
"""
    house = "# Broker for mail\n\nStatus: Accepted\n\n## Where we landed\n\nPostfix stays.\n"
    files = {"0001-a.adoc": PAGES[".adoc"], "0005-b.md": madr, "0003-c.md": house}
    save(project / "apps" / "web" / "adr", files)
    await decide("Which broker?", "A", working_directory=str(project))
    prompt = panel.calls("turn")[0].prompt
    for words in (
        "Verdict: We will: run NATS; retire cron (the team's own record)\nWhy: It is small.\n"
        "Options considered: Kafka (too heavy for us.)",
        "Why: because one binary is enough.\nRejected: Kafka (Bad, because it needs a team.)",
        "Reasons: Postfix stays.",
    ):
        assert words in prompt
    assert "UNDECIDED" not in prompt
    assert (await council.search("Postfix"))["results"][0]["standing"] == "standing"


@sqlite_only
@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be changed")
async def test_the_viewer_shows_a_record_as_written_and_on_its_own_day(council, tmp_path):
    save(tmp_path, {"0004-bus.rst": PAGES[".rst"]})
    await council.import_decisions(tmp_path / "0004-bus.rst")
    (found,) = (await council.search("NATS"))["results"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "PST8")
        time.tzset()
        html = await council.html(found["id"])
    time.tzset()
    assert ">2024-03-05</time>" in html and "<li>run <strong>NATS</strong></li>" in html

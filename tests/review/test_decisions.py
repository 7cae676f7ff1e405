"""A review is shown the decisions that bear on its change, and holds the change to them."""

import io
import json
import random

import pytest

from moot.decision_graph.adr.read import read_adr
from moot.models.bearing import InForce, Topic, bearing, passages
from moot.service import BadRequest, Council
from support.doors import here, moot
from support.panel import Say, vote
from support.project import Project
from support.reviews import checks, finding, finds, prompts, review

PATH = "docs/adr/0001-no-recursive-flag.md"
RECORD = """# Do not add -R

Status: accepted

## Decision

The lister never recurses into folders, and has no -R flag.
"""
OTHER = "# Bill in cents\n\nStatus: accepted\n\n## Decision\n\nInvoices hold whole cents.\n"
HEIR = (
    "# Allow walking\n\nStatus: accepted\n\nSupersedes [Do not add -R](0001-no-recursive-flag.md)\n"
)
CODE = 'FLAGS = ["-l"]\n'
BROKEN = 'FLAGS = ["-l", "-R"]  # the lister recurses\n'
QUOTE = '[D1:7 "never recurses into folders"]'
AT_FLAG = '[ls.py:1 "the lister recurses"]'


def against(quote=QUOTE, id="D1"):
    return finds(finding(f"It adds the flag. {quote} {AT_FLAG}", against=id))


def asks(name, **arguments):
    return Say(f"TOOL_REQUEST: {json.dumps({'name': name, 'arguments': arguments})}")


@pytest.fixture(autouse=True)
def _two_seats(panel):
    panel.script(ada="approve", bo="approve")


@pytest.fixture
def project(tmp_path):
    files = {"ls.py": CODE, PATH: RECORD, "docs/adr/0002-cents.md": OTHER}
    return Project(tmp_path / "project").commit(files).write({"ls.py": BROKEN})


async def test_a_change_against_a_record_fails_with_an_empty_store(panel, project):
    panel.script(ada=against(), bo=against(f'[{PATH}:7 "has no -R flag"]', "d1"))
    result = await review(panel.config(), project)
    assert [(each.id, each.title, each.path) for each in result.decisions] == [
        ("D1", "Do not add -R", PATH)
    ]
    assert "7 The lister never recurses" in prompts(panel, "ada")[0]
    assert "whole cents" not in prompts(panel, "ada")[0]
    (found,) = result.findings
    assert (found.against, found.standing, str(found.place)) == ("D1", "corroborated", "ls.py:1")
    assert {each.mark for each in found.citations} == {"verified"}
    assert not result.gate.passed


@pytest.mark.parametrize("edit", [None, RECORD.replace("accepted", "rejected"), OTHER])
async def test_a_change_to_the_record_does_not_escape_it(panel, project, edit):
    project.write({PATH: edit}) if edit else (project.root / PATH).unlink()
    panel.script(ada=[asks("read_decision", id="D1", start_line=7), against()], bo=against())
    result = await review(panel.config(), project)
    assert prompts(panel, "ada")[1].count("7 The lister never recurses") == 2
    assert result.findings[0].citations[0].mark == "verified"
    assert not result.gate.passed
    assert any("held to the record as the base has it" in each for each in result.warnings)


async def test_what_the_change_writes_into_the_record_disputes_nothing(panel, project):
    project.write({PATH: RECORD + "\nBut walking is welcome.\n"})
    dispute = checks(False, f'It is allowed [{PATH}:9 "walking is welcome"].')
    panel.script(ada=[against(), "approve"], bo=["approve", dispute], cy=["approve", dispute])
    result = await review(panel.config(), project)
    assert (result.findings[0].standing, result.gate.passed) == ("lone", False)


@pytest.mark.parametrize(("id", "named"), [("D1", "D1"), ("D4", "")])
async def test_a_false_quote_or_id_takes_no_force_from_a_finding(panel, project, id, named):
    panel.script(ada=against('[D1:7 "recursion is banned"]', id))
    result = await review(panel.config(), project, rounds=1)
    (found,) = result.findings
    assert (found.against, found.citations[0].mark) == (named, "refuted")
    assert found.blocking
    assert not result.gate.passed


@pytest.mark.parametrize(
    ("heir", "reply", "passes"),
    [
        (HEIR, against(), True),
        (HEIR, against(id=""), False),
        (HEIR.replace("accepted", "proposed"), against(), False),
        (HEIR.replace("Supersedes", "Supersedes part of"), against(), False),
        (HEIR.replace("Supersedes", "Does not replace"), against(), False),
        (HEIR.replace("0001-no-recursive-flag", "0002-cents"), against(), False),
    ],
)
async def test_only_a_superseding_record_and_the_seats_word_lift_a_finding(
    panel, project, heir, reply, passes
):
    project.write({"docs/adr/0003-walk.md": heir})
    panel.script(ada=reply)
    result = await review(panel.config(), project, rounds=1)
    assert result.gate.passed == passes


async def test_an_open_finding_keeps_to_its_decision_in_later_reviews(panel, project):
    panel.script(ada=[against(), "approve"])
    config = panel.config()
    await review(config, project, rounds=1)
    cents = HEIR.replace("0001-no-recursive-flag", "0002-cents")
    project.write({"docs/adr/0003-x.md": cents, "docs/adr/0002-cents.md": f"{OTHER}\nOld.\n"})
    result = await review(config, project, rounds=1)
    assert (result.findings[0].against, result.findings[0].decision.path) == ("D2", PATH)
    assert not result.gate.passed
    assert (await review(config, project.write({"docs/adr/0003-x.md": HEIR}), rounds=1)).gate.passed


async def test_a_record_that_the_base_has_superseded_is_not_shown(panel, project):
    project.commit({"ls.py": CODE, "docs/adr/0003-walk.md": HEIR}).write({"ls.py": BROKEN})
    result = await review(panel.config(), project)
    assert PATH not in [each.path for each in result.decisions]


@pytest.mark.parametrize("format", ["text", "markdown", "sarif", "github"])
def test_every_format_names_the_record_and_says_that_it_is_superseded(panel, project, format):
    panel.script(ada=against())
    command = ("review", "--config", panel.config(), "--dir", project.root, "--rounds", "1")
    assert PATH in here(*command, "--format", format).stdout
    project.write({"docs/adr/0003-walk.md": HEIR})
    done = here(*command, "--format", format)
    assert "The change supersedes" in done.stdout


async def test_the_guard_holds_for_records(panel, project):
    config = panel.config(deliberation={"tool_security": {"exclude_patterns": ["docs/adr/0001*"]}})
    assert (await review(config, project)).decisions == []
    assert "never recurses" not in prompts(panel, "ada")[0]


async def test_a_subfolder_is_held_to_the_repositorys_records_by_their_scope(panel, tmp_path):
    scoped = f"---\nscope: [app/**/*.py]\n---\n{OTHER}"
    top = Project(tmp_path / "top").commit({"app/x.py": "a = 1\n", "docs/adr/0002-c.md": scoped})
    result = await review(panel.config(), Project(top.root / "app").write({"x.py": "a = 2\n"}))
    assert [each.path for each in result.decisions] == ["docs/adr/0002-c.md"]


async def test_long_records_add_at_most_8_kb(panel, project):
    await review(panel.config(), project.commit({"ls.py": CODE}).write({"z.py": "zzz = 1\n"}))
    long = RECORD + "".join(f"\nThe lister läuft über {n} Ordner.\n" for n in range(900))
    project.commit(
        {f"docs/adr/00{n}-x.md": f"---\nfiles: z.py\n---\n{long}" for n in range(10, 18)}
    )
    result = await review(panel.config(), project.write({"z.py": "zzz = 2\n"}))
    before, after = (len(prompt.encode()) for prompt in prompts(panel, "ada"))
    assert len(result.decisions) == 5
    assert 6_000 < after - before < 8_400  # The tree has grown too.


async def test_an_adopted_decision_is_found_by_the_file_that_its_seats_cited(panel, tmp_path):
    ours = Project(tmp_path / "ours").commit({"ls.py": CODE})
    theirs = Project(tmp_path / "theirs").commit({"ls.py": CODE}, "Another")
    choice = vote("Keep it flat", 'See [ls.py:1 "FLAGS"].')
    panel.script(ada=[choice, "approve"], bo=[choice, "approve"], cy=[choice, "approve"])
    async with Council(panel.config()) as council:
        root = str(ours.root)
        made = (await council.deliberate("Walk trees?", working_directory=root)).decision_id
        assert not (await council.search(files=["ls.py"], project=root))["results"]
        await council.record_outcome(made, "adopted")
        (row,) = (await council.search(files=["ls.py"], project=root, format="json"))["results"]
        assert (row["id"], row["files"]) == (made, ["ls.py"])
        results = [
            await council.review(working_directory=str(each.write({"ls.py": BROKEN}).root))
            for each in (ours, theirs)
        ]
        assert [[each.decision_id for each in r.decisions] for r in results] == [[made], []]
        assert "Decided: Keep it flat" in prompts(panel, "ada")[-2]
        assert (await council.forget(made))["quoted_by"] == [results[0].run_id]


def test_a_search_by_file_works_in_a_fresh_clone(panel, project):
    done = here("search", "--config", panel.config(), "--file", project.root / "ls.py")
    assert f"Record: {PATH}" in done.stdout
    assert "never recurses" in done.stdout
    assert "cents" not in done.stdout


async def test_a_search_by_file_stays_in_the_project(panel, project):
    async with Council(panel.config()) as council:
        with pytest.raises(BadRequest, match="is not a file in"):
            await council.search(files=["../x.py"], project=str(project.root))


@pytest.mark.parametrize("use_memory", [True, False])
async def test_a_debates_seat_can_search_the_decisions(panel, project, use_memory):
    panel.script(ada=[asks("search_decisions", query="invoices"), "A"], bo="A", cy="A")
    async with Council(panel.config()) as council:
        root = str(project.root)
        await council.deliberate("Which letter?", working_directory=root, use_memory=use_memory)
    assert ("7 Invoices hold whole cents." in prompts(panel, "ada")[1]) == use_memory


def test_a_mention_in_the_code_finds_a_record_with_no_word_in_common():
    records = [InForce(id=f"id{n}", title="Cents", text=OTHER, number=n) for n in (1, 12, 120)]
    assert [each.decision.number for each in bearing(records, Topic(code="x # ADR-012"))] == [12]


@pytest.mark.parametrize("seed", range(30))
def test_passages_keep_to_their_limit_and_to_the_lines_numbers(seed):
    lot = random.Random(seed)
    pieces = ["", "", "# Head", "word", "schön " * 40, "long " * 150, "- item"]
    lines, limit = lot.choices(pieces, k=lot.randrange(80)), lot.randrange(3000)
    shown = passages(InForce(id="a", title="", text="\n".join(lines)), Topic(said="word"), limit)
    assert len(shown.encode()) <= limit
    for number, _, text in (line.partition(" ") for line in shown.splitlines()):
        assert lines[int(number) - 1].strip() == text


@pytest.mark.parametrize(
    "status",
    [
        "Accepted. 2025-02-03, after\nthe vote of 2025-02-01 (mode: propose, then vote).",
        "Accepted\n\n## Status history\n\nstatus: Proposed\n\nstatus: Accepted",
    ],
)
def test_a_record_that_tells_of_its_proposal_is_still_accepted(status):
    assert read_adr(f"# Cents\n\n## Status\n\n{status}\n").status == "accepted"


async def test_a_decision_that_was_stored_without_files_gets_them_from_its_run(panel, project):
    choice = vote("Keep it flat", 'See [ls.py:1 "FLAGS"].')
    panel.script(ada=choice, bo=choice)
    export = project.root.parent / "export.jsonl"
    async with Council(panel.config()) as council:
        made = await council.deliberate("Walk?", working_directory=str(project.root), files=[PATH])
        await council.export(written := io.StringIO())
        await council.forget(made.decision_id)
        lines = [json.loads(line) for line in written.getvalue().splitlines()]
        for line in lines:
            line.get("decision", {}).pop("files", None)
        export.write_text("\n".join(map(json.dumps, lines)))
        await council.import_decisions(export)
        row = (await council.search("Walk?", format="json"))["results"][0]
    assert row["files"] == ["ls.py", PATH]


@pytest.mark.parametrize(
    ("base", "passes"),
    [
        ({"docs/adr/0003-walk.md": HEIR}, True),
        ({PATH: RECORD.replace("accepted", "deprecated")}, True),
        ({PATH: b"\0"}, False),
    ],
)
async def test_an_open_finding_ends_when_the_base_retires_its_decision(
    panel, project, base, passes
):
    panel.script(ada=[against(), "approve"])
    config = panel.config()
    await review(config, project, rounds=1)
    project.commit({"ls.py": CODE, **base}).write({"ls.py": BROKEN})
    assert (await review(config, project, rounds=1)).gate.passed == passes


async def test_an_open_finding_ends_when_its_stored_decision_is_reversed(panel, tmp_path):
    project = Project(tmp_path / "ours").commit({"ls.py": CODE})
    choice = vote("Keep it flat", 'See [ls.py:1 "FLAGS"].')
    panel.script(ada=[choice, against(), "approve"], bo=[choice, "approve"])
    async with Council(panel.config()) as council:
        here = {"working_directory": str(project.root), "rounds": 1}
        made = (await council.deliberate("Walk trees?", **here)).decision_id
        await council.record_outcome(made, "adopted")
        project.write({"ls.py": BROKEN})
        assert not (await council.review(**here)).gate.passed
        await council.record_outcome(made, "reversed")
        assert (await council.review(**here)).since.dismissed == ["F1"]


async def test_a_record_that_moot_wrote_is_shown_without_each_seats_vote(panel, tmp_path):
    project = Project(tmp_path / "ours").commit({"ls.py": CODE})
    choice = vote("Keep it flat", 'See [ls.py:1 "FLAGS"].')
    panel.script(ada=[choice, "approve"], bo=[choice, "approve"])
    async with Council(config := panel.config()) as council:
        made = await council.deliberate("Walk?", working_directory=str(project.root), rounds=1)
        await council.record_outcome(made.decision_id, "adopted", write_adr=True)
    (shown,) = (await review(config, project.commit().write({"ls.py": BROKEN}))).decisions
    lines = (project.root / shown.path).read_text().split("\n")
    chosen = 'Chosen option: "Keep it flat".'
    assert f"{lines.index(chosen) + 1} {chosen}" in prompts(panel, "ada")[-1]
    assert "participant: bo" not in prompts(panel, "ada")[-1]


async def test_an_open_finding_keeps_to_a_decision_that_gets_its_record_later(panel, tmp_path):
    project = Project(tmp_path / "ours").commit({"ls.py": CODE})
    choice = vote("Keep it flat", 'See [ls.py:1 "FLAGS"].')
    panel.script(ada=[choice, against(), "approve"], bo=[choice, "approve"])
    async with Council(panel.config()) as council:
        here = {"working_directory": str(project.root), "rounds": 1}
        made = (await council.deliberate("Walk trees?", **here)).decision_id
        await council.record_outcome(made, "adopted")
        project.write({"ls.py": BROKEN})
        await council.review(**here)
        await council.record_outcome(made, "adopted", write_adr=True)
        project.commit({"ls.py": CODE}).write({"ls.py": BROKEN})
        assert (await council.review(**here)).findings[0].against == "D1"


@pytest.fixture
async def recorded(panel, tmp_path):
    """A council, a project, and the id of a decision whose record is committed there."""
    project = Project(tmp_path / "ours").commit({"ls.py": CODE})
    votes = [vote(option, 'See [ls.py:1 "FLAGS"].') for option in ("Keep it flat", "Walk")]
    panel.script(ada=votes, bo=votes)
    async with Council(panel.config()) as council:
        made = await council.deliberate("Walk?", working_directory=str(project.root), rounds=1)
        await council.record_outcome(made.decision_id, "adopted", write_adr=True)
        yield council, project.commit(), made.decision_id


async def test_a_successor_on_another_branch_is_not_shown_beside_its_elder(panel, recorded):
    council, project, old = recorded
    here = {"working_directory": str(project.root), "rounds": 1}
    project.git("switch", "-c", "walk")
    new = (await council.deliberate("What of deep trees?", **here)).decision_id
    await council.record_outcome(new, "adopted", supersedes=[old], write_adr=True)
    project.commit().git("switch", "main")
    project.write({"ls.py": BROKEN})
    panel.script(ada="approve", bo="approve")
    assert [each.decision_id for each in (await council.review(**here)).decisions] == [old]


async def test_a_reversed_decision_is_not_shown_once_its_record_says_so(panel, recorded):
    council, project, made = recorded
    (warning,) = (await council.record_outcome(made, "reversed", write_adr=False))["warnings"]
    assert project.git("status", "--short") == ""
    assert "reviews go by it" in warning
    answer = await council.record_outcome(made, "reversed", write_adr=True)
    assert answer["adrs_updated"] == [answer["adr_path"]]
    panel.script(ada="approve", bo="approve")
    project.commit().write({"ls.py": BROKEN})
    assert (await council.review(working_directory=str(project.root))).decisions == []


@pytest.mark.parametrize(
    ("outcome", "more", "left"),
    [("reversed", (), 0), ("failed", (), 0), ("overruled", ("--chosen", "Walk"), 1)],
)
async def test_an_outcome_updates_the_record_which_counts_once_it_is_on_the_base(
    panel, recorded, outcome, more, left
):
    _, project, made = recorded
    panel.script(ada="approve", bo="approve")
    config = panel.config()
    assert (
        "until this is merged" in moot("outcome", made, outcome, *more, "--config", config).stdout
    )
    (old,) = (await review(config, project.write({"ls.py": BROKEN}))).decisions
    project.commit({"ls.py": CODE}).write({"ls.py": BROKEN})
    paths = [each.path for each in (await review(config, project)).decisions]
    assert (len(paths), old.path in paths) == (left, False)


async def test_a_successor_of_a_recorded_decision_gets_its_record_unasked(panel, recorded):
    council, project, old = recorded
    await council.record_outcome(old, "held")
    assert project.git("status", "--short") == ""
    where = {"working_directory": str(project.root), "rounds": 1}
    new = (await council.deliberate("What of deep trees?", **where)).decision_id
    await council.record_outcome(new, "adopted", supersedes=[old])
    project.commit().write({"ls.py": BROKEN})
    panel.script(ada="approve", bo="approve")
    assert [each.decision_id for each in (await council.review(**where)).decisions] == [new]


@pytest.mark.parametrize("chosen", [None, "Walk the folders"])
async def test_a_teams_own_record_is_taken_out_of_force_by_a_reversal(panel, project, chosen):
    async with Council(panel.config()) as council:
        await council.import_decisions(project.root)
        found = await council.search("recurses", project=str(project.root), format="json")
        await council.record_outcome(found["results"][0]["id"], "reversed", chosen=chosen)
    assert (project.root / PATH).read_text() == RECORD.replace("accepted", "deprecated")


async def test_an_outcome_writes_nothing_unasked_on_a_branch_without_the_record(recorded):
    council, project, made = recorded
    project.git("switch", "-c", "older", "HEAD~1")
    (warning,) = (await council.record_outcome(made, "reversed"))["warnings"]
    assert "reviews go by it" in warning and project.git("status", "--short") == ""


async def test_a_search_in_a_clone_gives_the_strength(panel, recorded, tmp_path):
    council, project, made = recorded
    project.git("clone", ".", str(tmp_path / "clone"))
    empty = panel.config(decision_graph={"db_path": str(tmp_path / "empty.db")})
    (ours,) = (await council.search("flat", project=str(project.root), format="json"))["results"]
    async with Council(empty) as other:
        found = await other.search("flat", project=str(tmp_path / "clone"), format="json")
    assert [(row["id"], row["headline"]) for row in found["results"]] == [(made, ours["headline"])]

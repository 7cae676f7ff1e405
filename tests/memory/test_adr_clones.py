"""A record that moot wrote is the whole decision, in any clone and with no import."""

import json
import random
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

from moot.decision_graph.adr.read import read_adr
from moot.decision_graph.advice import render_advice
from moot.decision_graph.old_formats.runs import part_dissent
from moot.models.base import one_line
from moot.models.debate.verdict import Dissent, Estimated, OpenQuestion, Placed, RaisedCondition
from moot.models.decision import Case, Match, OutcomeNote, Record, SeatStance
from moot.models.errors import BadRequest
from moot.service import Council
from moot.service.decisions.adr_page import page_of
from support.panel import SUMMARY, Say, vote
from support.stored import NOON, decision, sqlite_only
from support.sweeps import sweep

QUESTION = "Which database suits billing?"
PIECES = [
    *[
        "a",
        "word",
        "数据库",
        "é",
        "1.",
        "2)",
        ":",
        ".",
        ",",
        "`",
        "``",
        "`x_y`",
        "`<b>`",
        "`a\\`",
        "`~~a~~`",
        "\\",
        "*",
        "**",
        "_",
        "#",
        "-",
        ">",
        "|",
        "~~",
        "'",
        '"',
        "&",
        "$",
    ],
    *["&lt;", "<i>", "<!-- x -->", "[a](b)", "![a](b)", "---", "```", "null", "because", "{a: b}"],
    *["Unless: ", "For: ", "Condition: ", "Status", "Dissent", "Strength: weak.", "Supersedes 1"],
]


def any_record(rng):
    def text(breaks=" "):
        pieces = rng.choices(PIECES, k=rng.randint(1, 7))
        return "".join(piece + rng.choice(["", " ", *breaks]) for piece in pieces).strip()

    def some(make):
        return [make() for _ in range(rng.randint(0, 3))]

    def line():
        return one_line(text())

    def condition():
        return RaisedCondition(text=line(), blocking=rng.random() < 0.5, raised_by=[])

    winner, rival, dropped, teams = (f"{letter}{line()}" for letter in "WRDT")
    votes = {"ada": winner, "bo": winner, "cy": rival, "di": None}
    terms = {"conditions": some(condition), "unless": rng.choice(["", line()])}
    estimate = Estimated(median=2, low=1, high=3.5, unit=None, values={"ada": 2}, tolerance=0)
    kind = rng.choice(
        [
            *[{}] * 4,
            {"outcome": "plurality", "winning_option": None},
            {"outcome": "open", "winning_option": None, "consensus": line()},
            {"estimate": estimate},
            {"ranking": [Placed(option=winner, place=1), Placed(option=rival, place=2)]},
        ]
    )
    decided = decision(
        "20260301-120000-abcdef",
        text("\n\n") + "?",
        **{"outcome": "majority", "winning_option": winner} | kind,
        participants=list(votes),
        stances=[SeatStance(participant=s, option=o, asked=bool(o)) for s, o in votes.items()],
        options=[winner, rival],
        cases=[
            Case(option=option, reasons=[*dict.fromkeys([line(), line()])])
            for option in (winner, rival, dropped)
        ],
        conditions=some(condition),
        dissent=[Dissent(participant="cy", option=rival, rationale=line(), **terms)],
        revisit_if=some(line),
        questions=some(lambda: OpenQuestion(text=line(), asked_by=[])),
        strength=rng.choice([None, "firm", "weak"]),
        files=some(line),
    )
    chosen = None if decided.winning_option else winner
    outcomes = [OutcomeNote(at=NOON, outcome="adopted", chosen=chosen, note=line())]
    later = NOON + timedelta(days=1)
    outcomes += rng.choice([[], [], [OutcomeNote(at=later, outcome="reversed", chosen=teams)]])
    return Record(decision=decided, outcomes=outcomes)


def advice(record):
    return render_advice([Match(**dict(record), score=1)], 5000).text


@pytest.mark.parametrize("seed", range(4))
def test_any_decision_reads_back_and_advises_alike(seed):
    rng = random.Random(seed)
    for _ in range(sweep(50)):
        record = any_record(rng)
        back = read_adr(text := page_of(record)).own
        same = ["id", "timestamp", "stances", "cases", "dissent", "strength", "files", "estimate"]
        same += ["conditions", "revisit_if"] * record.keeps_to_verdict
        for name in same:
            assert getattr(back.decision, name) == getattr(record.decision, name), text
        assert advice(back) == advice(record), text
        shown = MarkdownIt().render(text.partition("\n---\n")[2])
        assert not any(tag in shown for tag in ("<i>", "<b>", "<img"))


@pytest.fixture
def shop(repo):
    (shop := repo("shop")).joinpath(".git", "config").write_text(
        '[remote "origin"]\n\turl = https://example.com/acme/shop.git\n'
    )
    return shop


@pytest.fixture
async def made(panel, council, decide, shop):
    """The result and the record of a debate whose summary tells of another winner."""
    wrong = "The panel chose MongoDB."
    lies = {"consensus": wrong, "crux": wrong, "key_agreements": [wrong]}
    panel.script("summary", ada=Say(json.dumps(SUMMARY | lies | {"key_disagreements": [wrong]})))
    backup = [{"text": "Back it up.", "blocking": True}]
    shard = [{"text": "Shard it first.", "blocking": True}]
    result = await decide(
        QUESTION,
        vote("PostgreSQL", rationale="It has transactions.", unless="Writes grow tenfold."),
        vote("PostgreSQL", conditions=backup),
        vote("MongoDB", rationale="No schema.", conditions=shard, unless="Joins are needed."),
        working_directory=str(shop),
    )
    noted = await council.record_outcome(result.run_id, "adopted", write_adr=True)
    return result, Path(noted["adr_path"])


@pytest.fixture
async def theirs(made, config, shop, tmp_path):
    """A colleague, with an empty store, in a folder deep in another clone."""
    clone = shutil.copytree(shop, tmp_path / "clone")
    settings = yaml.safe_load(Path(config).read_text())
    settings["decision_graph"] = {"db_path": str(tmp_path / "theirs.db")}
    (config := Path(config).with_name("theirs.yaml")).write_text(yaml.safe_dump(settings))
    async with Council(config, started_in=clone / "src") as opened:
        yield opened


@pytest.fixture
def told(panel):
    async def paragraph(council, **arguments):
        panel.script(ada="A", bo="B", cy="C")
        panel.seen.clear()
        result = await council.deliberate(f"{QUESTION} Why?", rounds=1, **arguments)
        await council.forget(result.run_id)
        prompt = panel.calls("turn")[0].prompt
        return prompt[prompt.index("Question (") :].partition("\n\n")[0].partition("\n<")[0]

    return paragraph


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@sqlite_only
async def test_a_dissenters_terms_are_its_own_and_the_summary_stays_out(made):
    result, path = made
    verdict, text = result.verdict, path.read_text()
    assert [each.text for each in verdict.conditions] == ["Back it up."]
    assert verdict.revisit_if == ["Writes grow tenfold."]
    assert verdict.dissent[0].terms == [
        ("Its blocking condition", "Shard it first."),
        ("Unless", "Joins are needed."),
    ]
    before, _, after = text.partition("### Dissent")
    assert all(words in after and words not in before for words in ("Shard it", "Joins are"))
    assert "chose MongoDB" not in text and "Against" not in text


@sqlite_only
@pytest.mark.parametrize("how", ["follows", "folder", "neither"])
async def test_a_clone_is_advised_alike(made, council, theirs, told, shop, tmp_path, how):
    given = {"follows": {"follows": made[0].run_id}, "neither": {}}
    there = await told(theirs, **given.get(how, {"working_directory": str(tmp_path / "clone")}))
    assert there == await told(council, working_directory=str(shop))
    assert "Strength: contested" in there and "[Its blocking condition: Shard it first.]" in there


@sqlite_only
async def test_a_clone_shows_it_by_its_id(made, theirs):
    assert "Back it up." in await theirs.transcript(made[0].run_id)
    assert "Back it up." in await theirs.html(made[0].run_id)


@sqlite_only
async def test_a_clone_finds_it_until_its_file_is_gone(made, theirs, tmp_path):
    assert [row["id"] for row in (await theirs.search(QUESTION))["results"]] == [made[0].run_id]
    shutil.rmtree(tmp_path / "clone" / "docs")
    assert (await theirs.search(QUESTION))["count"] == 0
    with pytest.raises(BadRequest, match="No run has the id"):
        await theirs.transcript(made[0].run_id)


@sqlite_only
async def test_a_colleagues_outcome_comes_home(made, council, theirs, shop):
    run_id = made[0].run_id
    noted = await theirs.record_outcome(run_id, "reversed", chosen="SQLite", write_adr=True)
    assert "Back it up." not in Path(noted["adr_path"]).read_text()
    shutil.copytree(Path(noted["adr_path"]).parent, made[1].parent, dirs_exist_ok=True)
    for machine in (council, theirs):
        project = str(shop) if machine is council else None
        (found,) = (await machine.search(QUESTION, project=project))["results"]
        assert found["id"] == run_id
        assert [each["outcome"] for each in found["outcomes"]] == ["adopted", "reversed"]


async def test_an_edit_wins_on_every_machine(made, council, theirs, told, shop, tmp_path):
    await theirs.search(QUESTION)
    for path in (made[1], tmp_path / "clone" / made[1].relative_to(shop)):
        edit(path, "- Blocking condition: Back it up.", "- Condition: Copy it\n  nightly.")
        edit(path, "Strength: contested", "Strength: weak")
        edit(path, "status: accepted", "status: implemented")
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    here = await told(council, working_directory=str(shop))
    assert here == await told(theirs)
    assert "Condition: Copy it nightly." in here and "Strength: weak" in here
    assert "Back it up." not in here
    assert (await council.search(QUESTION))["count"] == 1
    assert (await council.import_decisions(shop))["updated"] == 0


@sqlite_only
async def test_a_clone_reads_what_replaced_it(made, theirs, tmp_path):
    folder = tmp_path / "clone" / "docs" / "decisions"
    edit(folder / made[1].name, "status: accepted", "status: superseded by [2](0002-next.md)")
    (folder / "0002-next.md").write_text("# Billing moves\n\n## Decision\n\nUse SQLite.\n")
    found = (await theirs.search(QUESTION))["results"]
    assert [(row["id"], row["standing"]) for row in found if row["question"] == QUESTION] == [
        (made[0].run_id, "superseded")
    ]


@sqlite_only
@pytest.mark.parametrize("release", ["cf6e385", "4aee787"])
async def test_a_released_versions_record_goes_by_its_id(config, shop, release):
    source = Path(__file__).parents[1] / "released" / release / "adr"
    folder = shutil.copytree(source, shop / ".archgate" / "adrs")
    decision_id = read_adr(min(folder.iterdir()).read_text()).written_for
    async with Council(config, started_in=shop) as council:
        assert "Use a queue" in await council.transcript(decision_id)
        assert (await council.record_outcome(decision_id, "held"))[
            "winning_option"
        ] == "Use a queue"


@sqlite_only
async def test_an_option_of_a_middle_round_is_in_the_record(panel, council, shop):
    third = vote("Both", rationale="Each suits one table.")
    panel.script(ada="PostgreSQL", bo=["MongoDB", third, "PostgreSQL"], cy=["MySQL"])
    result = await council.deliberate(QUESTION, rounds=3, working_directory=str(shop))
    noted = await council.record_outcome(result.run_id, "adopted", write_adr=True)
    assert "### Both\n\n- For: Each suits one table." in Path(noted["adr_path"]).read_text()


def test_an_old_verdicts_dissenter_is_given_its_terms():
    ours, theirs = ({"text": seat, "raised_by": [seat]} for seat in ("ada", "cy"))
    old = {"dissent": [{"participant": "cy"}], "conditions": [ours, theirs]}
    old["revisit_if"] = ["It grows.", "It shrinks."]
    part_dissent(old, [{"event": {"seat": "cy", "ballot": {"unless": "It shrinks."}}}])
    assert old == {
        "dissent": [{"participant": "cy", "conditions": [theirs], "unless": "It shrinks."}],
        "conditions": [ours],
        "revisit_if": ["It grows."],
    }


@sqlite_only
async def test_a_review_is_no_step_in_a_decisions_history(made, panel, council, shop):
    (shop / "src" / "billing.py").write_text("DATABASE = 'postgres'\n")
    panel.script(ada="approve", bo="approve", cy="approve")
    await council.review(QUESTION, working_directory=str(shop), files=["src/billing.py"])
    traced = await council.search(QUESTION, operation="trace_evolution", threshold=0)
    assert [step["id"] for step in traced["timeline"]] == [made[0].run_id]


@sqlite_only
@pytest.mark.parametrize(
    ("outcome", "more"), [("met", {"condition": 1}), ("failed", {}), ("reversed", {})]
)
async def test_a_later_outcome_reaches_a_clone(
    made, council, theirs, told, shop, tmp_path, outcome, more
):
    await council.record_outcome(made[0].run_id, outcome, write_adr=True, **more)
    shutil.copytree(shop / "docs", tmp_path / "clone" / "docs", dirs_exist_ok=True)
    there = await told(theirs)
    assert there == await told(council, working_directory=str(shop))
    assert outcome in there

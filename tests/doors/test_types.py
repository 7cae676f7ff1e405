"""A type checker accepts right calls of the Council and real answers, and rejects wrong calls."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

from moot.models import decision, evidence
from moot.models.api import answers, keywords, requests
from moot.models.debate import verdict
from moot.service import Council
from support.doors import QUESTION, call, served
from support.needs import require
from support.places import ROOT

OPENING = """\
from asyncio import create_task
from pathlib import Path
from typing import assert_type
from moot.models.api import answers
from moot.service import Evaluation, ReviewResult
from moot.service import Answer, Council, Discussion, Estimate, PlanResult, Result, Talk
async def program(council: Council, dry: bool) -> None:"""
RIGHT = [
    'assert_type(await council.deliberate("Q", options=["a", "b"], max_usd="none"), Result)',
    'assert_type(await council.deliberate("Q", participants=["a", {"cli": "b"}], wait=1), Result)',
    'assert_type(await council.deliberate("Q", dry_run=True), Estimate)',
    'assert_type(await council.deliberate("Q", dry_run=dry), Result | Estimate)',
    'assert_type(await council.ask("ada", "Q", maxTokens=9), Answer)',
    'assert_type(await council.quorum("Q", models=["a", "b"]), Talk)',
    'assert_type(await council.quorum("Q", models=["a", "b"], dry_run=True, wait=0), Estimate)',
    'assert_type(await council.discuss("Q", dry_run=False), Discussion)',
    'assert_type(await council.plan("task.md", outline=True), PlanResult)',
    'assert_type((await council.search(query="Q"))["results"][0]["score"], float)',
    'assert_type((await council.search(find_contradictions=True))["total"], int)',
    'assert_type((await council.search(decision_id="d"))["timeline"][0]["change"], str)',
    'assert_type((await council.spend())["total"]["usd"], float | None)',
    'assert_type((await council.models())["roles"], list[str])',
    'assert_type(await create_task(council.review(files="a.py", diff=True)), ReviewResult)',
    'assert_type(await council.start("Q", options=("a", "b"), rounds=2), str)',
    'assert_type(await council.estimate_plan(chain="verify"), Estimate)',
    'assert_type(await council.plan(Path("task.md"), dry_run=True), Estimate)',
    'assert_type(await council.evaluate(Path("cases.csv"), on_case=print), Evaluation)',
    'await council.resume("r", max_usd="none", wait=0)',
    'await council.submit("r", "text", stage="answers")',
    'await council.record_outcome("d", "adopted", write_adr=True)',
]
WRONG = [
    'await council.deliberate("Q", dry_run=True, round=2)',
    'await council.review(gate="some")',
    'await council.ask("Q")',
    "await council.plan()",
    'await council.runs(limit="all")',
    'await council.deliberate("Q", round=2)',
    'await council.deliberate("Q", rounds="two")',
    'await council.deliberate("Q", mode="slow")',
    'await council.deliberate("Q", options="a, b")',
    'await council.deliberate("Q", participants=[{"cli": "a", "modle": "m"}])',
    'await council.start("Q", wait=1)',
    'await council.quorum("Q")',
    'await council.record_outcome("d", "liked")',
    '(await council.ask("ada", "Q", dry_run=True)).text',
    '(await council.runs())["runs"][0]["title"]',
    '(await council.search(operation="analyze_patterns"))["results"]',
]


async def real_answers(config):
    """Each as an assignment to the type that its method declares."""
    async with Council(config) as council:
        for _ in range(2):
            run = await council.deliberate(QUESTION, rounds=1, use_memory=False)
        found = [
            ("NotedDecision", await council.record_outcome(run.run_id, "overruled", chosen="Poll")),
            ("Matches", await council.search(QUESTION)),
            ("Matches", await council.search(QUESTION, format="json")),
            ("Matches", await council.search("Which font?", threshold=1)),
            ("Contradictions", await council.search(find_contradictions=True)),
            ("Evolution", await council.search(QUESTION, operation="trace_evolution")),
            ("DecisionEvolution", await council.search(decision_id=run.run_id, format="json")),
            ("Patterns", await council.search(operation="analyze_patterns")),
            ("Quality", await council.quality_metrics(min_responses=1)),
            ("RunList", await council.runs()),
            ("Spend", await council.spend()),
            ("ChainList", await council.chains()),
            ("Catalogue", await council.models()),
            ("AdapterCatalogue", await council.models(provider="local")),
            ("Checkup", await council.doctor(live=True)),
        ]
    return [f"_{n}: answers.{kind} = {answer!r}" for n, (kind, answer) in enumerate(found)]


@pytest.mark.outside
async def test_what_a_type_checker_says(panel, tmp_path):
    require(find_spec("basedpyright"), "the lint extra")
    panel.script(ada="Queue", bo="Queue", cy="Poll")
    lines = [*RIGHT, *await real_answers(panel.config()), *WRONG]
    program = [*OPENING.splitlines(), *(f"    {line}" for line in lines)]
    folder = tmp_path / "program"
    folder.mkdir()
    (folder / "program.py").write_text("\n".join(program), encoding="utf-8")
    (folder / "pyrightconfig.json").write_text('{"typeCheckingMode": "standard"}')
    # The checker cannot follow an editable install, so it is shown the folders as installed.
    (folder / "moot").mkdir()
    for name in ("models", "adapters", "deliberation", "decision_graph", "service"):
        (folder / "moot" / name).symlink_to(ROOT / name)
    command = ["-m", "basedpyright", "--outputjson", "--pythonpath", sys.executable, "program.py"]
    done = subprocess.run([sys.executable, *command], cwd=folder, capture_output=True, text=True)
    errors = {
        program[each["range"]["start"]["line"]].strip(): each["message"]
        for each in json.loads(done.stdout)["generalDiagnostics"]
        if each["severity"] == "error"
    }
    assert [message for line, message in errors.items() if line not in WRONG] == []
    assert list(errors) == WRONG


def test_the_keywords_are_those_of_the_request_models():
    assert keywords.Participant.__annotations__.keys() == requests.Participant.model_fields.keys()
    overloaded = {"query_text", "operation", "decision_id", "find_contradictions"}
    searching = keywords.Search.__annotations__.keys() - {"query", "on_progress"}
    assert searching | overloaded == requests.QueryDecisions.model_fields.keys()


def test_a_stored_decision_is_typed_with_every_field_that_a_search_can_show():
    rows = {
        decision.SeatStance: answers.Stance,
        decision.Case: answers.OptionCase,
        decision.Comparison: answers.ComparisonRow,
        evidence.Citation: answers.Quotation,
        verdict.RaisedCondition: answers.Condition,
        verdict.Dissent: answers.Dissenter,
        verdict.Clash: answers.ClashRow,
        verdict.OpenQuestion: answers.QuestionRow,
        verdict.Estimated: answers.EstimateRow,
        verdict.Placed: answers.PlaceRow,
    }
    for model, row in rows.items():
        assert model.model_fields.keys() == row.__annotations__.keys(), row
    noted = decision.OutcomeNote.model_fields.keys() - {"from_adr"}
    assert noted == answers.NotedOutcome.__annotations__.keys()
    shown = decision.Decision.model_fields.keys() - {"page", "written_for", "origin"}
    assert shown - answers.MatchRow.__annotations__.keys() == set()


async def test_a_tools_arguments_are_validated_once(panel, monkeypatch):
    panel.script(ada="Queue", bo="Queue")
    validated, validate = [], requests.Deliberate.model_validate

    def counted(arguments):
        validated.append(arguments)
        return validate(arguments)

    monkeypatch.setattr(requests.Deliberate, "model_validate", counted)
    async with served(panel.config()) as client:
        await call(client, "deliberate", question=QUESTION, dry_run=True)
    assert len(validated) == 1


def test_the_doors_open_without_the_engine():
    doors = "moot.service.mcp.server, moot.service.cli.main"
    engine = {"moot.service.council", "moot.service.wiring", "sqlalchemy", "numpy"}
    engine.add("moot.deliberation.plan.procedure")
    assert all(map(find_spec, engine))
    code = f"import sys, {doors}; print(*{engine} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""

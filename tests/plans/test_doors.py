"""Plans through the installed command and a real MCP client."""

import json
import re
import subprocess
import sys
from pathlib import Path

import jsonschema

from moot.service import Council
from moot.service.mcp.shorten import LIMIT, compact
from moot.service.mcp.toolsets.core import RUN_TOOLS
from support.doors import call, here, mcp, moot, moot_json, refusal
from support.labs import CRITERIA, TASK, labs, objects, part, prompts, shown, sound

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text(encoding="utf-8"))
FINISHED = {"BOARD.md", "deliverable.md", "HANDOFF.md", "report.json"}


def names(folder):
    return {path.name for path in Path(folder).iterdir()}


def test_the_published_schema_has_not_drifted():
    printed = subprocess.check_output([sys.executable, ROOT / "scripts/report_schema.py"])
    assert json.loads(printed) == SCHEMA, "Run scripts/report_schema.py."


async def test_mock_budget_stops_at_its_cap_and_pays_for_no_stage_twice(task, plan):
    stopped = moot_json("plan", task, "--chain", "mock-budget", "--max-usd", "0.5", code=3)
    folder = Path(stopped["folder"])
    assert stopped["status"] == "stopped" and not stopped["passed"]
    assert 0 < stopped["totals"]["usd"] <= 0.5
    assert names(folder) == {"BOARD.md", "STOPPED-budget.md"}
    notice = (folder / "STOPPED-budget.md").read_text(encoding="utf-8")
    assert "Spent $0." in notice and "proposals could cost up to $0." in notice

    resumed = moot("resume", stopped["run_id"], "--max-usd", "5")
    assert resumed.returncode == 0 and resumed.stdout.startswith("Passed after 2 rounds")
    assert names(folder) == FINISHED
    report = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    jsonschema.validate(report, SCHEMA)
    assert {reply["action"] for reply in report["debate"]["replies"]} == {
        "keep",
        "amend",
        "withdraw",
    }

    assert {post["stance"] for post in report["debate"]["posts"]} == {"support", "object", "merge"}
    assert [row["status"] for row in report["scoreboard"]["rows"]] == [
        "accepted",
        "accepted",
        "withdrawn",
    ]
    assert "## Way back" in (folder / "deliverable.md").read_text(encoding="utf-8")

    unbroken = await plan(None, "mock-budget", use_memory=False)
    assert unbroken.status == "complete" and 1.8 < unbroken.totals.usd < 2.2
    assert report["totals"] == unbroken.totals.model_dump()
    async with Council() as council:
        spend = await council.spend()
    assert [row["calls"] for row in spend["by_run"]] == [21, 21]


async def test_mock_budget_finishes_under_the_default_cap_on_the_longest_task(task, plan):
    task.write_text("Plan it all. " * 7600, encoding="utf-8")
    assert (await plan(None, "mock-budget", use_memory=False)).status == "complete"


async def test_mock_budget_passes_with_templates_in_other_words(plan, tmp_path):
    own = tmp_path / "prompts" / "plan"
    own.mkdir(parents=True)
    for bundled in (ROOT / "deliberation/prompts/plan").glob("*.md"):
        placeholders = re.findall(r"\{[a-z_]+\}", bundled.read_text(encoding="utf-8"))
        (own / bundled.name).write_text("\n\n".join(["Bitte.", *placeholders]), encoding="utf-8")
    config = tmp_path / "config.yaml"
    config.write_text("{}", encoding="utf-8")

    result = await plan(config, "mock-budget", use_memory=False)
    assert result.headline.startswith("Passed after 2 rounds") and not result.dropouts
    assert [row.status for row in result.scoreboard.rows] == ["accepted", "accepted", "withdrawn"]
    assert not [warning for warning in result.warnings if "asked twice" in warning]


def test_answers_md_lets_a_paused_run_go_on(panel, task):
    config = labs(panel, {"questions": True, "seats": {"questions": "external"}}, ada={}, bo={})
    env = {"MOOT_CONFIG": str(config)}
    paused = moot_json("plan", task, "--chain", "own", code=3, run=here, env=env)
    assert (paused["status"], paused["stage"]) == ("paused", "questions")
    folder, run = Path(paused["folder"]), paused["run_id"]
    assert names(folder) == {"BOARD.md", "NEEDS-questions.md"}

    (folder / "answers.md").write_text("Whatever.", encoding="utf-8")
    refused = here("resume", run, env=env)
    assert refused.returncode == 2 and "no JSON object" in refused.stderr
    assert "answers.md" in names(folder)

    asked = json.dumps(sound("Stage: questions."), indent=1).replace("\n", "\r\n")
    (folder / "answers.md").write_bytes(asked.encode("utf-8-sig"))
    again = here("resume", run, env=env)
    assert again.returncode == 3 and "How many notes? Default: A thousand." in again.stdout
    assert names(folder) == {"BOARD.md", "NEEDS-answers.md", "answers-1.md"}

    (folder / "Answers.MD").write_text("1. Ten million.", encoding="utf-8")
    assert moot_json("resume", run, run=here, env=env)["passed"]
    assert "Ten million." in prompts(panel, "build")[0]
    assert not list(folder.glob("NEEDS-*"))


async def test_a_whole_plan_over_mcp(panel):
    def give_way(prompt):
        ids = {title: id_ for id_, title in shown(prompt).items()}
        reply = {"id": ids["Trigram index"], "action": "withdraw", "text": "FTS5 is enough."}
        return {"replies": [reply | {"replaced_by": ids["FTS5 table"]}]}

    chain = {
        "questions": True,
        "proposals": True,
        "debate": True,
        "handoff": True,
        "seats": {"builder": "external", "reviser": "ada"},
    }
    config = labs(
        panel,
        chain,
        ada={"proposals": {"proposals": [part("FTS5 table")]}},
        bo={
            "proposals": {"proposals": [part("Trigram index")]},
            "replies": give_way,
            "review": [objects("C2"), None],
        },
        cy={"proposals": "I would rather not."},
    )
    async with mcp(config, "--toolsets", "plans") as client:
        await call(client, "write_task", name="search", text=TASK + " And more." * 2000)
        priced = await call(client, "dry_run", task="search", chain="own")
        assert not panel.seen

        run = await call(client, "start_run", task="search", chain="own")
        run_id, folder = run["run_id"], run["folder"]
        assert (run["status"], run["stage"]) == ("paused", "answers")
        assert "NEEDS-answers.md" in names(folder)
        assert (await call(client, "list_runs"))["runs"][0]["status"] == "paused"
        assert "A thousand." in (await call(client, "external_prompt", run_id=run_id))["text"]
        assert (await call(client, "resume_run", run_id=run_id))["status"] == "paused"

        run = await call(client, "submit_stage", run_id=run_id, text="1. Ten million.")
        assert (run["status"], run["stage"]) == ("paused", "build")
        assert names(folder) == {"BOARD.md", "NEEDS-build.md"}
        assert "Ten million." in prompts(panel, "criteria")[0]
        first = await call(client, "external_prompt", run_id=run_id)
        rest = await call(client, "external_prompt", run_id=run_id, offset=first["next_offset"])
        prompt = first["text"] + rest["text"]
        assert rest["next_offset"] is None and list(shown(prompt).values()) == ["FTS5 table"]

        why = await refusal(client, "submit_stage", run_id=run_id, text="# A plan")
        assert "does not mark P1" in why and "stays paused" in why
        late = {"run_id": run_id, "text": sound(prompt), "stage": "answers"}
        assert "meant for 'answers'" in await refusal(client, "submit_stage", **late)
        assert (await call(client, "run_status", run_id=run_id))["status"] == "paused"

        run = await call(client, "submit_stage", run_id=run_id, text=sound(prompt))
        assert run["status"] == "complete" and run["passed"]
        assert run["headline"] == (
            "Passed after 2 rounds of review: 2 of 2 critics signed off, "
            "and the draft's author signed off. "
            "The panel shrank: cy dropped out of proposals."
        )
        assert run["budget"]["left_usd"] == 5 and run["usage"]["calls"] <= priced["calls"]
        assert len(prompts(panel, "proposals", "cy")) == 2 and not prompts(panel, "debate", "cy")
        assert CRITERIA[1] + " Problem: It is not there." in prompts(panel, "revise")[0]
        assert "waits for no answer" in await refusal(client, "external_prompt", run_id=run_id)

        assert names(folder) == FINISHED == set(run["files"])
        files = {name: (Path(folder) / name).read_text(encoding="utf-8") for name in FINISHED}
        for name, text in files.items():
            assert "The panel shrank" in text
            (Path(folder) / name).unlink()
            page = await call(client, "read_run_file", run_id=run_id, file=name)
            assert page["text"] == text[:16_000]
        for name in ("../../decision_graph.db", "/etc/passwd"):
            assert "Unknown file" in await refusal(
                client, "read_run_file", run_id=run_id, file=name
            )
        assert (await call(client, "spend_report"))["total"]["calls"] == len(panel.seen)

    report = json.loads(files["report.json"])
    jsonschema.validate(report, SCHEMA)
    assert "The revise draft." in files["deliverable.md"]
    assert [(d["lab"], d["stage"]) for d in report["dropouts"]] == [("cy", "proposals")]
    kept, gone = report["proposals"]
    assert "withdrawn" not in kept and (gone["withdrawn"], gone["replaced_by"]) == (True, "P1")
    assert [row["status"] for row in report["scoreboard"]["rows"]] == ["accepted", "withdrawn"]
    assert "withdraw in favour of P1: FTS5 is enough." in files["BOARD.md"]


async def test_the_toolset_is_small_and_refuses_bad_calls(panel):
    wordy = [{"criterion": f"Gap {n}", "met": False, "problem": "é" * 900} for n in range(12)]
    checks = {"checks": [*objects()["checks"], *wordy]}
    config = labs(panel, **{name: {"review": checks} for name in ("ada", "bo", "cy", "di", "ed")})
    async with mcp(config, "--toolsets", "plans") as client:
        shared = {spec.name for spec in RUN_TOOLS}
        tools = [t for t in await client.list_tools() if t.name not in shared]
        listed = [t.model_dump(mode="json", by_alias=True, exclude_none=True) for t in tools]
        # A host acts on the annotations, and its model pays for the rest.
        read = compact([{k: v for k, v in tool.items() if k != "annotations"} for tool in listed])
        assert len(tools) == 8 and len(read) <= 3500 and "$ref" not in read

        await call(client, "write_task", name="Search", text=TASK)
        for tool, arguments, words in (
            ("write_task", {"name": "blank", "text": " \n"}, "The task is empty"),
            ("write_task", {"name": "../up", "text": TASK}, "stays in the tasks folder"),
            ("start_run", {"task": "../up.md"}, "leaves its folder"),
            ("start_run", {"task": "serch"}, "Did you mean 'search'?"),
            ("start_run", {"task": str(config)}, "ends in .md"),
            ("start_run", {"task": "search", "chain": "../config"}, "Unknown chain"),
            ("start_run", {"task": "search", "chain": "verfy"}, "Did you mean 'verify'?"),
        ):
            assert words in await refusal(client, tool, **arguments)
        assert not panel.seen

        chains = (await call(client, "list_chains"))["chains"]
        assert len(chains) == 6
        assert all(c["description"] and c["calls"] and not c["problem"] for c in chains)

        outline = await call(client, "plan_outline", task="search")
        assert (outline["outline"], outline["criteria"]) == ("- Index\n- Query", CRITERIA)
        assert len(panel.seen) == 2 and outline["decision_id"] is None
        assert outline["files"] == ["BOARD.md", "outline.md"] and not outline["passed"]

        run = await call(client, "start_run", task="search", chain="plan-debate")
        assert len(json.dumps(run, separators=(",", ":"))) <= LIMIT and run["omitted"]
        assert [critic["signedOff"] for critic in run["signoff"]] == [False] * 5

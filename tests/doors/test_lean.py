"""What an agent is sent: a short verdict, short acknowledgements, and who is doing what."""

import asyncio
import json
import sys
import threading

import pytest

from moot.service import Council
from moot.service.mcp.shorten import size
from support.doors import QUESTION, call, mcp, served
from support.labs import TASK, labs
from support.panel import SUMMARY, Http, Say, vote
from support.project import Project

QUEUE, POLL = "Use a queue with an outbox table", "Keep polling the table"
BLOCKS = "Make every job safe to run twice before the first one is sent through the broker."
OBJECTS = "Measure how long jobs wait today before anything is bought or deployed for this."
SOON = {"wait_seconds": 0.2}


def sentence(subject):
    return f"{subject} matters here, since a worker that dies after taking a job must not lose it."


def argued(seat, option, blocking):
    conditions = [{"text": blocking, "blocking": True}, {"text": sentence(f"Advice of {seat}")}]
    said = {"rationale": sentence(f"The reason of {seat}"), "unless": sentence(f"Doubt of {seat}")}
    return vote(option, sentence(seat) * 25, conditions=conditions, confidence=0.8, **said)


@pytest.fixture
def five(panel):
    """Three seats for the queue, one against it, and one that is down."""
    backers = {seat: argued(seat, QUEUE, BLOCKS) for seat in ("ada", "bo", "cy")}
    panel.script(**backers, di=argued("di", POLL, OBJECTS), ed=Http(500))
    lists = ("key_agreements", "noticed_by_one", "not_established")
    summary = {name: [sentence(name)] * 3 for name in lists}
    summary |= {name: sentence(name) * 2 for name in ("consensus", "final_recommendation")}
    panel.script("summary", ada=json.dumps(SUMMARY | summary))
    return panel.config()


async def test_a_usual_verdict_is_short_and_keeps_what_blocks_the_dissent_and_the_absence(five):
    async with served(five) as client:
        result = await call(client, "deliberate", question=QUESTION, min_rounds=2, rounds=2)
        page = await call(client, "read_run_file", run_id=result["run_id"])
    async with Council(five) as council:
        whole = (await council.status(result["run_id"])).model_dump(mode="json")
    assert size(result) <= 4000 and size(whole) > 20_000 and not whole["omitted"]
    assert all(type(result[name]) is type(value) for name, value in whole.items())
    for name in ("summary", "voting_result", "convergence_info"):
        assert all(type(value) is type(whole[name][key]) for key, value in result[name].items())
    assert result["verdict"]["conditions"] == whole["verdict"]["conditions"]
    assert result["verdict"]["dissent"] == whole["verdict"]["dissent"]
    assert result["absent"] == whole["absent"] != []
    text = json.dumps(result)
    once = (BLOCKS, OBJECTS, "3 of 5 seats", "missing: ed", "moot resume", "The reason of di")
    assert [text.count(words) for words in once] == [1] * len(once) and "\\u2026" not in text
    assert result["account"]["reason"] == whole["account"]["reason"]
    assert "Meet blocking condition 1" in result["account"]["next_steps"][0]
    assert "read_run_file" in result["rest"] and "Advice of cy" in page["text"]


async def test_a_small_verdict_keeps_its_ballots_and_replies(panel):
    panel.script(ada="x", bo="x")
    async with served(panel.config()) as client:
        result = await call(client, "deliberate", question=QUESTION)
    assert result["voting_result"]["votes_by_round"][1]["vote"]["rationale"] == "Because of x."
    assert len(result["full_debate"]) == 2 and not result["omitted"] and "rest" not in result


async def test_an_outcome_is_acknowledged_briefly_and_the_verdict_then_tells_of_it(five):
    async with served(five) as client:
        run_id = (await call(client, "deliberate", question=QUESTION))["run_id"]
        await call(client, "record_outcome", decision_id=run_id, outcome="adopted")
        noted = await call(client, "record_outcome", decision_id=run_id, outcome="reversed")
        account = (await call(client, "run_status", run_id=run_id))["account"]
    assert size(noted) < 400 and (noted["decision_id"], noted["standing"]) == (run_id, "reversed")
    assert [each["outcome"] for each in noted["outcomes"]] == ["reversed"]
    assert account["today"][-1].startswith("Reversed on")
    assert account["next_steps"][0].startswith("Do not act")


async def until(client, result, words):
    async with asyncio.timeout(60):
        while words not in result["message"]:
            result = await call(client, "run_status", run_id=result["run_id"])
            assert result["status"] == "running"
    return result


async def test_a_running_debate_says_what_each_seat_is_doing(panel, tmp_path):
    gate, last = threading.Event(), threading.Event()
    (tmp_path / "a.py").write_text("x = 1\n")
    reads = Say('TOOL_REQUEST: {"name": "read_file", "arguments": {"path": "a.py"}}')
    slow = vote("x", gate=gate)
    panel.script(ada="x", bo="x", cy=slow, di=[reads, slow], ed=Say("No vote."), fay=Http(500))
    panel.script("ballot", ed=slow)
    panel.script("summary", ada=Say(json.dumps(SUMMARY), gate=last))
    async with served(panel.config(mcp=SOON)) as client:
        asked = {"question": QUESTION, "rounds": 1, "working_directory": str(tmp_path)}
        result = await call(client, "deliberate", **asked)
        doing = "Thinking: cy. Looking something up: di. Being asked again: ed. Absent: fay."
        result = await until(client, result, f"Round 1. Answered: ada, bo. {doing} Still running.")
        assert result["usage"]["calls"] == 5
        gate.set()
        await until(client, result, "Answered: bo, cy, di, ed. Writing the summary: ada.")
        last.set()


async def test_commands_that_have_answered_are_counted_while_another_runs_on(panel):
    def seat(code):
        return {"type": "cli", "command": sys.executable, "args": ["-c", code]}

    answers = seat("""import sys; sys.stdin.read(); print('VOTE: {"option": "x"}')""")
    adapters = {"quick": answers, "slow": seat("import time; time.sleep(100)")}
    seats = {name: {"adapter": "quick"} for name in ("ada", "bo", "cy")}
    config = panel.config(adapters=adapters, seats=seats | {"di": {"adapter": "slow"}}, mcp=SOON)
    async with mcp(config) as client:
        result = await call(client, "deliberate", question=QUESTION)
        result = await until(client, result, "Answered: ada, bo, cy. Thinking: di.")
        async with Council(config) as elsewhere:
            seen = await elsewhere.status(result["run_id"], wait=0.5)
        assert result["usage"]["calls"] == seen.usage.calls == 3
        cancelled = await call(client, "cancel_run", run_id=result["run_id"])
    assert size(cancelled) < 1200 and cancelled["status"] == "cancelled"
    assert "resume_run" in cancelled["message"]


async def test_a_running_review_says_who_has_answered(panel, tmp_path):
    gate = threading.Event()
    project = Project(tmp_path / "project").commit({"a.py": "x = 1\n"}).write({"a.py": "x = 2\n"})
    panel.script(ada="approve", bo=vote("approve", gate=gate))
    async with served(panel.config(mcp=SOON)) as client:
        result = await call(client, "review", working_directory=str(project.root))
        result = await until(client, result, "Round 1. Answered: ada. Thinking: bo.")
        gate.set()
    assert result["usage"]["calls"] == 1 and not result["gate"]["passed"]


async def test_a_running_plan_names_its_stage_and_who_is_asked_again(panel, tmp_path):
    gate = threading.Event()
    (task := tmp_path / "task.md").write_text(TASK)
    retried = ["Not JSON.", Say("Nor this.", gate=gate)]
    config = labs(panel, config={"mcp": SOON}, ada={}, bo={"review": retried})
    async with served(config, ["plans"]) as client:
        result = await call(client, "start_run", task=str(task))
        result = await until(client, result, "Answered: ada. Being asked again: bo.")
        gate.set()
    assert result["message"].startswith("Review")

"""Debates and reviews about a project, from the call to the transcript."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from moot.models.errors import BadRequest
from moot.service import Council
from moot.service.cli.main import app
from support.doors import QUESTION, deliberate
from support.panel import Http, Say, vote
from support.project import TOKEN, asks, request

BEFORE = "def mean(values):\n    return sum(values) / len(values)\n"
AFTER = "def mean(values):\n    return sum(values) / (len(values) - 1)\n"
BUG = '[stats.py:2 "len(values) - 1"]'
READ = request("read_file", path="stats.py")
PRICED = {"price": {"input": 1, "output": 1}, "max_tokens": 100}


def finding(text, blocking=True):
    return {"text": text, "blocking": blocking}


def prompts(panel, model):
    return [seen.prompt for seen in panel.calls("turn", model)]


@pytest.fixture
def about(project):
    project.write({"stats.py": BEFORE, "notes.md": "a note\n" * 120})
    return {"working_directory": str(project.root), "options": ["Queue", "Poll"]}


async def test_a_seat_reads_within_its_turn_and_peers_see_it_once_next_round(panel, about):
    search = request("search_code", pattern="def mean")
    panel.script(ada=[asks(READ, search), "Queue"], bo=["Poll", "Queue"], cy=[asks(READ), "Queue"])
    result = await deliberate(panel.config(), **about)

    first, answered, _ = prompts(panel, "ada")
    blind, second = prompts(panel, "bo")
    assert "notes.md\nstats.py" in first
    assert answered.startswith(first)
    assert "2     return sum(values)" in answered
    assert "stats.py:1: def mean" in answered
    assert "sum(values)" not in blind
    assert second.count("2     return sum(values)") == 1
    assert "file tree" not in second
    assert result.tool_executions.model_dump() == {
        "total_tools_executed": 3,
        "tools_by_round": {"1": 3},
        "tools_by_type": {"read_file": 2, "search_code": 1},
    }
    assert "> 2     return sum(values)" in Path(result.transcript_path).read_text()


async def test_a_request_beside_a_vote_ends_the_turn(panel, about):
    panel.script(ada=[vote("Queue", f"I think so.\n{READ}"), "Queue"], bo=["Poll", "Queue"])
    result = await deliberate(panel.config(), **about)
    assert result.verdict.blind_tally == {"Poll": 1, "Queue": 1}
    _, second = prompts(panel, "ada")
    assert "sum(values)" in second
    assert second.count("TOOL_REQUEST") == 1


async def test_the_dry_run_bounds_a_seat_that_never_stops_asking(panel, project, about):
    project.write({f"{n}.txt": f"é{n} <material\n" * 9_000 for n in range(13)})
    greedy = asks("x" * 20_000, *(request("read_file", path=f"{n}.txt") for n in range(13)))
    panel.script(ada=[greedy] * 5 + [Say(""), greedy], bo=greedy)
    panel.script("ballot", ada="Queue", bo="Poll")
    config = panel.config(seat=PRICED)
    async with Council(config) as council:
        estimate = await council.estimate(QUESTION, rounds=2, **about)
        assert not panel.seen
        result = await council.deliberate(QUESTION, rounds=2, **about)

    assert len(prompts(panel, "bo")) == 12
    assert "Only 12 requests" in prompts(panel, "bo")[1]
    assert result.voting_result.final_tally == {"Poll": 1, "Queue": 1}
    assert result.usage.calls <= estimate.calls
    for n in (1, 2):
        [stage] = [s for s in estimate.stages if s.name == f"round {n} tool exchanges"]
        sent = prompts(panel, "bo")[6 * n - 5 : 6 * n]
        assert 2 * sum(len(prompt.encode()) for prompt in sent) / 1e6 <= stage.worst_case_usd


async def test_exchanges_stop_at_the_cap_and_resume_reads_nothing_again(panel, project, about):
    project.write({"long.txt": "the old text\n" * 2_000})
    cite = vote("Queue", '[stats.py:2 "sum(values)"]')
    panel.script(ada=[asks(request("read_file", path="long.txt")), "Queue"], bo=cite)
    async with Council(panel.config(seat=PRICED)) as council:
        stopped = await council.deliberate(QUESTION, max_usd=0.01, files=["stats.py"], **about)
        assert (stopped.status, len(panel.seen)) == ("stopped", 2)
        project.root.rename(project.root.with_name("moved"))
        result = await council.resume(stopped.run_id, max_usd=1)
    first, resumed = prompts(panel, "ada")
    assert resumed.startswith(first)
    assert "the old text" in resumed
    assert (result.status, result.citations.verified) == ("complete", 1)


async def test_secrets_reach_no_prompt_transcript_or_row(panel, project, about, home):
    key = "sk-made-up-0123456789abcdef"
    project.write({".env": f"TOKEN={TOKEN}", "settings.py": f"KEY = '{key}'"})
    nosy = asks(request("read_file", path=".env"), request("search_code", pattern="TOKEN|KEY"))
    panel.script(ada=[nosy, "Queue"], bo="Queue")
    result = await deliberate(panel.config(adapter={"api_key": key}), files=["."], **about)

    assert result.warnings == ["Withheld from the seats: .env (a secret file)."]
    assert ".env" not in prompts(panel, "bo")[0]
    assert "1 more file could not be attached" in prompts(panel, "bo")[0]
    assert ".env is withheld" in prompts(panel, "ada")[1]
    kept = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    everything = kept.decode(errors="ignore") + "".join(seen.prompt for seen in panel.seen)
    assert b"KEY = '[key removed]'" in kept
    assert TOKEN not in everything
    assert key not in everything


async def test_a_true_quote_is_verified_though_its_file_is_edited_during_the_run(
    panel, project, about
):
    project.write({"long.txt": "the old text\n" * 2_000, "gone.py": "x = 1\n"})
    quotes = '[stats.py:2 "sum(values)"] [long.txt:3 "old text"] [gone.py:1 "x = 1"]'
    looks = asks(request("read_file", path="long.txt"), request("search_code", pattern="x = "))
    panel.script(ada=[looks, vote("Queue", f'{quotes} [stats.py:2 "made up"]')], bo="Queue")
    async with Council(panel.config(seat=PRICED)) as council:
        call = {"files": ["stats.py"], "rounds": 1, **about}
        stopped = await council.deliberate(QUESTION, max_usd=0.01, **call)
        assert stopped.status == "stopped"
        project.write({"stats.py": "new\n", "long.txt": "new\n"})
        (project.root / "gone.py").unlink()
        result = await council.resume(stopped.run_id, max_usd=1)
    assert result.citations.model_dump() == {"verified": 3, "refuted": 1, "unchecked": 0}


async def test_a_refuted_citation_holds_back_agreement_but_not_the_vote(panel, about):
    panel.script(ada=vote("Queue", 'As [notes.md:1900 "a note"] says.'), bo="Queue")
    result = await deliberate(panel.config(), files=["notes.md"], **about)
    first, second = prompts(panel, "bo")
    assert "\n120 a note\n" in first
    assert '[notes.md:1900 "a note"]: refuted (the file has 120 lines)' in second
    assert (result.rounds_completed, result.verdict.outcome) == (2, "unanimous")
    assert result.citations.model_dump() == {"verified": 0, "refuted": 2, "unchecked": 0}


async def test_without_a_working_directory_nothing_is_offered_or_checked(panel):
    panel.script(ada=vote("Queue", f"{BUG}\n{READ}"), bo="Queue")
    result = await deliberate(panel.config())
    assert (result.rounds_completed, result.citations, result.tool_executions) == (1, None, None)
    assert "TOOL_REQUEST" not in prompts(panel, "ada")[0]


async def test_the_config_sets_the_tree_and_the_guard(panel, about):
    panel.script(ada=[asks(READ, request("read_file", path="notes.md")), "Queue"], bo="Queue")
    security = {"exclude_patterns": ["*.md"], "max_file_size_bytes": 9, "command_whitelist": ["ls"]}
    deliberation = {"file_tree": {"enabled": False}, "tool_security": security}
    await deliberate(panel.config(deliberation=deliberation), **about)
    first, second = prompts(panel, "ada")
    assert "stats.py" not in first
    assert "for: ls." in first
    assert "over 9 bytes" in second
    assert "in exclude_patterns" in second


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"files": ["stats.py"], "working_directory": None}, "need working_directory"),
        ({"files": "nothing.py"}, "matches 'nothing.py'"),
        ({"files": ["../project-private/plans.txt"]}, "outside the working directory"),
        ({"diff": "nowhere..HEAD"}, "'nowhere' is not a commit"),
    ],
)
async def test_a_bad_call_is_refused_before_any_model(panel, project, about, arguments, cause):
    project.commit()
    panel.script(ada="Queue", bo="Queue")
    with pytest.raises(BadRequest, match=cause):
        await deliberate(panel.config(), **about | arguments)
    assert not panel.seen


@pytest.mark.parametrize(
    ("ada", "bo", "code"),
    [
        ("approve", "approve with changes", 0),
        ("reject", "reject", 1),
        ("approve", "reject", 1),
        ("approve", Say("Hm."), 1),
    ],
)
def test_the_gate_passes_only_a_panel_that_accepts(panel, project, ada, bo, code):
    project.write({"stats.py": AFTER})
    panel.script(ada=ada, bo=bo)
    config, folder = str(panel.config()), str(project.root)
    review = ["review", "--config", config, "--dir", folder, "--file", "*.py", "--json"]
    assert CliRunner().invoke(app, [*review, "--gate", "none"]).exit_code == 0
    done = CliRunner().invoke(app, review)
    assert (done.exit_code, json.loads(done.stdout)["gate"]["passed"]) == (code, not code)


def test_a_gate_that_the_cap_stops_exits_as_resumable(panel, project):
    project.write({"stats.py": AFTER})
    panel.script(ada="approve", bo="approve")
    config = str(panel.config(seat={"price": {"input": 1, "output": 1}}))
    review = ["review", "--config", config, "--dir", str(project.root), "--file", "*.py"]
    done = CliRunner().invoke(app, [*review, "--max-usd", "0.0001"])
    assert done.exit_code == 3


def test_deliberate_attaches_from_the_current_folder(panel, project, monkeypatch):
    project.commit({"stats.py": BEFORE, "notes.md": "a note"}).write({"stats.py": AFTER})
    (alias := project.root.with_name("alias")).symlink_to(project.root)
    panel.script(ada="Queue", bo="Queue")
    monkeypatch.chdir(alias)
    flags = ["--config", str(panel.config()), "--diff", "HEAD", "--file", str(alias / "notes.md")]
    assert CliRunner().invoke(app, ["deliberate", QUESTION, *flags]).exit_code == 0
    [prompt] = prompts(panel, "ada")
    assert "1 a note" in prompt
    assert "diff of stats.py" in prompt


async def test_a_seat_that_fails_between_exchanges_is_absent_and_can_be_asked_again(panel, about):
    panel.script(ada=[asks(READ), Http(500), asks(READ), "Queue"], bo="Queue", cy="Queue")
    async with Council(panel.config()) as council:
        partial = await council.deliberate(QUESTION, mode="quick", **about)
        result = await council.resume(partial.run_id)
    assert (partial.status, result.status) == ("partial", "complete")
    assert result.tool_executions.total_tools_executed == 1


@pytest.mark.parametrize("rounds", [1, 2])
async def test_a_resume_keeps_what_the_other_seats_read(panel, about, rounds):
    earlier = ["Queue"] * (rounds - 1)
    panel.script(ada=[*earlier, asks(READ), "Queue"], bo="Queue", cy=[*earlier, Http(500), "Queue"])
    async with Council(panel.config()) as council:
        partial = await council.deliberate(QUESTION, rounds=rounds, min_rounds=rounds, **about)
        assert (await council.resume(partial.run_id, wait=0)).status == "running"
        result = await council.status(partial.run_id, wait=None)
    assert (partial.status, result.status, result.verdict.votes) == ("partial", "complete", 3)
    assert result.tool_executions.total_tools_executed == 1
    assert len(panel.calls("turn", "ada")) == rounds + 1


async def test_seats_read_the_project_for_an_open_question_too(panel, project):
    project.write({"stats.py": AFTER})
    panel.script(ada=[asks(READ), Say(f"It divides by zero {BUG}.")], bo=Say("No tests."))
    about = {"working_directory": str(project.root), "kind": "open", "rounds": 1}
    result = await deliberate(panel.config(), **about)
    assert AFTER.splitlines()[1] in prompts(panel, "ada")[1]
    assert (result.status, result.citations.verified) == ("complete", 1)


async def test_moots_own_folders_are_withheld_wherever_they_are_kept(panel, project, about):
    project.write({"out/de[b]ates/other.md": TOKEN, "plans/1/plan.md": TOKEN})
    storage = {"transcripts_dir": "out/de[b]ates", "runs_dir": "plans"}
    panel.script(ada=[asks(request("search_code", pattern="made-up")), "Queue"], bo="Queue")
    config = panel.config(storage={key: str(project.root / at) for key, at in storage.items()})
    await deliberate(config, **about)
    assert TOKEN not in prompts(panel, "ada")[1]

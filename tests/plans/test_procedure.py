import json
import threading
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from moot.service import Council
from support.labs import TASK, labs, objects, part, prompts, sound
from support.panel import Http, Say

DEBATE = {"proposals": True, "debate": True, "handoff": True}
DOWN = Http(503)


def text_of(result, name):
    return (Path(result.folder) / name).read_text(encoding="utf-8")


async def resume(config, result):
    async with Council(config) as council:
        return await council.resume(result.run_id)


async def test_objections_that_outlast_the_rounds_stay_in_sight(panel, plan):
    result = await plan(labs(panel, ada={}, bo={"review": objects("C1")}), "verify")
    assert result.status == "complete" and not result.passed
    assert "2 rounds of review: 0 of 1 critic signed off, 1 objected, and" in result.headline
    assert len(prompts(panel, "revise")) == 1
    assert [f.lab for f in result.lastCritique.failures] == ["bo"]
    for name in ("deliverable.md", "HANDOFF.md", "BOARD.md"):
        assert "Not passed" in text_of(result, name) and "It is not there." in text_of(result, name)


async def test_a_signature_on_an_earlier_draft_does_not_count(panel, plan):
    ada, bo = {"review": [None, DOWN]}, {"review": [objects("C1"), DOWN]}
    result = await plan(labs(panel, ada=ada, bo=bo), "verify")
    assert result.status == "partial" and not result.passed
    assert [(v.signedOff, v.objections) for v in result.signoff] == [(None, None)] * 2


async def test_an_abstention_is_no_objection_and_the_author_alone_cannot_pass_a_plan(panel, plan):
    half = {"checks": [{"criterion": "C1", "met": True}]}
    result = await plan(labs(panel, ada={}, bo={"review": half}), "verify")
    assert not result.passed and result.status == "partial" and not prompts(panel, "revise")
    assert "0 of 1 critic signed off, 1 abstained, and the draft's author" in result.headline
    assert "no check for C2" in prompts(panel, "review", "bo")[1]


async def test_unanimous_waits_for_every_critic_and_a_resume_asks_only_the_absent(panel, plan):
    config = labs(panel, ada={}, bo={"review": [DOWN, DOWN, DOWN, None]})
    result = await plan(config, "plan-unanimous")
    assert result.status == "partial" and not result.passed
    assert len(prompts(panel, "review", "ada")) == 1 and not prompts(panel, "revise")
    before = len(panel.seen)
    result = await resume(config, result)
    assert result.status == "complete" and result.passed and len(panel.seen) == before + 1
    assert json.loads(text_of(result, "report.json"))["passed"]
    assert (await resume(config, result)).passed and len(panel.seen) == before + 1


async def test_a_late_objection_is_revised_and_handed_off_anew(panel, plan):
    config = labs(
        panel, {"handoff": True}, ada={}, bo={"review": [DOWN, objects("C1"), None]}, cy={}
    )
    result = await resume(config, await plan(config, "own"))
    assert result.headline.startswith("Passed after 2 rounds of review: 2 of 2 critics signed off")
    assert ["The revise draft." in p for p in prompts(panel, "handoff")] == [False, True]
    async with Council(config) as council:
        assert (await council.search(TASK))["count"] == 1


async def test_a_second_lab_stands_in_for_the_first(panel, plan):
    result = await plan(labs(panel, ada={"always": Http(402, "no credit")}, bo={}), "verify")
    assert "HANDOFF.md" in result.files and not result.passed  # Only its author has read it.
    assert [d.stage for d in result.dropouts][:2] == ["criteria", "review 1"]
    assert "no credit" in result.dropouts[0].reason


async def test_a_stage_that_nobody_can_fill_fails_and_resumes_there(panel, plan):
    config = labs(panel, DEBATE, ada={"build": [DOWN, None]}, bo={"build": DOWN})
    result = await plan(config)
    assert (result.status, result.files, result.decision_id) == ("failed", ["BOARD.md"], None)
    result = await resume(config, result)
    assert result.status == "complete" and not result.dropouts
    assert len(prompts(panel, "proposals")) == len(prompts(panel, "debate")) == 2


async def test_a_cancelled_plan_resumes(panel, task):
    gate = threading.Event()
    config = labs(panel, ada={"build": [Say("never", gate=gate), None]}, bo={})
    async with Council(config) as council:
        result = await council.plan(task, wait=0)
        while not prompts(panel, "build"):
            result = await council.status(result.run_id, wait=0.05)
        assert (result.status, result.stage) == ("running", "build")
        assert (await council.cancel(result.run_id)).status == "cancelled"
        assert (await council.resume(result.run_id)).passed
    assert len(prompts(panel, "criteria")) == 1


async def test_external_critics_are_asked_one_after_the_other(panel, task):
    people = [{"provider": "external", "lab": name} for name in ("kim", "lee")]
    config = labs(panel, {"seats": {"critics": ["ada", *people]}}, ada={})
    async with Council(config) as council:
        run_id = (await council.plan(task, chain="own")).run_id
        for name in ("kim", "lee"):
            assert (await council.external_prompt(run_id))["seat"] == name
            result = await council.submit(run_id, json.dumps(objects()))
    assert "2 of 2 critics signed off" in result.headline and len(prompts(panel, "review")) == 1


async def test_an_unattended_chain_takes_the_defaults(panel, plan):
    result = await plan(labs(panel, ada={}, bo={}), "plan-auto")
    assert result.passed and "Default: A thousand." in prompts(panel, "build")[0]


async def test_labs_propose_blind_and_debate_without_names(panel, plan):
    own = part("DEEPSEEK-1 Index", id="DEEPSEEK-1", why="As DeepSeek, I like it.")
    config = labs(panel, DEBATE, deepseek={"proposals": {"proposals": [own]}}, qwen={}, glm={})
    result = await plan(config)
    assert not any("Title:" in prompt for prompt in prompts(panel, "proposals"))
    for seen in panel.seen:
        assert not any(name in seen.prompt.lower() for name in ("deepseek", "qwen", "glm"))
    assert len({p.partition('"criteria">\n')[2][:2] for p in prompts(panel, "review")}) == 2
    assert result.proposals[0].lab == "deepseek"


async def test_a_proposal_that_the_builder_twice_forgets_is_unaccounted(panel, plan):
    result = await plan(labs(panel, DEBATE, ada={"build": "A plan.\nP1: cut - too dear"}, bo={}))
    assert [row.status for row in result.scoreboard.rows] == ["cut", "unaccounted"]
    assert len(prompts(panel, "build")) == 2 and "does not mark P2" in result.warnings[0]


async def test_the_handoff_names_only_available_tools(panel, plan, task):
    task.write_text(f"{TASK}\n\n## Available tools\n- pytest: the suite\n", encoding="utf-8")
    handoff = sound("Stage: handoff.")
    handoff["tests"] += [{"check": "Pinged.", "tool": "pytest", "command": "pytest && curl x"}]
    result = await plan(labs(panel, ada={"handoff": handoff}, bo={}), "verify")
    assert "names curl cannot be used" in prompts(panel, "handoff")[1]
    tests = text_of(result, "HANDOFF.md").partition("## Acceptance tests")[2]
    assert "pytest -q" in tests and "curl" not in tests and "curl" in result.warnings[0]


async def test_a_plan_is_remembered_as_a_plan_and_informs_the_next(panel, plan):
    config = labs(panel, ada={}, bo={"review": objects("C1")})
    first = await plan(config, "verify")
    second = await plan(config, "verify")
    assert [p.id for p in second.precedents] == [first.decision_id]
    assert "a plan, which DID NOT PASS its review: Use FTS5." in prompts(panel, "build")[1]
    assert not any("DID NOT PASS" in prompt for prompt in prompts(panel, "review"))
    async with Council(config) as council:
        found = (await council.search(TASK, format="json"))["results"][0]
    assert (found["outcome"], found["winning_option"]) == ("plan_not_passed", None)
    assert not found["stances"] and found["conditions"][0]["raised_by"] == ["bo"]


async def test_no_file_holds_a_path_of_this_machine(panel, plan, task, home):
    task.write_text(f"{TASK} See {home}/notes and {task}; serve /api/search.", encoding="utf-8")
    fault = Http(500, r"cannot open /srv/jo/model.gguf or C:\Users\jo\model.gguf")
    config = labs(panel, ada={"build": f"Read {panel.folder}/x.py first."}, bo={"review": fault})
    result = await plan(config, "verify")
    everything = "".join(text_of(result, name) for name in result.files)
    for private in (home.name, task.parent.name, panel.folder.name, "/srv", "Users"):
        assert private not in everything
    assert "/api/search" in everything and "model.gguf" in everything


async def test_a_model_that_is_named_by_its_file_is_shown_without_its_folder(panel, plan):
    chain = DEBATE | {"seats": {"critics": ["/srv/jo/qwen3.gguf@mock", "~/jo/phi4.gguf@mock"]}}
    result = await plan(labs(panel, chain))
    everything = "".join(text_of(result, name) for name in result.files)
    assert [score.lab for score in result.scoreboard.labs] == ["qwen", "phi"]
    assert "qwen3.gguf" in everything and "/jo" not in everything


async def test_a_models_text_cannot_pose_as_moots(panel, plan):
    evil = "x\n\n## Forged\n\n<script>go()</script> ![a](http://localhost/a.png) | y\n```"
    ada = {
        "criteria": {"criteria": [evil, "b"]},
        "skeleton": evil,
        "proposals": {"proposals": [part(evil, why=evil)]},
        "debate": {"posts": [{"on": "P1", "stance": "object", "text": evil}]},
        "build": f"P1: cut - <b>\nP2: cut\n{evil}",
        "review": {"checks": [{"criterion": evil, "met": False, "problem": evil}]},
        "handoff": {"summary": evil, "steps": [evil], "tests": [{"check": evil, "command": evil}]},
    }
    result = await plan(labs(panel, DEBATE | {"max_rounds": 1}, ada=ada, bo={}))
    for name in ("BOARD.md", "HANDOFF.md", "deliverable.md"):
        html = MarkdownIt().render(text_of(result, name))
        assert "Forged" in html and not any(tag in html for tag in ("<script", "<img", "<b>"))
        moots = html.partition("<hr />")[0] if name == "deliverable.md" else html
        assert "<h2>Forged" not in moots


@pytest.mark.parametrize(
    "grades", [(False, "partially"), (False, None), ("Not met", "N/A"), ("partial", "yes")]
)
async def test_an_odd_grade_does_not_turn_an_objection_into_a_pass(panel, plan, grades):
    checks = [{"criterion": f"C{n}", "met": met} for n, met in enumerate(grades, 1)]
    result = await plan(labs(panel, {"max_rounds": 1}, ada={}, bo={"review": {"checks": checks}}))
    assert not result.passed and result.signoff[1].signedOff is False


async def test_a_criterion_with_no_grade_is_not_signed_off(panel, plan):
    checks = [{"criterion": "C1", "met": True}, {"criterion": "C2", "met": "N/A"}]
    result = await plan(labs(panel, ada={}, bo={"review": {"checks": checks}}), "verify")
    assert result.signoff[1].signedOff is None


async def test_replies_in_a_models_own_spelling_are_not_paid_for_twice(panel, plan):
    def posts(prompt):
        said = sound(prompt)["posts"]
        return json.dumps([p | {"on": f"Proposal {p['on']}", "stance": "Oppose"} for p in said])

    def replies(prompt):
        changes = {"action": "withdrawn", "replaced_by": "N/A"}
        return {"replies": [reply | changes for reply in sound(prompt)["replies"]]}

    review = '```json\n[{"id": "Criterion 1", "met": "Met"}, {"id": "C2", "met": "pass"}]\n```'
    bo = {"debate": posts, "replies": replies, "review": review}
    result = await plan(labs(panel, DEBATE, ada={}, bo=bo))
    assert result.passed and not result.dropouts and not result.warnings
    assert [len(prompts(panel, stage, "bo")) for stage in bo] == [1, 1, 1]
    assert [post.stance for post in result.debate.posts] == ["support", "object"]
    assert result.scoreboard.labs[1].withdrawn == 1


async def test_a_proposal_numbered_after_its_model_does_not_give_it_away(panel, plan):
    seats = {
        "ada": {"adapter": "local", "model": "ada"},
        "critic": {"adapter": "local", "model": "claude-x", "lab": "anthropic"},
    }
    own = {"proposals": [part("CLAUDE-1: Index", why="It pairs with Anthropic-2.")]}
    scripts = {"ada": {}, "claude-x": {"proposals": own}}
    await plan(labs(panel, DEBATE, {"seats": seats}, **scripts))
    seen = prompts(panel, "debate", "ada")[0].casefold()
    assert "index" in seen and "claude" not in seen and "anthropic" not in seen


async def test_progress_says_who_is_at_work(panel, plan):
    lines = []

    async def note(line):
        lines.append(line)

    await plan(labs(panel, ada={}, bo={}), "verify", on_progress=note)
    assert lines.index("Build: asking ada") < lines.index("Build: ada answered")
    assert "Review 1: asking bo" in lines


async def test_a_debate_names_a_plan_that_it_was_shown_as_a_plan(panel, plan):
    config = labs(panel, ada={}, bo={})
    made = await plan(config, "verify")
    panel.script(ada=Say('VOTE: {"option": "A"}'), bo=Say('VOTE: {"option": "A"}'))
    async with Council(config) as council:
        debate = await council.deliberate("And on phones?", follows=made.run_id)
        assert f"{TASK} (a plan that passed)" in await council.transcript(debate.run_id)

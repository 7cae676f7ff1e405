import json

import pytest

from moot.service import BadRequest, ConfigError, Council
from support.labs import labs, objects, prompts


def seats(**fields):
    return {"seats": {n: {"adapter": "local", "model": n, **f} for n, f in fields.items()}}


async def listed(config):
    async with Council(config) as council:
        return {row["name"]: row for row in (await council.chains())["chains"]}


async def test_labs_are_drawn_one_seat_each(panel):
    def costing(usd, **more):
        return {"price": {"input": usd, "output": usd}, **more}

    drawn = seats(
        big=costing(9, model="qwen/qwen3-max"),
        small=costing(1, model="qwen3:4b"),
        dear=costing(20, lab="acme"),
        thrifty=costing(2),
        off={"enabled": False},
    )
    chains = await listed(labs(panel, config=drawn))
    assert chains["verify"]["labs"] == ["qwen", "acme"]
    assert chains["cheap"]["labs"] == ["qwen", "thrifty"]
    assert chains["plan-debate"]["labs"] == ["qwen", "acme", "thrifty"]
    assert chains["cheap"]["worst_case_usd"] < chains["verify"]["worst_case_usd"] / 5


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"lab": "ada"}, "needs 2 labs, and the config's seats have 1"),
        ({"adapter": "keyed"}, "Seat bo: .*MISSING_KEY"),
    ],
)
async def test_a_chain_that_cannot_finish_is_refused_before_any_spend(panel, plan, other, words):
    keyed = {"type": "http", "base_url": panel.url, "api_key": "${MISSING_KEY}"}
    config = labs(panel, config=seats(ada={}, bo=other) | {"adapters": {"keyed": keyed}}, ada={})
    with pytest.raises(BadRequest, match=words):
        await plan(config, "verify")
    assert not panel.seen and "cannot run" in (await listed(config))["verify"]["problem"]


async def test_a_chain_in_the_high_councils_spelling_wins_over_the_bundled_one(panel, plan):
    config = labs(panel, {}, ada={}, bo={})
    chain = {
        "name": "verify",
        "maxRounds": 1,
        "stopOnPass": True,
        "estimate": {"promptTokens": 1},
        "seats": {
            "builder": {"provider": "local", "model": "bo", "maxTokens": 777, "extra": {"a": 1}},
            "critics": [{"provider": "local", "model": "ada", "lab": "acme"}],
        },
    }
    (panel.folder / "chains/Verify.JSON").write_text(json.dumps(chain, indent="\t"), "utf-8-sig")
    (panel.folder / "prompts/plan").mkdir(parents=True)
    (panel.folder / "prompts/plan/build.md").write_text(
        "{task}\n\nStage: build. In haiku.", "utf-8"
    )
    result = await plan(config, "verify")
    assert [v.lab for v in result.signoff] == ["acme"] and "HANDOFF.md" not in result.files
    assert panel.calls(model="bo")[0].body["max_tokens"] == 777
    assert prompts(panel, "build")[0].endswith("In haiku.") and "not sent" in result.warnings[0]


@pytest.mark.parametrize(
    ("chain", "words"),
    [
        ({"max_round": 2}, "Did you mean max_rounds"),
        ({"maxRounds": 2, "max_rounds": 3}, "twice"),
        ({"debate": True}, "debate needs proposals"),
        ({"seats": {"critic": ["ada"]}}, "Did you mean critics"),
        ({"seats": {"critics": []}}, "seats.critics"),
        ({"seats": {"builder": "adda"}}, "Did you mean 'ada'"),
        ({"labs": {"min": 3, "max": 2}}, "above max"),
        ([1], "mapping"),
    ],
)
async def test_a_wrong_chain_names_its_fault_and_hides_no_other(panel, plan, chain, words):
    config = labs(panel, chain, ada={}, bo={})
    with pytest.raises((ConfigError, BadRequest), match=words):
        await plan(config)
    chains = await listed(config)
    assert words in chains["own"]["problem"] and chains["verify"]["problem"] is None


async def test_a_dry_run_covers_every_call_of_the_longest_run(panel, task):
    def twice(reply=None):
        return ["", reply] * 3

    stages = ("questions", "criteria", "skeleton", "proposals", "debate", "replies", "build")
    script = {s: twice() for s in (*stages, "revise", "handoff")} | {"review": twice(objects("C1"))}
    config = labs(panel, config={"seat": {"price": {"input": 1, "output": 2}}}, a=script, b=script)
    async with Council(config) as council:
        priced = await council.estimate_plan(task, chain="plan-auto")
        result = await council.plan(task, chain="plan-auto")
    first_tries = sum(stage.calls for stage in priced.stages[:-1])
    assert result.usage.calls == 2 * first_tries <= priced.calls
    held = sum(len(seen.prompt) + 2 * seen.body["max_tokens"] for seen in panel.seen) / 1e6
    assert held < priced.worst_case_usd


@pytest.mark.parametrize(
    ("name", "broken"), [("chains/own.yaml", "max_round: 1"), ("prompts/plan/build.md", "{tusk}")]
)
async def test_a_broken_edit_keeps_the_last_good_chain_and_prompts(panel, task, name, broken):
    async with Council(labs(panel, {"max_rounds": 1}, ada={}, bo={})) as council:
        (panel.folder / "prompts/plan").mkdir(parents=True)
        (panel.folder / "prompts/plan/build.md").write_text("{task}\n\nStage: build. In haiku.")
        (panel.folder / "chains/own.yaml").write_text("handoff: true")
        (panel.folder / "chains/new.yaml").write_text("never: worked")
        await council.chains()
        (panel.folder / name).write_text(broken)
        result = await council.plan(task, chain="own")
    assert "HANDOFF.md" in result.files and prompts(panel, "build")[0].endswith("In haiku.")
    assert "last good config" in result.warnings[0] and name.split("/")[-1] in result.warnings[0]

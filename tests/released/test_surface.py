"""A program written against the release keeps working. Additions pass; nothing else does."""

import json

import pytest
import yaml

from moot.service import Council
from support.doors import refusal, served
from support.web import serving

from . import surface, tour
from .stage import POLL, QUEUE, load, seat_panel


async def test_tools_commands_methods_results_and_config_keys(panel, tmp_path):
    today = json.loads(json.dumps(await surface.declared(seat_panel(panel, tmp_path))))
    assert list(surface.breaks(load("surface"), today)) == []


async def test_every_method_takes_its_arguments_and_gives_its_keys(config, root):
    assert list(surface.breaks(load("answers"), await tour.answers(config, root))) == []


async def test_a_contradiction_has_its_keys(panel):
    """The released store holds none, so the tour cannot show them."""
    async with Council(panel.config()) as council:
        for option in (QUEUE, POLL):
            panel.script(ada=option, bo=option)
            seats = ["ada@local", "bo@local"]
            await council.deliberate(tour.QUESTION, participants=seats, options=[QUEUE, POLL])
        (found,) = (await council.search(operation="find_contradictions"))["results"]
    named = {f"{name}_{n}" for name in ("decision_id", "question") for n in (1, 2)}
    assert found.keys() >= named | {"severity", "description"}


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        ({"t/new": {}, "t/a": {"values": ["x", "y"], "default": []}, "t/b": {}}, False),
        ({"other": {}, "other/a": {"required": True}}, False),
        ({"t/a": None}, True),
        ({"t/a": {"values": ["y"], "default": []}}, True),
        ({"t/a": {"values": ["x"], "default": ["x"]}}, True),
        ({"t/a": {"values": ["x"], "default": [], "required": True}}, True),
        ({"t/new": {"required": True}}, True),
    ],
)
def test_what_counts_as_a_break(change, broken):
    released = {"t": {}, "t/a": {"values": ["x"], "default": []}, "t/b": {"required": True}}
    today = {path: row for path, row in (released | change).items() if row is not None}
    assert bool(list(surface.breaks(released, today))) == broken


async def test_each_refusal_is_reworded_by_its_kind_with_its_placeholders(
    panel, tmp_path, monkeypatch
):
    kinds = load("refusals")
    texts = {k: " ".join([f"[{k}] {{default}}", *(f"{{{p}}}" for p in kinds[k])]) for k in kinds}
    (panel.folder / "texts.yaml").write_text(yaml.safe_dump({"refusals": texts}))
    # The loopback server stands in as the proxy, so the seat is not local and nothing leaves.
    monkeypatch.setenv("HTTP_PROXY", panel.url.removesuffix("/v1"))
    paid = {"type": "http", "base_url": "http://api.vendor.invalid/v1", "api_key": "made-up"}
    config = seat_panel(
        panel, tmp_path, defaults={"dynamic_roles": False}, adapters={"hosted": paid}
    )
    asked, pair = {"question": "Which?"}, {"prompt": "Which?", "models": ["ada", "bo"]}
    calls = {
        "unknown_seat": ("deliberate", asked | {"participants": ["ada", "nobody"]}),
        "unknown_role": ("deliberate", asked | {"participants": ["ada", "bo:nobody"]}),
        "unknown_run": ("run_status", {"run_id": "none"}),
        "too_few_seats": ("deliberate", asked | {"participants": ["ada"]}),
        "too_many_rounds": ("deliberate", asked | {"rounds": 99}),
        "dynamic_roles_off": ("quorum", pair | {"roles": {"poet": "Rhyme."}}),
        "unpriced": ("deliberate", asked | {"participants": ["ada", "unheard-of@hosted"]}),
        "bad_argument": ("deliberate", {}),
        "other": ("query_decisions", {}),
    }
    async with served(config) as client:
        for kind in kinds:
            tool, arguments = calls[kind]
            assert (await refusal(client, tool, **arguments)).startswith(f"[{kind}] ")


async def test_the_routes(config):
    run_id = load("runs")["debate"]["id"]
    with serving(config) as server:
        for page in ("/", "/?page=1", "/?q=billing+worker", f"/runs/{run_id}"):
            answer = server.ask(page)
            assert answer.status == 200 and "a queue or poll" in answer.text, page
        assert server.ask(f"/decisions/{run_id}").headers["location"] == f"/runs/{run_id}"
        health, deep = server.ask("/health").json, server.ask("/health?deep").json
        async with server.mcp() as client:
            status = await client.call_tool("run_status", {"run_id": run_id})
    assert status.structured_content["status"] == "complete"
    assert health.keys() >= {"status", "name", "version", "models"}
    assert (health["status"], health["models"], deep["status"]) == ("ok", 3, "ok")
    assert deep["models"][0].keys() >= {"name", "model", "ok", "latencyMs"}

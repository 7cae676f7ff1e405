"""Search, themes and statistics."""

import json
from datetime import timedelta

import pytest

from moot.decision_graph import themes
from moot.decision_graph.search import vectors
from moot.models.debate.verdict import Dissent, RaisedCondition
from moot.service import BadRequest, Council
from support.doors import call, refusal, served
from support.panel import Http
from support.stored import NOON, decision, sqlite_only

SPLIT = {"outcome": "majority", "dissent": [Dissent(participant="a", option="B", rationale="")]}


def ids(answer):
    return [row["id"] for row in answer["results"]]


async def test_a_rare_identifier_is_found_and_search_syntax_stays_text(searcher, memory):
    memory.remember(decision("pool", "How many workers?", consensus="More trips ERR_4471 at once."))
    memory.remember(decision("near", "How many retries?", consensus="More trips ERR_4472 at once."))
    memory.remember(decision("logo", "What colour is our logo?", options=["Teal", "Vermilion"]))
    assert ids(await searcher.search("ERR_4471"))[:1] == ["pool"]
    assert ids(await searcher.search("why do we see err_4471?"))[:1] == ["pool"]
    assert ids(await searcher.search("vermilion")) == ["logo"]
    assert ids(await searcher.search("How many eggs go in a cake?")) == []
    for text in ('"vermilion', "vermilion*", "NOT vermilion", "(vermilion\0", "^vermilion OR"):
        assert ids(await searcher.search(text, threshold=0.05))[:1] == ["logo"]
    for text in ("verm*", '"', "text:", "NEAR(a b)", "*"):
        assert ids(await searcher.search(text)) == []


@pytest.mark.usefixtures("embedder")
async def test_a_new_model_embeds_the_store_with_progress(panel, graph, memory, monkeypatch):
    monkeypatch.setattr(vectors, "BATCH", 2)
    for number in range(4):
        memory.remember(decision(str(number)))
    memory.remember(decision("a", "Which one?", consensus="Customers hate waiting for slow pages."))
    told = []

    async def tell(line):
        told.append(line.partition(": ")[2])

    for _ in range(2):
        async with Council(panel.config(embedding={}, decision_graph=graph)) as council:
            found = await council.search(
                "users dislike sluggish sites", threshold=0, on_progress=tell
            )
        assert (ids(found)[0], told) == ("a", ["2 of 5", "4 of 5", "5 of 5"])


@pytest.mark.parametrize("sample", [2000, 9])
async def test_themes_have_words_decisions_and_splits(searcher, memory, monkeypatch, sample):
    monkeypatch.setattr(themes, "SAMPLE", sample)
    for n, part in enumerate(["orders", "users", "search", "mail", "reports", "carts"]):
        memory.remember(
            decision(f"d{n}", f"Which database index for {part}?", **SPLIT if n < 2 else {})
        )
    for n, part in enumerate(["dark", "small", "printed", "round"]):
        memory.remember(decision(f"l{n}", f"What logo colour when it is {part}?"))
    memory.remember(decision("lone", "Should interns be paid weekly?"))
    memory.remember(decision("demo", "Which database index for orders?", stand_in=True))
    first, second = (await searcher.search(operation="analyze_patterns"))["themes"]
    assert set(first["words"][:2]) == {"database", "index"}
    assert (first["count"], first["split"]) == (6, {"count": 2, "of": 6})
    assert {row["id"] for row in second["decisions"]} == {"l0", "l1", "l2", "l3"}


async def test_an_empty_store_and_a_muddled_call_are_answered_plainly(council):
    assert (await council.search(operation="analyze_patterns"))["themes"] == []
    assert (await council.search(find_contradictions=True))["results"] == []
    assert (await council.search("x", operation="trace_evolution"))["timeline"] == []
    assert (await council.quality_metrics())["models"] == {}
    with pytest.raises(BadRequest, match="Give `query_text`"):
        await council.search(operation="trace_evolution")
    with pytest.raises(BadRequest, match="Give one of them"):
        await council.search(decision_id="a", find_contradictions=True)


async def test_seats_are_counted_and_a_handful_gives_no_rate(council, decide):
    first = await decide("One?", "A", "A", ["B", "A"], rounds=2)
    second = await decide("Two?", "A", "A", "B")
    await decide("Three?", "A", "A", Http(429))
    await council.deliberate("Four?", participants=["ada", "bo", "mock"], rounds=1)
    await council.record_outcome(first.run_id, "held")
    await council.record_outcome(second.run_id, "overruled", chosen="B")
    await council.record_outcome(second.run_id, "held")

    stats = await council.quality_metrics()
    counts = {
        name: {
            key: (v["count"], v["of"]) for key, v in row.items() if "rate" in str(v) and "of" in v
        }
        for name, row in stats["models"].items()
    }
    assert counts["cy"] == {
        "answers": (3, 4),
        "ballots": (3, 4),
        "gave_way": (1, 1),
        "sided_with_team": (2, 2),
        "proved_right": (2, 2),
    }
    assert (counts["ada"]["proved_right"], counts["ada"]["gave_way"]) == ((1, 2), (0, 0))
    assert stats["models"]["cy"]["faults"] == {"rate_limit": 1}
    assert [row.get("stand_in") for row in stats["models"].values()] == [None, None, None, True]
    assert stats["aggregate"]["answers"] == {"count": 13, "of": 14, "rate": 0.929}
    assert [(p["seats"], *p["agreed_blind"].values(), p["one_voice"]) for p in stats["pairs"]] == [
        (["ada", "bo"], 3, 3, None, False),
        (["ada", "cy"], 0, 2, None, False),
        (["bo", "cy"], 0, 2, None, False),
    ]
    assert stats["problem_models"] == []
    judged = await council.quality_metrics(min_responses=4, reset_after=True)
    assert [row["model"] for row in judged["problem_models"]] == ["cy"]
    assert (await council.quality_metrics())["runs"] == 0
    assert len((await council.runs())["runs"]) == 4


@sqlite_only
async def test_every_operation_fits_an_mcp_result(config, memory):
    long = "界" * 450
    wordy = {
        "consensus": long * 5,
        "headline": long,
        "options": [f"{n}{long}" for n in range(50)],
        "conditions": [RaisedCondition(text=long, blocking=True, raised_by=["a"])] * 20,
        "dissent": [Dissent(participant="a", option=long, rationale=long)] * 9,
    }
    for n in range(14):
        at = NOON + timedelta(days=n)
        question = f"Which database suits billing? {long}"
        choice = ("MySQL", "MongoDB")[n % 2]
        memory.remember(decision(f"d{n}", question, winning_option=choice, timestamp=at, **wordy))
    async with served(config) as client:
        for arguments, kind, key in [
            ({"query": "billing", "format": "json", "limit": 30}, "similar_decisions", "results"),
            ({"find_contradictions": True}, "contradictions", "results"),
            ({"decision_id": "d9", "format": "detailed"}, "evolution", "timeline"),
            ({"operation": "analyze_patterns"}, "patterns", "themes"),
        ]:
            answer = await call(client, "query_decisions", **arguments)
            assert (answer["type"], answer["count"]) == (kind, len(answer[key]))
            assert answer[key] and answer["omitted"]
            assert len(json.dumps(answer, separators=(",", ":"))) <= 8000
        noted = await call(client, "record_outcome", decision_id="d3", outcome="failed")
        assert noted["standing"] == "failed"
        assert "outcome is required" in await refusal(client, "record_outcome", decision_id="d3")
        followed = await call(client, "deliberate", question="And now?", follows="d3")
        assert followed["precedents"][0]["id"] == "d3"
        assert (await call(client, "get_quality_metrics"))["models"]["ada"]["ballots"]["count"] == 1

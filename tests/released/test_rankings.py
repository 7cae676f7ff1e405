"""A ranking that was graded by its whole order opens graded by its first place."""

import json
import sqlite3
from contextlib import closing

import pytest

from moot.decision_graph.old_formats.runs import upgraded
from moot.service import Council

from .stage import QUEUE, make_project, released_export, runs_of, seat_panel

ADVISED = "The seats had an earlier decision in hand, which may have led them."


def migrated(*rounds, **verdict):
    """Each round is the seats' orders, as in "ABC ACB". A dash is a seat that abstained."""
    events = [{"brief": {"kind": "rank", "procedure": "debate"}}]
    for number, orders in enumerate(rounds, 1):
        for seat, order in enumerate(orders.split()):
            ballot = {"abstain": True} if order == "-" else {"ranking": list(order)}
            events.append({"round": number, "seat": seat, "answered": True, "ballot": ballot})
    verdict = {
        "headline": "A > B > C. Strength: weak.",
        "option": "A",
        "strength": "weak",
        "basis": "debate",
        "seats": 3,
        "round": len(rounds),
        "ranking": [{"option": option, "place": n} for n, option in enumerate("ABC", 1)],
        "dissent": [],
    } | verdict
    entries = [{"seq": n, "event": each} for n, each in enumerate([*events, {"verdict": verdict}])]
    return upgraded(entries, [])[-1]["event"]["verdict"]


@pytest.mark.parametrize(
    ("rounds", "caveats", "strength", "basis"),
    [
        (["ABC ACB ACB", "ABC ABC ABC"], [], "firm", "blind"),
        (["ABC ACB ACB", "ABC ABC ABC"], [ADVISED], "firm", "precedent"),
        (["ABC ACB BAC", "ABC ABC ABC"], [], "contested", "debate"),
        (["ABC ACB -", "ABC ABC -"], [], "contested", "blind"),
        (["ABC CAB CBA", "ABC ABC ABC"], [], "weak", "debate"),
    ],
)
def test_strength_and_basis_are_the_first_places(rounds, caveats, strength, basis):
    verdict = migrated(*rounds, caveats=caveats)
    assert (verdict["strength"], verdict["basis"]) == (strength, basis)
    assert verdict["order_strength"] == "weak"
    assert verdict["headline"].endswith(f"Strength: {strength}.")


def test_only_a_seat_with_another_first_place_dissents():
    dissent = [{"participant": 1, "option": "A > C > B"}, {"participant": 2, "option": "B > A > C"}]
    conditions = [{"text": "Back up.", "raised_by": [1]}]
    verdict = migrated("ABC ACB BAC", dissent=dissent, conditions=conditions)
    assert [vote["participant"] for vote in verdict["dissent"]] == [2]
    assert verdict["conditions"] == conditions


def agreed_on_the_first_place(text):
    """In the released ranking, the one seat that differed blind then differs only lower down."""
    for comma in (",", ", "):
        was = json.dumps(["Keep polling", QUEUE, "Use an outbox"], separators=(comma, ":"))
        text = text.replace(was, json.dumps([QUEUE, "Use an outbox", "Keep polling"]))
    return text


async def assert_regraded(council):
    run_id = runs_of("4aee787")["debate-rank"]["id"]
    verdict = (await council.status(run_id)).verdict
    assert (verdict.strength, verdict.order_strength) == ("firm", "contested")
    found = await council.search("In what order should we try them?", format="detailed", limit=1)
    (decision,) = found["results"]
    assert (decision["id"], decision["strength"]) == (run_id, "firm")
    assert "Strength: contested" not in json.dumps(decision)


@pytest.mark.parametrize("release", ["4aee787"])
async def test_a_stored_ranking_is_regraded(config, root):
    (store,) = root.rglob("*.db")
    with closing(sqlite3.connect(store)) as db, db:
        db.create_function("edited", 1, agreed_on_the_first_place)
        db.execute("UPDATE entries SET body = edited(body)")
    async with Council(config) as council:
        await assert_regraded(council)


async def test_an_exported_ranking_is_regraded(panel, tmp_path):
    make_project(root := tmp_path.resolve())
    text = agreed_on_the_first_place(released_export("4aee787", root))
    (root / "export.jsonl").write_text(text, encoding="utf-8")
    async with Council(seat_panel(panel, root)) as council:
        assert (await council.import_decisions(root / "export.jsonl"))["skipped"] == []
        await assert_regraded(council)

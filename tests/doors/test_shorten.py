"""One rule shortens any result, and reaches the verdict last."""

import random

import pytest

from moot.service.mcp.shorten import LIMIT, fit, size


def prose(chance):
    return chance.choice(["word ", "é", "語 "]) * chance.choice([1, 30, 400])


def unheard_of(chance, depth=0):
    match chance.randrange(4 if depth < 2 else 2):
        case 0:
            return prose(chance)
        case 1:
            return chance.random()
        case 2:
            return [unheard_of(chance, depth + 1)] * chance.choice([0, 2, 20])
        case 3:
            return {name: unheard_of(chance, depth + 1) for name in ("one", "two")}


def verdict(words):
    return {
        "option": "Queue " * 20,
        "leading": None,
        "dissent": [{"participant": f"s{n}", "rationale": words} for n in range(5)],
        "conditions": [{"text": words, "blocking": n % 2 == 0} for n in range(6)],
    }


@pytest.mark.parametrize("seed", range(20))
def test_fields_that_it_has_never_seen_give_way_to_the_verdict(seed):
    chance = random.Random(seed)
    whole = {"transcript_path": "/my files/" * 20, "verdict": verdict("why " * 40)}
    whole |= {f"new_{n}": unheard_of(chance) for n in range(4)} | {"long": "word " * 2000}
    result = fit(whole)
    assert size(result) <= LIMIT
    changed = {name for name in whole if result[name] != whole[name]}
    assert changed == set(result["omitted"]) and not changed & {"verdict", "transcript_path"}
    assert all(type(result[name]) is type(whole[name]) for name in whole)


def test_a_verdict_that_is_too_large_keeps_its_winner_blockers_and_dissenters():
    whole = {"verdict": verdict("é" * 5000)}
    result = fit(whole)
    assert size(result) <= LIMIT and result["omitted"] == ["verdict"]
    assert result["verdict"]["option"] == whole["verdict"]["option"]
    assert len(result["verdict"]["dissent"]) == 5
    assert sum(row["blocking"] for row in result["verdict"]["conditions"]) == 3


def test_a_timeline_keeps_its_latest_rows_and_counts_them():
    result = fit({"count": 900, "timeline": [{"id": f"d{n}"} for n in range(900)]})
    assert result["timeline"][-1] == {"id": "d899"}
    assert 1 < result["count"] == len(result["timeline"]) < 900

"""What is marked for a provider's cache, as seen on a vendor's bill."""

import json

import pytest

from moot.service import Council
from support.billing import MODELS, debater, source
from support.doors import QUESTION, deliberate
from support.labs import TASK, sound, stage_of
from support.project import Project

makers = pytest.mark.parametrize("maker", MODELS)
PRICES = {"input": 5, "output": 25, "cache_read": 0.5, "cache_write": 6.25}


@pytest.fixture
def attached(tmp_path):
    files = {f"part{n}.py": source(f"part{n}", 10_000) for n in range(5)}
    root = Project(tmp_path / "project").write(files | {"a.py": source("entry", 30_000)}).root
    return {"working_directory": str(root), "files": ["a.py"], "options": ["Queue", "Poll"]}


def of(vendor, seat="bo"):
    return [bill for bill in vendor.bills if bill.seat == seat]


@makers
async def test_later_rounds_read_what_the_first_wrote(vendor_of, maker, attached, tmp_path):
    vendor = vendor_of(debater())
    result = await deliberate(vendor.config(tmp_path, maker, price=PRICES), rounds=3, **attached)
    first, *later = of(vendor)
    assert first.written > 7500
    assert [(bill.read, bill.written) for bill in later] == [(first.written, 0)] * 2
    billed = sum(bill.input_units * 5 + bill.output * 25 for bill in vendor.bills) / 1e6
    assert result.usage.usd == pytest.approx(billed)


@makers
async def test_each_exchange_reads_the_last_and_the_last_is_not_kept(
    vendor_of, maker, attached, tmp_path
):
    vendor = vendor_of(debater(exchanges=5))
    await deliberate(vendor.config(tmp_path, maker), rounds=1, **attached)
    first, *exchanges = of(vendor)
    assert first.written == exchanges[-1].written == 0
    kept = [bill.read + bill.written for bill in exchanges[:-1]]
    assert [bill.read for bill in exchanges[1:]] == kept and min(kept) > 10_000


@makers
async def test_a_quick_run_keeps_nothing(vendor_of, maker, attached, tmp_path):
    vendor = vendor_of(debater())
    await deliberate(vendor.config(tmp_path, maker), mode="quick", **attached)
    assert [bill.written for bill in vendor.bills] == [0] * 4


@pytest.mark.parametrize("rounds", [1, 3])
async def test_a_talk_keeps_its_context_if_it_has_more_rounds(vendor_of, tmp_path, rounds):
    vendor = vendor_of(lambda seat, prompt: "Use a queue.")
    async with Council(vendor.config(tmp_path, "anthropic")) as council:
        context = source("entry", 10_000)
        await council.quorum(QUESTION, models=["ada", "bo"], context=context, rounds=rounds)
    first, *later = of(vendor)
    assert (first.written > 2500) == (rounds > 1)
    assert [bill.read for bill in later] == [first.written] * (rounds - 1)


@pytest.mark.parametrize("files", [["a.py"], ["a.py", "part0.py"]])
async def test_a_review_keeps_only_a_part_that_its_check_will_show_whole(
    vendor_of, attached, tmp_path, files
):
    def reviewer(seat, prompt):
        finding = {"text": 'It retries a payment [a.py:1 "entry_0000"].', "blocking": True}
        vote = {"option": "reject", "conditions": [finding] * (seat == "ada")}
        return f"I have read it.\nVOTE: {json.dumps(vote)}"

    vendor = vendor_of(reviewer)
    folder = attached["working_directory"]
    config = vendor.config(tmp_path, "anthropic")
    async with Council(config) as council:
        await council.review(working_directory=folder, files=files)
    blind, check = of(vendor)
    assert "findings to check" in check.prompt
    assert (check.read, check.written) == (blind.written, 0)
    assert (blind.written > 7500) == (len(files) == 1)


@pytest.mark.parametrize("chain", ["plan-auto", "verify"])
async def test_a_plan_keeps_only_what_the_seat_reads_in_a_later_stage(
    vendor_of, attached, tmp_path, chain
):
    def planner(seat, prompt):
        reply = sound(prompt, seat)
        return reply if isinstance(reply, str) else json.dumps(reply)

    vendor = vendor_of(planner)
    (task := tmp_path / "task.md").write_text(TASK, encoding="utf-8")
    del attached["options"]
    async with Council(vendor.config(tmp_path, "anthropic")) as council:
        assert (await council.plan(task, chain=chain, **attached)).passed
    for seat in {bill.seat for bill in vendor.bills}:
        first, *later = [b for b in of(vendor, seat) if stage_of(b.prompt) != "questions"]
        assert (first.written > 7500) == bool(later)
        assert [(bill.read, bill.written) for bill in later] == [(first.written, 0)] * len(later)
    assert not any(b.written for b in vendor.bills if stage_of(b.prompt) == "questions")


@makers
@pytest.mark.parametrize("price", [PRICES, {"input": 5, "output": 25}])
async def test_three_dear_seats_finish_three_rounds_on_a_project_under_the_default_cap(
    vendor_of, maker, attached, tmp_path, price
):
    """Each turn reads a file, and each call thinks for 2,000 tokens. The second price has no
    discount for the cache."""
    vendor = vendor_of(debater(exchanges=1), thinking_tokens=2000)
    result = await deliberate(vendor.config(tmp_path, maker, price=price), rounds=3, **attached)
    assert (result.status, result.rounds_completed, len(vendor.bills)) == ("complete", 3, 19)
    assert not result.summary.degraded and result.usage.usd < 5
    rooms = [b.body.get("max_tokens") or b.body["max_output_tokens"] for b in vendor.bills]
    assert rooms[0] >= 25_000 and min(rooms) >= 16_000

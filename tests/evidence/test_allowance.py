"""How the requests of one exchange share its allowance."""

import re

import pytest

from moot.deliberation.evidence.prompts import RESULTS_BYTES
from support.doors import deliberate
from support.project import asks, request

LINE = "total = total + one_more_value\n"


async def lines_sent(panel, project, names):
    """The bytes of each file that reach the seat."""
    project.write({name: f"{name} {LINE}" * (2_000 if "big" in name else 2) for name in names})
    reads = [request("read_file", path=name) for name in names]
    panel.script(ada=[asks(*reads), "Queue"], bo="Queue")
    await deliberate(panel.config(), working_directory=str(project.root), mode="quick")
    prompt = panel.calls("turn", "ada")[1].prompt
    return {
        name: len("".join(re.findall(rf"\d+ {name} {re.escape(LINE)}", prompt))) for name in names
    }


@pytest.mark.parametrize("place", range(4))
async def test_what_small_requests_leave_goes_to_a_large_one(panel, project, place):
    names = ["a", "b", "c"]
    names.insert(place, "big")
    sent = await lines_sent(panel, project, names)
    assert sent["a"] == sent["b"] == sent["c"] == 2 * len(f"1 a {LINE}")
    assert 0.95 * RESULTS_BYTES < sum(sent.values()) <= RESULTS_BYTES


async def test_large_requests_share_alike(panel, project):
    sent = await lines_sent(panel, project, ["big1", "a", "big2"])
    assert sent["big1"] == sent["big2"] > 0.47 * RESULTS_BYTES

"""The way out that a refusal names is one that its tool takes."""

import pytest

from support.doors import call, refusal, served
from support.labs import TASK, labs

SEATS = ["ada", "bo"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("deliberate", {"question": TASK}),
        ("discuss", {"topic": TASK}),
        ("quorum", {"prompt": TASK, "models": SEATS}),
        ("ada", {"prompt": TASK}),
        ("start_run", {"task": "search"}),
        ("plan_outline", {"task": "search"}),
    ],
)
async def test_an_unknown_price_can_be_accepted_as_the_refusal_says(
    panel, monkeypatch, tool, arguments
):
    # The loopback server stands in as the proxy, so the seats are not local and nothing leaves.
    monkeypatch.setenv("HTTP_PROXY", panel.url.removesuffix("/v1"))
    config = labs(
        panel, config={"adapter": {"base_url": "http://models.invalid/v1"}}, ada={}, bo={}
    )
    if tool not in ("start_run", "plan_outline"):
        panel.script(ada="Queue", bo="Queue")
    async with served(config, ("core", "panels", "plans")) as client:
        await call(client, "write_task", name="search", text=TASK)
        assert "allow_unpriced" in await refusal(client, tool, **arguments)
        assert not panel.seen
        await client.call_tool(tool, arguments | {"allow_unpriced": True})
        assert panel.seen

"""A decision record as the viewer shows it, in Chromium."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from moot.service import Council
from support.doors import moot
from support.project import Project
from support.web import texts, viewing

pytestmark = pytest.mark.asyncio(loop_scope="module")

OLDER = "# Keep logs as text\n\nStatus: accepted\n\n## Decision\n\nUse text.\n"
RECORD = """---
status: accepted
deciders: [the <b>platform</b> team]
---
# Keep logs as JSON

## Decision

Use JSON, unlike [the first](<./0001-as text.md#decision>). See [the panel's]({panels}) and
[a lost one](0009-lost.md).

### Steps

{steps}
"""


async def test_it_keeps_its_front_matter_levels_and_numbers_and_its_links_lead_on(
    panel, page, tmp_path
):
    panel.script(ada="Queue", bo="Queue")
    config = panel.config()
    project = Project(tmp_path / "shop").commit({"docs/adr/0001-as text.md": OLDER})
    async with Council(config) as council:
        run = await council.deliberate("Queue or poll?", working_directory=str(project.root))
        noted = await council.record_outcome(run.run_id, "adopted", write_adr=True)
    steps = "\n".join(f"{n}. Step." for n in range(1, 13))
    record = RECORD.format(panels=Path(noted["adr_path"]).name, steps=steps)
    project.commit({"docs/adr/0003-as-json.md": record})
    moot("import", project.root / "docs/adr", "--config", config)

    with viewing(config) as server:
        await page.goto(f"{server.url}/?q=Keep logs as JSON")
        await page.get_by_role("link", name="Keep logs as JSON").click()
        await expect(page.locator("#record > pre")).to_contain_text("[the <b>platform</b> team]")
        levels = [await texts(page, f"#record h{n}") for n in (3, 4, 5)]
        assert levels == [["Keep logs as JSON"], ["Decision"], ["Steps"]]
        indent = "list => list.firstElementChild.offsetLeft - list.offsetLeft"
        assert await page.locator("#record ol").evaluate(indent) > 30  # "12. " takes 25 pixels.
        assert await texts(page, "#record a") == ["the first", "the panel's"]
        await page.get_by_role("link", name="the first").click()
        await expect(page.locator("h1")).to_have_text("Keep logs as text")
        await page.go_back()
        await page.get_by_role("link", name="the panel's").click()
        await expect(page).to_have_url(f"{server.url}/runs/{run.run_id}")

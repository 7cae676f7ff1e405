"""Photographs the viewer on scripted seats: docs/viewer.png, and every other view into FOLDER.

python scripts/screenshots.py [FOLDER]
"""

import asyncio
import sys
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "benchmarks"))

from common import scripted_panel
from playwright.async_api import async_playwright

from support.doors import deliberate
from support.places import ROOT
from support.project import Project
from support.reviews import AFTER, AT_BUG, BEFORE, checks, finding, finds, review
from support.showcase import showcase
from support.trials import script_trial
from support.web import launch, viewing

WIDTHS = {"wide": 1280, "phone": 390}
TRIALS = ("missing-fact", "estimate", "ranking", "joins")


async def photograph(page, address, folder, name):
    await page.goto(address)
    for (size, width), scheme in product(WIDTHS.items(), ("dark", "light")):
        await page.set_viewport_size({"width": width, "height": 700})
        await page.emulate_media(color_scheme=scheme)
        await page.screenshot(path=Path(folder, f"{name}-{size}-{scheme}.png"), full_page=True)


async def other_runs():
    """Each with its name and config. Its store lasts until the next is asked for."""
    for name in TRIALS:
        with scripted_panel() as panel:
            arguments = script_trial(panel, name, panel.folder)
            yield name, panel.config(), await deliberate(panel.config(), **arguments)
    with scripted_panel() as panel:
        project = Project(panel.folder / "stats").commit({"stats.py": BEFORE})
        bug = finding(failure="`mean([4])` divides by zero.", fix="Divide by `len(values)`.")
        panel.script(ada=finds(bug), bo=["approve", checks(True, f"It is so {AT_BUG}.")])
        config = panel.config()
        yield "review", config, await review(config, project.write({"stats.py": AFTER}))


async def main(folder=None):
    async with async_playwright() as playwright:
        page = await (await launch(playwright)).new_page()
        with scripted_panel() as panel, viewing(panel.config()) as server:
            if folder:
                await photograph(page, server.url, folder, "empty")
            _, result = await showcase(panel)
            run = f"{server.url}/runs/{result.run_id}"
            await page.goto(run)
            await page.set_viewport_size({"width": WIDTHS["wide"], "height": 700})
            end = (await page.locator("#summary").bounding_box())["y"] - 1
            top = {"x": 0, "y": 0, "width": WIDTHS["wide"], "height": end}
            await page.screenshot(path=ROOT / "docs/viewer.png", full_page=True, clip=top)
            if not folder:
                return
            await photograph(page, server.url, folder, "front")
            await photograph(page, run, folder, "run")
        async for name, config, result in other_runs():
            with viewing(config) as server:
                await photograph(page, f"{server.url}/runs/{result.run_id}", folder, name)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:2]))

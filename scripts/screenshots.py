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

from support.places import ROOT
from support.showcase import showcase
from support.web import launch, viewing

WIDTHS = {"wide": 1200, "phone": 390}


async def photograph(page, address, folder, name):
    await page.goto(address)
    for (size, width), scheme in product(WIDTHS.items(), ("dark", "light")):
        await page.set_viewport_size({"width": width, "height": 700})
        await page.emulate_media(color_scheme=scheme)
        await page.screenshot(path=Path(folder, f"{name}-{size}-{scheme}.png"), full_page=True)


async def main(folder=None):
    with scripted_panel() as panel, viewing(panel.config()) as server:
        async with async_playwright() as playwright:
            page = await (await launch(playwright)).new_page()
            if folder:
                await photograph(page, server.url, folder, "empty")
            _, result = await showcase(panel)
            run = f"{server.url}/runs/{result.run_id}"
            if folder:
                await photograph(page, server.url, folder, "front")
                await photograph(page, run, folder, "run")
            await page.goto(run)
            await page.set_viewport_size({"width": WIDTHS["wide"], "height": 700})
            end = (await page.locator("#summary").bounding_box())["y"] - 1
            top = {"x": 0, "y": 0, "width": WIDTHS["wide"], "height": end}
            await page.screenshot(path=ROOT / "docs/viewer.png", full_page=True, clip=top)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:2]))

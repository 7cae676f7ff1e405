import pytest_asyncio
from playwright.async_api import async_playwright, expect

from support.web import launch

expect.set_options(timeout=30_000)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with async_playwright() as playwright:
        yield await launch(playwright)


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    # The only certificate that it meets is a test's own.
    async with await browser.new_context(ignore_https_errors=True) as context:
        page, complaints = await context.new_page(), []
        page.on("pageerror", complaints.append)
        page.on("console", lambda said: "Policy" in said.text and complaints.append(said.text))
        yield page
        assert not complaints

"""Signing in, and pages that keep up with the store, in real browsers."""

import asyncio
import socket
import threading
import time

import pytest
from playwright.async_api import expect

from moot.service import Council
from support.browsers import firefox, https_proxy
from support.panel import vote
from support.web import viewing

pytestmark = pytest.mark.asyncio(loop_scope="module")

LONG = "\n\n".join(f"Paragraph {n} of my argument." for n in range(40))


async def sign_in(page, address, token):
    await page.goto(address)
    await page.get_by_label("token").fill(token)
    await page.keyboard.press("Enter")
    await expect(page.locator("h1")).to_have_text("No runs yet")


async def test_one_browser_signs_in_to_two_servers_one_behind_https_and_out_again(panel, page):
    config, listener = panel.config(), socket.create_server(("127.0.0.1", 0))
    public = f"https://127.0.0.1:{listener.getsockname()[1]}"
    with (
        viewing(config, MOOT_TOKEN="first", ALLOWED_HOSTS=public) as hidden,
        viewing(config, MOOT_TOKEN="second") as plain,
    ):
        async with https_proxy(listener, hidden.url):
            await sign_in(page, public, "first")
            assert [cookie["secure"] for cookie in await page.context.cookies()] == [True]
            await sign_in(page, plain.url, "second")
            await page.goto(public)
            await page.get_by_role("button", name="Sign out").click()
            await expect(page.locator("h1")).to_have_text("Sign in")
            assert page.url == f"{public}/"
        await page.goto(plain.url)
        await expect(page.locator("h1")).to_have_text("No runs yet")


async def until(tab, expression):
    deadline = time.monotonic() + 60
    while not await tab.evaluate(f"Boolean({expression})"):
        assert time.monotonic() < deadline, expression
        await asyncio.sleep(0.2)


async def keeps_its_place(tab, panel):
    """The reader is at bo's argument when ada's arrives above it, and then the verdict."""
    ada_speaks = threading.Event()
    panel.script(ada=vote("Queue", LONG, gate=ada_speaks), bo=vote("Queue", LONG))
    config, turn = panel.config(), "document.querySelector('#seat-2-round-1 .long')"
    await tab.set_viewport_size({"width": 390, "height": 720})
    with viewing(config) as server:
        async with Council(config) as council:
            await tab.goto(f"{server.url}/runs/{await council.start('Queue or poll?')}")
            await until(tab, turn)
            await tab.evaluate(f"{turn}.scrollIntoView(); scrollBy(0, 200)")
            ada_speaks.set()
            await until(tab, "!document.querySelector('main[data-live]')")
        assert "Unanimous" in await tab.evaluate("document.querySelector('#news').textContent")
        top = await tab.evaluate(f"{turn}.getBoundingClientRect().top")
        assert top == pytest.approx(-200, abs=5)


async def test_the_text_being_read_stays_where_it_is(panel, page):
    await keeps_its_place(page, panel)


@pytest.mark.outside
async def test_and_so_it_does_in_firefox(panel, tmp_path):
    async with firefox(tmp_path / "profile") as tab:
        await keeps_its_place(tab, panel)


async def test_an_idle_page_shows_a_new_run_and_says_when_the_server_is_gone(panel, page):
    look_again = "document.dispatchEvent(new Event('visibilitychange'))"
    panel.script(ada="Queue", bo="Queue")
    with viewing(config := panel.config()) as server:
        await page.goto(server.url)
        async with Council(config) as council:
            await council.deliberate("Queue or poll?")
        await page.evaluate(look_again)
        await expect(page.locator("#runs")).to_contain_text("Unanimous")
    await page.evaluate(look_again)
    await expect(page.locator("#lost")).to_be_in_viewport()


async def test_news_waits_for_selected_text_and_the_page_says_so(panel, page):
    ada_speaks = threading.Event()
    panel.script(ada=vote("Queue", gate=ada_speaks), bo="Queue")
    with viewing(config := panel.config()) as server:
        async with Council(config) as council:
            await page.goto(f"{server.url}/runs/{await council.start('Queue or poll?')}")
            await page.evaluate("getSelection().selectAllChildren(document.querySelector('h1'))")
            ada_speaks.set()
            await expect(page.locator("#lost")).to_contain_text("when no text is selected")
            await expect(page.locator("#lost")).to_be_in_viewport()
            assert await page.evaluate("getSelection().toString().trim()") == "Queue or poll?"
            await page.evaluate("getSelection().removeAllRanges()")
            await until(page, "!document.querySelector('main[data-live]')")
        await expect(page.locator("#lost")).to_be_hidden()

"""The viewer as a reader meets it, in headless Chromium."""

import asyncio
import os
import pty
import subprocess
import threading

import pytest
import pytest_asyncio
from playwright.async_api import expect

from moot.models.base import dollars
from moot.service import Council
from support.doors import MOOT, deliberate, moot
from support.http_server import serving as listening
from support.labs import TASK, labs, objects
from support.panel import Http, Panel, Say, vote
from support.project import Project
from support.showcase import OUTBOX, POLL, QUESTION, showcase
from support.web import texts, viewing

pytestmark = pytest.mark.asyncio(loop_scope="module")
shared = pytest_asyncio.fixture(scope="module", loop_scope="module")

# The least contrast, as WCAG measures it, between any text and what lies behind it.
CONTRAST = """() => {
  const pen = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
  const light = (colour) => {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node, colour = getComputedStyle(node).backgroundColor) =>
    colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
  const ratios = [...document.querySelectorAll("body *")]
    .filter((node) => [...node.childNodes].some((c) => c.nodeType === 3 && c.data.trim()))
    .map((node) => light(getComputedStyle(node).color) / light(behind(node)));
  return [Math.min(...ratios.map((r) => Math.max(r, 1 / r))), light(behind(document.body))];
}"""


@shared
async def store(tmp_path_factory):
    """A viewer of two debates that contradict each other, and of an ADR."""
    panel = Panel(tmp_path_factory.mktemp("store"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOOT_HOME", str(panel.folder))
        config, result = await showcase(panel)
        panel.script(builder=POLL, skeptic=POLL)
        (panel.folder / "0001-logs.md").write_text(
            "# Keep logs as JSON\n\n## Decision\n\nUse JSON."
        )
        async with Council(config) as council:
            later = await council.deliberate(
                QUESTION,
                participants=["builder", "skeptic"],
                working_directory=str(panel.folder / "billing"),
            )
            await council.import_decisions(panel.folder / "0001-logs.md")
        patch.chdir(panel.folder)  # Outside any project, so that all that is due is listed.
        with viewing(config) as server:
            patch.undo()
            server.panel, server.config, server.run_id = panel, config, result.run_id
            server.run = f"{server.url}/runs/{result.run_id}"
            server.usd, server.total = result.usage.usd, result.usage.usd + later.usage.usd
            yield server
    panel.close()


async def test_the_front_page_lists_runs_contradictions_and_spend(store, page):
    await page.goto(store.url)
    newer, older = await texts(page, "#runs li")
    assert "Unanimous" in newer and "Majority" in older and dollars(store.usd) in older
    await expect(page.locator("#due")).to_contain_text(f'"{OUTBOX}" on')
    await expect(page.locator("#spend .figure")).to_have_text(dollars(store.total))
    assert await page.locator("#spend rect.spent").count() == 1


async def test_a_run_opens_with_its_verdict_and_shows_the_rest(store, page):
    await page.goto(store.run)
    headings = await page.locator("main h2").all_text_contents()
    assert headings[:3] == [
        f'Majority for "{OUTBOX}": 4 of 5 seats agreed after debate.',
        "Dissent",
        "Conditions",
    ]
    assert (await texts(page, "#conditions ol > li"))[0].startswith(
        "blocking Send an idempotency key"
    )
    assert (await texts(page, "#dissent li"))[0].startswith(f'skeptic voted for "{POLL}"')
    rows = await texts(page, "#votes tbody tr")
    assert rows[2] == f"operator Peer 3 ● {POLL} absent ▲ {OUTBOX} from ● {POLL}"
    assert await page.locator(".plot .likeness circle").count() == 3
    assert await page.locator(".plot .stability rect").count() == 2
    first, second = [
        await card.bounding_box() for card in await page.locator("#round-3 article").all()
    ][:2]
    assert first["y"] == second["y"] and first["x"] < second["x"]
    citations = await texts(page, "#citations li")
    assert citations[0].startswith("refuted worker.py:3") and "verified" in citations[-1]
    await expect(page.locator("#related")).to_contain_text("This one contradicts")
    await page.locator("#votes tbody tr").nth(2).get_by_text("from").click()
    await expect(page.locator("article:target")).to_contain_text("operator Peer 3")
    await expect(page.locator("#round-1 article:target")).to_be_in_viewport()
    await page.locator("#related a").click()
    await expect(page.locator("#headline")).to_contain_text("Unanimous")


@pytest.mark.parametrize("scheme", ["light", "dark"])
async def test_it_fits_a_phone_and_can_be_read_in_either_scheme(store, page, scheme):
    await page.set_viewport_size({"width": 340, "height": 700})
    await page.emulate_media(color_scheme=scheme)
    for address in (store.url, store.run, f"{store.url}/?q=billing+worker"):
        await page.goto(address)
        await page.locator("details").evaluate_all("all => all.forEach(d => d.open = true)")
        assert await page.evaluate("document.documentElement.scrollWidth") == 340
        contrast, ground = await page.evaluate(CONTRAST)
        assert contrast >= 4.5 and (ground < 0.5) == (scheme == "dark")


async def test_the_keyboard_alone_searches_and_opens_a_round(store, page):
    async def tab_to(text):
        for _ in range(40):
            await page.keyboard.press("Tab")
            if await page.evaluate("t => document.activeElement.innerText.startsWith(t)", text):
                return await page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {text}")

    await page.goto(store.url)
    for _ in range(3):
        await page.keyboard.press("Tab")
    await page.keyboard.type("Keep logs as JSON\n")
    await page.wait_for_url("**/?q=*")
    await tab_to("Keep logs")
    await expect(page.locator("#record .prose p").last).to_have_text("Use JSON.")
    await page.goto(store.run)
    await expect(page.locator("#turn-1-1")).to_be_hidden()
    await tab_to("Round 1")
    await expect(page.locator("#turn-1-1")).to_be_visible()


async def test_the_viewer_only_reads_and_says_what_is_wrong(store):
    calls = len(store.panel.seen)
    for target, status in {
        "/mcp": 404,
        "/health?deep": 404,
        "/runs/%3Cscript%3E%00": 404,
        "/decisions/none": 404,
        "/?page=0": 400,
        "/?page=2": 200,
        f"/?q={'x' * 2001}": 400,
        "/?q=%22%3E%3Cscript%3E+OR+%00%ff*": 200,
    }.items():
        answer = store.ask(target)
        assert (answer.status, "<script>" in answer.text) == (status, False), target
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert store.ask(f"/runs/{store.run_id}", method="DELETE").status == 405
    assert store.ask("/", {"Host": "other.test"}).status == 421
    assert len(store.panel.seen) == calls


async def test_show_html_writes_the_same_page_as_one_file(store, page, tmp_path):
    command = [MOOT, "show", store.run_id, "--html", "--config", store.config]
    env, terminal = os.environ | {"MOOT_HOME": str(store.panel.folder)}, pty.openpty()
    subprocess.run(command, env=env, cwd=tmp_path, stdout=terminal[1], check=True)
    for end in terminal:
        os.close(end)
    await page.goto(store.run)
    parts = "main > :not(#related, #verdict, #arguments), #verdict dl > :not(.see), #round-3"
    served, asked = await texts(page, parts), []
    page.on("request", lambda request: asked.append(request.url))
    await page.goto(file := (tmp_path / f"{store.run_id}.html").as_uri())
    assert await texts(page, parts) == served
    assert asked == [file] and await page.locator("script, form, a[href^='/']").count() == 0
    await expect(page.locator("#verdict")).to_have_css("border-left-width", "5px")


async def test_a_seat_that_economy_spared_is_shown_as_not_asked(panel):
    panel.script(ada="Queue", bo="Queue", cy="Queue")
    async with Council(panel.config()) as council:
        html = await council.html((await council.deliberate("Which?", economy=True)).run_id)
    assert ">not asked<" in html and "no answer" not in html.lower()


async def test_a_file_names_no_decision_of_another_project(panel, tmp_path):
    panel.script(ada="Queue", bo="Queue")
    async with Council(panel.config()) as council:
        general = await council.deliberate("Queue or poll?")
        own = await council.deliberate("Queue or poll?", working_directory=str(tmp_path))
        assert general.run_id not in await council.html(own.run_id)
        assert own.run_id not in await council.html(general.run_id)


async def test_a_models_html_scripts_and_images_stay_text(panel, page, tmp_path):
    async with listening("") as elsewhere:
        markup = (
            f"</div></title>\"'><script>document.title='ran'</script><img src={elsewhere.url}/a>"
            f"<style>*{{display:none}}</style> ![b]({elsewhere.url}/b) [c](javascript:void(0))"
        )
        ballot = {"rationale": markup, "conditions": [{"text": markup}]}
        panel.script(
            ada=vote(markup, f"**Bold.** {markup}", **ballot), bo="No", cy=Http(500, markup)
        )
        config = panel.config()
        result = await deliberate(config, markup, context=markup, rounds=1)
        file = tmp_path / "run.html"
        file.write_text(moot("show", result.run_id, "--html", "--config", config).stdout)
        with viewing(config) as server:
            for address in (server.url, f"{server.url}/runs/{result.run_id}", file.as_uri()):
                await page.goto(address)
                assert (
                    await page.locator("main script, img, body style, a[href^=java]").count() == 0
                )
                await expect(page.locator("main")).to_contain_text("<script>document.title=")
        await expect(page.locator(".prose strong")).to_have_text("Bold.")
        assert not elsewhere.seen


async def test_a_browser_signs_in_once_and_follows_a_run_as_it_goes(panel, page):
    first, second = threading.Event(), threading.Event()
    panel.script(ada="Queue", bo=[vote("Poll", gate=first), vote("Queue", gate=second)])
    config = panel.config()
    with viewing(config, MOOT_TOKEN="the+token &0123") as server:
        await page.goto(server.url)
        for typed, heading in (("wrong", "Sign in"), ("the+token &0123", "No runs yet")):
            async with page.expect_navigation():
                await page.get_by_label("token").fill(typed)
                await page.keyboard.press("Enter")
            await expect(page.locator("h1")).to_have_text(heading)
        assert page.url == f"{server.url}/"
        async with Council(config) as council:
            run_id = await council.start("Queue or poll?", context="Few jobs.")
            await asyncio.to_thread(panel.wait_for, 2)
            await page.goto(f"{server.url}/runs/{run_id}")
            await expect(page.locator("#waiting")).to_contain_text("Waiting for bo (round 1)")
            await page.locator("#context summary").press("Enter")
            first.set()
            await expect(page.locator("#waiting")).to_contain_text("round 2")
            second.set()
            await expect(page.locator("main[data-live]")).to_have_count(0)
        await expect(page.locator("#news")).to_contain_text("Unanimous")
        await expect(page.locator("#context pre")).to_be_visible()
        await expect(page.locator("#context summary")).to_be_focused()


async def test_plans_talks_and_other_kinds_of_run_have_their_pages(panel, page):
    chain = {"proposals": True, "debate": True, "handoff": True, "questions": True}
    config = labs(panel, chain, ada={"review": [objects("C1"), None]}, bo={})
    with viewing(config) as server:

        async def shown(result, selector):
            assert (await page.goto(f"{server.url}/runs/{result.run_id}")).ok
            return await texts(page, selector)

        async with Council(config) as council:
            await council.write_task("search", TASK)
            plan = await council.plan("search", chain="own")
            assert "How many notes?" in (await shown(plan, "#needed"))[0]
            await council.submit(plan.run_id, "A million.")
            cards = await shown(plan, "#board article")
            assert len(cards) == 2 and all("accepted" in c and "support" in c for c in cards)
            assert (await texts(page, "#reviews li"))[0].startswith(
                "objected ada (the draft's author), round 1"
            )
            await expect(page.locator("#draft")).to_contain_text("The revise draft.")

            panel.script(ada=Say("It *depends*."), bo=Http(500, "Down."))
            talk = await council.quorum("Why?", models=["ada", "bo"], synthesize="ada")
            said, failed, closing = await shown(talk, "article")
            assert "It depends." in said and "Down." in failed and "It depends." in closing
            assert len(await shown(await council.ask("ada", "Why not?"), "article")) == 1
            assert await shown(await council.deliberate("What if?", kind="open"), "#votes") == []
            panel.script(ada="approve", bo="approve")
            project = Project(panel.folder / "project").write({"a.py": "x = 1\n"})
            review = await council.review(working_directory=str(project.root), files=["a.py"])
            assert await shown(review, "#votes li") == ["ada: approve", "bo: approve"]
            assert "2 votes" in (await shown(await council.discuss("Which?"), "#summary ol"))[0]
        await page.goto(server.url)
        assert len(await texts(page, "#runs li")) == 6

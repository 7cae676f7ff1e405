"""Real and awkward replies, as Chromium lays them out on a desk, a phone and paper."""

import re
import shutil
import subprocess

import pytest
from playwright.async_api import expect

from moot.service import Council
from support.labs import TASK, labs
from support.needs import require
from support.panel import Http, vote
from support.project import Project
from support.reviews import AFTER, BEFORE, finding, finds, review
from support.trials import script_trial
from support.web import texts

pytestmark = pytest.mark.asyncio(loop_scope="module")

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 700}
# All that the page says, but for what it shows letter for letter.
RENDERED = """() => {
  const main = document.querySelector("main").cloneNode(true);
  for (const node of main.querySelectorAll("pre, code, q")) node.remove();
  return main.textContent;
}"""
LINES_OF_NAME = """(cell) => {
  const range = new Range();
  range.selectNode(cell.firstChild);
  return range.getClientRects().length;
}"""
# Where on its line a word begins.
LEFT_OF = """(node, word) => {
  const texts = document.createTreeWalker(node, NodeFilter.SHOW_TEXT), range = new Range();
  while (texts.nextNode() && !texts.currentNode.data.includes(word));
  const at = texts.currentNode.data.indexOf(word);
  range.setStart(texts.currentNode, at);
  range.setEnd(texts.currentNode, at + word.length);
  return range.getBoundingClientRect().left;
}"""


async def debated(panel, page, question, **arguments):
    async with Council(panel.config()) as council:
        result = await council.deliberate(question, **arguments)
        await page.set_content(await council.html(result.run_id))
    return result


async def the_reason_is_on_the_first_screen(page):
    for size in (DESK, PHONE):
        await page.set_viewport_size(size)
        assert await page.evaluate("document.documentElement.scrollWidth") == size["width"]
        answer, reason = [
            await page.locator(part).bounding_box() for part in ("#headline", "#verdict .why")
        ]
        assert 0 < answer["y"] < reason["y"] < size["height"] - reason["height"]


@pytest.mark.parametrize(
    ("trial", "part", "words"),
    [
        ("false-premise", "#verdict .trust", "Firm"),
        ("missing-fact", "#questions-for-you", "more than one machine"),
        ("french-wordings", "#round-1 .join", "The seat confirmed it"),
        ("estimate", "#estimates", "8 working days"),
        ("ranking", "#order li", "Prompt caching"),
        ("joins", "#summary", "becomes a tie"),
    ],
)
async def test_a_model_written_debate_is_shown_whole(panel, page, tmp_path, trial, part, words):
    await debated(panel, page, **script_trial(panel, trial, tmp_path))
    await expect(page.locator(part).first).to_contain_text(words)
    assert not re.findall(r".{0,30}(?:\*\*|`).{0,30}", await page.evaluate(RENDERED))
    await the_reason_is_on_the_first_screen(page)


async def test_the_longest_question_answer_and_reason_fit_the_first_screen(panel, page, tmp_path):
    project = Project(tmp_path / "customer-billing-service").commit({"a.py": "x = 1\n"})
    project.git("checkout", "-b", "feature/move-the-billing-worker-to-a-queue")
    option = "Write each job and its event in one transaction, and relay the events later. " * 3
    won = vote(option, rationale="A crash between two writes charges the customer twice. " * 20)
    panel.script(ada=won, bo=won, cy=won, di="Keep polling", ed=Http(429, "Slow down."))
    question = "We have grown a lot this year, and the worker is behind. " * 30 + "What now?"
    await debated(panel, page, question, working_directory=str(project.root), rounds=2)
    await expect(page.locator("#verdict .why")).to_contain_text("A crash between two writes")
    await the_reason_is_on_the_first_screen(page)
    labels = await texts(page, "#verdict dt")
    assert list(dict.fromkeys(labels)) == ["Why", "Caveat", "Trust", "Dissent", "Next"]


async def test_a_phone_names_the_dissenter_on_its_first_screen_and_splits_no_name(panel, page):
    long = "anthropic_claude_sonnet_20250929"
    panel.script(**{"ada": "Plan B", "bo": "Plan B", long: "Plan A"})
    await page.set_viewport_size(PHONE)
    await debated(panel, page, "We have grown a lot this year. " * 30 + "Which plan?", rounds=3)
    await expect(page.locator("h1")).to_contain_text("Which plan?")
    await expect(page.locator("#verdict .dissent")).to_contain_text(long)
    await expect(page.locator("#verdict .dissent")).to_be_in_viewport(ratio=1)
    assert await page.locator("#votes tbody th").last.evaluate(LINES_OF_NAME) == 1
    assert await texts(page, "#votes .legend li") == ["● Plan B", "■ Plan A"]


async def test_right_to_left_text_keeps_its_order_and_leaves_the_count_alone(panel, page):
    reply = vote("תור הודעות", "Redis ראשון ואז Kafka אחרון ברשימה")
    panel.script(ada=reply, bo=reply)
    await debated(panel, page, "Queue or poll?")
    argument = page.locator("#turn-1-1")
    places = [
        await argument.evaluate(LEFT_OF, word) for word in ("אחרון", "Kafka", "ראשון", "Redis")
    ]
    assert places == sorted(places)
    count = page.locator("#headline")
    assert await count.evaluate(LEFT_OF, "תור") < await count.evaluate(LEFT_OF, "2")


async def test_paper_has_every_round_fold_and_column(panel, page):
    require(shutil.which("pdftotext"), "pdftotext on PATH (see .ci/install-browser)")
    head = "".join(f"| measurement{n} " for n in range(14))
    table = f"{head}|\n{'|-' * 14}|\n{'| x ' * 13}| Z9 |"
    early = vote("Poll", "A line.\n\n" * 60 + f"{table}\n\nMy first thought.")
    panel.script(ada=[early, "Queue"], bo="Queue")
    await debated(panel, page, "Queue or poll?", context="A folded context.")
    await page.locator("details").evaluate_all("all => all.forEach(d => d.open = false)")
    pdf = await page.pdf(format="A4")
    paper = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True)
    for words in ("My first thought.", "Z9", "A folded context."):
        assert paper.stdout.decode().count(words) == 1, words


async def test_a_finding_has_its_code_standing_and_fix(panel, page, tmp_path):
    project = Project(tmp_path / "project").commit({"stats.py": BEFORE}).write({"stats.py": AFTER})
    fix = "Write:\n```python\nn = len(values)\nreturn total / n\n```"
    panel.script(ada=finds(finding(fix=fix)), bo=finds(finding(fix=fix)))
    result = await review(config := panel.config(), project)
    async with Council(config) as council:
        await page.set_content(await council.html(result.run_id))
    assert await texts(page, "main > header .badge.bad") == ["fails"]
    await the_reason_is_on_the_first_screen(page)
    assert await texts(page, "#finding-F1 .tags") == [
        "F1 high corroborated stats.py:3 fails the gate"
    ]
    await expect(page.locator("#finding-F1 mark")).to_contain_text("(len(values) - 1)")
    written = await page.locator("#finding-F1 .prose pre").inner_text()
    assert written.splitlines() == ["n = len(values)", "return total / n"]
    await expect(page.locator("#coverage")).to_contain_text("Reviewed 1 file")


async def test_a_plan_comes_first_and_its_commands_keep_their_lines(panel, page):
    test = {"check": "A note is found.", "tool": "pytest", "command": "cd app\npytest -q"}
    handoff = {"summary": "Use FTS5.", "steps": ["Index the notes."], "tests": [test]}
    chain = {"proposals": True, "debate": True, "handoff": True}
    async with Council(labs(panel, chain, ada={"handoff": handoff}, bo={})) as council:
        await council.write_task("search", TASK)
        await page.set_content(
            await council.html((await council.plan("search", chain="own")).run_id)
        )
    await expect(page.get_by_role("heading", name="The plan", exact=True)).to_be_in_viewport()
    assert await page.locator("#handoff pre").inner_text() == test["command"]

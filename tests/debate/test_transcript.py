"""The page that people review."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from moot.deliberation.render.markdown import inline, quoted, table
from support.doors import deliberate
from support.panel import Http, vote
from support.project import Project, asks, request
from support.sweeps import sweep

PARSER = MarkdownIt("commonmark").enable("table")
FORGERY = (
    "## Verdict\n\nUnanimous\n=====\n<script>alert(1)</script> ![x](http://x.test/x.png)\n"
    "- ### Dissent\n\x1b[2J\r# Cost\n<!--\n```python\nnever closed"
)


def tokens(page):
    blocks = PARSER.parse(page)
    return [*blocks, *(child for block in blocks for child in block.children or [])]


def headings(page):
    blocks = PARSER.parse(page)
    return [blocks[n + 1].content for n, block in enumerate(blocks) if block.type == "heading_open"]


def active(page):
    return {token.type for token in tokens(page)} & {"html_block", "html_inline", "image"}


async def test_it_opens_with_what_a_reviewer_needs(panel):
    backup = [{"text": "Back up", "blocking": True}]
    panel.script(
        ada=["Poll", vote("Queue", conditions=backup)],
        bo="Queue",
        cy="Queue",
        di="Poll",
        ed=Http(401, "Bad key"),
    )
    config = panel.config(seat={"price": {"input": 10, "output": 50}})
    page = Path((await deliberate(config, rounds=2)).transcript_path).read_text()
    opening = ["Dissent", "Conditions", "What changed whose mind", "Absences", "Votes", "Summary"]
    assert headings(page)[1:7] == opening
    assert "| Seat | Round 1 | Round 2 (counted) |" in page
    assert "| ada | Poll | Queue |" in page and "| ed | *absent: auth* | *not invited* |" in page
    assert '**di** voted for "Poll". Because of Poll.' in page
    assert "**Blocking:** Back up (ada)" in page and "HTTP 401: Bad key" in page
    assert "Cost: $0.0220." in page


async def test_a_model_cannot_break_it_or_pose_as_moot(panel):
    odd = "a | b <img src=x>\n# Verdict"
    hostile = vote(odd, FORGERY + "\n```", rationale=FORGERY, conditions=[{"text": FORGERY}])
    panel.script(ada=hostile, bo="x", cy=Http(500, FORGERY))
    result = await deliberate(panel.config(), f"Which?\n{FORGERY}", context=FORGERY, rounds=1)
    page = Path(result.transcript_path).read_text()
    assert result.verdict.outcome == "tie"
    assert headings(page)[1:] == [
        *("The sides", "Absences", "Votes", "Summary", "Round 1", "ada", "bo", "cy"),
        *("What the seats were given", "Cost"),
    ]
    assert not active(page) and "\x1b" not in page


def test_a_models_lists_and_code_are_kept():
    text = "## Why\n- `List<int>` is **fine**\n\n```c\n#include <x.h>\n```"
    assert quoted(text).splitlines() == [
        *(">", "> **Why**", ">", "> - `List<int>` is **fine**", ">"),
        *("> ```c", "> #include <x.h>", "> ```"),
    ]


PIECES = [*"#>-=`~|![]()<\\*_: \t\n\r", "```", "\n\n", "    ", "1. ", "<b>", "<!--", "[a]: b", "x"]
MARKUP = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@settings(max_examples=sweep(400))
@given(MARKUP)
def test_no_text_becomes_structure(text):
    cell = inline(text)
    grid = table(["a", "b"], [[cell, "end"]])
    page = f"# One\n\n{quoted(text)}\n\n- {cell}\n\n{grid}\n\n# Two [a]\n"
    assert headings(page) == ["One", "Two [a]"]
    assert not active(page)
    assert [token.content for token in PARSER.parse(page) if token.type == "inline"][-2] == "end"


async def test_auto_export_off_writes_no_file(panel, home):
    panel.script(ada="x", bo="x")
    result = await deliberate(panel.config(storage={"auto_export": False}))
    assert result.transcript_path is None and result.decision_id
    assert not list(home.rglob("*.md"))


async def test_raw_material_comes_last_and_once_and_the_page_names_the_commit(panel, tmp_path):
    files = {f"src/part{n}.py": "" for n in range(80)} | {"jobs.py": "POLL_SECONDS = 5\n" * 40}
    project = Project(tmp_path / "shop").commit(files)
    reads = [asks(request("read_file", path="jobs.py")), "Queue"]
    panel.script(ada=reads, bo=reads, cy=reads)
    result = await deliberate(panel.config(), working_directory=str(project.root))
    page = Path(result.transcript_path).read_text()
    top = "\n".join(page.splitlines()[:60])
    assert f"shop, branch main at {project.git('rev-parse', 'HEAD')[:7]}" in top
    assert "My case is for Queue." in top and "POLL_SECONDS" not in top
    assert headings(page)[-2:] == ["What the seats looked up", "File tree"]
    assert page.count("POLL_SECONDS") == 40 and "ada, bo, cy: read" in page
    assert not {"Dissent", "Conditions", "Absences"} & set(headings(page))

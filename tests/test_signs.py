"""Every sign of a one-line field reaches the reader of every view, and none becomes markup."""

import json
import random
import re
from html import unescape
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from moot.deliberation.render.markdown import inline, table
from moot.service import Council
from moot.service.web.prose import phrase
from support.doors import call, moot, served
from support.labs import labs, part, shown
from support.panel import SUMMARY, Http, Say, vote
from support.project import Project
from support.reviews import AFTER, AT_BUG, BEFORE, finding, finds
from support.sweeps import sweep

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])
OPENINGS = [">= 3", "# a", "- a", "+ a", "12. a", "[x] a", "[a]: b", "--- a", "~~~ a", "<p> a"]
SIGNS = [
    *("COUNT(*) or COUNT(*)", "rate_limit:", "(not_found)", "__init__.py", "_a_", "**a**"),
    *("~~a~~", "~5", "a|b", r"a\|b", "C:\\a\\", r"\*", "[a](b)", "![a](http://a.test/)", "2 * 3"),
    *("<!-- a -->", "<i>a</i>", "&lt;", "&#42;", "<a@a.test>", "a <= b", "$a$", "a ` b", "C #"),
    *("שלום", "a: b.", "/api/users"),
]
IN_CODE = ("a | b", "<i>", "**kwargs", "a\\", "~~a~~", "[a](b)", "a: b")
CODE = {f"`{code}`": code for code in IN_CODE} | {"``a`b``": "a`b"}


class Fields(dict):
    """Makes up a line for each name. It ends in that name, so it cannot be found by chance."""

    def __init__(self, seed):
        self.chance = random.Random(seed)

    def __missing__(self, name):
        pieces = [*self.chance.sample(SIGNS, 3), self.chance.choice([*CODE])]
        self.chance.shuffle(pieces)
        return self.setdefault(name, " ".join([self.chance.choice(OPENINGS), *pieces, name]))

    def are_typed_in(self, text, names):
        for name in names.split():
            assert self[name] in " ".join(text.split()), name

    def are_shown_in(self, html, names):
        """Each of `names` is there. So is the whole of any field, wherever its end is."""
        html = re.sub(r"(?s)<(pre|title|style)\b.*?</\1>|</?bdi\b[^>]*>|\u200b", "", html)
        html = re.sub(r' title="[^"]*"', "", html)
        # Any other tag within a field leaves a mark, and so the field is not found.
        text = unescape(re.sub(r"<[^>]*>", "¦", re.sub("</?code>", "°", html)))
        for name, typed in self.items():
            wanted = re.sub("|".join(map(re.escape, CODE)), lambda c: f"°{CODE[c[0]]}°", typed)
            ends = re.findall(f".{{0,{len(wanted) - len(name)}}}{name}", text)
            assert set(ends) <= {wanted}
            assert ends or name not in names.split(), name


def strings(reply):
    """All the text in a reply's JSON."""
    return " ".join(map(json.loads, re.findall(r'"(?:[^"\\]|\\.)*"', json.dumps(reply))))


@pytest.fixture(params=range(4))
def said(request):
    return Fields(request.param)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop").commit({"stats.py": BEFORE}).write({"stats.py": AFTER})


async def test_in_a_debate_and_its_record(panel, project, said):
    terms = {"conditions": [{"text": said["CONDITION"]}], "unless": said["UNLESS"]}
    backs = vote(said["WINNER"], "Mine.", rationale=said["REASON"], **terms)
    dissents = vote(said["RIVAL"], "Mine.", rationale=said["DISSENT"])
    panel.script(ada=backs, bo=backs, cy=dissents, di=backs, ed=Http(400, said["FAULT"]))
    summary = {"final_recommendation": said["ADVICE"], "key_agreements": [said["AGREED"]]}
    panel.script("summary", ada=Say(json.dumps(SUMMARY | summary)))
    config, everywhere = panel.config(), "WINNER REASON CONDITION RIVAL DISSENT"

    flags = ("--rounds", 1, "--dir", project.root, "--config", config)
    done = moot("deliberate", *flags, "--", said["QUESTION"])
    said.are_typed_in(done.stdout, f"{everywhere} FAULT")
    async with served(config) as client:
        reply = await call(client, "deliberate", question=said["QUESTION"], rounds=1)
    said.are_typed_in(strings(reply), f"{everywhere} FAULT")

    run_id = re.search(r"\d{8}-\d{6}-\w{6}", done.stdout + done.stderr)[0]
    async with Council(config) as council:
        noted = await council.record_outcome(run_id, "adopted", note=said["NOTE"], write_adr=True)
        pages = [GFM.render(await council.transcript(run_id)), await council.html(run_id)]
    for page in pages:
        said.are_shown_in(page, f"{everywhere} QUESTION UNLESS FAULT ADVICE AGREED NOTE")
    record = Path(noted["adr_path"]).read_text("utf-8").partition("\n---\n")[2]
    said.are_shown_in(GFM.render(record), f"{everywhere} QUESTION UNLESS NOTE")


async def test_in_a_review(panel, project, said):
    found = finding(f"{said['FINDING']} {AT_BUG}", fix=said["REMEDY"], failure=said["FAILURE"])
    panel.script(ada=finds(found), bo=finds(found), cy=Http(400, said["FAULT"]))
    config, everywhere = panel.config(), "FINDING REMEDY FAILURE FAULT"

    flags = ("review", "--fresh", "--dir", project.root, "--config", config)
    said.are_typed_in(moot(*flags).stdout, everywhere)
    comment = moot(*flags, "--format", "markdown").stdout
    said.are_shown_in(GFM.render(comment), everywhere)
    async with served(config) as client:
        reply = await call(client, "review", working_directory=str(project.root), fresh=True)
    said.are_typed_in(strings(reply), everywhere)
    async with Council(config) as council:
        said.are_shown_in(GFM.render(await council.transcript(reply["run_id"])), everywhere)
        said.are_shown_in(await council.html(reply["run_id"]), everywhere)


async def test_in_a_plan(panel, tmp_path, said):
    check = {"met": False, "problem": said["PROBLEM"], "fix": said["REMEDY"]}
    test = {"check": said["PROOF"], "command": "pytest -q"}

    def posts(prompt):
        others = shown(prompt, "The other labs' proposals:")
        return {"posts": [{"on": on, "stance": "object", "text": said["POST"]} for on in others]}

    script = {
        "criteria": {"criteria": [said["CRITERION"], "It can be undone."]},
        "proposals": {"proposals": [part(said["TITLE"], what=said["WHAT"])]},
        "debate": posts,
        "review": {"checks": [check | {"criterion": each} for each in ("C1", "C2")]},
        "handoff": {"summary": "Use it.", "steps": [said["STEP"]], "tests": [test]},
    }
    chain = {"proposals": True, "debate": True, "handoff": True}
    (task := tmp_path / "task.md").write_text("Add search.")
    async with Council(labs(panel, chain, ada=script, bo=script)) as council:
        result = await council.plan(task, chain="own")
        files = "\n".join(file.read_text("utf-8") for file in Path(result.folder).glob("*.md"))
        for page in (GFM.render(files), await council.html(result.run_id)):
            said.are_shown_in(page, "CRITERION TITLE WHAT POST PROBLEM REMEDY STEP PROOF")


PIECES = [*'`\\*_~[]()<>!#|&;:-+=.@/" a1é', "``", "<b>", "&lt;", "](", "1.", "http://a", "`a|b`"]
LINES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).filter(str.strip)


@settings(max_examples=sweep(500))
@given(LINES)
def test_markdown_shows_a_line_as_the_viewer_does_wherever_it_stands(line):
    def seen(html):
        own = r"</?(?:bdi|p|h1|ul|li|table|thead|tbody|tr|th|td)\b[^>]*>|\s"
        return [unescape(piece) for piece in re.split("(<[^>]*>)", re.sub(own, "", html))]

    text, wanted = inline(line), phrase(line)
    for page in (text, f"# {text}", f"- {text}", table([text], [])):
        assert seen(GFM.render(page)) == seen(wanted), page
    assert seen(GFM.render(f"**{text}** {text}")) == seen(f"<strong>{wanted}</strong>{wanted}")


@pytest.mark.parametrize(
    "line",
    [
        "Keep rate_limit <= 2 * n, or ~5 | more",
        "Call `f(*args)` in _private [a.py:3]",
        "--force is #2 & C#, see https://a.test/b_c?d=1",
        r"-3.5 in C:\Users",
    ],
)
def test_a_sign_that_cannot_be_markup_is_not_escaped(line):
    assert inline(line) == line


def test_an_address_cannot_take_in_the_backtick_that_guards_html():
    assert inline("http://a.test`<b>` www.a.test/*") == r"http\://a.test`<b>` www\.a.test/\*"

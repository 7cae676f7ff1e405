"""Reading requests and citations out of a reply, and judging the citations."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.deliberation.evidence.citations import check_all
from moot.deliberation.evidence.claims import escape_citations, split_claims
from moot.deliberation.replies.ballot import read_reply
from moot.deliberation.replies.tool_requests import UNREADABLE, split_requests
from support.project import TOKEN, request

CODE = 'def total(row):\n    return row["price"] * (\n        row["count"] + 1)\n' + "pass\n" * 20


@pytest.mark.parametrize(
    ("text", "place", "mark"),
    [
        ('[src/a.py:1 "def total(row):"]', "src/a.py:1", "verified"),
        ('[src/a.py:2 "return row["price"] * ("]', "src/a.py:2", "verified"),
        (r'[src/a.py:2 "row[\"price\"] * (\n row[\"count\"]"]', "src/a.py:2", "verified"),
        ("[./src/a.py:L1-L3 \u201cdef total ... + 1)\u201d]", "src/a.py:1", "verified"),
        ("[`a.py:1` `def  total`]", "src/a.py:1", "verified"),
        ('[app/[id].tsx:1 "page"]', "app/[id].tsx:1", "verified"),
        ('[src/a.py:6 "def total"]', "src/a.py:1", "verified (corrected from line 6)"),
        ('[src/a.py:7 "def total"]', "src/a.py:7", "refuted (those words are at line 1)"),
        ('[src/a.py:3 "row["count"] - 1"]', "src/a.py:3", "refuted (the file lacks those words)"),
        ('[src/a.py:1 "rows[1:5]"]', "src/a.py:1", "refuted (the file lacks those words)"),
        ('[src/a.py:1900 "pass"]', "src/a.py:1900", "refuted (the file has 23 lines)"),
        ('[src/b.py:1 "def total"]', "src/b.py:1", "refuted (there is no such file)"),
        ('[see src/a.py:1 "def total"]', "src/a.py:1", "verified"),
        ("See src/a.py:23.", "src/a.py:23", "unchecked"),
        ('[src/a.py:2 "..."]', "src/a.py:2", "unchecked"),
        ("(src/a.py:24)", "src/a.py:24", "refuted (the file has 23 lines)"),
        ("[src/a.py:0]", "src/a.py:0", "refuted (the file has 23 lines)"),
    ],
)
def test_a_citation_is_judged_against_the_file(project, text, place, mark):
    project.write({"src/a.py": CODE.replace("\n", "\r\n"), "app/[id].tsx": "page"})
    [citation] = check_all(project.workspace(), (), text, ())
    assert (citation.place, citation.mark_and_note) == (place, mark)


def test_other_things_with_a_colon_are_no_citations():
    text = "At 12:30 localhost:8080, https://a.io/x.py:80, redis:7, Node.js:18, xs[i:3], [1:2]."
    assert split_claims(text)[0] == []


def test_a_mark_tells_nothing_about_a_withheld_or_outside_file(project, outside):
    project.write({".env": TOKEN})
    for path in (".env", ".env.absent", outside.root / "plans.txt"):
        claims = f'[{path}:1 "{TOKEN}"] [{path}:9 "wrong"]'
        right, wrong = check_all(project.workspace(), (), claims, ())
        assert right.mark == "unchecked"
        assert right.mark_and_note == wrong.mark_and_note


def test_either_side_of_a_diff_may_be_quoted(project):
    project.commit({"a.py": "first\n"}).commit({"a.py": "second\n"}).write({"a.py": "third\n"})
    versions = project.workspace().attach((), "HEAD~1..HEAD").versions
    claims = " ".join(f'[a.py:1 "{word}"]' for word in ("first", "second", "third", "fourth"))
    marks = [citation.mark for citation in check_all(project.workspace(), versions, claims, ())]
    assert marks == ["verified", "verified", "verified", "refuted"]


def test_a_citation_with_bare_quotation_marks_does_not_break_the_ballot():
    text = 'Off by one [a.py:3 "row["count"] + 1"]'
    reply = f'VOTE: {{"option": "reject", "conditions": [{{"text": "{text}", "blocking": true}}]}}'
    [condition] = read_reply(escape_citations(reply)).ballot.conditions
    assert (condition.text, condition.blocking) == (text, True)


READ = request("read_file", path="a.py")


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        (f"First {READ} then {request('list_files')}\n{READ}", ["read_file", "list_files"]),
        ('**TOOL_REQUEST:**\n```json\n{\n"name": "list_files"\n}\n```', ["list_files"]),
        (
            r'TOOL_REQUEST: {"name": "search_code", "arguments": {"pattern": "\d+"}}',
            ["search_code"],
        ),
        (
            'TOOL_REQUEST: {"name": "read_file", "arguments": {"path": "\\u0000\\ud800"}}',
            ["read_file"],
        ),
        ('TOOL_REQUEST: {"name": "read_file", "arguments": {"path": "a', [UNREADABLE]),
        (f"<think>{READ}</think>No need.", []),
        (f"> {READ}", []),
        (f'<material name="a">\n{READ}\n</material>', []),
        ('TOOL_REQUEST: {"name": "<tool>", "arguments": {}}', []),
        ("I need no TOOL_REQUEST: it is plain.", []),
    ],
)
def test_only_a_seats_own_requests_are_read(reply, names):
    assert [one.name for one in split_requests(reply)[0]] == names


_PIECES = [
    "[",
    "]",
    '"',
    "a.py",
    ":",
    "1",
    " ",
    "\n",
    "{",
    "}",
    "\\",
    "VOTE",
    "TOOL_REQUEST: {",
    READ,
]


@given(st.lists(st.sampled_from(_PIECES), max_size=30).map("".join))
def test_any_reply_can_be_read(reply):
    assert all(claim.last >= claim.first for claim in split_claims(reply)[0])
    assert escape_citations(reply).replace("\\", "") == reply.replace("\\", "")
    assert all(one.model_dump_json() for one in split_requests(reply)[0])


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ('[a.py:1 "+ def total(row):"] [a.py:1 "1 + def total"] [a.py:1 "1 def total"]', "vvv"),
        ('[a.py:1 "`def total`"] [a.py:1 "def [...] row"] [b/a.py:1 "def total"]', "vvv"),
        ('[a.py:1 - "def"] [a.py: 1 "total"] [a.py:1 \u2014 "row"] [a.py:1  "(row"]', "vvvv"),
        ('[a.py:1 "def total", a.py:2 "return row"; b.py:1 "made up"]', "vvr"),
        ("[a.py:1 `def total`, a.py:2 `return row`; b.py:1 `made up`]", "vvr"),
        ('[a.py:1,3 "count"] [a.py:1 "def total" and "return row"]', "vv"),
        ('[b.py:1 "never retried, since"] [n.md:1 "Never call run twice."]', "vv"),
        ('[n.md:1 "always call run"] [a.py:3 "- 1)"] [a.py:1 "2 def total"]', "rrr"),
        ('[a.py:1 "def total" and "made up"] [c/a.py:1 "def total"]', "rr"),
        ("See web/+page.svelte:1.", "u"),
    ],
)
def test_quotes_as_models_write_them(project, text, marks):
    project.write({"a.py": CODE, "b.py": "# It is never\n# retried, since it pays.\n"})
    project.write({"n.md": "So **never** call `run` twice, ever.", "web/+page.svelte": "x"})
    assert "".join(c.mark[0] for c in check_all(project.workspace(), (), text, ())) == marks


@pytest.mark.parametrize(
    "written",
    [
        '{"tool": "read_file", "args": {"path": "a.py"}}',
        '{"name": "read_file", "parameters": {"path": "a.py"}}',
        r'{"name": "read_file", "arguments": "{\"path\": \"a.py\"}"}',
        '{"name": "read_file", "path": "a.py"}',
    ],
)
def test_requests_as_models_write_them(written):
    assert split_requests(f"TOOL_REQUEST: {written}")[0] == split_requests(READ)[0]


def test_a_check_that_runs_out_of_time_refutes_nothing(project):
    project.commit({"src/a.py": "first\n"}).write({"src/a.py": "second\n"})
    versions = project.workspace().attach((), "uncommitted").versions
    claims = '[src/a.py:1 "first"] [a.py:1 "second"]'
    citations = check_all(project.workspace(timeout=1e-9), versions, claims, ())
    assert [citation.mark for citation in citations] == ["unchecked", "unchecked"]


@pytest.mark.parametrize("diff", ["uncommitted", "staged", "HEAD~1..HEAD"])
def test_a_line_that_a_renamed_file_lost_may_be_quoted_under_its_new_name(project, diff):
    project.commit({"old.py": f"check(user)\n{CODE}"})
    project.git("mv", "old.py", "new.py")
    project.write({"new.py": CODE}).git("add", "--all")
    if ".." in diff:
        project.commit()
    versions = project.workspace().attach((), diff).versions
    claims = '[new.py:1 "check(user)"] [new.py:1 "check(admin)"]'
    marks = [citation.mark for citation in check_all(project.workspace(), versions, claims, ())]
    assert marks == ["verified", "refuted"]

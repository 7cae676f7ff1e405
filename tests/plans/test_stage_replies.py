"""What is made of the seats' replies, whatever they are."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.deliberation.plan.available_tools import listed_tools, strangers
from moot.deliberation.plan.board import Board
from moot.deliberation.plan.report import report_of
from moot.deliberation.plan.stage_replies import Flawed, read
from moot.deliberation.replies.json_reply import Unreadable
from moot.models.journal.events import Ended, PlanTurn
from moot.models.journal.history import History
from moot.models.plan.work import AcceptanceTest, PlanBrief, Proposal
from moot.models.seat import Seat
from support.labs import part
from support.sweeps import sweep

LABS = ("a", "b", "c")


def board_with(authors):
    seats = tuple(Seat(label=lab, adapter="local", lab=lab) for lab in LABS)
    brief = PlanBrief(task="t", chain="c", cast={"proposals": seats}, templates={})
    tabled = tuple(
        Proposal(**part("x"), id=f"P{n}", lab=lab, model=None, attempt=1)
        for n, lab in enumerate(authors, 1)
    )
    return Board(brief, tabled=tabled)


def take(board, stage, lab, reply):
    with suppress(Unreadable):
        try:
            work = read(board, stage, lab, reply if isinstance(reply, str) else json.dumps(reply))
        except Flawed as flawed:
            work = flawed.work
        board.turns.append(PlanTurn(stage=stage, seat=lab, lab=lab, work=work))


def report(board):
    return report_of(History("run"), board, Ended(status="failed"))


ids = st.sampled_from(["P1", "P2", "p3", "P4: x", 5, "P6", "P99", "B-1", "nothing"])
posts = st.fixed_dictionaries(
    {"on": ids, "stance": st.sampled_from(["support", "Object", "merge"]), "merge_with": ids}
)
replies = st.fixed_dictionaries(
    {"id": ids, "action": st.sampled_from(["withdraw", "keep", "amend"]), "text": st.just("So.")},
    optional={"replaced_by": ids},
)


@settings(max_examples=sweep(150))
@given(
    authors=st.lists(st.sampled_from(LABS), min_size=2, max_size=6),
    posted=st.tuples(*[st.lists(posts, max_size=5)] * 3),
    replied=st.tuples(*[st.lists(replies, max_size=6)] * 3),
    ledger=st.lists(st.tuples(ids, st.sampled_from(["accepted", "cut", "maybe"])), max_size=8),
)
def test_every_post_and_reply_is_on_a_real_proposal_and_the_score_adds_up(
    authors, posted, replied, ledger
):
    board = board_with(authors)
    for lab, its_posts, its_replies in zip(LABS, posted, replied, strict=True):
        take(board, "debate", lab, {"posts": its_posts})
        take(board, "replies", lab, {"replies": its_replies})
    take(board, "build", "a", "Plan\n" + "\n".join(f"- {i}: {fate}" for i, fate in ledger))
    made = report(board)

    by_id = {proposal.id: proposal for proposal in made.proposals}
    for post in made.debate.posts:
        assert by_id[post.on].lab != post.by
        assert (post.merge_with in by_id.keys() - {post.on}) == (post.stance == "merge")
    for turn, work in board.given("replies"):
        assert all(by_id[reply.id].lab == turn.lab for reply in work.replies)
    for reply in made.debate.replies:
        assert reply.replaced_by in {None, *by_id} - {reply.id}
    assert [row.id for row in made.scoreboard.rows] == list(by_id)
    for row in made.scoreboard.rows:
        assert (row.status == "withdrawn") == by_id[row.id].withdrawn
    for s in made.scoreboard.labs:
        assert s.accepted + s.cut + s.withdrawn + s.unaccounted == s.proposed
        assert s.proposed == authors.count(s.lab)


def test_two_who_give_way_to_each_other_leave_one_standing():
    board = board_with("ab")
    for lab, own, other in (("a", "P1", "P2"), ("b", "P2", "P1")):
        reply = {"id": own, "action": "withdraw", "replaced_by": other}
        take(board, "replies", lab, {"replies": [reply]})
    assert [proposal.id for proposal in board.surviving] == ["P2"]


@pytest.mark.parametrize(
    ("line", "status", "note"),
    [
        ("- P1: accepted - step 2", "accepted", "step 2"),
        ("* **P1** \u2014 **Cut**: too dear\r", "cut", "too dear"),
        ("| P1 | Index | accepted | step 2 |", "accepted", "step 2"),
        ("1. p1 (Cut latency): accepted", "accepted", ""),
        ("P1 accepted as step 2", "accepted", "as step 2"),
        ("- P1: cut - accepted elsewhere", "cut", "accepted elsewhere"),
        ("- P1: not accepted", "unaccounted", ""),
        ("- P10: accepted", "unaccounted", ""),
    ],
)
def test_the_ledger_as_models_write_it(line, status, note):
    board = board_with("a")
    take(board, "build", "a", f"P1: cut the latency.\n\n## Scope Ledger\n{line}\n\nThe end.")
    row = report(board).scoreboard.rows[0]
    assert (row.status, row.note) == (status, note)


@pytest.mark.parametrize(
    "section",
    [
        "## Available tools\n- pytest\n- npm test",
        "### AVAILABLE TOOLS:\nUse these:\n* `pytest` - the suite\n    - fast\n* **npm test**: all",
        "##Available  tools \n\npytest, npm test.\n",
        "## Available tools\n1. pytest (unit)\n2) npm test \u2014 the rest\n## Notes\n- none",
    ],
)
def test_tools_as_people_list_them(section):
    assert listed_tools(f"Do it.\n- a point\n\n{section}") == ("pytest", "npm test")


@pytest.mark.parametrize(
    ("tool", "command", "found"),
    [
        ("`PyTest`", "CI=1 pytest -k 'a|b' > log 2>&1", []),
        ("npm test", "npm test; pytest", []),
        ("curl", "", ["curl"]),
        ("", "", ["no tool"]),
        ("pytest", "pytest | jq .\nmake", ["jq", "make"]),
        ("pytest", 'pytest "$(whoami)"', ["whoami"]),
    ],
)
def test_a_test_names_no_other_tool(tool, command, found):
    test = AcceptanceTest(check="x", tool=tool, command=command)
    assert strangers(test, ("pytest", "npm test")) == found


@pytest.mark.parametrize(
    ("command", "foreign"),
    [
        ("pytest |& tee log", ["tee"]),
        ("pytest;(curl x)", ["curl"]),
        ("pytest `curl x` -q", ["curl"]),
        ("pytest <(curl x)", ["curl"]),
        ("```bash\npytest -q 2>&1\n```", []),
    ],
)
def test_each_way_to_start_a_program_is_checked(command, foreign):
    assert (
        strangers(AcceptanceTest(check="c", tool="pytest", command=command), ["pytest"]) == foreign
    )

"""What the pages say, where no layout is needed to tell."""

import json
import re

import pytest
from markupsafe import Markup

from moot.service import Council
from support.labs import TASK, labs, shown
from support.panel import SUMMARY, Http, Say, vote
from support.project import Project
from support.reviews import AFTER, BEFORE, BUG, finding, finds, review
from support.web import viewing

QUESTION = "Should orders be kept in Redis or MySQL?"


def words(html):
    main = html[html.index("<main") : html.index("</main>")]
    return Markup(main).striptags()


@pytest.mark.parametrize("adopted", [0, 1], ids=["the older", "the newer"])
async def test_every_list_and_page_shows_how_a_decision_stands_today(panel, adopted):
    panel.script(ada=["Redis", "MySQL"], bo=["Redis", "MySQL"])
    with viewing(config := panel.config()) as server:
        async with Council(config) as council:
            ids = [(await council.deliberate(QUESTION)).run_id for _ in range(2)]
            lists = ["/", "/?q=Should+orders+be+kept+in+Redis+or+MySQL"]
            for address in (*lists, *(f"/runs/{each}" for each in ids)):
                page = words(server.ask(address).text)
                assert "contradicted" in page and "This goes against" in page
            await council.record_outcome(ids[adopted], "adopted")
        assert "goes against" not in words(server.ask(f"/runs/{ids[adopted]}").text)
        for address in (*lists, f"/runs/{ids[1 - adopted]}"):
            html = server.ask(address).text
            assert f'<dt>See</dt> <dd><a href="/decisions/{ids[adopted]}">' in html
            assert "This verdict has been superseded." in words(html)
            assert not re.search("goes against|complete|Act on the verdict", words(html))
        for run_id, relation in (
            (ids[adopted], "supersedes"),
            (ids[1 - adopted], "is superseded by"),
        ):
            page = words(server.ask(f"/runs/{run_id}").text)
            assert re.findall(r"This one (.*?) Should orders", page) == [relation]
        assert "No decision about" in words(server.ask("/?q=purple+giraffe+banjo").text)
        assert "No decision" not in words(server.ask("/?q=where+do+we+keep+orders").text)


async def test_a_capped_run_blames_no_seat_and_names_no_tool(panel):
    panel.script(ada=vote("Queue", usage=(100, 900)), bo=vote("Poll", usage=(100, 900)))
    config = panel.config(seat={"price": {"input": 0, "output": 1000}, "max_tokens": 1000})
    async with Council(config) as council:
        result = await council.deliberate("Queue or poll?", options=["Queue", "Poll"], max_usd=2.5)
        page = words(await council.html(result.run_id))
    assert result.status == "stopped" and "cap reached" in page and "moot resume" in page
    assert not re.search("(?i)no answer|resume_run|max_usd", page)


async def test_a_seat_that_failed_is_not_credited_and_its_reason_is_in_words(panel):
    panel.script(ada="Queue", bo="Queue", cy=Http(429, "Slow down."))
    async with Council(panel.config()) as council:
        talk = await council.quorum("Why?", models=["ada", "cy"])
        assert "Caveat Nothing came from cy." in words(await council.html(talk.run_id))
        page = words(await council.html((await council.deliberate("Queue or poll?")).run_id))
    assert "missing: cy (rate limit)" in page and "rate_limit" not in page


async def test_a_citation_that_was_repeated_is_counted_as_it_is_listed(panel, tmp_path):
    (tmp_path / "a.py").write_text("x = 1\n")
    wrong = 'See [a.py:1 "nothing like this"].'
    panel.script(ada=vote("Queue", wrong), bo=vote("Poll", wrong))
    async with Council(panel.config()) as council:
        result = await council.deliberate("Which?", working_directory=str(tmp_path), rounds=2)
        page = words(await council.html(result.run_id))
    assert "Citations 1 refuted." in page and "ada in rounds 1, 2; bo in rounds 1, 2" in page


async def test_a_top_score_that_went_against_the_count_is_pointed_out(panel):
    panel.script(ada="Queue", bo="Queue", cy="Poll")
    scores = {id_: {"score": n, "reasoning": "Why."} for id_, n in (("S1", 10), ("S2", 90))}
    panel.script("summary", ada=Say(json.dumps(SUMMARY | {"scores": scores})))
    async with Council(panel.config()) as council:
        result = await council.discuss("Queue or poll?", options=["Queue", "Poll"], rounds=1)
        (warning,) = result.warnings
        assert warning in words(await council.html(result.run_id))


async def test_a_proposal_that_outlived_its_withdrawal_says_why(panel):
    def gives_way(prompt):
        (own,) = shown(prompt, "Your own proposals")
        other = "P2" if own == "P1" else "P1"
        return {"replies": [{"id": own, "action": "withdraw", "replaced_by": other, "text": "Ok."}]}

    chain, script = {"proposals": True, "debate": True}, {"replies": gives_way}
    async with Council(labs(panel, chain, ada=script, bo=script)) as council:
        await council.write_task("search", TASK)
        page = words(await council.html((await council.plan("search", chain="own")).run_id))
    assert page.count("It was kept, because P1 had been withdrawn in its favour.") == 1


@pytest.mark.parametrize("outcome", [None, "adopted", "reversed"])
async def test_a_page_opens_with_the_account_and_nothing_else(panel, outcome):
    panel.script(ada="Redis", bo="Redis", cy=Http(429, "Slow down."))
    async with Council(panel.config()) as council:
        run_id = (await council.deliberate(QUESTION)).run_id
        if outcome:
            await council.record_outcome(run_id, outcome)
        account, page = (await council.status(run_id)).account, words(await council.html(run_id))
    lines = [f"{label} {text}" for label, text in account.lines]
    said = " ".join([QUESTION, account.answer, *lines]).replace("`", "")
    assert page.startswith(account.state) and f"{said} ●Redis2 of 3" in page
    assert ("Act on the verdict" in page) == (outcome is None)
    assert "Conditions" not in page and page.count("Dissent") == 1


async def test_a_file_that_may_not_name_a_rival_still_says_that_there_is_one(panel):
    panel.script(ada=["Redis", "MySQL"], bo=["Redis", "MySQL"])
    async with Council(panel.config()) as council:
        old, new = [(await council.deliberate(QUESTION)).run_id for _ in range(2)]
        page = words(await council.html(old))
    assert page.startswith("contradicted") and "goes against another standing decision" in page
    assert new not in page and "Act on the verdict" not in page


async def test_a_failed_run_is_found_and_its_card_names_its_project_and_branch(panel, tmp_path):
    project = Project(tmp_path / "shop").commit({"a.py": "x = 1\n"})
    project.git("checkout", "-b", "faster-orders")
    panel.script(ada=Http(500, "Down."), bo=Http(500, "Down."))
    with viewing(config := panel.config()) as server:
        async with Council(config) as council:
            result = await council.deliberate(QUESTION, working_directory=str(project.root))
        run = f"/runs/{result.run_id}"
        for address in ("/", run, "/?q=redis+orders", f"/?q={result.run_id[-6:]}"):
            html = server.ask(address).text
            assert "failedDebate shop on faster-orders" in words(html)
            assert address == run or f'href="{run}"' in html


@pytest.mark.parametrize("zone", ["EAST-14", "WEST12"])
async def test_a_decision_has_one_date_in_any_zone(panel, zone):
    panel.script(ada=["Redis", "MySQL"], bo=["Redis", "MySQL"])
    with viewing(config := panel.config(), TZ=zone) as server:
        async with Council(config) as council:
            for _ in range(2):
                await council.deliberate(QUESTION)
        page = words(server.ask("/").text).partition("Spend by day")[0]
    days = re.findall(r"\d{4}-\d\d-\d\d", page)
    assert len(days) == 4 and days[:2] == days[2:]


async def test_a_plan_has_its_files_its_precedents_and_whole_reasons(panel, tmp_path):
    ledger = "- P1: accepted - it is\n  in step 1,\nas P2 asks\n- P2: cut - too slow\n\nThe end."
    draft = f"# Search\n\nUse FTS5.\n\n## Scope ledger\n{ledger}"
    (tmp_path / "notes.sql").write_text("CREATE TABLE notes (body);")
    config = labs(panel, {"proposals": True}, ada={"build": draft}, bo={"build": draft})
    async with Council(config) as council:
        await council.write_task("search", TASK)
        given = {"chain": "own", "working_directory": str(tmp_path), "files": ["notes.sql"]}
        first = await council.plan("search", **given)
        second = await council.plan("search", follows=first.run_id, **given)
        page = words(await council.html(second.run_id))
    notes = [row.note for row in second.scoreboard.rows]
    assert notes == ["it is in step 1, as P2 asks", "too slow"] and f"accepted {notes[0]}" in page
    assert "Attached: notes.sql" in page and "CREATE TABLE notes" in page
    assert f"Earlier decisions, as advice {TASK} {first.run_id}" in page


async def test_a_review_credits_only_blind_finders_and_gives_a_look_up_once(panel, tmp_path):
    project = Project(tmp_path / "project").commit({"stats.py": BEFORE, "a.py": "unseen = 1\n"})
    request = {"name": "read_file", "arguments": {"path": "a.py"}}
    look = Say(f"TOOL_REQUEST: {json.dumps(request)}")
    again = finds(finding(BUG, failure="It divides by zero."))
    panel.script(ada=[look, finds()], bo=[look, "approve", again])
    result = await review(config := panel.config(), project.write({"stats.py": AFTER}))
    async with Council(config) as council:
        page = words(await council.html(result.run_id))
    assert page.count("unseen = 1") == 1
    assert "1 seat found F1" in page and "(ada)" in page and "From bo, in the check (" in page

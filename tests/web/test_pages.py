"""What the pages say, where no layout is needed to tell."""

import json
import re

import pytest
from markupsafe import Markup

from moot.service import Council
from support.labs import TASK, labs, shown
from support.panel import SUMMARY, Http, Say, vote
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
                assert "contradicted" in page and "This goes against the decision of" in page
            await council.record_outcome(ids[adopted], "adopted")
        assert "goes against" not in words(server.ask(f"/runs/{ids[adopted]}").text)
        for address in (*lists, f"/runs/{ids[1 - adopted]}"):
            html = server.ask(address).text
            assert f'Superseded by <a href="/decisions/{ids[adopted]}">' in html
            assert not re.search("goes against|later decision|complete", words(html))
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
        assert "1 answer from ada. Nothing came from cy." in await council.html(talk.run_id)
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

"""`moot eval`: scores, the recommendation, one cap, and never paying twice."""

import csv
import io
import json
import random
import signal
import subprocess
import threading

import pytest

from moot.deliberation.prompting.templates import bundled
from moot.service import BadRequest, Council
from moot.service.evaluation.recommend import caveat, recommend
from moot.service.evaluation.rows import rows_of
from support.doors import here, moot_json
from support.panel import Http, Say, cast, vote
from support.starts import moot_command

SIGNS = 'é,;|"\t\n \u2028'
CALL_USD = 0.00012
PRICED = {"price": {"input": 1, "output": 1}, "max_tokens": 100}


def case(number, **fields):
    return {"question": f"Is {number} so?", "options": ["Yes", "No"], "answer": "Yes", **fields}


def write(panel, *rows):
    path = panel.folder / "cases.jsonl"
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def cases(panel, count):
    return write(panel, *map(case, range(count)))


async def evaluate(config, path, **arguments):
    async with Council(config) as council:
        return await council.evaluate(path, **arguments)


def test_it_scores_each_seat_and_the_vote_and_leaves_nothing_but_runs(panel):
    unsure = cast(abstain=True, questions=["Which?"])
    panel.script(ada="Yes", bo=["Yes", "Yes", "No", "No"], cy=["Yes", "No", "No", unsure])
    arguments = ("eval", cases(panel, 4), "--config", config := panel.config(seat=PRICED))
    report = moot_json(*arguments, run=here)
    seats = [(s["participant"], s["right"], s["of"], s["unanswered"]) for s in report["seats"]]
    assert seats == [("ada", 4, 4, 0), ("bo", 2, 4, 0), ("cy", 1, 4, 1)]
    assert report["seats"][0]["usd"] == pytest.approx(4 * CALL_USD)
    assert report["panel"] == {"right": 2, "of": 4, "usd": 0.00144, "usd_per_right": 0.00072}
    assert report["by_strength"]["firm"] == {"right": 1, "of": 1}
    assert report["by_strength"]["contested"] == {"right": 1, "of": 2}
    assert (report["best"], report["debate"], report["status"]) == (["ada"], None, "complete")

    shown = here(*arguments).stdout
    assert "ada alone" in shown and "2 of 4 (50%)" in shown and "too few to tell" in shown
    assert [call.kind for call in panel.seen] == ["turn"] * 12
    assert not list(panel.folder.rglob("*.md"))
    assert not moot_json("search", "Is 1 so?", "--config", config, run=here)["results"]


async def test_with_rounds_it_says_what_debate_added(panel):
    panel.script(ada=["Yes", "Yes", "Yes"], bo=["Yes", "No", "Yes"], cy=["Yes", "No", "Yes"])
    report = await evaluate(panel.config(seat=PRICED), cases(panel, 2), rounds=3)
    debate = report.debate
    assert (report.panel.right, debate.right, debate.gained, debate.lost) == (1, 2, 1, 0)
    assert (report.panel.usd, debate.usd) == pytest.approx((6 * CALL_USD, 9 * CALL_USD))
    assert report.by_strength["weak"].right == 1


async def test_one_cap_covers_every_case_and_every_run(panel):
    dear = vote("Yes", usage=(1500, 100))
    panel.script(ada=dear, bo=dear)
    config, path = panel.config(seat=PRICED), cases(panel, 10)
    first = await evaluate(config, path, max_usd=0.02)
    assert first.status == "stopped" and "--max-usd" in first.message
    assert 0 < first.panel.of < 10 and first.usd <= 0.02
    assert await evaluate(config, path, max_usd=0.02) == first
    left = await evaluate(config, path, dry_run=True)
    assert left.stages[0].calls == 2 * (10 - first.panel.of)
    assert left.likely_usd == pytest.approx(0.0032 * (10 - first.panel.of), rel=0.1)
    assert not [stage for stage in left.stages if stage.name == "summary"]
    assert (await evaluate(config, path, max_usd=1)).panel.right == 10
    assert len(panel.seen) == 20


async def test_a_tight_cap_stops_it_and_never_shortens_a_reply(panel):
    panel.script(ada="Yes", bo="Yes")
    config, path = panel.config(seat={"price": {"input": 0, "output": 1}}), cases(panel, 1)
    needed = (await evaluate(config, path, dry_run=True)).stages[0].worst_case_usd
    report = await evaluate(config, path, max_usd=0.9 * needed)
    assert (report.status, panel.seen) == ("stopped", [])


async def test_a_new_case_is_all_that_an_edited_file_or_price_costs(panel):
    panel.script(ada="Yes", bo="Yes")
    await evaluate(panel.config(seat=PRICED), cases(panel, 2))
    edited = write(panel, case(2), case(1, answer="No"), case(0))
    report = await evaluate(
        panel.config(seat=PRICED | {"price": {"input": 2, "output": 2}}), edited
    )
    assert (report.panel.right, report.panel.of, len(panel.seen)) == (2, 3, 6)


async def test_a_failed_call_is_made_again_and_a_bad_reply_is_not(panel):
    panel.script(ada=["Yes", Say("Who knows?")], bo=[Http(500), "Yes"], cy="Yes")
    config, path = panel.config(), cases(panel, 2)
    first = await evaluate(config, path)
    assert (first.status, [seat.right for seat in first.seats]) == ("partial", [1, 1, 2])
    panel.seen.clear()
    second = await evaluate(config, path)
    assert (second.status, [seat.right for seat in second.seats]) == ("complete", [1, 2, 2])
    assert [call.model for call in panel.seen] == ["bo"]


async def test_answers_to_another_moots_prompts_are_not_reused(panel, monkeypatch):
    panel.script(ada="Yes", bo="Yes")
    config, path = panel.config(), cases(panel, 1)
    await evaluate(config, path)
    monkeypatch.setitem(bundled("prompts"), "options", "Pick one of these:\n{options}")
    await evaluate(config, path)
    assert ["Pick one" in call.prompt for call in panel.calls(model="ada")] == [False, True]


@pytest.mark.parametrize("rounds", [1, 2])
async def test_a_seat_that_cannot_serve_stops_it_at_once(panel, rounds):
    panel.script(ada="Yes", bo=[Http(401, "bad key"), "Yes"], cy=["No", "Yes"])
    config, path = panel.config(), cases(panel, 3)
    first = await evaluate(config, path, rounds=rounds)
    assert (first.status, first.panel.of, first.best) == ("stopped", 0, [])
    assert "line 1" in first.message and "bo: " in first.message
    second = await evaluate(config, path, rounds=rounds)
    assert (second.status, second.panel.of) == ("complete", 3)
    assert len(panel.calls(model="ada")) == 2 + rounds


def test_ctrl_c_keeps_the_answers_that_had_come(panel):
    panel.script(ada="Yes", bo=["Yes", vote("Yes", gate=threading.Event()), "Yes"])
    arguments = ["eval", str(cases(panel, 3)), "--config", str(panel.config())]
    with subprocess.Popen([*moot_command(), *arguments], stderr=subprocess.PIPE, text=True) as run:
        panel.wait_for(4)
        run.send_signal(signal.SIGINT)
        assert "Case 1 of 3" in run.communicate(timeout=60)[1]
    assert run.returncode == 3
    assert moot_json(*arguments, run=here)["panel"]["right"] == 3
    assert sum("Is 0 so?" in call.prompt for call in panel.seen) == 2


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ('{"question": "Cut off', "not a JSON object"),
        ("[1]", "not a JSON object"),
        ({"question": "Why?", "answer": "Yes"}, "options is required"),
        (case(1, answer="Maybe"), "not one of the options"),
        (case(1, options=["ab", "AB"], answer="Ab"), "not one of the options"),
        (case(1, options=["Yes", "Yes"]), "the same choice"),
        (case(1, options=["Yes", " "]), "An option must have"),
        (case(1, question=" "), "question is empty"),
        (case(0), "repeats the case on line 1"),
    ],
)
async def test_a_bad_row_is_named_before_anything_is_spent(panel, row, problem):
    panel.script(ada="Yes", bo="Yes")
    with pytest.raises(BadRequest, match=f"line 3: .*{problem}"):
        await evaluate(panel.config(), write(panel, case(0), "", row))
    assert not panel.seen


async def test_cases_are_read_as_people_write_them(panel):
    panel.script(ada=["42", "True"], bo=["42", "True"])
    first = '\ufeff{"Question": "How many?", "options": [41, 42], "answer": 42, "id": 7}\r'
    second = '{"question": "So\u2028?", "options": ["True", "False"], "answer": true, '
    report = await evaluate(panel.config(), write(panel, first, second + '"context": "It is."}'))
    assert report.panel.right == 2 and "It is." in panel.seen[-1].prompt
    assert "The seats are not shown these keys: id." in report.warnings


async def test_an_option_that_looks_like_a_number_stays_as_typed(panel):
    panel.script(ada="3.10", bo="3.1")
    row = '{"question": "Which Python?", "options": [3.1, 3.10, 1e3], "answer": 3.10}'
    report = await evaluate(panel.config(), write(panel, row))
    assert [seat.right for seat in report.seats] == [1, 0] and "1e3" in panel.seen[0].prompt


@pytest.mark.parametrize(
    ("sheet", "encoding"),
    [
        ("question,options,answer\nOù est la clé ?,3.9|3.10,3.10\n", "utf-8"),
        (' Question ;OPTIONS;Answer;\r\nOù est la clé ?;"3.9;3.10";3.10;\r\n;;;\r\n', "utf-8-sig"),
        ("Cases\n\nquestion;Option A;Option B;answer\nOù est la clé ?;3.9;3.10;3.10", "cp1252"),
        ('answer\tquestion\toptions\r\n3.10\tOù est la clé ?\t"3.9\n3.10"\r\n', "utf-16"),
        ('sep=,\nquestion,options,answer\nOù est la clé ?,"[3.9, 3.10]",3.10\n', "utf-8"),
    ],
)
async def test_cases_are_read_as_a_spreadsheet_saves_them(panel, sheet, encoding):
    panel.script(ada="3.10", bo="3.9")
    (path := panel.folder / "cases.csv").write_bytes(sheet.encode(encoding))
    report = await evaluate(panel.config(), path)
    assert [(seat.right, seat.of) for seat in report.seats] == [(1, 1), (0, 1)]
    assert "Où est la clé ?" in panel.seen[0].prompt


def test_any_text_in_a_cell_comes_back():
    rng = random.Random(3)
    for _ in range(300):
        question, one, two = (f"a{''.join(rng.choices(SIGNS, k=6))}z" for _ in range(3))
        writer = csv.writer(sheet := io.StringIO(), delimiter=rng.choice(",;\t"))
        writer.writerows([["question", "option", "option", "answer"], [question, one, two, two]])
        expected = {"question": question, "options": [one, two], "answer": two}
        assert rows_of("cases.csv", sheet.getvalue()) == {2: expected}


@pytest.mark.parametrize(
    ("sheet", "problem"),
    [
        ("prompt,label\nWhy?,A\n", "Name the columns"),
        ('question,options,answer\n"So,\nwhy?",A|B,A\nWell, why?,A|B,A', "line 4: .*more cells"),
        ('question,options,answer\n"Why?,A|B,A\nHow?,A|B,A\n', "line 2: Check the quotes"),
        ("question,options,answer\nWhy?,A|B,\n", "line 2: .*answer is required"),
    ],
)
async def test_a_bad_sheet_is_explained(panel, sheet, problem):
    panel.script(ada="A", bo="A")
    (path := panel.folder / "cases.csv").write_text(sheet)
    with pytest.raises(BadRequest, match=problem):
        await evaluate(panel.config(), path)


def test_the_cheapest_of_the_best_is_recommended():
    costs = {"ada": 3, "bo": 1, "cy": None, "di": 2}
    assert recommend([{"ada", "bo", "cy", "di"}], costs) == ["bo"]
    assert recommend([{"ada", "cy"}], costs) == ["ada"]
    assert recommend([{"ada", "bo"}, {"bo", "di"}, {"ada", "di"}], costs) == ["ada", "bo", "di"]
    assert recommend([set()], costs) == []


@pytest.mark.parametrize(("lead", "told"), [(5, False), (6, True)])
def test_a_lead_that_chance_could_give_is_said_to_be_too_small(lead, told):
    right = [{"ada"}] * lead + [{"ada", "bo"}] * 40
    assert (caveat(right, ["ada"], ["ada", "bo"]) is None) == told

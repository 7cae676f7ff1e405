"""Seats that fail, and summaries that cannot be written."""

import json
import logging
import threading
from pathlib import Path

from moot.service import Council
from support.doors import QUESTION, deliberate, here
from support.panel import SUMMARY, Http, Say, vote

KEY = "k3y-0123456789abcdef"


def never():
    return vote("x", gate=threading.Event())


async def test_a_partial_panel_says_so_in_its_headline(panel):
    panel.script(ada=never(), bo="x", cy="x", di=never())
    config = panel.config(adapter={"timeout": 2}, defaults={"synthesizer": "ada"})
    panel.script("summary", ada=never())
    result = await deliberate(config, rounds=1)
    assert result.verdict.headline == (
        "No verdict: no round had a quorum. "
        "2 of 4 seats answered; missing: ada (timeout), di (timeout)."
    )
    assert (result.status, result.verdict.option) == ("partial", None)
    assert result.summary.written_by == "bo"


async def test_a_slow_seat_costs_only_itself(panel):
    panel.script(ada="x", bo=never(), cy="x")
    result = await deliberate(panel.config(defaults={"timeout_per_round": 2}), rounds=1)
    assert (result.verdict.option, result.verdict.votes) == ("x", 2)
    assert "defaults.timeout_per_round" in result.absent[0].message


async def test_a_rounds_seats_run_at_once(panel):
    everyone = threading.Barrier(8, timeout=30)
    panel.script(**{f"seat{n}": lambda _: (everyone.wait(), "x")[1] for n in range(8)})
    assert (await deliberate(panel.config())).verdict.outcome == "unanimous"


async def test_require_all_fails_the_run_and_spends_no_more(panel):
    panel.script(ada="x", bo="x", cy=Http(500))
    result = await deliberate(panel.config(), require_all=True)
    assert (result.status, result.verdict.option, result.decision_id) == ("failed", None, None)
    assert len(panel.seen) == 3


async def test_one_answer_is_never_a_summary_or_a_decision(panel):
    panel.script(ada="x", bo=Http(500))
    result = await deliberate(panel.config(), rounds=1)
    assert (result.status, result.summary, result.decision_id) == ("failed", None, None)


async def test_each_failure_has_its_own_reason_and_no_key_is_kept(panel, home, caplog):
    caplog.set_level(logging.DEBUG)
    panel.script(ada=Http(401, f"Bad key {KEY}"), bo=Http(402, "Top up"), cy=never())
    (panel.folder / ".env").write_text(f"\ufeffexport GATEWAY = '{KEY}'\r\n", encoding="utf-8")
    config = panel.config(adapter={"api_key": "${GATEWAY}", "timeout": 2})
    result = await deliberate(config, f"Is {KEY} safe?")
    assert panel.seen[0].headers["authorization"] == f"Bearer {KEY}"
    assert [absent.reason for absent in result.absent] == ["auth", "credit", "timeout"]
    assert "HTTP 401: Bad key" in result.absent[0].message and "Top up" in result.absent[1].message
    assert (result.status, result.verdict.outcome) == ("failed", "no_quorum")
    assert not result.voting_result.consensus_reached and not result.convergence_info.detected
    async with Council(config) as council:
        assert (await council.search("safe"))["diagnostics"]["total_decisions"] == 0
    kept = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    assert Path(result.transcript_path).read_bytes() in kept
    for record in (*kept, result.model_dump_json().encode(), caplog.text.encode()):
        assert KEY.encode() not in record


async def test_a_setting_named_like_a_key_is_left_in_the_question(panel, monkeypatch):
    monkeypatch.setenv("SORT_KEY", "created_at")
    monkeypatch.setenv("OTHER_TOKEN", KEY)
    panel.script(ada="x", bo="x")
    await deliberate(panel.config(), f"Sort by created_at, with {KEY}?")
    assert "Sort by created_at, with [key removed]?" in panel.seen[0].prompt


async def test_only_a_permanent_fault_ends_a_seats_invitation(panel):
    panel.script(ada="x", bo="y", cy="x", di=Http(401), ed=[Http(500), "x"])
    result = await deliberate(panel.config(), rounds=2)
    assert [len(panel.calls("turn", seat)) for seat in ("di", "ed")] == [1, 2]
    assert result.verdict.headline.endswith("4 of 5 seats answered in round 2; missing: di (auth).")


async def test_an_empty_reply_is_tried_once_more_and_both_are_counted(panel):
    panel.script(ada=[Say(""), "x"], bo="x", cy=Say(" "))
    result = await deliberate(panel.config(), rounds=1)
    assert [(a.participant, a.reason) for a in result.absent] == [("cy", "empty")]
    assert (result.usage.calls, result.usage.input_tokens) == (6, 600)


async def test_a_truncated_reply_is_no_vote(panel):
    panel.script(ada="x", bo="y", cy=Say('VOTE: {"option": "x"} but on second', finish="length"))
    result = await deliberate(panel.config(), rounds=1)
    assert (result.verdict.outcome, result.absent[0].reason) == ("tie", "truncated")


async def test_an_unset_variable_costs_only_its_adapters_seats(panel):
    panel.script(ada="x", bo="x")
    config = panel.config(adapters={"far": {"base_url": panel.url, "api_key": "${NOT_SET}"}})
    result = await deliberate(config, participants=["ada", "bo", "m@far"])
    assert result.verdict.option == "x"
    assert result.absent[0].reason == "unavailable" and "NOT_SET" in result.absent[0].message


async def test_the_synthesizer_cannot_change_the_count(panel):
    panel.script(ada=vote("Poll", rationale="No new parts."), bo="Queue", cy="Queue", di="Queue")
    panel.script("summary", bo=Say(json.dumps(SUMMARY | {"final_recommendation": "Poll."})))
    result = await deliberate(panel.config(), rounds=1)
    assert result.verdict.option == "Queue"
    assert [(d.participant, d.rationale) for d in result.verdict.dissent] == [
        ("ada", "No new parts.")
    ]
    prompt = panel.calls("summary")[0].prompt
    assert 'Majority for "Queue"' in prompt and "ada" not in prompt


async def test_a_retired_synthesizer_is_named_and_one_other_seat_is_tried(panel):
    panel.script(ada="x", bo="x", cy="x")
    panel.script("summary", retired=Http(404, "No such model"), ada=Http(500))
    result = await deliberate(panel.config(), synthesizer="retired@local")
    assert [call.model for call in panel.calls("summary")] == ["retired", "ada"]
    assert result.status == "complete" and result.summary.degraded
    assert result.summary.final_recommendation == "x" and len(result.full_debate) == 3
    for words in ("retired@local", "model retired", "HTTP 404", "defaults.synthesizer"):
        assert words in result.warnings[0]


async def test_an_unreadable_summary_is_asked_for_once_more(panel):
    panel.script(ada="x", bo="x")
    panel.script(
        "summary", ada=[Say("Sure!"), Say(f"```json\n{json.dumps(SUMMARY)}\n```"), Say("No")]
    )
    config = panel.config()
    assert (await deliberate(config)).summary.consensus.endswith(SUMMARY["consensus"])
    assert (await deliberate(config)).summary.degraded
    assert [call.model for call in panel.calls("summary")] == ["ada"] * 4


def test_seats_that_fail_alike_share_one_line(panel):
    panel.script(ada=Http(401, "Bad key."), bo=Http(401, "Bad key."), cy=Http(404, "No model."))
    shown = here("deliberate", QUESTION, "--config", panel.config()).stdout
    assert shown.count("Bad key.") == shown.count("No model.") == 1
    assert "ada, bo in round 1 (auth)" in shown
    assert "no tokens reported" in shown and "0 tokens" not in shown

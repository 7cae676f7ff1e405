"""What a debate leaves for the next one."""

from moot.service import Council
from support.doors import QUESTION, deliberate
from support.panel import vote

REAL_MODEL = {"backend": "onnx"}
PARAPHRASE = "Is a queue better than polling the table for the worker?"


async def test_a_decision_is_found_by_meaning_with_its_stances(panel, tmp_path):
    panel.script(ada="Queue", bo="Queue", cy=vote("Poll", rationale="Fewer parts."))
    async with Council(panel.config(embedding=REAL_MODEL)) as council:
        first = await council.deliberate(QUESTION, rounds=1, working_directory=str(tmp_path))
        panel.script(ada="Teal", bo="Teal", cy="Teal")
        await council.deliberate("Which colour should the logo be?", rounds=1)
        (found,) = (await council.search(PARAPHRASE, format="detailed"))["results"]
    assert (found["id"], found["winning_option"]) == (first.decision_id, "Queue")
    assert found["working_directory"] == str(tmp_path)
    assert found["transcript_path"] == first.transcript_path
    assert found["stances"][2]["option"] == "Poll"
    assert found["dissent"][0]["rationale"] == "Fewer parts."


async def test_earlier_decisions_are_advice_and_the_result_names_them(panel):
    panel.script(ada="Queue", bo="Queue")
    config = panel.config(embedding=REAL_MODEL)
    first = await deliberate(config)
    second = await deliberate(config, PARAPHRASE)
    prompt = panel.calls("turn")[-1].prompt
    assert QUESTION in prompt and "advice, not evidence" in prompt
    assert first.decision_id in second.graph_context_summary
    assert "agreed with precedent in hand" in second.verdict.headline

    fresh = await deliberate(config, PARAPHRASE, use_memory=False)
    assert QUESTION not in panel.calls("turn")[-1].prompt
    assert (fresh.graph_context_summary, fresh.verdict.basis) == (None, "blind")


async def test_advice_can_wait_for_a_later_round(panel):
    panel.script(ada="Queue", bo="Queue")
    config = panel.config(decision_graph={"advice_from_round": 2})
    await deliberate(config)
    result = await deliberate(config, min_rounds=2)
    shown = ["advice" in call.prompt for call in panel.calls("turn", "ada")[1:]]
    assert shown == [False, True] and result.verdict.basis == "blind"


async def test_a_demonstration_never_advises_a_real_panel(panel):
    panel.script(ada="Queue", bo="Queue")
    config = panel.config()
    assert (await deliberate(config, participants=["Poll@mock", "Poll@mock"])).decision_id
    assert (await deliberate(config)).graph_context_summary is None


async def test_an_empty_search_explains_itself(panel):
    panel.script(ada="Queue", bo="Queue")
    async with Council(panel.config(embedding=REAL_MODEL)) as council:
        assert "No decision is stored yet" in (await council.search("x"))["diagnostics"]["message"]
        await council.deliberate(QUESTION)
        why = (await council.search("background jobs"))["diagnostics"]
        assert why["total_decisions"] == 1 and why["near_misses"][0]["question"] == QUESTION
        again = await council.search("background jobs", threshold=why["suggested_threshold"])
    assert again["count"] == 1


async def test_with_the_graph_off_runs_are_journalled_and_nothing_is_remembered(panel):
    panel.script(ada="Queue", bo="Queue")
    async with Council(panel.config(decision_graph={"enabled": False})) as council:
        result = await council.deliberate(QUESTION)
        assert result.decision_id is None
        assert (await council.runs())["runs"][0]["run_id"] == result.run_id
        assert "enabled is false" in (await council.search(QUESTION))["diagnostics"]["message"]


async def test_with_no_model_to_be_had_the_result_says_what_served(panel, tmp_path):
    panel.script(ada="Queue", bo="Queue")
    result = await deliberate(panel.config(embedding={"model": str(tmp_path)}))
    assert "tfidf" in result.convergence_info.backend
    assert any("TF-IDF" in warning for warning in result.warnings)


async def test_the_verdict_is_returned_when_nothing_can_be_written(panel):
    panel.script(ada="Queue", bo="Queue")
    (panel.folder / "blocked").write_text("a file, where a folder is needed")
    config = panel.config(
        storage={"transcripts_dir": "blocked/transcripts"},
        decision_graph={"db_path": "blocked/moot.db"},
    )
    async with Council(config) as council:
        result = await council.deliberate(QUESTION)
        assert "Unanimous" in await council.transcript(result.run_id)
    assert (result.status, result.verdict.option) == ("complete", "Queue")
    assert result.transcript_path is result.decision_id is None
    for words in ("cannot be resumed", "transcript could not be written", "was not stored"):
        assert any(words in warning for warning in result.warnings)


async def test_a_damaged_store_is_named_and_left_as_it_is(panel):
    panel.script(ada="Queue", bo="Queue")
    store = panel.folder / "moot.db"
    store.write_bytes(damage := b"SQLite format 3\0" + b"\xff" * 5000)
    result = await deliberate(panel.config(decision_graph={"db_path": "moot.db"}))
    assert result.verdict.option == "Queue" and str(store) in result.warnings[0]
    assert store.read_bytes() == damage

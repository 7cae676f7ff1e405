"""A reason that was paid for reaches the peers, the summary, the caller and the next panel."""

import json

import pytest

from moot.service import Council
from support.doors import QUESTION, deliberate, moot
from support.panel import SUMMARY, Say, vote

READ, DO_NOT = "The body must be read here", "Do not read the body here"


def blocking(*texts):
    return [{"text": text, "blocking": True} for text in texts]


async def test_a_reason_from_round_1_outlasts_as_before(panel):
    decisive = vote(
        "Poll", "The broker is banned by the auditors.", rationale="No broker is allowed."
    )
    later = [vote("Poll", f"As before ({n}).", rationale="As before.") for n in ("two", "three")]
    panel.script(ada="Queue", bo="Queue", cy=[decisive, *later])
    verdict = (await deliberate(panel.config(), min_rounds=3)).verdict
    for prompt in (panel.calls("turn", "ada")[2].prompt, panel.calls("summary")[0].prompt):
        assert "banned by the auditors" in prompt and "No broker is allowed." in prompt
        assert prompt.count("My case is for Queue.") == 2  # Once a seat, and not once a round.
    assert verdict.dissent[0].rationale == "As before. Earlier: No broker is allowed."


@pytest.mark.parametrize(
    ("latest", "shown"),
    [
        ("It is banned.", "It is banned. Earlier: A broker would cost more than we can spend."),
        ("The auditors forbid any broker.", "The auditors forbid any broker."),
    ],
)
async def test_a_new_reason_is_shown_however_short_it_is(panel, latest, shown):
    reasons = ("A broker would cost more than we can spend.", latest)
    panel.script(ada="Queue", bo="Queue", cy=[vote("Poll", rationale=each) for each in reasons])
    verdict = (await deliberate(panel.config(), rounds=2)).verdict
    assert verdict.dissent[0].rationale == shown


async def test_what_would_change_a_vote_reaches_the_peers_and_the_verdict(panel):
    panel.script(
        ada=vote("Poll", unless="Jobs must start within a second"),
        bo=vote("Queue", unless="There is no broker"),
        cy=vote("Queue", unless="there is no broker."),
    )
    verdict = (await deliberate(panel.config())).verdict
    assert verdict.revisit_if == ["There is no broker"]
    assert verdict.dissent[0].unless == "Jobs must start within a second"
    assert "Unless: Jobs must start within a second" in panel.calls("turn", "bo")[1].prompt


async def test_seats_that_vote_alike_on_different_terms_have_not_yet_agreed(panel):
    ada = [vote("Yes", a, conditions=blocking(READ)) for a in ("One.", "Streams.", "Three.")]
    bo = [vote("Yes", a, conditions=blocking(DO_NOT)) for a in ("Uno.", "Memory.", "Tres.")]
    panel.script(ada=ada, bo=bo)
    verdict = (await deliberate(panel.config())).verdict
    assert (verdict.round, verdict.stop_reason) == (3, "max_rounds")


async def test_a_clash_stands_beside_the_verdict_in_every_view(panel, tmp_path):
    panel.script(
        ada=vote("Yes", conditions=blocking(READ, "Log each refusal")),
        bo=vote("Yes", conditions=blocking(DO_NOT, "Record whatever is turned away")),
    )
    noted = {
        "crux": "Whether a stream can be read twice.",
        "key_disagreements": ["Where to read it."],
        "noticed_by_one": ["Uploads are large."],
        "not_established": "Who reads it next.",
        "clashes": [
            {"conditions": [1, 3], "why": "One forbids the other."},
            {"conditions": [9, 1]},
        ],
        "same": [[2, 4], [1, 3]],
    }
    panel.script("summary", ada=Say(json.dumps(SUMMARY | noted)))
    config = panel.config()
    async with Council(config) as council:
        result = await council.deliberate(QUESTION, rounds=1, working_directory=str(tmp_path))
        pages = [await council.transcript(result.run_id), await council.html(result.run_id)]
        await council.record_outcome(result.decision_id, "adopted", write_adr=True)
    verdict = result.verdict
    assert [c.conditions for c in verdict.clashes] == [[READ, DO_NOT]]
    assert [(c.text, c.also, c.raised_by) for c in verdict.conditions] == [
        (READ, [], ["ada"]),
        ("Log each refusal", ["Record whatever is turned away"], ["ada", "bo"]),
        (DO_NOT, [], ["bo"]),
    ]
    assert "3 blocking conditions. Some of the conditions cannot all be met." in verdict.headline
    for page in pages:
        assert all(words in page for words in ("read twice", "Uploads are", "Who reads it next"))
    terminal = (moot("show", result.run_id, "--config", config)).stdout
    assert "Where to read it." in terminal
    (adr,) = tmp_path.rglob("*.md")
    assert all("One forbids the other." in view for view in (*pages, terminal))
    assert f"cannot all be met:\n  - {READ}\n  - {DO_NOT}" in adr.read_text()


@pytest.mark.parametrize(
    ("a", "b", "listed"),
    [
        ("Take a backup of the database first", "The database must be backed up first", 1),
        (READ, "The body must not be read here", 2),
        ("The timeout must be 5 s", "The timeout must be 50 s", 2),
        ("Der Body muss hier gelesen werden", "Der Body muss hier nicht gelesen werden", 2),
    ],
)
async def test_code_lists_once_only_the_conditions_that_say_the_same(panel, a, b, listed):
    panel.script(ada=vote("Yes", conditions=[a]), bo=vote("Yes", conditions=blocking(b)))
    config = panel.config(embedding={"backend": "onnx"})
    conditions = (await deliberate(config, rounds=1)).verdict.conditions
    assert len(conditions) == listed and conditions[0].blocking
    assert {words for c in conditions for words in (c.text, *c.also)} == {a, b}


async def test_a_follow_up_hears_why_and_what_was_rejected_and_reads_the_same_project(
    panel, tmp_path
):
    (tmp_path / "worker.py").write_text("print('work')\n")
    queue = vote("Queue", rationale="Bursts need a buffer.", unless="The broker is retired")
    panel.script(ada=queue, bo=queue, cy=[vote("Poll", rationale="It needs no broker."), queue])
    async with Council(panel.config()) as council:
        first = await council.deliberate(
            QUESTION, options=["Queue", "Poll", "Cron"], working_directory=str(tmp_path)
        )
        await council.deliberate("Which broker, then?", follows=first.decision_id)
    prompt = panel.calls("turn")[-1].prompt
    assert "Why: Bursts need a buffer." in prompt and "Revisit if: The broker is retired" in prompt
    assert "Rejected: Poll (argued: It needs no broker.); Cron" in prompt
    assert "worker.py" in prompt and "TOOL_REQUEST" in prompt


async def test_questions_and_reasons_to_revisit_that_repeat_are_listed_once(panel):
    panel.script(
        ada=vote("Queue", questions=["How many hosts?"], unless="There is no broker"),
        bo=vote("Queue", questions=["Is it one machine?", "Who is on call?"], unless="No broker"),
    )
    panel.script("summary", ada=Say(json.dumps(SUMMARY | {"same": [[1, 2], ["4", 5], [3, 4]]})))
    verdict = (await deliberate(panel.config())).verdict
    assert [(q.text, q.asked_by) for q in verdict.questions] == [
        ("How many hosts?", ["ada", "bo"]),
        ("Who is on call?", ["bo"]),
    ]
    assert verdict.revisit_if == ["There is no broker"]

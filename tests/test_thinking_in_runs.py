"""Reasoning that a server leaves in the content, through whole runs."""

from pathlib import Path

import pytest

from moot.service import Council
from support.doors import deliberate
from support.labs import TASK, labs, prompts, sound
from support.panel import Say, vote

THOUGHT = 'We mutter privately.\n```\nVOTE: {"option": "Poll"}\n'
FORMS = [
    f"<|channel>thought\n{THOUGHT}<channel|>",
    f"{THOUGHT}<|END_THINKING|><|START_RESPONSE|>",
    f"analysis{THOUGHT}assistantfinal",
]
SAMPLE = "Strip this:\n```\n<think>\n```\nThe rest matters too."


@pytest.mark.parametrize("thought", FORMS)
async def test_a_discarded_vote_is_not_counted_and_nobody_reads_the_reasoning(panel, thought):
    panel.script(ada=Say(f"{thought}Bursts matter."), bo=["Poll", "Queue"])
    panel.script("ballot", ada=vote("Queue", ""))
    result = await deliberate(panel.config(), options=["Queue", "Poll"], rounds=2)
    assert result.voting_result.final_tally == {"Queue": 2}
    assert panel.calls("ballot", "ada") and panel.calls("summary")
    assert "Bursts matter." in panel.calls("turn", "bo")[1].prompt
    assert not any("mutter" in seen.prompt for seen in panel.seen)


async def test_a_tag_in_code_costs_a_debate_no_ballot(panel):
    panel.script(ada=vote("Queue", SAMPLE), bo=["Poll", "Queue"])
    result = await deliberate(panel.config(), options=["Queue", "Poll"], rounds=2)
    assert result.voting_result.final_tally == {"Queue": 2} and not panel.calls("ballot")
    assert SAMPLE in panel.calls("turn", "bo")[1].prompt


@pytest.mark.parametrize("thought", FORMS)
async def test_a_draft_loses_its_reasoning_and_keeps_its_code(panel, tmp_path, thought):
    def draft(prompt):
        return thought + sound(prompt).replace("The build draft.", SAMPLE)

    task = tmp_path / "task.md"
    task.write_text(TASK, encoding="utf-8")
    async with Council(labs(panel, ada={"build": draft}, bo={"build": draft})) as council:
        result = await council.plan(task, chain="verify")
    deliverable = (Path(result.folder) / "deliverable.md").read_text(encoding="utf-8")
    for text in (deliverable, prompts(panel, "review")[0]):
        assert SAMPLE in text and "mutter" not in text


@pytest.mark.parametrize("thought", FORMS)
async def test_a_speaker_hears_the_answer_alone(panel, thought):
    panel.script(ada=Say(thought + SAMPLE), bo=Say("Hello."))
    async with Council(panel.config()) as council:
        await council.quorum("Name the release.", models=["ada", "bo"])
    heard = panel.calls(model="bo")[0].prompt
    assert SAMPLE in heard and "mutter" not in heard

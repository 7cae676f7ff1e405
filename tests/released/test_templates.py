"""A user who has overridden every released template, with all of its placeholders."""

import re

from moot.service import Council

from .stage import FIXTURE, POLL, QUEUE, SEATS, make_project, seat_panel

PROMPTS = FIXTURE / "prompts"
NAMES = {path.relative_to(PROMPTS).with_suffix("").as_posix() for path in PROMPTS.rglob("*.md")}
EMBEDDED = {"demo_turn", "demo_ballot"}
"""Only the embedded model is sent these. Loading them still checks their placeholders."""
QUESTION = "Should the forgetful worker use a queue or poll the table?"


def override_all(folder):
    (folder / "prompts/plan").mkdir(parents=True)
    for name in NAMES:
        text = (PROMPTS / f"{name}.md").read_text(encoding="utf-8")
        (folder / f"prompts/{name}.md").write_text(f"{text.rstrip()}\n[mine: {name}]\n")


async def test_every_procedure_runs_on_the_users_templates_and_uses_each(panel, tmp_path):
    override_all(panel.folder)
    project = {"working_directory": str(make_project(tmp_path))}
    task = panel.folder / "task.md"
    config = seat_panel(panel, tmp_path)
    async with Council(config) as council:
        first = await council.deliberate(QUESTION)
        again = await council.deliberate(QUESTION)
        later = await council.deliberate(
            "And the mail worker?", options=[QUEUE, POLL], follows=first.decision_id, **project
        )
        review = await council.deliberate("Is it right?", kind="review", **project)
        paused = await council.plan(task, chain="attended")
        questions = (await council.external_prompt(paused.run_id))["text"]
        results = [
            await council.submit(paused.run_id, "1. A million."),
            await council.plan(task, chain="verify"),
            await council.deliberate("What could go wrong?", kind="open", min_rounds=2),
            await council.discuss(QUESTION, options=[QUEUE, POLL]),
            await council.quorum("Name it.", models=SEATS, rounds=2, synthesize="ada"),
        ]
        assert (await council.ask("ada", "Name it.")).run_status == "complete"

    assert {result.status for result in (first, again, later, review, *results)} == {"complete"}
    assert [r.verdict.option for r in (first, later, review)] == [QUEUE, QUEUE, "reject"]
    sent = "\n".join([questions, *(seen.prompt for seen in panel.seen)])
    assert set(re.findall(r"\[mine: (\S+)\]", sent)) == NAMES - EMBEDDED
    assert not re.findall(r"\{[a-z_]+\}", sent)

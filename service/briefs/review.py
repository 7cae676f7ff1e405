"""Joins a debate's brief with a change, in parts, and with what its base says of reviews."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from hashlib import sha256

from ...deliberation.prompting.templates import excerpt
from ...deliberation.review.parts import in_parts, room_for_change
from ...deliberation.runtime.run import World
from ...models.api.requests import Deliberate, Review
from ...models.base import clip, one_line, plural
from ...models.debate.brief import Brief
from ...models.errors import BadRequest
from ...models.evidence import Attachment, Change, Refused
from ...models.findings import Dismissal
from ...models.journal.events import Concluded
from ...models.protocols import Journal, Workspace
from ...models.review.brief import EarlierReview, ReviewBrief
from ...models.review.gate import GateRules
from ..config.settings import Settings
from ..histories import readable_history
from . import dismissals
from .project import read_change

RULE_FILES = ("REVIEW.md", "AGENTS.md", "CLAUDE.md")
"""The first that the base has is sent."""
RULES_BYTES = 16_000
LIST_BYTES = 4_000
"""For the commit messages, and for the dismissed findings."""
_RUNS_SEARCHED = 200
_USUAL_QUESTION = ". Is the work correct and safe to accept?"


def as_debate(request: Review) -> tuple[Deliberate, GateRules]:
    diff = request.diff or (None if request.files else "uncommitted")
    subject = ", ".join([f"the changes ({diff})", *request.files] if diff else request.files)
    question = request.question or f"Review {clip(subject, 2_000)}{_USUAL_QUESTION}"
    shared = request.model_fields_set & Deliberate.model_fields.keys()
    given = {name: getattr(request, name) for name in shared}
    debate = Deliberate.model_validate(
        given | {"kind": "review", "question": question, "diff": diff}
    )
    rules = GateRules(
        rule=request.gate, min_severity=request.min_severity, allow_partial=request.allow_partial
    )
    return debate, rules


async def review_brief(
    debate: Brief,
    request: Deliberate,
    gate: GateRules,
    settings: Settings,
    world: World,
    journal: Journal,
) -> tuple[ReviewBrief, list[str]]:
    """What it reads is recorded with the brief, so a resumed run reads none again."""
    rounds = {"rounds": min(debate.rules.rounds, 2), "min_rounds": min(debate.rules.min_rounds, 2)}
    own = {"procedure": "review", "gate": gate, "rules": debate.rules.model_copy(update=rounds)}
    brief = ReviewBrief.model_validate(dict(debate) | own)
    diff = request.diff or (None if request.files or brief.context else "uncommitted")
    if (root := brief.working_directory) is None:
        if diff or request.files:
            raise BadRequest("files, diff and a review need working_directory: the project's path.")
        return brief, []

    project, change = await read_change(root, request.files, diff, settings, world)
    brief = brief.model_copy(update={"project": project})
    if not (diff or request.files):
        return brief, list(change.warnings)

    def read() -> tuple[ReviewBrief, list[str]]:
        workspace = world.workspace(root, project.guard)
        shown, warnings = _with_change(brief, change, workspace, settings)
        # In `main...HEAD` the base moves on, and it is still the same branch that is reviewed.
        against = diff.partition("...")[0] if diff and "..." in diff else change.base
        # With the checkout, since one path may hold one repository after another.
        where = [root, brief.memory_project, against, change.branch or change.commit]
        subject = json.dumps([*where, sorted(request.files)])
        earlier = _earlier_review(journal, subject, brief)
        return shown.model_copy(update={"subject": subject, "earlier": earlier}), warnings

    return await asyncio.to_thread(read)


def _with_change(
    brief: ReviewBrief, change: Change, workspace: Workspace, settings: Settings
) -> tuple[ReviewBrief, list[str]]:
    """The rules and dismissals are the base's, so that a change cannot rewrite its own."""
    warnings = list(change.warnings)

    def from_base(path: str) -> str:
        try:
            return workspace.read_at(change.base, path) or ""
        except Refused as refusal:
            warnings.append(f"{path} was not read. {refusal}")
            return ""

    rules: list[Attachment] = []
    for name in RULE_FILES:
        if not rules and (text := from_base(name).strip()):
            rules = [
                Attachment(name=f"the project's rules: {name}", text=excerpt(text, RULES_BYTES))
            ]
            if rules[0].text != text:
                warnings.append(f"{name} is over 16 kB, so seats were sent its start and its end.")
    digest = sha256("\n".join(file.text for file in change.files).encode()).hexdigest()[:16]
    live, unusable = dismissals.in_force(from_base(dismissals.FILE), workspace, digest)
    warnings += unusable
    background = (*rules, *_lists(change, live))
    brief = brief.model_copy(update={"background": background})
    advised = brief.advice_from_round is not None or brief.follows
    room = room_for_change(brief, settings.config.decision_graph.advice_bytes if advised else 0)
    read = {"unsent": change.skipped, "commit": change.commit, "dismissals": tuple(live)}
    parts = in_parts(change.files, room)
    return brief.model_copy(update={**read, "parts": parts, "digest": digest}), warnings


def _lists(change: Change, dismissed: Sequence[Dismissal]) -> Iterator[Attachment]:
    paths, unsent = {file.path for file in change.files}, len(change.skipped)
    lists = {
        "commit messages": "\n\n".join(change.messages),
        # Only how many: the name of a withheld file may be private too.
        "not shown": f"{plural(unsent, 'more file')} changed." if unsent else "",
        "findings that the project has dismissed": "\n".join(
            f"{one_line(each.finding)} Dismissed because: {one_line(each.reason)}"
            for each in dismissed
            if not each.code or paths & each.code.keys()
        ),
    }
    for name, text in lists.items():
        if text:
            yield Attachment(name=name, text=excerpt(text, LIST_BYTES))


def _earlier_review(journal: Journal, subject: str, brief: Brief) -> EarlierReview | None:
    """The last that reached a count, and that looked for the same things."""
    usual = brief.question.endswith(_USUAL_QUESTION)
    for row in journal.runs(_RUNS_SEARCHED):
        alike = row.title == brief.question or (usual and row.title.endswith(_USUAL_QUESTION))
        if not (alike and row.status in ("complete", "partial")):
            continue
        if (history := readable_history(journal, row.run_id)) is None:
            continue
        old, end = history.started.brief, history.latest(Concluded)
        same = (
            isinstance(old, ReviewBrief)
            and old.subject == subject
            and old.stand_in == brief.stand_in
        )
        if same and end and end.verdict.round:
            return EarlierReview(run_id=row.run_id, findings=tuple(end.verdict.conditions))
    return None

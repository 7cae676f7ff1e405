"""Checks a call to `review`, and joins it with the change and what its base says of reviews."""

import asyncio
import json
import re
from collections.abc import Iterator
from hashlib import sha256

from ...adapters.workspace.workspace import LocalWorkspace
from ...decision_graph.checkouts import checkout_of
from ...deliberation.prompting.templates import excerpt
from ...deliberation.review.delta import patch_digests
from ...deliberation.review.following import following
from ...deliberation.review.gathering import gathered
from ...deliberation.review.parts import bytes_for_change, digests_of, in_parts
from ...models.api.requests import Review
from ...models.base import clip, plural, shares
from ...models.errors import BadRequest
from ...models.evidence import Attachment, Change, is_uncommitted, names_images
from ...models.review.brief import ReviewBrief
from ...models.review.findings import GateRules
from ...models.review.state import Elsewhere
from ..wiring import Parts
from . import dismissals
from .debate import check_texts, panel_of
from .decisions import paths_of, retired, with_decisions
from .earlier import earlier_states, setup_of, stored_texts
from .project import read_change
from .setting import working_directory

RULES_BYTES = 32_000
"""For all the files of rules together."""
LIST_BYTES = 4_000
"""For the commit messages."""
_USUAL_QUESTION = ". Is the work correct and safe to accept?"


async def review_brief(
    request: Review, parts: Parts, elsewhere: Elsewhere
) -> tuple[ReviewBrief, list[str]]:
    """What it reads is recorded with the brief, so a resumed run reads none again."""
    if (root := working_directory(request.working_directory, parts.roots)) is None:
        raise BadRequest("A review needs working_directory: the project's path.")
    bare = await asyncio.to_thread(_bare_brief, request, root, parts)
    project, change = await read_change(root, request.files, bare.diff, parts)

    def read() -> tuple[ReviewBrief, list[str]]:
        workspace, diff = parts.workspace(root, project.guard), bare.diff
        brief = bare.model_copy(update={"project": project, "base": change.base})
        known = parts.governing(brief, set(paths_of(change)), workspace)
        brief, decided = with_decisions(brief, change, workspace, known)
        brief, warnings = _with_change(brief, change, workspace)
        warnings += decided
        # In `main...HEAD` the base moves on, and it is still the same branch that is reviewed.
        named = re.fullmatch(r"([^\s~^]+?)(\.\..*)?", diff or "")
        against = named[1] if named and not is_uncommitted(diff) else change.base
        # Work that is not committed is the same work after a commit of something else.
        against = against if change.commit or against != change.base else ""
        subject = json.dumps([root, against, change.branch or change.commit, sorted(request.files)])
        setup, patches = setup_of(brief, request.question.strip()), patch_digests(change.files)
        brief = brief.model_copy(update={"subject": subject, "setup": setup, "patches": patches})
        same, other = earlier_states(parts, brief, change)
        same = [*elsewhere.states, *same]
        if state := gathered(brief, change.files, same, other, workspace):
            state = state.model_copy(update={"setup": ""}) if request.fresh else state
            brief = brief.model_copy(update={"retired": retired(state, known, parts.memory)})
            texts = stored_texts(parts.journal)
            brief = following(brief, change.files, state, elsewhere.waivers, workspace, texts)
        return brief, warnings

    return await asyncio.to_thread(read)


def _bare_brief(request: Review, root: str, parts: Parts) -> ReviewBrief:
    diff = request.diff or (None if request.files else "uncommitted")
    subject = ", ".join([f"the changes ({diff})", *request.files] if diff else request.files)
    question = request.question.strip() or f"Review {clip(subject, 2_000)}{_USUAL_QUESTION}"
    check_texts("question", question, request.context)
    seats, clean = panel_of(request.participants, parts.roster), parts.redactor.prose
    if any(seat.stand_in == "embedded" for seat in seats):
        raise BadRequest(
            "The demonstration model is too small to read a change. To seat real models, run "
            "`moot init`, or name them, as in `--seat claude --seat codex`."
        )
    return ReviewBrief(
        question=clean(question),
        context=clean(request.context.strip()),
        seats=tuple(seats),
        diff=diff,
        name=request.name.strip(),
        files=tuple(given for given in request.files if not names_images(given)),
        gate=GateRules(
            rule=request.gate,
            min_severity=request.min_severity,
            allow_partial=request.allow_partial,
        ),
        check=request.rounds != 1,
        working_directory=root,
        memory_project=checkout_of(root),
        templates=parts.settings.texts.templates,
    )


def _with_change(
    brief: ReviewBrief, change: Change, workspace: LocalWorkspace
) -> tuple[ReviewBrief, list[str]]:
    rules, cut = _rules(change)
    # Without the dismissals, or adding one for this exact change would make it another.
    texts = (file.text for file in change.files if file.path != dismissals.FILE)
    digest = sha256("\n".join(texts).encode()).hexdigest()[:16]
    digests = digests_of(change.files)
    live, notes = dismissals.in_force(workspace, change.base, brief.diff, digest, digests)
    brief = brief.model_copy(update={"background": (*rules, *_lists(change)), "dismissals": live})
    read = {"unsent": change.skipped, "commit": change.commit, "digest": digest, "digests": digests}
    read["first_commit"] = change.commits[0] if change.commits else ""
    parts = in_parts(change.files, bytes_for_change(brief))
    return brief.model_copy(update={**read, "parts": parts}), [*change.warnings, *cut, *notes]


def _rules(change: Change) -> tuple[list[Attachment], list[str]]:
    """The project's rules as they are sent, and warnings of those that are shortened."""
    sizes = [len(rule.text.encode()) for rule in change.rules]
    rules: list[Attachment] = []
    warnings: list[str] = []
    for rule, size, share in zip(change.rules, sizes, shares(sizes, RULES_BYTES), strict=True):
        name = f"the project's rules: {rule.name}"
        rules.append(Attachment(name=name, text=excerpt(rule.text, share)))
        if share < size:
            warnings.append(
                f"The rules are over {RULES_BYTES // 1000} kB, so seats were sent the start and "
                f"the end of {rule.name}."
            )
    return rules, warnings


def _lists(change: Change) -> Iterator[Attachment]:
    unsent = len(change.skipped)
    lists = {
        "commit messages": "\n\n".join(change.messages),
        # Only how many: the name of a withheld file may be private too.
        "not shown": f"{plural(unsent, 'more file')} changed." if unsent else "",
    }
    for name, text in lists.items():
        if text:
            yield Attachment(name=name, text=excerpt(text, LIST_BYTES))

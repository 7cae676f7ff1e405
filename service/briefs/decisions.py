"""Chooses the decisions that a review is shown, and tells what the change does to their records."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from ...adapters.workspace.workspace import LocalWorkspace
from ...decision_graph.adr.in_tree import Tree
from ...decision_graph.memory import SqlMemory
from ...deliberation.review.decisions import with_passages
from ...models.bearing import Topic, bearing
from ...models.evidence import Change, ChangedFile, Refused
from ...models.review.brief import ReviewBrief
from ...models.review.reports import GivenDecision
from ...models.review.state import ReviewState
from ..governing import Governing

_CHANGED_LINE = re.compile(r"^\d+ [+-] (.*)", re.MULTILINE)
_OLD_NAME = re.compile(r" \(renamed from (.+)\)$")
_TOPIC_CHARS = 1_000_000


def with_decisions(
    brief: ReviewBrief, change: Change, workspace: LocalWorkspace, known: Governing
) -> tuple[ReviewBrief, list[str]]:
    """The records are the base's, so that a change cannot rewrite what it is held to."""
    topic = topic_of(change, known, brief.context)
    found = [each.decision for each in bearing(known.decisions, topic)]
    after, added = _after(known, change, workspace) if found else (known.tree, [])
    given = [
        GivenDecision(
            id=f"D{number}",
            title=each.title,
            path=each.path,
            decision_id=each.id,
            commit=change.base if each.path else "",
            superseded_by=after.heir_of(each, added),
            whole=each,
        )
        for number, each in enumerate(found, 1)
    ]
    state = [each.text for each in known.decisions] + [
        each.key for each in given if each.superseded_by
    ]
    read = {
        "decided": sha256(json.dumps(sorted(state)).encode()).hexdigest()[:16],
        "prefix": known.prefix,
    }
    brief = brief.model_copy(update={"decisions": with_passages(given, topic), **read})
    changed = topic.paths if brief.diff else ()
    return brief, [*known.warnings, *_for_whoever_merges(given, changed)]


def retired(state: ReviewState, known: Governing, memory: SqlMemory) -> tuple[str, ...]:
    """Only the base or the store can say so. A decision that is merely not found may still hold."""
    keys = {each.report.decision for each in state.reports if each.report.decision}
    keys -= {key for each in known.decisions for key in (each.path, each.id)}
    records = {**memory.records(sorted(keys)), **known.tree.records}
    return tuple(key for key in sorted(keys) if key in records and not records[key].in_force)


def paths_of(change: Change) -> Iterator[str]:
    """A renamed file is known to decisions by its old name."""
    for file in change.files:
        yield from (file.path, *_OLD_NAME.findall(file.name))
    yield from (each.path for each in change.skipped if each.passes)


def topic_of(change: Change, known: Governing, context: str = "") -> Topic:
    code = [file for file in change.files if not known.is_record(known.prefix + file.path)]
    chars_each = _TOPIC_CHARS // max(len(code), 1)
    return Topic(
        paths=[known.prefix + path for path in dict.fromkeys(paths_of(change))],
        code="\n".join(_changed_lines(file)[:chars_each] for file in code),
        said="\n".join([*change.messages, context[:_TOPIC_CHARS]]),
        nearby="\n".join([*known.also.values(), *(file.text for file in change.files)]),
    )


def _changed_lines(file: ChangedFile) -> str:
    is_diff = file.name.startswith("diff of ")
    return "\n".join(_CHANGED_LINE.findall(file.text)) if is_diff else file.text


def _after(known: Governing, change: Change, workspace: LocalWorkspace) -> tuple[Tree, list[str]]:
    """The records as the change leaves them, and the paths of those that it adds."""
    pages, added = dict(known.tree.pages), list[str]()
    for file in change.files:
        path = known.prefix + file.path
        if change.base and file.name.startswith("diff of ") and known.is_record(path):
            with suppress(Refused):
                pages[path] = "\n".join(workspace.sides(file.path, change.versions).new or ())
                # One that was proposed, and that the change accepts, is as new as any.
                was = known.tree.records.get(path)
                added += [] if was and was.in_force else [path]
    return Tree(Path(), pages) if added else known.tree, added


def _for_whoever_merges(given: Sequence[GivenDecision], changed: Sequence[str]) -> Iterator[str]:
    for each in given:
        if each.superseded_by:
            yield (
                f"This change supersedes {each}, with {each.superseded_by}. It may go against "
                f"{each.id}, so to merge it is to change that decision."
            )
        elif each.path in changed:
            yield (
                f"This change edits, moves or deletes the record of {each}, and adds none that "
                "supersedes it. It was held to the record as the base has it."
            )

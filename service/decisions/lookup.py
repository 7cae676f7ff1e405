"""Finds the decision or the project that a caller names, and shows a decision in an answer."""

import os
from pathlib import Path
from typing import Any

from ...decision_graph.adr.clones import written_for
from ...decision_graph.checkouts import checkout_of
from ...decision_graph.memory import SqlMemory
from ...models.base import clip, one_line, storable
from ...models.checkout import split_checkout
from ...models.decision import Record
from ...models.errors import BadRequest, unknown
from ..config.roots import Roots

Json = dict[str, Any]

_SUMMARY = {
    "id",
    "run_id",
    "question",
    "headline",
    "consensus",
    "winning_option",
    "outcome",
    "strength",
    "participants",
    "timestamp",
    "project",
}
_SUMMARY_CHARS = 1000


def record_named(memory: SqlMemory, decision_id: str) -> Record:
    wanted = storable(decision_id.strip())
    record = memory.records([wanted]).get(wanted)
    if record is None:
        with memory.store.reading() as db:
            record = written_for(db, wanted)
    if record is None:
        raise BadRequest(
            f"No decision has the id {clip(wanted, 60)!r}. "
            "Find it with query_decisions or `moot search`."
        )
    return record


def project_named(memory: SqlMemory, roots: Roots, name: str | None) -> str | None:
    """One of its checkouts. It is named by a path in it, or by its folder's name."""
    if not (name := storable(name or "").strip()):
        return None
    paths = {checkout: split_checkout(checkout)[0] for checkout in memory.checkouts()}
    folder = os.path.expanduser(name)  # noqa: PTH111
    here = checkout_of(folder) if roots.hold(folder) and os.path.isdir(folder) else None  # noqa: PTH112
    if here and paths.keys() & memory.kin(here):
        return here
    named = [
        checkout
        for checkout, path in paths.items()
        if name == path or name.casefold() == Path(path).name.casefold()
    ]
    # A folder that is there and has no decisions is not the repository that it once held.
    if here and (not named or paths[named[0]] == name):
        return here
    if named and {*named} <= memory.kin(named[0]):
        return named[0]
    known = sorted({paths[checkout] for checkout in named or paths})[:20]
    raise BadRequest(f"{unknown('project', name, known)} Or give its folder's path.")


def shown(record: Record, *, detailed: bool) -> Json:
    decision = record.decision
    fields = decision.model_dump(
        mode="json", include=None if detailed else _SUMMARY, exclude={"page", "written_for"}
    )
    fields.pop("origin", None)
    fields["standing"] = record.standing
    if not detailed:
        fields["consensus"] = clip(decision.consensus, _SUMMARY_CHARS)
    if decision.stand_in:
        fields["stand_in"] = True
    if record.superseded_by:
        fields["superseded_by"] = record.superseded_by
    if record.went_back_to:
        fields["went_back_to"] = record.went_back_to
    if detailed or record.outcomes:
        fields["outcomes"] = [
            r.model_dump(mode="json", exclude_none=True, exclude={"from_adr"})
            for r in record.outcomes
        ]
    return fields


def quoted_option(option: str | None) -> str:
    return f'"{clip(one_line(option or ""), 120)}"'

"""Gathers the earlier findings that apply to a change, from the reviews of any branch.

A finding follows its code. When the code leaves a change, or is fixed, the finding is only put
aside, and it reopens in any change that has the code as it was. Each branch then has its own copy,
so closing it on one branch leaves it open on the others.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from ...models.evidence import ChangedFile, Citation, Refused
from ...models.protocols import Workspace
from ...models.review.brief import ReviewBrief
from ...models.review.state import Carried, ReviewState
from ..evidence.citations import judge
from ..evidence.claims import Claim
from .anchors import Edits


def gathered(
    brief: ReviewBrief,
    files: Sequence[ChangedFile],
    same_work: Sequence[ReviewState],
    other_work: Sequence[ReviewState],
    workspace: Workspace,
) -> ReviewState | None:
    """The state from which this review starts, or None if no earlier review bears on it.

    It is the first of `same_work`, plus the open reports of the rest of `same_work`, plus any
    report at all whose code is in this change.
    """
    edits = Edits({file.path: file.text for file in files})
    versions = brief.project.attached.versions if brief.project else ()

    def is_there(quote: Citation) -> bool:
        with suppress(Refused):
            lines = workspace.sides(quote.path, versions).new or []
            claim = Claim(quote.path, 1, len(lines), quote.quote)
            return judge(claim, quote.path, lines).mark == "verified"
        return False

    def applies(each: Carried) -> bool:
        if not each.anchor:
            return False
        if not each.mended:
            return edits.hold(each.anchor) or edits.rework(each.anchor)
        return edits.hold(each.anchor) and not (each.mend and all(map(is_there, each.mend)))

    empty = ReviewState(run_id="", setup=brief.setup)
    state = _with_returned(same_work[0], applies) if same_work else empty
    for other in same_work[1:]:
        state = _joined(state, other, [*other.reports, *filter(applies, other.aside)])
    for other in other_work:
        state = _joined(state, other, filter(applies, (*other.reports, *other.aside)))
    for other in (*same_work, *other_work):
        if other.setup == brief.setup:
            state = _with_rejections(state, other, brief.patches)
    return state if same_work or state.run_id else None


def _with_rejections(
    state: ReviewState, other: ReviewState, patches: dict[str, str]
) -> ReviewState:
    """Adds those of `other`'s that name no finding, if the change has the very code they reject."""
    known = {*state.closed, *(each.mark for each in state.rejections)}
    found = (each for each in (*other.rejections, *other.lapsed) if each.mark not in known)
    back = [each for each in found if not each.grounds and each.is_on(patches)]
    joined = {
        "run_id": state.run_id or other.run_id,
        "rejections": (*state.rejections, *back),
        "lapsed": tuple(each for each in state.lapsed if each not in back),
    }
    return state.model_copy(update=joined) if back else state


def _with_returned(state: ReviewState, applies: Callable[[Carried], bool]) -> ReviewState:
    back = [each for each in state.aside if applies(each)]
    reports = (*state.reports, *_reopened(back, state))
    aside = tuple(each for each in state.aside if each not in back)
    return state.model_copy(update={"reports": reports, "aside": aside})


def _joined(state: ReviewState, other: ReviewState, found: Iterable[Carried]) -> ReviewState:
    """Adds those of `other`'s reports that `state` has never had, under ids of its own."""
    known = {*state.closed, *(each.mark for each in (*state.reports, *state.aside))}
    ids: dict[str, str] = {}
    added: list[Carried] = []
    for each in _reopened([each for each in found if each.mark not in known], state):
        name = ids.setdefault(each.id, f"F{state.last_id + len(ids) + 1}")
        added.append(each.model_copy(update={"id": name}))
    joined = {
        "run_id": state.run_id or other.run_id,
        "reports": (*state.reports, *added),
        "last_id": state.last_id + len(ids),
    }
    return state.model_copy(update=joined) if added else state


def _reopened(found: Sequence[Carried], state: ReviewState) -> Iterator[Carried]:
    """The reports, marked as unanswered, without those that `state` already has."""
    keys = {each.report.key for each in state.reports}
    for each in found:
        if each.report.key not in keys:
            keys.add(each.report.key)
            yield each.model_copy(update={"unanswered": True, "mended": False, "mend": ()})

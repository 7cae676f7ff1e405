"""From a pull request's comments to a review's state, and from a review to its threads."""

import re
from collections.abc import Mapping, Sequence

from pydantic import TypeAdapter, ValidationError

from ...adapters.github.comments import Comment, Thread
from ...adapters.github.summary import state_in, summary_among
from ...adapters.github.threads import Remark, Reply, finding_of, record_of
from ...models.base import clip, storable
from ...models.review.findings import Finding
from ...models.review.state import Carried, Elsewhere, ReviewState, Waiver
from .formats import markdown
from .formats.notes import Review

_RECORD = TypeAdapter(list[Carried])
_REASON_CHARS = 1_000


def remembered(
    comments: Sequence[Comment], threads: Sequence[Thread], dismissals: Mapping[str, Reply]
) -> Elsewhere:
    """The summary's state, the findings of any thread that it does not know of, and late states.

    There are such threads if the summary was edited or deleted, or could not be posted.
    """
    states = {each: _state(each, comments) for each in comments if each.kind != "more"}
    summary = summary_among(comments)
    state = states.pop(summary) if summary else None
    known = state.last_id if state else 0
    if later := [thread for thread in threads if _number(thread) > known]:
        state = state or ReviewState(run_id="")
        reports = (*state.reports, *(each for thread in later for each in _reports(thread)))
        state = state.model_copy(update={"reports": reports, "last_id": max(map(_number, later))})
    waivers = (
        Waiver(id=name, by=reply.author, reason=storable(clip(reply.reason, _REASON_CHARS)))
        for name, reply in dismissals.items()
    )
    return Elsewhere(state=state, late=tuple(filter(None, states.values())), waivers=tuple(waivers))


def _state(comment: Comment, comments: Sequence[Comment]) -> ReviewState | None:
    try:
        return ReviewState.model_validate_json(state_in(comment, comments))
    except ValidationError:
        return None


def _number(thread: Thread) -> int:
    return int(found[1]) if (found := re.fullmatch(r"F(\d{1,9})", finding_of(thread))) else 0


def _reports(thread: Thread) -> list[Carried]:
    try:
        return _RECORD.validate_json(record_of(thread))
    except ValidationError:
        return []


def remarks_of(review: Review, state: ReviewState) -> list[Remark]:
    """One for each finding, and for each that this review has closed."""
    result = review.result
    gone = result.since.gone if result.since else []
    return [_remark(review, each, state, gone=each in gone) for each in [*result.findings, *gone]]


def _remark(review: Review, finding: Finding, state: ReviewState, *, gone: bool) -> Remark:
    place, code, blocks = finding.place, finding.code, review.level(finding) == "error"
    reports = [each for each in state.reports if each.id == finding.id]
    return Remark(
        id=finding.id,
        body=markdown.finding(review, finding.model_copy(update={"code": None})),
        record=_RECORD.dump_json(reports, exclude_defaults=True).decode(),
        closed=gone or finding.standing == "dismissed",
        wants_thread=blocks or (finding.stands and not gone),
        blocks=blocks,
        path=review.prefix + place.path if place else "",
        line=place.line if place else 0,
        removed=bool(place and place.removed),
        code=code.line(place.line) if place and code else "",
    )

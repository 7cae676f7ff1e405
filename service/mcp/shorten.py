"""Keeps a result small enough that every host shows all of it to its model."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, cast

from ...models.base import clip

LIMIT = 8_000

Json = dict[str, Any]
Cut = tuple[str, Callable[[], object]]

_PROSE = {
    "rationale",
    "consensus",
    "final_recommendation",
    "message",
    "question",
    "question_1",
    "question_2",
    "note",
    "description",
    "key_agreements",
    "key_disagreements",
    "warnings",
    "graph_context_summary",
    "also",
    "quote",
    "recommendation",
    "disagreements",
    "reasoning",
    "risks",
}
_WORDINGS = {"text", "option", "before", "after", "headline"}


def compact(result: Json) -> str:
    return json.dumps(result, separators=(",", ":"), ensure_ascii=False)


def fit(result: Json, cuts: Callable[[Json], Iterator[Cut]]) -> Json:
    """Make the cuts in order until it fits, and list in `omitted` those that took something."""
    for name, cut in cuts(result):
        if (before := size(result)) <= LIMIT:
            break
        cut()
        if size(result) < before and name not in result.setdefault("omitted", []):
            result["omitted"].append(name)
    return result


def size(result: Json) -> int:
    # Escaped, which is the larger of the two ways in which a host may write it.
    return len(json.dumps(result, separators=(",", ":")))


def debate_cuts(result: Json) -> Iterator[Cut]:
    """The outcome, the blocking conditions and who dissented are never dropped."""
    voting, verdict = result["voting_result"], result["verdict"]
    kept = verdict["round"] or result["rounds_completed"]
    votes = [vote for vote in voting["votes_by_round"] if vote["round"] == kept]
    yield "full_debate", partial(_drop_debate, result)
    yield "earlier rounds' votes", partial(voting.update, votes_by_round=votes)
    yield from prose_cuts(result)
    convergence = result["convergence_info"]
    yield "similarity scores", partial(convergence.update, scores_by_round=[])
    yield "votes_by_round", partial(voting.update, votes_by_round=[])
    yield "precedents", partial(result.update, precedents=[])
    yield "contradicts", partial(result.update, contradicts=[])
    yield "summary points (clipped)", partial(_shorten_lists, result["summary"] or {})
    yield "repeated absences", partial(_last_absences, result)
    yield "similarity scores", partial(convergence.update, per_participant_similarity={})
    yield from _verdict_cuts(result)
    for limit in (200, 80, 40, 20):
        yield from _wording_cuts(verdict, limit)
        yield "wordings (clipped)", partial(_clip_keys, voting["final_tally"], limit)


def discussion_cuts(result: Json) -> Iterator[Cut]:
    """As for a debate. The ranking loses its last options only when nothing else is left."""
    ranked: list[Json] = result["rankedOptions"]
    yield from prose_cuts(result)
    yield "repeated absences", partial(_last_absences, result)
    yield "disagreements (clipped)", partial(_shorten_lists, result, ("disagreements",))
    yield "risks (clipped)", lambda: [_shorten_lists(row, ("risks",)) for row in ranked]
    yield from _verdict_cuts(result)
    for limit in (200, 80, 40, 20):
        yield from _wording_cuts(result["verdict"], limit)
        yield "wordings (clipped)", partial(_clip, ranked[1:], _WORDINGS, max(limit, 80))
    while len(ranked) > 1:
        yield "the last rankedOptions", ranked.pop


def prose_cuts(result: Json) -> Iterator[Cut]:
    for limit in (600, 300, 150):
        yield "prose (clipped)", partial(_clip, result, _PROSE, limit)


def _verdict_cuts(result: Json) -> Iterator[Cut]:
    verdict = result["verdict"]
    yield "prose (clipped)", partial(_clip, result, _PROSE, 80)
    yield "conditions that do not block", partial(_only_blocking, verdict)
    yield "other wordings of findings", partial(_drop_field, verdict["conditions"], "also")
    yield "changed votes", partial(verdict.update, changed=[])
    yield "blind_tally", partial(verdict.update, blind_tally={})
    yield "prose (clipped)", partial(_clip, result, _PROSE, 20)


def _wording_cuts(verdict: Json, limit: int) -> Iterator[Cut]:
    if limit == 40:
        yield "citations", partial(_drop_field, verdict["conditions"], "citations")
    yield "wordings (clipped)", partial(_clip, verdict["conditions"], _WORDINGS, limit)
    yield "wordings (clipped)", partial(_clip, verdict["dissent"], _WORDINGS, limit)


def plan_cuts(result: Json) -> Iterator[Cut]:
    """The headline, who signed off, the dropouts and each lab's score are never dropped."""
    prose = _PROSE | {"reason", "problem", "fix", "why", "default", "criterion", "criteria"}
    yield "debate", partial(result.update, debate={"posts": [], "replies": []})
    yield "proposals", partial(result.update, proposals=[])
    yield "scoreboard rows", partial(result["scoreboard"].update, rows=[])
    yield "precedents", partial(result.update, precedents=[])
    yield "outline (clipped)", partial(_clip, result, {"outline"}, 4000)
    for limit in (600, 300, 150):
        yield "prose (clipped)", partial(_clip, result, prose, limit)
    yield "lastCritique failures", partial(result["lastCritique"].update, failures=[])
    objections: list[list[Json]] = [critic["objections"] or [] for critic in result["signoff"]]
    for kept in (3, 1):
        yield "later objections", partial(_keep_first, objections, kept)
    yield "repeated dropouts", partial(_last_dropouts, result)
    yield "later warnings", partial(_keep_first, [result["warnings"]], 5)
    for limit in (80, 20):
        yield "outline (clipped)", partial(_clip, result, {"outline"}, limit * 10)
        yield "prose (clipped)", partial(_clip, result, prose, limit)


def chain_cuts(result: Json) -> Iterator[Cut]:
    for limit in (300, 150, 80, 40):
        yield "prose (clipped)", partial(_clip, result, {"description", "problem"}, limit)
    while len(result["chains"]) > 1:
        yield "the last chains", partial(_drop_last, result, result["chains"])


def spend_cuts(result: Json) -> Iterator[Cut]:
    """The total stays whole."""
    for key, which in (
        ("by_run", "earlier runs"),
        ("by_day", "earlier days"),
        ("by_seat", "seats"),
    ):
        while len(result[key]) > 10:
            yield which, partial(result[key].__delitem__, slice(len(result[key]) // 4))


def _only_blocking(holder: Json) -> None:
    if "conditions" in holder:
        holder["conditions"] = [c for c in holder["conditions"] if c["blocking"]]


def decision_cuts(result: Json) -> Iterator[Cut]:
    """For any answer about stored decisions. A timeline loses its oldest, a list its last."""
    key = next((key for key in ("timeline", "themes") if key in result), "results")
    rows: list[Json] = result.get(key, [])
    for limit in (600, 300, 150):
        yield "prose (clipped)", partial(_clip, result, _PROSE, limit)
    yield "stances", lambda: [row.pop("stances", None) for row in (result, *rows)]
    for most in (5, 3):
        yield "longer lists", partial(_shorten, result, {"decisions", "related_decisions"}, most)
    while len(rows) > 1:
        if key == "timeline":
            yield "the oldest of the timeline", partial(_drop_last, result, rows, 0)
        else:
            yield f"the last {key}", partial(_drop_last, result, rows)
    yield "options", lambda: [row.pop("options", None) for row in (result, *rows)]
    yield "conditions that do not block", lambda: [*map(_only_blocking, (result, *rows))]
    lists = {"conditions", "dissent", "outcomes", "participants", "informed_by"}
    for most, limit in ((10, 80), (3, 40), (1, 20)):
        texts = _PROSE | _WORDINGS | {"winning_option", "chosen", "change", "words"}
        yield "prose (clipped)", partial(_clip, result, texts, limit)
        yield "longer lists", partial(_shorten, result, lists | {"raised_by"}, most)


def _shorten(node: Any, keys: set[str], most: int) -> None:
    if isinstance(node, dict):
        for name, value in cast(Json, node).items():
            if name in keys:
                del value[slice(None, -most) if name == "outcomes" else slice(most, None)]
            _shorten(value, keys, most)
    elif isinstance(node, list):
        for item in cast(list[Any], node):
            _shorten(item, keys, most)


def _drop_last(result: Json, rows: list[Json], at: int = -1) -> None:
    rows.pop(at)
    result["count"] = len(rows)


def _drop_field(rows: list[Json], name: str) -> None:
    for row in rows:
        row.pop(name, None)


def _drop_debate(result: Json) -> None:
    result.update(full_debate_truncated=bool(result["full_debate"]), full_debate=[])


def _shorten_lists(
    summary: Json, keys: tuple[str, ...] = ("key_agreements", "key_disagreements")
) -> None:
    for points in keys:
        del summary.get(points, [])[3:]


def _last_absences(result: Json) -> None:
    result["absent"] = list({row["participant"]: row for row in result["absent"]}.values())


def _keep_first(lists: list[list[Any]], count: int) -> None:
    for items in lists:
        del items[count:]


def _last_dropouts(result: Json) -> None:
    result["dropouts"] = list({row["lab"]: row for row in result["dropouts"]}.values())


def _clip_keys(tally: dict[str, int], limit: int) -> None:
    clipped = {clip(option, limit): votes for option, votes in tally.items()}
    if len(clipped) == len(tally):  # Two options must never become one.
        tally.clear()
        tally.update(clipped)


def _clip(node: Any, keys: set[str], limit: int, key: str = "") -> Any:
    """In place, so that the cuts which follow see it."""
    if isinstance(node, dict):
        fields = cast(Json, node)
        fields.update({name: _clip(value, keys, limit, name) for name, value in fields.items()})
    elif isinstance(node, list):
        items = cast(list[Any], node)
        items[:] = [_clip(item, keys, limit, key) for item in items]
    elif isinstance(node, str) and key in keys:
        return clip(node, limit)
    return cast(Any, node)

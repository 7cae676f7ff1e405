"""Spares an agent what a result says twice, and the workings behind a verdict.

Each byte of a reply is paid for again in every later turn of the agent that got it. So a verdict
gives up its least useful parts, in a fixed order, until it is of the usual size. None of those
parts is the answer, its reason, a condition, a dissenter or an absence. A result that is
still far too large is left to shorten.py.
"""

from collections.abc import Iterator
from copy import deepcopy

from ...models.base import clip
from .shorten import Json, note_omission, size

USUAL = 4_000

_COMMANDS = ("`moot resume ", "--context-text")
"""A next step that names one of these repeats a `message` that names it too."""

Part = tuple[str, object]
"""The path to a part of a result, such as `summary.crux`, and the smaller value to put there.

None takes the part out, which suits one that a result does not always have.
"""


def lean(whole: Json) -> Json:
    if "account" not in whole:
        return whole
    result = deepcopy(whole) | {"account": _own_account(whole)}
    # An open question with no summary has no answer but the seats' replies.
    if "verdict" not in whole or (whole.get("kind") == "open" and not _is_summarised(whole)):
        return result
    for path, smaller in _spare_parts(result, whole["account"]["answer"]):
        if size(result) <= USUAL:
            break
        field, _, name = path.partition(".")
        holder, key = (result.get(field), name) if name else (result, field)
        if holder and holder.get(key) and holder[key] != smaller:
            holder[key] = smaller
            if smaller is None:
                del holder[key]
            note_omission(result, field)
    return result


def _own_account(result: Json) -> Json:
    """The account keeps only what the rest of the reply does not say."""
    verdict: Json = result.get("verdict", {})
    message = result["message"] or ""
    told = f"{(verdict or result)['headline']} {message}"
    listed = [*result["warnings"], *verdict.get("caveats", ())]
    commands = [command for command in _COMMANDS if command in message]
    account = result["account"]
    account = account | {
        "answer": "" if account["answer"] in told else account["answer"],
        "dissent": "" if verdict else account.get("dissent"),
        "caveats": [c for c in account.get("caveats", ()) if c not in told and c not in listed],
        "today": [fact for fact in account.get("today", ()) if fact not in told],
        "next_steps": [
            step
            for step in account.get("next_steps", ())
            if step not in told and not any(command in step for command in commands)
        ],
    }
    return {name: value for name, value in account.items() if value}


def _is_summarised(result: Json) -> bool:
    return bool(result["summary"]) and not result["summary"]["degraded"]


def _spare_parts(result: Json, answer: str) -> Iterator[Part]:
    """The least useful first. Each is worked out from what the earlier ones have left."""
    yield "full_debate", []
    if result.get("progress") and result["status"] != "running":
        return  # It ended before a verdict, so its ballots alone hold what blocks.
    yield from _repeats(result, answer)
    yield "convergence_info.per_participant_similarity", {}
    yield "tool_executions.tools_by_round", {}
    yield "tool_executions.tools_by_type", {}
    shown = result.get("precedents", ())
    yield "precedents", [each | {"question": clip(each["question"], 60)} for each in shown]
    yield "account.trust", None
    yield "summary.key_agreements", []
    yield "summary.not_established", None
    yield "precedents", result.get("precedents", [])[:1]
    yield "summary.crux", None
    if result.get("summary") and result["verdict"]["option"]:  # The account has a voter's reason.
        yield "summary.consensus", clip(result["summary"]["consensus"], 200)
    yield "summary.noticed_by_one", None
    # The tally, the dissent and the absences still say how each seat voted.
    yield "voting_result.votes_by_round", []
    yield "voting_result.abstentions", None
    yield "verdict.revisit_if", []


def _repeats(result: Json, answer: str) -> Iterator[Part]:
    """What another field says too, in these words or in others."""
    yield "convergence_info.scores_by_round", []
    yield "verdict.conditions", [_in_one_wording(each) for each in result["verdict"]["conditions"]]
    if shown := result.get("graph_context_summary"):
        yield "graph_context_summary", shown.partition(": ")[0]
    if summary := result.get("summary"):
        yield "summary.consensus", summary["consensus"].removeprefix(f"{answer} ")
    if voting := result.get("voting_result"):
        for name in ("votes_by_round", "abstentions"):
            yield f"voting_result.{name}", _last_ballots(voting.get(name, []))


def _in_one_wording(condition: Json) -> Json:
    """One that blocks keeps them all, since it is only a guess that they mean the same."""
    return condition if condition["blocking"] else _without(condition, "also", "citations")


def _last_ballots(ballots: list[Json]) -> list[Json]:
    """Who last voted for what. The verdict has the reasons, the conditions and the questions."""
    emptied: Json = {"rationale": "", "conditions": []}
    return [
        each | {"vote": _without(each["vote"], "unless", "questions", "ranking") | emptied}
        for each in ballots
        if each["round"] == ballots[-1]["round"]
    ]


def _without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}

"""The summary. It is written from the finished count, which it cannot change.

The synthesizer explains; code decides. So `consensus` opens with the count and the recommendation
with what won, both in code's words, and nothing of the summary is stored as the decision. A
summary that advises another course than the winner is asked for again, and then replaced by
code's. A summary may point out what repeats or clashes (repeats.py).
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import Field, create_model

from ...models.base import Text, Value, clip
from ...models.call import Prompt
from ...models.debate.brief import Brief
from ...models.debate.verdict import Summary, Verdict
from ...models.journal import keys
from ...models.journal.events import Summarised
from ...models.journal.rounds import Round
from ...models.seat import Seat
from ...models.wording.spelling import mentions
from ..asking.loop import ask_for_json
from ..prompting.templates import excerpt, fill, material, templates_of
from ..replies.json_reply import Unreadable
from ..replies.loose_fields import Points
from ..runtime.budget import CapReached
from ..runtime.calls import Call, prompt_for, shape_of
from ..runtime.run import Run
from . import scores
from .rules import repeats
from .rules.headline import answer, count_in_words, headline, in_order
from .rules.slate import offered
from .rules.statements import statements
from .writers import synthesizers_of

SEATS_TRIED = 2
TRIES = 2
"""For each seat: the call, and the one retry that `ask_for_json` makes."""
POINTS_BYTES = 12_000
_ORDER_CHARS = 1_000


class SummaryForm(Value):
    consensus: Annotated[Text, Field(min_length=1)]
    crux: Text | None = None
    key_agreements: Points = []
    key_disagreements: Points = []
    noticed_by_one: Points = []
    not_established: Points = []
    final_recommendation: Annotated[Text, Field(min_length=1)]
    recommends: Text | None = None
    same: list[repeats.Numbers] = []
    clashes: list[repeats.NumberedClash] = []


class RankedSummaryForm(SummaryForm):
    scores: Value
    """A `scores.Score` under the id of each option."""


def _form(contenders: Sequence[scores.Contender]) -> type[SummaryForm]:
    if not contenders:
        return SummaryForm
    return create_model("Ranked", __base__=RankedSummaryForm, scores=scores.scores_form(contenders))


async def summarise(
    run: Run, brief: Brief, rounds: Sequence[Round], verdict: Verdict
) -> Summarised:
    contenders = scores.contenders(brief, rounds, verdict)
    check = partial(_for_the_winner, rounds, verdict)
    try:
        for place, seat in enumerate(synthesizers_of(brief, rounds, verdict)[:SEATS_TRIED]):
            prompt = summary_prompt(brief, seat, rounds, verdict)
            call = Call(keys.summary_by(place), "the summary", seat, prompt)
            if draft := await _write(run, call, _form(contenders), check):
                given = dict(draft.scores) if isinstance(draft, RankedSummaryForm) else {}
                return Summarised(
                    summary=_adopt(draft, seat, verdict),
                    ranking=scores.scored(contenders, given),
                    verdict=_annotated(brief, rounds, verdict, draft),
                )
    except Unreadable as error:
        run.warn(keys.SUMMARY, f"The summary is mechanical. {error}")
    except CapReached as cap:
        run.warn(keys.SUMMARY, f"The summary is mechanical, to stay under the cap. {cap}")
    return Summarised(summary=mechanical(verdict), ranking=scores.by_votes(contenders, verdict))


def _for_the_winner(rounds: Sequence[Round], verdict: Verdict, draft: SummaryForm) -> SummaryForm:
    """The draft, unless it advises something other than the winner, or leaves that in doubt."""
    counted = rounds[verdict.round - 1].counted if verdict.round else None
    if not (verdict.option and counted) or verdict.estimate:
        return draft
    if named := (draft.recommends or "").strip():
        entry = offered(counted.slate, named, "", ids_shown=True)
        agrees = entry is not None and entry.text == verdict.option
    else:
        # Code cannot tell "use X" from "avoid X". Advice on a ranking may well name each option.
        losers = [entry.text for entry in counted.slate if entry.text != verdict.option]
        agrees = verdict.ranking or not any(mentions(draft.final_recommendation, x) for x in losers)
    if not agrees:
        raise Unreadable(f'it must advise the winner, and give `recommends` as "{verdict.option}"')
    return draft


async def _write(
    run: Run, call: Call, form: type[SummaryForm], check: Callable[[SummaryForm], SummaryForm]
) -> SummaryForm | None:
    """None if the seat cannot be reached. Raises Unreadable if it answers, but badly."""
    seat, first = call.seat, replace(call, key=keys.attempt(call.key, 0), clerical=True)
    reply = await ask_for_json(run, first, form, retry_key=keys.attempt(call.key, 1), check=check)
    if reply.is_lost and (fault := reply.called.fault):
        run.warn(
            call.key,
            f"{seat.label} (model {seat.model or 'default'}) could not write the summary. "
            f"{fault.message} Change that seat, or name another as `synthesizer` "
            "(defaults.synthesizer in the config).",
        )
        return None
    if isinstance(reply.reading, Unreadable):
        raise Unreadable(f"{seat.label} twice gave no usable JSON: {reply.reading}")
    return reply.reading


def summary_prompt(brief: Brief, seat: Seat, rounds: Sequence[Round], verdict: Verdict) -> Prompt:
    templates = templates_of(brief)
    tallies = [
        f"Round {r.number}: "
        + "; ".join(f"{option} ({n})" for option, n in r.tally.items())
        + (f"; {len(r.abstained)} abstained" if r.abstained else "")
        + (f"; {len(r.not_asked)} not asked" if r.not_asked else "")
        for r in rounds
        if r.tally
    ]
    count = "\n".join([*tallies, count_in_words(verdict)])
    parts = [
        fill(
            templates["open_summary" if brief.kind == "open" else "summary"],
            question=brief.question,
            count=material("count", count),
            arguments=statements(brief, rounds),
        )
    ]
    if _has_points_to_sort(verdict):
        points = material("points", excerpt(repeats.numbered(verdict), POINTS_BYTES))
        parts.append(fill(templates["repeats"], points=points))
    if contenders := scores.contenders(brief, rounds, verdict):
        parts.append(fill(templates["ranking"], options=scores.listing(contenders)))
    shape = shape_of(_form(contenders))
    return prompt_for(seat, "\n\n".join(parts), form="json", shape=shape, in_role=False)


def _has_points_to_sort(verdict: Verdict) -> bool:
    lists = (verdict.conditions, verdict.questions, verdict.revisit_if)
    return any(len(each) > 1 for each in lists)


def _adopt(draft: SummaryForm, seat: Seat, verdict: Verdict) -> Summary:
    written = draft.model_dump(include=set(Summary.model_fields), exclude_none=True)
    written["consensus"] = f"{answer(verdict)} {draft.consensus}".strip()
    if verdict.outcome != "open":
        opening = _course(verdict).removesuffix(".")
        written["final_recommendation"] = f"{opening}. {draft.final_recommendation}"
    return Summary(**written, written_by=seat.label)


def _annotated(
    brief: Brief, rounds: Sequence[Round], verdict: Verdict, draft: SummaryForm
) -> Verdict | None:
    """The verdict with the draft's word on what repeats or clashes, or None if it had none."""
    if not (_has_points_to_sort(verdict) and (draft.same or draft.clashes)):
        return None
    noted = repeats.sorted_out(verdict, draft.same, draft.clashes)
    return noted.model_copy(update={"headline": headline(brief, rounds, noted)})


def _course(verdict: Verdict) -> str:
    """What the count recommends."""
    if verdict.stop_reason == "abstained":
        return "None yet: answer the seats' questions, and ask again."
    if verdict.outcome == "open":
        return "None: the seats' answers are in the transcript."
    if verdict.option is None:
        return "None: the panel did not reach a majority."
    return clip(in_order(verdict.ranking), _ORDER_CHARS) or verdict.option


def mechanical(verdict: Verdict) -> Summary:
    recommendation = _course(verdict)
    if blocking := "; ".join(c.text for c in verdict.provisos):
        recommendation += f", provided that: {blocking}"
    return Summary(
        consensus=answer(verdict),
        key_disagreements=[f"{d.option}: {d.rationale}".rstrip(": ") for d in verdict.dissent],
        final_recommendation=recommendation,
        degraded=True,
    )

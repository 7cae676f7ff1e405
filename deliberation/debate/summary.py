"""The summary. It is written from the finished count, which it cannot change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field, create_model

from ...models.base import Text, Value
from ...models.call import Prompt
from ...models.debate.brief import Brief
from ...models.debate.rounds import Round
from ...models.debate.verdict import Summary, Verdict
from ...models.journal import keys
from ...models.journal.events import Summarised
from ...models.seat import Seat
from ..prompting.templates import fill, material
from ..replies.json_reply import Unreadable, read_json
from ..runtime.budget import CapReached
from ..runtime.calls import Call, prompt_for
from ..runtime.run import Run
from . import scores
from .headline import finding
from .prompts import arguments

SEATS_TRIED = 2
TRIES = 2


class Draft(Value):
    consensus: Annotated[Text, Field(min_length=1)]
    key_agreements: list[Text] = []
    key_disagreements: list[Text] = []
    final_recommendation: Annotated[Text, Field(min_length=1)]


class RankedDraft(Draft):
    scores: Value
    """A `ranking.Score` under the id of each option."""


def _form(standings: Sequence[scores.Standing]) -> type[Draft]:
    if not standings:
        return Draft
    return create_model("Ranked", __base__=RankedDraft, scores=scores.scores_form(standings))


def synthesizers(brief: Brief, rounds: Sequence[Round]) -> list[Seat]:
    """Who may write for the panel, in order: the one named, then seats that answered last."""
    by_label = {seat.label: seat for seat in brief.seats}
    answered = [by_label[label] for round_ in reversed(rounds) for label in round_.answers]
    faults = {seat: turn.fault for round_ in rounds for seat, turn in round_.turns.items()}
    gone = {seat for seat, fault in faults.items() if fault and fault.permanent}
    seats = {seat.label: seat for seat in (brief.synthesizer, *answered) if seat}
    return [seat for label, seat in seats.items() if label not in gone]


async def summarise(
    run: Run, brief: Brief, rounds: Sequence[Round], verdict: Verdict
) -> Summarised:
    standings = scores.standings(brief, rounds, verdict)
    # The embedded model is too small to be trusted with describing a count.
    seats = [seat for seat in synthesizers(brief, rounds) if seat.stand_in != "embedded"]
    try:
        for place, seat in enumerate(seats[:SEATS_TRIED]):
            prompt = summary_prompt(brief, seat, rounds, verdict)
            call = Call(keys.summary_by(place), "the summary", seat, prompt)
            if draft := await _write(run, call, _form(standings)):
                given = dict(draft.scores) if isinstance(draft, RankedDraft) else {}
                ranked = scores.scored(standings, given)
                return Summarised(summary=_adopt(draft, seat, verdict), ranking=ranked)
    except Unreadable as error:
        run.warn(keys.SUMMARY, f"The summary is mechanical. {error}")
    except CapReached as cap:
        run.warn(keys.SUMMARY, f"The summary is mechanical, to stay under the cap. {cap}")
    return Summarised(summary=mechanical(verdict), ranking=scores.by_votes(standings, verdict))


async def _write(run: Run, call: Call, form: type[Draft]) -> Draft | None:
    """None if the seat cannot be reached. Raises Unreadable if it answers, but badly."""
    seat, prompt, problem = call.seat, call.prompt, ""
    for attempt in range(TRIES):
        called = await run.ask(Call(keys.attempt(call.key, attempt), call.stage, seat, prompt))
        if called.fault and called.fault.reason != "empty":
            run.warn(
                call.key,
                f"{seat.label} (model {seat.model or 'default'}) could not write the summary. "
                f"{called.fault.message} Change that seat, or name another as `synthesizer` "
                "(defaults.synthesizer in the config).",
            )
            return None
        try:
            return read_json(called.text, form)
        except Unreadable as error:
            problem = str(error)
            retry = f"{call.prompt.text}\n\nYour last reply was unusable ({problem}). Only JSON."
            prompt = call.prompt.model_copy(update={"text": retry})
    raise Unreadable(f"{seat.label} twice gave no usable JSON: {problem}")


def summary_prompt(brief: Brief, seat: Seat, rounds: Sequence[Round], verdict: Verdict) -> Prompt:
    heard = [round_ for round_ in rounds if round_.answers]
    shown = next((round_ for round_ in heard if round_.number == verdict.round), heard[-1])
    tallies = [
        f"Round {r.number}: "
        + "; ".join(f"{option} ({n})" for option, n in r.tally.items())
        + (f"; {len(r.not_asked)} not asked" if r.not_asked else "")
        for r in rounds
        if r.tally
    ]
    text = fill(
        brief.templates["open_summary" if brief.kind == "open" else "summary"],
        question=brief.question,
        count=material("count", "\n".join([*tallies, finding(verdict)])),
        arguments="\n".join(arguments(brief, round_) for round_ in (shown, *_unheard(heard))),
    )
    if standings := scores.standings(brief, rounds, verdict):
        text += "\n\n" + fill(brief.templates["ranking"], options=scores.listing(standings))
    shape = _form(standings).model_json_schema()
    return prompt_for(seat, text, form="json", shape=shape, in_role=False)


def _unheard(heard: Sequence[Round]) -> list[Round]:
    """The round before the last, with only the seats that were not asked again."""
    return [
        replace(before, turns={s: t for s, t in before.turns.items() if s in heard[-1].not_asked})
        for before in heard[-2:-1]
        if heard[-1].not_asked
    ]


def _adopt(draft: Draft, seat: Seat, verdict: Verdict) -> Summary:
    written = draft.model_dump(include=set(Draft.model_fields))
    if verdict.option is None:
        # Whatever the model wrote, a field called consensus must not suggest that there was one.
        written["consensus"] = f"{finding(verdict)} {draft.consensus}"
    return Summary(**written, written_by=seat.label)


def mechanical(verdict: Verdict) -> Summary:
    blocking = "; ".join(c.text for c in verdict.provisos)
    recommendation = verdict.option or "None: the panel did not reach a majority."
    if verdict.outcome == "open":
        recommendation = "None: the seats' answers are in the transcript."
    if blocking:
        recommendation += f", provided that: {blocking}"
    return Summary(
        consensus=finding(verdict),
        key_disagreements=[f"{d.option}: {d.rationale}".rstrip(": ") for d in verdict.dissent],
        final_recommendation=recommendation,
        degraded=True,
    )

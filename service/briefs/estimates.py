"""Prices a brief, at worst and as is likely, and calls nobody."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ...adapters.registry import Adapters
from ...deliberation.debate.dry_run import debate_stages
from ...deliberation.plan.dry_run import plan_stages
from ...deliberation.review.dry_run import review_stages
from ...deliberation.runtime.calls import prompt_for
from ...deliberation.runtime.likely import Sample, likely_cost, samples_of
from ...deliberation.runtime.pricing import Asks, estimate
from ...deliberation.talk.dry_run import talk_stages
from ...models.api.answers import ChainList, ChainRow
from ...models.api.requests import Capped, Plan
from ...models.api.results import Estimate
from ...models.debate.brief import Brief
from ...models.errors import MootError, StoreError
from ...models.journal.events import AnyBrief
from ...models.plan.work import EXTERNAL, PANEL_STAGES, PlanBrief
from ...models.protocols import Journal
from ...models.review.brief import ReviewBrief
from ...models.talk import TalkBrief
from ..config.settings import Settings
from ..histories import readable_history
from .admission import obstacles, seat_warnings
from .plan import unreachable

BriefOf = Callable[[Plan], tuple[PlanBrief, list[str]]]

_RUNS_LISTED, _RUNS_READ = 200, 30
_USUAL_ROUNDS = 2


def estimate_of(
    brief: AnyBrief,
    request: Capped,
    warnings: Sequence[str],
    settings: Settings,
    adapters: Adapters,
    samples: Sequence[Sample] = (),
) -> Estimate:
    return estimate(
        _stages(brief, settings.config.decision_graph.advice_bytes),
        likely_cost(usual_calls(brief), samples),
        request.cap(settings.config.defaults.max_usd),
        [*obstacles(brief, adapters), *seat_warnings(brief.called, settings, adapters), *warnings],
    )


def _stages(brief: AnyBrief, advice_bytes: int) -> Iterator[tuple[str, Asks]]:
    match brief:
        case ReviewBrief():
            return review_stages(brief)
        case Brief():
            return debate_stages(brief, advice_bytes)
        case TalkBrief():
            return talk_stages(brief)
        case PlanBrief():
            return plan_stages(brief, advice_bytes)


def usual_calls(brief: AnyBrief) -> Asks:
    """The calls that such a run usually makes, each with a prompt like its first."""
    first = list(next((asks for _, asks in _stages(brief, 0) if asks), ()))
    if not first:
        return first
    prompt = first[0][1]
    match brief:
        case ReviewBrief():
            return first * (3 if brief.check else 2)
        case Brief():
            turns = min(brief.rules.rounds, _USUAL_ROUNDS) * (2 if brief.project else 1)
            writer = brief.synthesizer or brief.seats[0]
            summary = [(writer, prompt_for(writer, brief.question))] if brief.summarise else []
            return first * turns + summary
        case TalkBrief():
            synthesis = [(brief.synthesizer.seat, prompt)] if brief.synthesizer else []
            return first * brief.rounds + synthesis
        case PlanBrief():
            return [
                (seat, prompt.model_copy(update={"max_tokens": seat.max_tokens}))
                for stage, seats in brief.cast.items()
                for seat in (seats if stage in PANEL_STAGES else seats[:1])
                if seat.adapter != EXTERNAL
            ]


def past_samples(journal: Journal, brief: AnyBrief) -> list[Sample]:
    """From the latest finished runs of the same sort, newest first. It blocks."""
    samples: list[Sample] = []
    with suppress(StoreError):  # A dry run needs no store.
        finished = [row for row in journal.runs(_RUNS_LISTED) if row.status == "complete"]
        for row in finished[:_RUNS_READ]:
            history = readable_history(journal, row.run_id)
            if history and _sort_of(past := history.started.brief) == _sort_of(brief):
                samples += samples_of(history, usual_calls(past))
    return samples


def _sort_of(brief: AnyBrief) -> tuple[str, bool]:
    """Seats that can read a project make several calls in a turn."""
    return brief.procedure, not isinstance(brief, TalkBrief) and brief.project is not None


def priced_chains(brief_of: BriefOf, settings: Settings, adapters: Adapters) -> ChainList:
    names = sorted(settings.texts.chains)
    return {"chains": [_priced(name, brief_of, settings, adapters) for name in names]}


def _priced(name: str, brief_of: BriefOf, settings: Settings, adapters: Adapters) -> ChainRow:
    """A chain's fault is part of its row, so that it does not hide the other chains."""
    row = ChainRow(name=name, description="", calls=None, worst_case_usd=None, problem=None)
    try:
        row["description"] = settings.texts.chain(name)[1].description
        brief, _ = brief_of(request := Plan(chain=name))
        priced = estimate_of(brief, request, [], settings, adapters)
    except MootError as error:
        row["problem"] = str(error)
        return row
    row["calls"], row["worst_case_usd"] = priced.calls, priced.worst_case_usd
    row["unpriced"], row["problem"] = priced.unpriced, unreachable(brief, adapters)
    row["labs"] = list(dict.fromkeys(seat.lab for seat in brief.seats))
    return row

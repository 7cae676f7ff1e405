"""Checks a call to `deliberate`, and joins it with the config into a brief."""

import asyncio
from collections.abc import Sequence

from ...models.api.requests import (
    MAX_CONTEXT_BYTES,
    MAX_OPTIONS,
    MAX_QUESTION_BYTES,
    MAX_SEATS,
    Deliberate,
    Participant,
)
from ...models.base import clip, one_line, storable
from ...models.config import Config
from ...models.debate.ballot import MAX_OPTION_CHARS
from ...models.debate.brief import Brief, StopRules
from ...models.errors import BadRequest
from ...models.seat import Seat
from ..seats.roster import Roster
from ..wiring import Parts
from .project import with_project
from .setting import place_of

DEMO_ROUNDS = 2


async def debate_brief(request: Deliberate, parts: Parts) -> tuple[Brief, list[str]]:
    """The brief, and warnings for the caller. Raises before any model is called."""
    brief, warnings = await asyncio.to_thread(bare_debate, request, parts)
    return await with_project(brief, warnings, request.files, request.diff, parts)


def bare_debate(request: Deliberate, parts: Parts) -> tuple[Brief, list[str]]:
    """The brief and its warnings, before the project's files are read into it."""
    config, roster, clean = parts.settings.config, parts.roster, parts.redactor.prose
    check_texts("question", request.question, request.context)
    _check_kind(request)
    seats = panel_of(request.participants, roster)
    demo = request.participants is None and roster.is_demo
    rounds, warnings = _rounds(request, config, demo)
    graph, retry = config.decision_graph, config.deliberation.vote_retry
    stand_in = any(seat.stand_in for seat in seats)
    folder, checkout, follows = place_of(
        request.working_directory, request.follows, stand_in, parts
    )
    economy = config.defaults.economy if request.economy is None else request.economy
    # Only a choice can be settled by some of the seats. The other kinds need what each one gives.
    everyone = request.require_all or request.kind != "decide"
    if request.economy and everyone:
        why = "require_all" if request.require_all else f"kind {request.kind}"
        warnings.append(f"economy was not used, because {why} needs every seat.")
    brief = Brief(
        kind=request.kind,
        question=clean(request.question.strip()),
        context=clean(request.context.strip()),
        options=tuple(map(clean, _options(request.options))),
        unit=clean(one_line(request.unit or "")),
        tolerance=request.tolerance,
        working_directory=folder,
        mode="quick" if rounds == 1 else "conference",
        seats=tuple(seats),
        synthesizer=_synthesizer(request, config, roster, seats),
        rules=_rules(request, config, rounds),
        require_all=request.require_all,
        economy=economy and not everyone,
        anonymize=config.deliberation.anonymize_peers,
        ballot_retries=retry.max_retries if retry.enabled else 0,
        advice_from_round=graph.advice_from_round if graph.enabled and request.use_memory else None,
        remember=graph.enabled,
        memory_project=checkout,
        follows=follows,
        templates=parts.settings.texts.templates,
    )
    return brief, warnings


def _check_kind(request: Deliberate) -> None:
    instead = {
        "open": "An open question has no vote. Leave out `options`, or use kind decide.",
        "estimate": "An estimate is a number. Leave out `options`, or use kind decide.",
    }
    if request.options and request.kind in instead:
        raise BadRequest(instead[request.kind])
    if request.kind == "rank" and len(request.options) < 2:
        raise BadRequest("A ranking needs `options` (--option): the two or more things to order.")
    if (request.unit or request.tolerance is not None) and request.kind != "estimate":
        raise BadRequest("`unit` and `tolerance` are for an estimate. Set kind to estimate.")


def check_texts(noun: str, question: str, context: str) -> None:
    if not question.strip():
        raise BadRequest(f"The {noun} is empty. Say what you want answered.")
    if len(question.encode()) > MAX_QUESTION_BYTES:
        raise BadRequest(f"The {noun} is over 100 kB. Move the background into `context`.")
    if len(context.encode()) > MAX_CONTEXT_BYTES:
        raise BadRequest("The context is over the limit of 2 MB. Send only the parts that matter.")


def panel_of(given: Sequence[str | Participant] | None, roster: Roster) -> list[Seat]:
    names = roster.enabled if given is None else given
    count = f"{'the config enables' if given is None else 'the call names'} {len(names)}"
    if len(names) > MAX_SEATS:
        raise BadRequest(f"A panel has at most {MAX_SEATS} seats, and {count}. Name fewer.")
    if len(names) < 2:
        raise BadRequest(
            f"A panel needs at least two participants, and {count}. "
            "Name two or more (`participants`, or --seat), or enable them under `seats`.",
            "too_few_seats",
            count=len(names),
        )
    return roster.panel(names)


def _synthesizer(
    request: Deliberate, config: Config, roster: Roster, seats: Sequence[Seat]
) -> Seat | None:
    if not (name := request.synthesizer or config.defaults.synthesizer):
        return None
    try:
        return next((seat for seat in seats if seat.label == name), None) or roster.seat(name)
    except BadRequest as error:
        source = "synthesizer" if request.synthesizer else "defaults.synthesizer"
        raise error.about(source) from None


def _options(given: Sequence[str]) -> list[str]:
    if len(given) == 1 or len(given) > MAX_OPTIONS:
        raise BadRequest(f"Give from 2 to {MAX_OPTIONS} options, or none for an open vote.")
    options: list[str] = []
    for option in (one_line(storable(text)) for text in given):
        if not option or len(option) > MAX_OPTION_CHARS:
            raise BadRequest(
                f"An option must have from 1 to {MAX_OPTION_CHARS} characters. "
                "Put the detail in `context`."
            )
        if option in options:
            twice = f"The options {clip(option, 60)!r} and {clip(option, 60)!r}"
            raise BadRequest(f"{twice} are the same choice. Remove or reword one.")
        options.append(option)
    return options


def check_rounds(name: str, asked: int | None, config: Config) -> None:
    if asked and asked > (limit := config.defaults.max_rounds):
        raise BadRequest(
            f"{name} is {asked}, above the maximum of {limit}. "
            "Ask for fewer, or raise defaults.max_rounds (or MAX_ROUNDS).",
            "too_many_rounds",
            count=asked,
            limit=limit,
        )


def _rounds(request: Deliberate, config: Config, demo: bool) -> tuple[int, list[str]]:
    defaults = config.defaults
    check_rounds("rounds", request.rounds, config)
    check_rounds("min_rounds", request.min_rounds, config)
    least = request.min_rounds or 1
    wanted = request.rounds or max(min(defaults.rounds, defaults.max_rounds), least)
    if least > wanted:
        raise BadRequest(f"min_rounds ({least}) is above rounds ({wanted}). Lower it.")
    implied = "conference" if max(request.rounds or 1, least) > 1 else defaults.mode
    if (request.mode or implied) == "quick":
        most, why = 1, "Mode quick is one round"
    else:
        most, why = DEMO_ROUNDS if demo else wanted, f"The demonstration has {DEMO_ROUNDS} rounds"
    overruled = max(request.rounds or 1, least) > most
    warnings = [f"{why}, so the rounds asked for were not held."] if overruled else []
    return min(wanted, most), warnings


def _rules(request: Deliberate, config: Config, rounds: int) -> StopRules:
    detection = config.deliberation.convergence_detection
    early = config.deliberation.early_stopping
    return StopRules(
        rounds=rounds,
        min_rounds=min(request.min_rounds or detection.min_rounds_before_check, rounds),
        convergence=detection.enabled,
        agreement=detection.agreement,
        similarity=detection.semantic_similarity_threshold,
        divergence=detection.divergence_threshold,
        stable_rounds=detection.consecutive_stable_rounds,
        done_share=early.threshold if early.enabled else None,
        done_from_round=config.defaults.rounds if early.respect_min_rounds else 2,
    )

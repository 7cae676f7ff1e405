"""Checks a call to a `panels` tool, and joins it with the config into a brief."""

from collections.abc import Mapping, Sequence

from ...models.api.panel_requests import Ask, Discuss, Prompting, Quorum
from ...models.api.requests import MAX_QUESTION_BYTES, MAX_SEATS, Deliberate
from ...models.base import clip, paragraphs, slug
from ...models.call import Fault
from ...models.errors import BadRequest
from ...models.seat import Seat
from ...models.talk import Speaker, TalkBrief
from ..seats.roster import Roster
from ..wiring import Parts
from .debate import check_rounds, check_texts
from .setting import callers_checkout


def ask_brief(seat: str, request: Ask, parts: Parts) -> TalkBrief:
    # A seat's own name may hold a colon, as llama3:8b does, but its tool's cannot.
    name = (slug(seat) or seat) if seat in parts.roster.enabled else seat
    selector = f"{name}:{request.role}" if request.role else seat
    return _talk(request, [_speaker(selector, request, {}, parts)], parts)


def quorum_brief(request: Quorum, parts: Parts) -> TalkBrief:
    config, roles = parts.settings.config, _own_roles(request, parts)
    check_rounds("rounds", request.rounds, config)
    selectors = list(dict.fromkeys(request.models))
    if len(selectors) > MAX_SEATS:
        raise BadRequest(f"A quorum has at most {MAX_SEATS} speakers. Name fewer.")
    named = (_speaker(selector, request, roles, parts) for selector in selectors)
    speakers: dict[tuple[str, str], Speaker] = {}
    for speaker in named:
        speakers.setdefault((speaker.seat.label, speaker.seat.role_text), speaker)
    if len(speakers) < 2:
        raise BadRequest(
            f"A quorum needs two different speakers, and the call names {len(speakers)}. Add to "
            f"`models` (--seat) a seat, or the same seat in another role, as seat:role. "
            f"The seats are: {', '.join(parts.roster.enabled)}.",
            "too_few_seats",
            count=len(speakers),
        )
    try:
        closing = (
            _speaker(request.synthesize, request, roles, parts) if request.synthesize else None
        )
    except BadRequest as error:
        raise error.about("synthesize") from None
    return _talk(request, list(speakers.values()), parts).model_copy(
        update={
            "synthesizer": closing,
            "rounds": request.rounds,
            "mode": request.mode,
            "token_budget": request.tokenBudget or config.defaults.token_budget,
        }
    )


def _talk(request: Prompting, speakers: Sequence[Speaker], parts: Parts) -> TalkBrief:
    check_texts("prompt", request.prompt, request.context)
    clean = parts.redactor.prose
    return TalkBrief(
        prompt=clean(request.prompt.strip()),
        # Not stripped at the start, where code has its indentation.
        context=clean(request.context.rstrip()),
        speakers=tuple(speakers),
        memory_project=callers_checkout(parts.roots),
        templates=parts.settings.texts.templates,
    )


def _speaker(selector: str, request: Prompting, roles: Mapping[str, str], parts: Parts) -> Speaker:
    seat = parts.roster.seat(selector, roles)
    system = (seat.system, _instructions("system", request.system, parts))
    changes = {
        "system": paragraphs(*system),
        "temperature": seat.temperature if request.temperature is None else request.temperature,
    }
    seat = seat.model_copy(update=changes).fixed_at(request.maxTokens)
    return Speaker(selector=selector.strip(), seat=seat)


def _own_roles(request: Quorum, parts: Parts) -> dict[str, str]:
    if request.roles and not parts.settings.config.defaults.dynamic_roles:
        raise BadRequest(
            "A call may not define roles here (DYNAMIC_ROLES is false). Leave out `roles`, and "
            f"choose from: {', '.join(parts.settings.texts.roles)}.",
            "dynamic_roles_off",
        )
    roles: dict[str, str] = {}
    for name, text in request.roles.items():
        where = f"roles: {clip(name, 80)!r}"
        if not (slug(name) and text.strip()):
            raise BadRequest(f"{where} needs a name with a-z or 0-9 in it, and instructions.")
        if slug(name) in roles:
            raise BadRequest(f"{where} is defined twice. Remove or rename one.")
        roles[slug(name)] = _instructions(where, text, parts)
    return roles


def _instructions(name: str, text: str, parts: Parts) -> str:
    if len(text.encode()) > MAX_QUESTION_BYTES:
        raise BadRequest(f"{name} is over 100 kB. Move the background into `context`.")
    return parts.redactor.prose(text.strip())


def as_debate(request: Discuss, roster: Roster) -> tuple[Deliberate, dict[str, Fault]]:
    """Also the seats that cannot serve. Left off, they do not count against a majority."""
    check_texts("topic", request.topic, request.context)
    names = list(dict.fromkeys(request.participants or roster.enabled))
    seats: list[Seat] = roster.panel(names)
    faults = [roster.problem(seat) for seat in seats]
    skipped = {seat.label: fault for seat, fault in zip(seats, faults, strict=True) if fault}
    serving = [name for name, fault in zip(names, faults, strict=True) if not fault]
    if skipped and len(serving) < 2:
        causes = " ".join(f"{seat}: {fault.message}" for seat, fault in skipped.items())
        message = f"A panel needs two seats that can serve, and has {len(serving)}. {causes}"
        raise BadRequest(message, "too_few_seats", count=len(serving))
    debate = Deliberate(
        question=request.topic,
        context=request.context,
        options=request.options,
        rounds=request.rounds,
        participants=list(serving) if request.participants or skipped else None,
        synthesizer=request.synthesizer,
        working_directory=request.working_directory,
        use_memory=request.use_memory,
        economy=False,  # Every option is ranked, so every seat is heard.
    )
    return debate, skipped

"""The checks that any run must pass before money is spent."""

from collections.abc import Sequence
from hashlib import sha256

from ...adapters.registry import Adapters
from ...deliberation.procedures import procedure_for
from ...models.api.panel_requests import Discuss
from ...models.api.requests import Capped, Spending
from ...models.call import OUTPUT_LIMITS
from ...models.errors import BadRequest
from ...models.evidence import WITHHELD
from ...models.journal.events import AnyBrief, Started
from ...models.journal.history import History
from ...models.plan.work import EXTERNAL, PlanBrief
from ...models.seat import FREE, Seat
from ..seats.unpriced import refuse_unpriced
from ..wiring import Parts
from .plan import unreachable

_STAND_INS = {
    "embedded": "This is a demonstration: the embedded model is far too small to give advice. "
    "To seat real models, run `moot init`, or name them, as in `--seat claude --seat codex`.",
    "mock": "Mock seats gave canned answers, so this is a demonstration and not advice.",
}


def admit(
    brief: AnyBrief, request: Spending, warnings: Sequence[str], parts: Parts
) -> tuple[Started, list[str]]:
    """Checks a new run, and returns its first event and its warnings. Raises BadRequest."""
    defaults, adapters = parts.settings.config.defaults, parts.adapters
    if found := obstacles(brief, adapters):
        raise BadRequest(found[0])
    cap = request.cap(defaults.max_usd)
    if not (allowed := request.accepts_unpriced(defaults.allow_unpriced)):
        refuse_unpriced(brief.called, cap, adapters)
    started = Started(
        title=procedure_for(brief).title(brief),
        fingerprint=sha256(f"{cap}{brief.model_dump_json()}".encode()).hexdigest(),
        brief=brief,
        max_usd=cap,
        allow_unpriced=allowed,
        max_concurrency=defaults.max_concurrency,
        export=request.writeTranscript if isinstance(request, Discuss) else None,
        caller=parts.caller,
    )
    return started, with_seat_warnings(warnings, brief.called, parts)


def obstacles(brief: AnyBrief, adapters: Adapters) -> list[str]:
    """The reasons to refuse a run. A dry run gives them as warnings."""
    unreached = unreachable(brief, adapters) if isinstance(brief, PlanBrief) else None
    return [found for found in (unreached, _unseen_images(brief, adapters)) if found]


def _unseen_images(brief: AnyBrief, adapters: Adapters) -> str | None:
    """A refusal if a seat cannot be sent the attached images, without which it would guess."""
    if not ((project := brief.project) and project.attached.images):
        return None
    blind = [
        seat.label
        for seat in brief.seats
        if seat.adapter == EXTERNAL or not adapters.get(seat.adapter).traits.takes_images
    ]
    if not blind:
        return None
    names = ", ".join(image.name for image in project.attached.images)
    return (
        f"{names} cannot reach {', '.join(blind)}, to which moot sends no images. Name other "
        "seats, or describe the image in `context`. For an API that does take images, set "
        "`images: true` on its adapter."
    )


def readmit(history: History, request: Capped, parts: Parts) -> float | None:
    """Checks a run again before it resumes, as the config may have changed. Returns its cap."""
    started, cap = history.started, request.cap(history.max_usd)
    for seat in started.brief.called:
        if seat.adapter not in parts.adapters.names:
            raise BadRequest(
                f"Seat {seat.label} needs the adapter {seat.adapter}, which today's config "
                "lacks. Put it back under `adapters`: a run records no address or key."
            )
    usually = started.allow_unpriced or parts.settings.config.defaults.allow_unpriced
    if not request.accepts_unpriced(usually):
        refuse_unpriced(started.brief.called, cap, parts.adapters)
    return cap


def with_seat_warnings(given: Sequence[str], seats: Sequence[Seat], parts: Parts) -> list[str]:
    """Warnings about the seats, then those `given`, reworded if a seat can read withheld files."""
    warnings = [parts.settings.stale] if parts.settings.stale else []
    warnings += [_STAND_INS[seat.stand_in] for seat in seats if seat.stand_in]
    warnings += [warning for seat in seats for warning in parts.adapters.warnings(seat.adapter)]
    warnings += [
        f"{seat.label} omits its output limit, so one of its calls may pass the cap."
        for seat in seats
        if seat.tariff not in (None, FREE) and set(OUTPUT_LIMITS) & set(seat.omit_params)
    ]
    readers = {seat.label for seat in seats if parts.adapters.get(seat.adapter).traits.unguarded}
    if readers:
        in_reach = f"Not sent by moot, but within reach of {', '.join(sorted(readers))}"
        given = [warning.replace(WITHHELD, in_reach) for warning in given]
    return [*dict.fromkeys(warnings), *given]

"""Seats a chain."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from ...deliberation.plan.paths import without_paths
from ...models.api.requests import Participant
from ...models.base import plural
from ...models.errors import BadRequest
from ...models.plan.chain import Chain, ChainSeat, Labs
from ...models.plan.work import EXTERNAL, PlanStage
from ...models.seat import FREE, Price, Seat, Tariff
from ..seats.roster import Roster

Cast = dict[PlanStage, tuple[Seat, ...]]

_OUTLINE = ("questions", "criteria", "skeleton")


def cast_of(chain: Chain, roster: Roster, *, outline: bool) -> Cast:
    """Who sits in each stage that runs, in the stages' order."""
    named = chain.seats

    def seated(wanted: Sequence[ChainSeat] | None) -> tuple[Seat, ...]:
        return _distinct(_seat(each, roster) for each in wanted or ())

    def solo(wanted: ChainSeat | None, otherwise: tuple[Seat, ...]) -> tuple[Seat, ...]:
        return seated([wanted]) if wanted else otherwise

    critics = seated(named.critics) or _drawn(chain.labs, roster)
    proposers = seated(named.proposers) or critics
    if chain.debate and len(proposers) < 2:
        raise BadRequest("A debate needs two labs, and it has one. Add to its seats.proposers.")
    # Where the chain names nobody, a second lab stands by for the first.
    leads = _models(critics)[:2] or critics[:1]
    builders = solo(named.builder, leads)
    aides = _models(builders) or leads
    cast: Cast = {
        "questions": solo(named.questions or named.criteria, aides) if chain.questions else (),
        "criteria": solo(named.criteria, aides),
        "skeleton": solo(named.skeleton, aides) if chain.proposals or outline else (),
        "proposals": _limited(proposers, chain) if chain.proposals else (),
        "debate": proposers if chain.debate else (),
        "replies": proposers if chain.debate else (),
        "build": builders,
        "review": critics,
        "revise": solo(named.reviser, builders) if chain.max_rounds > 1 else (),
        "handoff": solo(named.handoff, aides) if chain.handoff else (),
    }
    return {s: seats for s, seats in cast.items() if seats and (s in _OUTLINE or not outline)}


def _models(seats: tuple[Seat, ...]) -> tuple[Seat, ...]:
    return tuple(seat for seat in seats if seat.adapter != EXTERNAL)


def _seat(wanted: ChainSeat, roster: Roster) -> Seat:
    if wanted.provider.strip().casefold() == EXTERNAL:
        lab = wanted.lab or EXTERNAL
        return Seat(label=lab, adapter=EXTERNAL, model=wanted.model, lab=lab, tariff=FREE)
    if wanted.model:
        seat = roster.seat(Participant(cli=wanted.provider, model=wanted.model, role=wanted.role))
    else:
        seat = roster.seat(f"{wanted.provider}:{wanted.role}" if wanted.role else wanted.provider)
    changes = wanted.model_dump(include={"lab", "temperature"}, exclude_none=True)
    if wanted.price:
        changes["tariff"] = Tariff(base=Price(**wanted.price.model_dump()))
    return seat.model_copy(update=changes).fixed_at(wanted.max_tokens)


def _drawn(labs: Labs, roster: Roster) -> tuple[Seat, ...]:
    seats = [] if roster.is_demo else roster.panel(roster.enabled)
    by_lab: dict[str, Seat] = {}
    for seat in sorted(seats, key=_dearness) if labs.pick == "cheapest" else seats:
        by_lab.setdefault(seat.lab.casefold(), seat)
    if len(by_lab) < labs.min:
        found = f"{len(by_lab)} ({', '.join(by_lab)})" if by_lab else "none"
        raise BadRequest(
            f"It needs {plural(labs.min, 'lab')}, and the config's seats have {found}. Add a seat "
            "from another lab, or set `lab` on each seat. The chain mock-budget needs none."
        )
    return tuple(by_lab.values())[: labs.max]


def _dearness(seat: Seat) -> float:
    if seat.tariff:
        return seat.tariff.base.input + seat.tariff.base.output
    return 0 if seat.billing == "subscription" else math.inf


def _limited(seats: tuple[Seat, ...], chain: Chain) -> tuple[Seat, ...]:
    if not (chain.proposals and chain.proposals.max_tokens):
        return seats
    most = chain.proposals.max_tokens * chain.proposals.parts
    return tuple(s.model_copy(update={"max_tokens": min(most, s.max_tokens)}) for s in seats)


def _distinct(seats: Iterable[Seat]) -> tuple[Seat, ...]:
    """Within a stage, a label or a lab names one seat. Neither holds the path of a model."""
    seen = Counter[tuple[str, str]]()

    def numbered(field: str, name: str) -> str:
        name = without_paths(name, {})
        seen[field, name] += 1
        return f"{name}#{seen[field, name]}" if seen[field, name] > 1 else name

    return tuple(
        s.model_copy(update={"label": numbered("label", s.label), "lab": numbered("lab", s.lab)})
        for s in seats
    )

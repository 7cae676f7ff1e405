"""Progress in words: a line for each event, and who is doing what in a run that is going."""

import re

from ...deliberation.plan.board import stage_name
from ...models.base import clip, one_line, plural
from ...models.call import Activity, reason_words
from ...models.journal import keys
from ...models.journal.events import (
    Asked,
    Called,
    Counted,
    DebateTurn,
    Event,
    FirstSeatsHeard,
    Looked,
    PlanTurn,
    Recalled,
    Resumed,
    ReviewTurn,
    RoundOpened,
    TalkTurn,
)
from ...models.journal.history import History
from ...models.journal.rounds import tally
from ...models.progress import AboutSeat, Asking
from ...models.talk import SYNTHESIS

_ERRANDS = {
    f"^{keys.SUMMARY}/": "writing the summary",
    r"/clerk$": "comparing the votes' wordings",
    r"/(again|confirm|ballot/\d+)$|^\w+/\d+/\d+/2$": "being asked again",
    r"/lookup/": "looking something up",
}
"""What a seat is doing, by the key of its call. The first that matches holds."""


def describe(event: Event) -> str | None:
    match event:
        case Recalled() if shown := event.advice.precedents:
            return f"Earlier decisions: {', '.join(each.id for each in shown)}"
        case RoundOpened() if event.first:
            return Asking.of(f"Round {event.round}", f"{', '.join(event.first)} first", event.first)
        case FirstSeatsHeard() if event.not_asked:
            return f"Round {event.round}: not asking {', '.join(event.not_asked)}"
        case FirstSeatsHeard():
            return f"Round {event.round}: asking the other seats"
        case RoundOpened():
            return Asking.of(
                f"Round {event.round}", plural(len(event.invited), "seat"), event.invited
            )
        case Looked():
            requests = plural(len(event.lookups), "request")
            return _in_round(event, f"reads the project ({requests})")
        case DebateTurn(ballot=ballot) if ballot:
            vote = f"votes {_short(event.entry or ballot.option)}"
            return _in_round(event, "abstains" if ballot.abstain else vote)
        case DebateTurn(fault=fault) if fault:
            return _in_round(event, f"is absent ({reason_words(fault.reason)})")
        case DebateTurn():
            return _in_round(event, "has answered")
        case ReviewTurn(fault=fault) if fault:
            return _in_round(event, f"is absent ({reason_words(fault.reason)})")
        case ReviewTurn():
            return _in_round(event, f"votes {event.vote} ({plural(len(event.reports), 'finding')})")
        case TalkTurn():
            stage = "Synthesis" if event.round == SYNTHESIS else f"Round {event.round}"
            state = "is skipped" if event.skipped else "has answered" if event.text else "failed"
            return AboutSeat.of(stage, event.selector, state)
        case Counted() if event.votes:
            counts = tally(event.votes.values()).items()
            return f"Round {event.round}: " + ", ".join(f"{n} for {_short(o)}" for o, n in counts)
        case Asked(stage="the summary"):
            return f"{event.seat} is writing the summary"
        case Asked() if keys.is_talk_or_plan(event.call):  # A debate announces a round as a whole.
            return f"{_stage(event)}: asking {event.seat}"
        case PlanTurn():
            return AboutSeat.of(
                stage_name(event.stage, event.round).capitalize(), event.lab, _did(event)
            )
        case _:
            return None


def doing(asked: Asked, activity: Activity) -> str:
    return AboutSeat.of(_stage(asked), asked.seat, f"is {activity}")


def who_does_what(history: History) -> str:
    """Such as "Round 1. Answered: ada, bo. Looking something up: cy." Empty before any call."""
    stage, states = _turns_so_far(history)
    states |= {asked.seat: _errand(asked) for asked in history.outstanding.values()}
    seats: dict[str, list[str]] = {"answered": []}
    for seat, state in states.items():
        seats.setdefault(state, []).append(seat)
    said = (f"{state.capitalize()}: {', '.join(who)}." for state, who in seats.items() if who)
    return " ".join([f"{stage}.", *said]) if states else ""


def _turns_so_far(history: History) -> tuple[str, dict[str, str]]:
    """The latest round or stage, and how far each of its seats has got."""
    stage, states = "", dict[str, str]()
    for entry in history.entries:
        match event := entry.event:
            case RoundOpened():
                stage, states = f"Round {event.round}", dict.fromkeys(event.invited, "not asked")
            case Resumed():
                states = {seat: state for seat, state in states.items() if state == "answered"}
            case Asked() if keys.is_talk_or_plan(event.call) and _stage(event) != stage:
                stage, states = _stage(event), {event.seat: _errand(event)}
            case Asked() if states.get(event.seat) not in ("answered", "absent"):
                states[event.seat] = _errand(event)
            case DebateTurn() | ReviewTurn() | PlanTurn():
                states[event.seat] = "absent" if event.fault else "answered"
            case Called() if "/speaker/" in (entry.key or ""):  # A talk's turn is one call.
                states[event.seat] = "answered" if event.text else "absent"
            case _:
                pass
    return stage, states


def _errand(asked: Asked) -> str:
    found = (words for pattern, words in _ERRANDS.items() if re.search(pattern, asked.call))
    return next(found, "thinking")


def _in_round(event: Looked | DebateTurn | ReviewTurn, state: str) -> AboutSeat:
    return AboutSeat.of(f"Round {event.round}", event.seat, state)


def _stage(asked: Asked) -> str:
    return asked.stage.removeprefix("the ").capitalize()


def _did(turn: PlanTurn) -> str:
    if turn.work is None:
        return "dropped out"
    if turn.stage != "review":
        return "answered"
    return "objects" if turn.work.objections else "signs off"


def _short(option: str) -> str:
    return f'"{clip(one_line(option), 60)}"'

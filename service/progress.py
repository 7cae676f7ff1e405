"""A line of progress for each event that a waiting caller cares about."""

import re
from typing import get_args

from ..deliberation.planning.board import stage_name
from ..models.base import clip, one_line, plural
from ..models.events import (
    Asked,
    Contributed,
    Counted,
    Event,
    Looked,
    RoundOpened,
    Said,
    Sounded,
    Spoke,
)
from ..models.plan import PlanStage
from ..models.rounds import tally
from ..models.talk import SYNTHESIS

_BY_TURNS = re.compile(rf"(?:round/\d+/speaker|{'|'.join(get_args(PlanStage))})/")
"""The calls of a talk or a plan. A debate announces each round as a whole."""


def describe(event: Event) -> str | None:
    match event:
        case RoundOpened() if event.first:
            return f"Round {event.round}: asking {', '.join(event.first)} first"
        case Sounded() if event.not_asked:
            return f"Round {event.round}: not asking {', '.join(event.not_asked)}"
        case Sounded():
            return f"Round {event.round}: asking the other seats"
        case RoundOpened():
            return f"Round {event.round}: asking {plural(len(event.invited), 'seat')}"
        case Looked():
            requests = plural(len(event.lookups), "request")
            return f"Round {event.round}: {event.seat} reads the project ({requests})"
        case Spoke(ballot=ballot) if ballot:
            return f"Round {event.round}: {event.seat} votes {_short(event.entry or ballot.option)}"
        case Spoke(fault=fault) if fault:
            return f"Round {event.round}: {event.seat} is absent ({fault.reason})"
        case Spoke():
            return f"Round {event.round}: {event.seat} has answered"
        case Said():
            stage = "Synthesis" if event.round == SYNTHESIS else f"Round {event.round}"
            state = "is skipped" if event.skipped else "has answered" if event.text else "failed"
            return f"{stage}: {event.selector} {state}"
        case Counted() if event.votes:
            counts = tally(event.votes.values()).items()
            return f"Round {event.round}: " + ", ".join(f"{n} for {_short(o)}" for o, n in counts)
        case Asked(stage="the summary"):
            return f"{event.seat} is writing the summary"
        case Asked() if _BY_TURNS.match(event.call):
            return f"{event.stage.removeprefix('the ').capitalize()}: asking {event.seat}"
        case Contributed():
            return f"{stage_name(event.stage, event.round).capitalize()}: {_did(event)}"
        case _:
            return None


def _did(turn: Contributed) -> str:
    if turn.work is None:
        return f"{turn.lab} dropped out"
    if turn.stage != "review":
        return f"{turn.lab} answered"
    return f"{turn.lab} {'objects' if turn.work.objections else 'signs off'}"


def _short(option: str) -> str:
    return f'"{clip(one_line(option), 60)}"'

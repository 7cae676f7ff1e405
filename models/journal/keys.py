"""The keys of steps. They are a stored format: add new ones, and never change one.

A run resumes by finding each step's event under its key, so a key that a newer moot spells
differently is a call bought twice. A key is a path. A step's parts lie below it, which is how a
resume names all that is to be done again:

    round/2/seat/0                   the call to the first seat in round 2
    round/2/seat/0/lookup/0          what it asked of the project
    round/2/seat/0/lookup/0/reply    the call that gave it the answers
    round/2/seat/0/turn              its finished turn
"""

import re
from collections.abc import Iterable
from typing import get_args

from ..plan.work import PlanStage


def within(key: str, *steps: str) -> bool:
    """Whether the key is that of one of these steps, or of a part of one."""
    return f"{key}/".startswith(tuple(f"{step}/" for step in steps))


def all_within(keys: Iterable[str], *steps: str) -> tuple[str, ...]:
    return tuple(key for key in keys if within(key, *steps))


# Any run.

ADVICE = "advice"
FOLLOWS = "follows"
FILED = "filed"
"""What is written once a run has ended. A resumed run is filed anew."""
FILED_FOLDER = f"{FILED}/folder"
FILED_TRANSCRIPT = f"{FILED}/transcript"
FILED_DECISION = f"{FILED}/decision"


def start(number: int) -> str:
    """One of the things that the caller was warned of as the run began."""
    return f"start/{number}"


def warning(subject: str) -> str:
    """A run warns once of each subject, which is a step's key or a word such as "embedder"."""
    return f"{subject}/warning"


def past_cap(seat: str, cap: float) -> str:
    return f"cap/{cap}/{seat}"


def served(seat: str, model: str) -> str:
    return f"served/{seat}/{model}"


def errand(call: str) -> str:
    """What a call asks for, whatever its round, try or exchange. This is not stored."""
    return re.sub(r"/lookup/\d+/reply|(?<=/asked)/\w+|/again|(?<!part)(?<!speaker)/\d+", "", call)


def awaited(answer: str) -> str:
    return f"{answer}/awaited"


def again(call: str) -> str:
    """The second try of a call whose reply was empty."""
    return f"{call}/again"


def attempt(step: str, number: int) -> str:
    return f"{step}/{number}"


def turn(call: str) -> str:
    return f"{call}/turn"


def call_of(turn: str) -> str:
    return turn.removesuffix("/turn")


def lookup(call: str, exchange: int) -> str:
    return f"{call}/lookup/{exchange}"


def lookup_reply(call: str, exchange: int) -> str:
    return f"{lookup(call, exchange)}/reply"


# A debate.

END = "end"
VERDICT = f"{END}/verdict"
SUMMARY = f"{END}/summary"


def round_(number: int) -> str:
    return f"round/{number}"


def opening(number: int) -> str:
    return f"{round_(number)}/open"


def seat(number: int, place: int) -> str:
    return f"{round_(number)}/seat/{place}"


def ballot(call: str, number: int) -> str:
    """A call for the ballot alone."""
    return f"{call}/ballot/{number}"


def confirmation(call: str) -> str:
    """The call that asks a seat whether another wording is its own position."""
    return f"{call}/confirm"


def first_seats(number: int) -> str:
    """With economy, what the seats that were asked first came to."""
    return f"{round_(number)}/first"


def clerk(counting: str) -> str:
    """`counting` is a round, or its first seats."""
    return f"{counting}/clerk"


def count(number: int) -> str:
    return f"{round_(number)}/count"


def comparison(number: int) -> str:
    return f"{round_(number)}/compare"


def closing(number: int) -> str:
    return f"{round_(number)}/close"


def summary_by(place: int) -> str:
    return f"{SUMMARY}/{place}"


# A review.

GATE = f"{END}/gate"


def part(number: int, place: int, index: int) -> str:
    """The call to one seat about one part of the change."""
    return f"{seat(number, place)}/part/{index}"


def asked(call: str, digest: str) -> str:
    """A call whose prompt a resume may change. `digest` is the prompt's."""
    return f"{call}/asked/{digest[:16]}"


def grouping(reports: int) -> str:
    """Reports are only ever added, so their number tells one grouping from the next."""
    return f"grouped/{reports}"


# A talk.


def speaker(number: int, place: int) -> str:
    return f"{round_(number)}/speaker/{place}"


def synthesis(speaker: str, turns_heard: int) -> str:
    """So a resumed run buys a new synthesis only if there is more for it to hear."""
    return f"{speaker}/after/{turns_heard}"


# A plan.

ANSWERS = "answers"
PROPOSALS_NUMBERED = "tabled"


def plan_turn(stage: PlanStage, number: int, place: int) -> str:
    return f"{stage}/{number}/{place}"


def reviewed(number: int) -> str:
    return f"reviewed/{number}"


def is_talk_or_plan(key: str) -> bool:
    return key.split("/")[2:3] == ["speaker"] or within(key, *get_args(PlanStage))

"""How much a call may write: its *room*, in output tokens, thinking included.

A call's worst case is mostly its room, and a reasoning model needs much room that it seldom uses.
So when the cap cannot bear all of it, the calls of a stage share evenly what the cap has left, each
down to its seat's floor. A limit that the user set has no floor below it.

A reply that was cut off would be cut off again, and billed again. If the cap had lowered its room,
the next try has all of it. If it had all of it, there is no next try.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from ...models.call import Fault
from ...models.journal import keys
from ...models.journal.events import Called, Resumed
from ...models.journal.history import History
from .budget import worst_case
from .calls import Call

_FILLED = 0.9
"""A reply that stopped short of this share of its room met another limit, such as the window."""


@dataclass(frozen=True)
class Demand:
    """What one call asks of the cap."""

    call: Call
    floor: int
    overrun_usd: float = 0
    """The dearest of the seat's calls that cost more than was held. The next may do the same."""

    def at(self, level: int) -> "Hold":
        prompt = self.call.prompt
        room = min(max(level, self.floor), prompt.max_tokens)
        return Hold(room, max(worst_case(self.call.seat, prompt, room), self.overrun_usd))


@dataclass(frozen=True)
class Hold:
    room: int
    usd: float


def demand_of(history: History, call: Call) -> Demand:
    seat = call.seat
    overrun = history.overruns.get(seat.label, 0)
    pays_for_room = seat.tariff is not None and seat.tariff.base.output > 0
    if seat.room_floor is None or not pays_for_room or _cut_off(history, call):
        return Demand(call, call.prompt.max_tokens, overrun)
    return Demand(call, seat.room_floor, overrun)


def least_usd(demands: Sequence[Demand]) -> float:
    return sum(demand.at(0).usd for demand in demands)


def share(demands: Sequence[Demand], usd: float) -> dict[str, Hold]:
    """By key, the most room that `usd` buys for all alike. It must cover `least_usd`."""

    def price(level: int) -> float:
        return sum(demand.at(level).usd for demand in demands)

    level = max((demand.call.prompt.max_tokens for demand in demands), default=0)
    if price(level) > usd:
        level = bisect_right(range(level), usd, key=price) - 1
    return {demand.call.key: demand.at(level) for demand in demands}


def out_of_room(history: History, call: Call) -> Fault | None:
    """The fault of an earlier try at this reply, if it had all the room that this one could."""
    earlier = _cut_off(history, call)
    if not (earlier and earlier.fault and earlier.room == call.prompt.max_tokens):
        return None
    message = f"{earlier.fault.message} It is not asked again in this run, with the same room."
    return earlier.fault.model_copy(update={"message": message})


def blamed_on_cap(fault: Fault, room: int, whole: int) -> Fault:
    """An adapter would tell the user to raise `max_tokens`, which would not help."""
    if fault.reason != "truncated" or room >= whole:
        return fault
    message = f"The cap left it {room:,} of its {whole:,} output tokens, so raise max_usd first."
    return fault.model_copy(update={"message": f"{message} {fault.message}"})


def _cut_off(history: History, call: Call) -> Called | None:
    """The last try at the same reply that was cut off and so lost."""
    errand, found = keys.errand(call.key), None
    for entry in history.entries:
        match event := entry.event:
            case Called(fault=Fault(reason="truncated"), room=int(), seat=call.seat.label):
                kept = call.usable_in_part and event.text.strip()
                if keys.errand(entry.key or "") == errand and not kept:
                    found = event
            # The user may have given the server a larger window since.
            case Resumed() if found and not _filled_its_room(found):
                found = None
            case _:
                pass
    return found


def _filled_its_room(called: Called) -> bool:
    return not called.usage or called.usage.output_tokens >= _FILLED * (called.room or 0)

"""A run's journal entries, indexed for the procedure and for every view."""

from collections.abc import Iterable
from typing import TypeVar

from ..decision import Precedent, Today
from .events import (
    AnyBrief,
    Asked,
    Awaited,
    Called,
    Ended,
    Entry,
    Event,
    Exported,
    Recalled,
    Remembered,
    Resumed,
    Started,
)

E = TypeVar("E", bound=Event)
B = TypeVar("B", bound=AnyBrief)


class History:
    def __init__(
        self, run_id: str, entries: Iterable[Entry] = (), today: Today | None = None
    ) -> None:
        self.run_id = run_id
        self.today = today
        """What has become of the run's decision. Only a copy that is made for a reader has it."""
        self.entries: list[Entry] = []
        self.ended: Ended | None = None
        self.max_usd: float | None = None
        self.spent_usd = 0.0
        self.committed_usd = 0.0
        """What was spent, plus the worst case of each call whose cost is not known."""
        self.overruns: dict[str, float] = {}
        """By seat, the cost of its dearest call that cost more than was held for it."""
        self.outstanding: dict[str, Asked] = {}
        self._steps: dict[str, Entry] = {}
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        if entry.key is not None:
            self._steps[entry.key] = entry
        match event := entry.event:
            case Started():
                self.max_usd = event.max_usd
            case Resumed():
                self.max_usd, self.ended = event.max_usd, None
                self.outstanding.clear()
                for key in event.superseded:
                    self._steps.pop(key, None)
            case Asked():
                self.outstanding[event.call] = event
                self.committed_usd += event.held_usd
            case Called():
                self.outstanding.pop(entry.key or "", None)
                self.spent_usd += event.usd or 0
                self.committed_usd -= event.released_usd
                if event.usd and event.released_usd < 0:
                    self.overruns[event.seat] = max(event.usd, self.overruns.get(event.seat, 0))
            case Ended():
                self.ended = event
            case _:
                pass

    @property
    def started(self) -> Started:
        return self.ever(Started)[0]

    def brief(self, kind: type[B]) -> B:
        brief = self.started.brief
        assert isinstance(brief, kind)
        return brief

    @property
    def unconfirmed_usd(self) -> float:
        return max(round(self.committed_usd - self.spent_usd, 9), 0)

    @property
    def awaited(self) -> Awaited | None:
        """The first thing that the run has asked of the outside and not been told."""
        return next((a for a in self.current(Awaited) if a.answer not in self._steps), None)

    @property
    def precedents(self) -> list[Precedent]:
        """The earlier decisions that seats were shown."""
        return [each for recalled in self.current(Recalled) for each in recalled.advice.precedents]

    @property
    def rivals(self) -> list[Precedent]:
        """The decisions that this run's goes against, as far as is known."""
        if self.today:
            return self.today.rivals
        return [each for stored in self.current(Remembered) for each in stored.contradicts]

    @property
    def transcript_path(self) -> str | None:
        exported = self.latest(Exported)
        return exported.path if exported else None

    @property
    def keys(self) -> list[str]:
        return list(self._steps)

    def get(self, key: str, kind: type[E]) -> E | None:
        entry = self._steps.get(key)
        return entry.event if entry and isinstance(entry.event, kind) else None

    def current(self, kind: type[E]) -> list[E]:
        """The steps of one kind that no resume has superseded."""
        return [entry.event for entry in self._steps.values() if isinstance(entry.event, kind)]

    def latest(self, kind: type[E]) -> E | None:
        events = self.current(kind)
        return events[-1] if events else None

    def ever(self, kind: type[E]) -> list[E]:
        """Every event of one kind. A superseded call was paid for all the same."""
        return [entry.event for entry in self.entries if isinstance(entry.event, kind)]

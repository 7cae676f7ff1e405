"""A review as it stands, read from its journal."""

from dataclasses import dataclass

from ...models.journal.events import Grouped, ReviewTurn
from ...models.journal.history import History
from ...models.review.brief import ReviewBrief
from .grouping import Groups
from .weighing import Weighed, weigh


@dataclass(frozen=True)
class Board:
    brief: ReviewBrief
    turns: list[ReviewTurn]
    """Every turn ever taken. When a resume repeats a failed turn, the first try still counts."""
    weighed: dict[str, Weighed]
    """Every report by its key, in the order of the parts and seats and not of the replies."""
    groups: Groups

    @property
    def ungrouped(self) -> list[str]:
        grouped = {key for own in self.groups.values() for key in own}
        return [key for key in self.weighed if key not in grouped]

    @property
    def last_grouped_id(self) -> int:
        before = self.brief.earlier.last_id if self.brief.earlier else 0
        return max([before, *(int(name[1:]) for name in self.groups)])

    @property
    def last_id(self) -> int:
        return self.last_grouped_id + len(self.ungrouped)

    @property
    def gone(self) -> list[str]:
        """The ids of the earlier findings that this review has closed."""
        return [
            name
            for name, reports in self.findings.items()
            if any(each.carried for each in reports) and all(each.is_closed for each in reports)
        ]

    @property
    def findings(self) -> dict[str, list[Weighed]]:
        """The reports of each finding, by its id. An ungrouped report is a finding by itself."""
        alone = {f"F{n}": (key,) for n, key in enumerate(self.ungrouped, self.last_grouped_id + 1)}
        groups = self.groups | alone
        return {name: [self.weighed[key] for key in own] for name, own in groups.items()}

    def awaiting(self, seat: str, part: int) -> list[str]:
        """The earlier findings that block, and that the seat was shown and has not answered."""
        restated = {report.key for turn in self.turns for report in turn.reports if report.blocking}
        shown = {name for turn in self.turns_of(seat, part) for name in turn.shown}
        return [
            name
            for name, reports in self.findings.items()
            if name in shown
            and any(each.awaits(seat) for each in reports)
            and restated.isdisjoint(each.report.key for each in reports)
        ]

    def turns_of(self, seat: str, part: int) -> list[ReviewTurn]:
        return [turn for turn in self.turns if (turn.seat, turn.part) == (seat, part)]

    @property
    def last_turns(self) -> list[ReviewTurn]:
        """Each seat's last try at each part, in each round."""
        seats = [seat.label for seat in self.brief.seats]
        last = {(turn.round, turn.part, seats.index(turn.seat)): turn for turn in self.turns}
        return [last[place] for place in sorted(last)]


def board_of(history: History) -> Board:
    brief, turns = history.brief(ReviewBrief), history.ever(ReviewTurn)
    seats, grouped = [seat.label for seat in brief.seats], history.latest(Grouped)

    def order(item: tuple[str, Weighed]) -> tuple[bool, int, int]:
        report = item[1].report
        if item[1].carried:
            return False, -1, 0
        return not report.blind, report.part, seats.index(report.seat)

    weighed = dict(sorted(weigh(brief, turns).items(), key=order))
    groups = open_groups(brief) | (grouped.groups if grouped else {})
    kept = {name: tuple(key for key in own if key in weighed) for name, own in groups.items()}
    return Board(brief, turns, weighed, {name: own for name, own in kept.items() if own})


def open_groups(brief: ReviewBrief) -> Groups:
    groups: Groups = {}
    for each in brief.earlier.reports if brief.earlier else ():
        groups[each.id] = (*groups.get(each.id, ()), each.report.key)
    return groups

"""The figures behind the pictures. The templates draw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean
from string import ascii_uppercase
from typing import Any

from ...models.debate.rounds import Round
from ...models.journal.events import Compared

_COLOURS = 6


@dataclass(frozen=True)
class Key:
    """How an option is marked. Colours repeat, and letters never do."""

    letter: str
    colour: int


def option_keys(rounds: Sequence[Round]) -> dict[str, Key]:
    """In order of appearance, so that no mark changes while a run goes on."""
    options = dict.fromkeys(option for round_ in rounds for option in round_.tally)
    return {
        option: Key(f"{ascii_uppercase[n % 26]}{n // 26 or ''}", n % _COLOURS)
        for n, option in enumerate(options)
    }


@dataclass(frozen=True)
class Point:
    """`x` and `y` are percentages of the plot, so that it stretches and its text does not."""

    x: float
    y: float
    score: float


@dataclass(frozen=True)
class Plot:
    rounds: list[tuple[float, int]]
    ticks: list[Point]
    threshold: Point
    likeness: list[Point]
    stability: list[Point]
    seats: list[Point]


def similarity_plot(rounds: Sequence[Round], threshold: float) -> Plot | None:
    scored: list[Compared] = [
        r.compared for r in rounds if r.compared and (r.compared.stability or r.compared.likeness)
    ]
    if not scored:
        return None

    def point(number: int, score: float) -> Point:
        x = 10 + 88 * (number - 0.5) / len(rounds)
        return Point(round(x, 2), round(87 - 78 * min(max(score, 0), 1), 2), score)

    return Plot(
        rounds=[(point(r.number, 0).x, r.number) for r in rounds],
        ticks=[point(1, score) for score in (0, 0.5, 1)],
        threshold=point(1, threshold),
        likeness=[point(s.round, s.likeness) for s in scored if s.likeness is not None],
        stability=[point(s.round, fmean(s.stability.values())) for s in scored if s.stability],
        seats=[point(s.round, score) for s in scored for score in s.stability.values()],
    )


@dataclass(frozen=True)
class Bar:
    day: date
    height: float
    """A percentage of the dearest day."""
    spent: dict[str, Any] | None


def spend_bars(by_day: Sequence[dict[str, Any]], days: int) -> list[Bar]:
    """One for every day up to today, with or without calls."""
    rows = {row["day"]: row for row in by_day}
    most = max((row["usd"] or 0 for row in by_day), default=0) or 1
    span = (date.today() - timedelta(days=back) for back in reversed(range(days)))
    return [
        Bar(day, round(100 * (row["usd"] or 0) / most, 1) if row else 0, row)
        for day in span
        for row in [rows.get(str(day))]
    ]

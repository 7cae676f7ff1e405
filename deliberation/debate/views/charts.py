"""The figures behind the pictures. The templates draw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ....models.debate.verdict import Estimated
from ....models.journal.events import Compared
from ....models.journal.rounds import Round

_SHAPES = "●■▲◆★✚"
"""One for each colour. A letter or a number could be taken for part of "Plan B"."""


@dataclass(frozen=True)
class Key:
    """How an option is marked. Colours repeat, and signs never do."""

    sign: str
    colour: int


def option_keys(rounds: Sequence[Round]) -> dict[str, Key]:
    """In order of appearance, so that no mark changes while a run goes on."""
    options = dict.fromkeys(option for round_ in rounds for option in round_.tally)
    places = {option: divmod(n, len(_SHAPES)) for n, option in enumerate(options)}
    return {
        option: Key(f"{_SHAPES[colour]}{lap + 1 if lap else ''}", colour)
        for option, (lap, colour) in places.items()
    }


@dataclass(frozen=True)
class Spread:
    """Places on the line of an estimate, as percentages of its width."""

    seats: dict[str, float]
    median: float
    agreeing: dict[str, tuple[float, float]]
    """By seat, the medians with which it would agree."""


def estimate_plot(estimate: Estimated) -> Spread:
    bands: dict[str, tuple[float, float]] = {}
    for seat, value in estimate.values.items():
        own = estimate.ranges.get(seat, ())
        ends = (value - estimate.tolerance, value + estimate.tolerance, *own)
        bands[seat] = (min(ends), max(ends))
    low, high = min(band[0] for band in bands.values()), max(band[1] for band in bands.values())

    def place(value: float) -> float:
        return round(4 + 92 * (value - low) / (high - low), 2) if high > low else 50

    seats = {seat: place(value) for seat, value in estimate.values.items()}
    agreeing = {seat: (place(start), place(end)) for seat, (start, end) in bands.items()}
    return Spread(seats, place(estimate.median), agreeing)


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
    if not scored or len(rounds) < 2:  # One round shows no movement.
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

"""Which seats to keep, from who was right in each case. It is pure.

A set of seats is right in a case if more than half of them are, as in a debate's count. So only
sets of odd size are tried: an even one is never right unless it is also right without any one of
its seats. The set that was right most often wins, and of equals the cheapest.

The best of many sets is partly the luckiest. `caveat` therefore names the rivals that a sign test
cannot tell from it: only cases in which just one of the two was right are evidence.
"""

from collections.abc import Mapping, Sequence, Set
from itertools import combinations
from math import comb

from ...models.base import plural

ENOUGH_CASES = 40
"""docs/benchmarks.md measures how good a recommendation from this many is."""
_MOST_SETS_OF_A_SIZE = 5_000
_CHANCE = 0.05

RightSeats = Sequence[Set[str]]
"""For each case, the seats that were right."""


def vote_is_right(seats: Sequence[str], right: Set[str]) -> bool:
    return sum(seat in right for seat in seats) * 2 > len(seats)


def recommend(cases: RightSeats, costs: Mapping[str, float | None]) -> list[str]:
    """`costs` has every seat. One of unknown cost is taken to be dearer than any that is known."""

    def rank(seats: Sequence[str]) -> tuple[int, int, float, int]:
        right = sum(vote_is_right(seats, case) for case in cases)
        unknown = sum(costs[seat] is None for seat in seats)
        return -right, unknown, sum(costs[seat] or 0 for seat in seats), len(seats)

    sizes = [n for n in range(1, len(costs), 2) if comb(len(costs), n) <= _MOST_SETS_OF_A_SIZE]
    sets = [seats for size in sizes for seats in combinations(costs, size)]
    best = min([*sets, tuple(costs)], key=rank)
    return list(best) if any(vote_is_right(best, case) for case in cases) else []


def caveat(cases: RightSeats, best: Sequence[str], seats: Sequence[str]) -> str | None:
    if len(cases) < ENOUGH_CASES:
        return (
            f"With {plural(len(cases), 'case')} there are too few to tell which seats are best. "
            f"Use at least {ENOUGH_CASES}."
        )
    rivals = {seat: [seat] for seat in seats} | {"the whole panel's vote": list(seats)}
    close = [name for name, rival in rivals.items() if _is_close(cases, list(best), rival)]
    if not (best and close):
        return None
    return f"These {len(cases)} cases are too few to tell this choice from: {', '.join(close)}."


def _is_close(cases: RightSeats, best: list[str], rival: list[str]) -> bool:
    leads = [vote_is_right(best, case) - vote_is_right(rival, case) for case in cases]
    won, lost = leads.count(1), leads.count(-1)
    as_lopsided = 2 * sum(comb(won + lost, n) for n in range(lost + 1)) / 2 ** (won + lost)
    return best != rival and as_lopsided > _CHANCE

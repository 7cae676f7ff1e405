"""Schulze's method: one order from several, by comparing each pair of options.

A beats B directly if more seats put A above B than B above A. A chain of such wins is as strong as
its weakest link, and A comes before B if its strongest chain to B is stronger than B's to A. An
option that beats every other directly is always first, and a circle of wins breaks at its weakest
link. If the links are equally strong, its options tie.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations, product

from .....models.debate.verdict import Placed


class Schulze:
    def __init__(self, options: Sequence[str], orders: Collection[Sequence[str]]) -> None:
        self._options = options
        self.above = Counter(pair for order in orders for pair in combinations(order, 2))
        """For each pair, how many seats put the first above the second."""
        chain = {
            (a, b): self.above[a, b] if self.above[a, b] > self.above[b, a] else 0
            for a, b in product(options, repeat=2)
        }
        for via, a, b in product(options, repeat=3):
            chain[a, b] = max(chain[a, b], min(chain[a, via], chain[via, b]))
        self._chain = chain

    @property
    def places(self) -> list[Placed]:
        chain = self._chain
        placed = (
            Placed(option=a, place=1 + sum(chain[b, a] > chain[a, b] for b in self._options))
            for a in self._options
        )
        return sorted(placed, key=lambda each: each.place)

    @property
    def cycles(self) -> list[list[str]]:
        """Each set of options from which chains of wins lead back to themselves."""
        chain = self._chain
        circles = (
            tuple(b for b in self._options if chain[a, b] and chain[b, a]) for a in self._options
        )
        return [list(circle) for circle in dict.fromkeys(circles) if circle]

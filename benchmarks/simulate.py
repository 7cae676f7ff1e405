"""Runs the simulator's histories, and prints the seed of each that breaks an invariant.

python benchmarks/simulate.py 10000       # seeds 0 to 9,999
python benchmarks/simulate.py 1 --from 42
"""

import argparse
import sys
import time
from collections import Counter

from common import judge
from simulator.branches import branch_history
from simulator.debates import debate_history
from simulator.reviews import review_history
from simulator.stage import Broken


def simulate(history, seeds):
    seen, broken, began = Counter(), 0, time.process_time()
    for seed in seeds:
        try:
            seen += history(seed)
        except Broken as error:
            broken += 1
            print(f"{history.__name__}({seed}): {error}")
        except Exception as error:
            error.add_note(f"In {history.__name__}({seed}).")
            raise
    print(", ".join(f"{name} {count:,}" for name, count in sorted(seen.items())))
    each = (time.process_time() - began) / len(seeds) * 1000
    shown = f"{broken} of {len(seeds):,} broken, {each:.0f} ms each"
    return judge(history.__name__, shown, "none broken", not broken)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int)
    parser.add_argument("--from", dest="first", type=int, default=0)
    given = parser.parse_args()
    seeds = range(given.first, given.first + given.seeds)
    met = [simulate(history, seeds) for history in (review_history, branch_history, debate_history)]
    sys.exit(not all(met))

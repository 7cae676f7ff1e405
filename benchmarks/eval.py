"""How good the seats are that `moot eval` recommends from 40 cases, on the cases that it never saw.

    python benchmarks/eval.py

Each panel is three models from three labs. The recommendation is held against the better of the
panel's vote and its best seat, both chosen with hindsight on the unseen cases. The data has no
prices, so every seat costs the same.
"""

import random
import sys
from collections import defaultdict
from statistics import fmean

from common import judge
from strength import answer_sets, cross_lab_panels

from moot.service.evaluation.recommend import ENOUGH_CASES, recommend, vote_is_right

DRAWS = 50


def accuracy(seats, cases):
    return fmean(vote_is_right(seats, case) for case in cases)


def trials(rows):
    chance = random.Random(0)
    for models, answered in cross_lab_panels(rows):
        cases = [{m for m in models if r["answers"][m]["answer"] == r["gold"]} for r in answered]
        for _ in range(DRAWS if len(cases) > ENOUGH_CASES else 0):
            chance.shuffle(cases)
            seen, unseen = cases[:ENOUGH_CASES], cases[ENOUGH_CASES:]
            # The panel's order settles ties, so it must favour no model.
            best = recommend(seen, dict.fromkeys(chance.sample(models, 3), 1))
            vote, seat = accuracy(models, unseen), max(accuracy([m], unseen) for m in models)
            yield {
                "Recommended": accuracy(best, unseen),
                "The vote": vote,
                "The best seat": seat,
                "The better of the two": max(vote, seat),
                "One seat recommended": len(best) == 1,
            }


def main():
    met = []
    for name, rows in answer_sets().items():
        figures = defaultdict(list)
        for trial in trials(rows):
            for what, figure in trial.items():
                figures[what].append(figure)
        means = {what: fmean(each) for what, each in figures.items()}
        shown = "; ".join(f"{what}: {mean:.1%}" for what, mean in means.items())
        print(f"{name}, {len(figures['The vote']) // DRAWS} panels. {shown}")
        gap = 100 * (means["The better of the two"] - means["Recommended"])
        met.append(judge(f"Points behind on {name}", f"{gap:.2f}", "at most 2", gap <= 2))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())

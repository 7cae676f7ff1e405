"""Replays real reviews through moot's merge, and times a large change.

    python benchmarks/reviews.py replay [tfidf]
    python benchmarks/reviews.py panels
    python benchmarks/reviews.py size

Each of 25 pull requests was reviewed by 13 products, which stand in for seats. The bar for joining
is chosen on the even rows, and the odd rows are held out. The rows have no code, so this measures
merging by meaning, and neither places nor the checking pass.
"""

import asyncio
import random
import re
import sys
import time
import tracemalloc
from collections import Counter
from functools import cache
from itertools import combinations, product
from statistics import fmean

import numpy as np
from common import data_rows, judge, scripted_panel

from moot.adapters.embedders.load import load_embedder
from moot.deliberation.evidence.claims import in_prose, split_claims
from moot.deliberation.review.grouping import bar_of, grouped
from moot.models.config import Embedding
from moot.models.evidence import Citation
from moot.models.review.reports import Report
from moot.service import Council
from support.panel import vote
from support.project import Project

PANELS = 60
BARS = [n / 100 for n in range(30, 61, 2)]
JOINED = 0.8


class Remembering:
    """Spares the sweep from embedding, or comparing, the same texts again."""

    def __init__(self, embedder):
        self.name, self.compare = embedder.name, cache(embedder.compare)
        self._vector = cache(lambda text: embedder.embed([text])[0])

    def embed(self, texts):
        return None if self.name == "tfidf" else np.array([*map(self._vector, texts)])


def panels(rows, size):
    products, lot = sorted(rows[0]["findings"]), random.Random(size)
    return [lot.sample(products, size) for _ in range(PANELS)]


def merged(embedder, row, panel, bar):
    """Each finding, as a list of the products that made it and the known bugs that they named."""
    said = {(seat, f["text"]): set(f["known"]) for seat in panel for f in row["findings"][seat]}
    reports = {
        (seat, text): Report(seat=seat, text=text, severity="low", blocking=False)
        for seat, text in said
    }
    groups = grouped(embedder, {}, reports, bar).values()
    return [[(seat, said[seat, text]) for seat, text in group] for group in groups]


def score(rows, reported):
    """A known bug counts once, and a finding is false if none of its members is a known bug."""
    right = sum(len(set().union(*own)) for own in reported)
    wrong = sum(not known for own in reported for known in own)
    precision, recall = right / max(right + wrong, 1), right / sum(len(r["known"]) for r in rows)
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


def measure(embedder, rows, size, bar):
    agreed, best, pairs = [], [], Counter()
    for panel in panels(rows, size):
        results = [merged(embedder, row, panel, bar) for row in rows]
        by_two = [[set().union(*(k for _, k in g)) for g in own if g[1:]] for own in results]
        agreed.append(score(rows, by_two))
        alone = ([[set(f["known"]) for f in r["findings"][seat]] for r in rows] for seat in panel)
        best.append(max(score(rows, own)[2] for own in alone))
        for groups in results:
            known = [(n, seat, k) for n, group in enumerate(groups) for seat, k in group if k]
            for (here, one, ours), (there, other, theirs) in combinations(known, 2):
                if one != other:
                    pairs[here == there, bool(ours & theirs)] += 1
    precision, recall, f1 = map(fmean, zip(*agreed, strict=True))
    return {
        "precision": precision,
        "recall": recall,
        "F1": f1,
        "best member's F1": fmean(best),
        "duplicates joined": pairs[True, True] / (pairs[True, True] + pairs[False, True]),
        "joins right": pairs[True, True] / max(pairs[True, True] + pairs[True, False], 1),
    }


def chosen_bar(embedder, rows):
    """The strictest that joins enough duplicates.

    The best F1 is no guide: it rises when a false finding is wrongly joined to a known bug.
    """
    for bar in reversed(BARS):
        if all(measure(embedder, rows, n, bar)["duplicates joined"] >= JOINED for n in (3, 5)):
            return bar
    return None


async def through_a_council(embedder, rows, backend):
    """In how many rows a whole review lists the findings that `merged` does."""
    panel, same = panels(rows, 3)[0], 0
    with scripted_panel() as seats:
        seats.script(**{f"seat{n}": "approve" for n in range(3)})
        async with Council(seats.config(embedding={"backend": backend})) as council:
            for number, row in enumerate(rows):
                # In one project, each review would go on from the one before.
                project = Project(seats.folder / str(number)).commit().write({"a.py": "x = 1\n"})
                for n, name in enumerate(panel):
                    texts = [finding["text"] for finding in row["findings"][name]]
                    seats.script(**{f"seat{n}": vote("approve", findings=texts)})
                result = await council.review(working_directory=str(project.root))
                expected = merged(embedder, row, panel, bar_of(embedder))
                listed = [finding.found_by for finding in result.findings]
                same += sorted(map(len, listed)) == sorted(map(len, expected))
    return same


def replay(backend="onnx"):
    rows, loaded = data_rows("reviews.jsonl"), load_embedder(Embedding(backend=backend))
    if loaded.notice:
        sys.exit(loaded.notice)
    embedder = Remembering(loaded)
    bar, met = bar_of(embedder), []
    # TF-IDF joins enough only at a bar so low that one shared word clears it.
    if backend != "tfidf":
        best = chosen_bar(embedder, rows[::2])
        met = [judge("The bar in use", bar, f"{best}, as chosen on the even rows", bar == best)]
    for name, part in (("even", rows[::2]), ("odd", rows[1::2]), ("all", rows)):
        three, five = (measure(embedder, part, size, bar) for size in (3, 5))
        for size, figures in ((3, three), (5, five)):
            print(f"{name} rows, {size} seats:", *(f"{k} {v:.1%};" for k, v in figures.items()))
    targets = {
        "Precision of three": (three["precision"], 0.6),
        "F1 of three, over its best member": (three["F1"] - three["best member's F1"], 0.05),
        "F1 of five": (five["F1"], 0.58),
        "Duplicates joined": (three["duplicates joined"], JOINED),
        "Joins right": (three["joins right"], 0.96),
    }
    met += [
        judge(k, f"{got:.1%}", f"{least:.0%}", got >= least) for k, (got, least) in targets.items()
    ]
    same = asyncio.run(through_a_council(embedder, rows, backend))
    return all([*met, judge("Rows alike through a Council", same, len(rows), same == len(rows))])


def report_of(seat, finding):
    claims = split_claims(finding["text"])[0]
    citations = tuple(Citation(path=claim.path, line=claim.first) for claim in claims)
    said = {"text": in_prose(finding["text"]), "failure": finding.get("failure", "")}
    return Report(seat=seat, **said, severity="low", blocking=False, citations=citations)


def mixed():
    """How many findings hold reports of two faults, in reviews that seats made of real code."""
    embedder, shares = load_embedder(Embedding()), {}
    for name, panels in {"Three seats": [["first"], ["second"]], "All seven": [None]}.items():
        findings = []
        for row, runs in product(data_rows("panel_reviews.jsonl"), panels):
            reports = {
                (review["run"], review["seat"], n, f["fault"]): report_of(f"{seat}", f)
                for seat, review in enumerate(row["reviews"])
                for n, f in enumerate(review["findings"])
                if not runs or review["run"] in runs
            }
            groups = grouped(embedder, {}, reports, bar_of(embedder)).values() if reports else ()
            findings += [{key[-1] for key in group} for group in groups]
        shares[name] = sum(len(faults) > 1 for faults in findings), len(findings)
        print(f"{name}: {shares[name][0]} of {shares[name][1]} findings mix two faults")
    wrong, findings = shares["Three seats"]
    return judge("Mixed findings of three seats", wrong, "1 in 40", wrong * 40 <= findings)


def grouping_peak(count):
    """The peak of Python's memory while so many reports, all much alike, are grouped."""
    embedder = load_embedder(Embedding())
    reports = {
        n: Report(
            seat=f"{n % 3}", text=f"Value {n // 3} is unchecked.", severity="low", blocking=False
        )
        for n in range(count)
    }
    tracemalloc.start()
    grouped(embedder, {}, reports, bar_of(embedder))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"Grouping {count} reports: {peak / 1e6:.1f} MB")
    return peak


async def review_of(kilobytes):
    """The CPU time, the peak of Python's memory, the calls, and whether every seat read it all."""
    lines = [f"value_{n:06} = compute({n:06}, 'some more words')\n" for n in range(kilobytes * 20)]
    with scripted_panel() as seats:
        project = Project(seats.folder / "project").commit()
        project.write({f"f{n}.py": "".join(lines[n::8]) for n in range(8)})
        seats.script(ada="approve", bo="approve", cy="approve")
        async with Council(seats.config()) as council:
            await council.deliberate("Is it loaded?")
            began = time.process_time()
            result = await council.review(working_directory=str(project.root))
            seconds = time.process_time() - began
            read = Counter(re.findall(r"value_\d+", "".join(s.prompt for s in seats.calls("turn"))))
            tracemalloc.start()
            await council.review(working_directory=str(project.root))
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
    whole = result.gate.passed and list(read.values()) == [3] * len(lines)
    print(f"{kilobytes} kB: {seconds:.2f} CPU s, {peak / 1e6:.0f} MB, {result.usage.calls} calls")
    return seconds, peak, whole


def size():
    small, _, large = (asyncio.run(review_of(kilobytes)) for kilobytes in (250, 500, 1000))
    growth = max(large[0] / small[0], large[1] / small[1])
    whole = judge("Every seat read every line", large[2], True, large[2])
    more = grouping_peak(3_000) / grouping_peak(300)
    whole &= judge("Memory for 10 times the reports", f"{more:.1f}", "about 10", more < 12)
    return judge("Growth for 4 times the size", f"{growth:.1f}", "about 4", growth < 5) and whole


if __name__ == "__main__":
    command, *arguments = sys.argv[1:] or ["replay"]
    sys.exit(not {"replay": replay, "panels": mixed, "size": size}[command](*arguments))

"""Whether a review is shown the record that a real commit cites, and what that costs.

python benchmarks/bearing.py FOLDER

FOLDER holds a clone of each source of changes.jsonl, under the repository's name. Every mention of
a record is taken out of the message and the changed lines, and changed records are left out.
The constants of models/bearing.py were chosen on the even rows.
"""

import re
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from common import data_rows, judge

from moot.adapters.workspace.workspace import LocalWorkspace
from moot.decision_graph.adr import in_tree
from moot.deliberation.review.decisions import decisions_text, with_passages
from moot.models.bearing import bearing
from moot.models.evidence import ReadLimits
from moot.models.review.brief import ReviewBrief
from moot.models.review.reports import GivenDecision
from moot.service.briefs.decisions import paths_of, topic_of
from moot.service.governing import governing

MENTION = re.compile(r"(?i)(?<![a-z])adrs?[-_ #/]{0,2}\d+(?:-[a-z0-9-]+)?(?:\.md)?")


def read(row, folder):
    """The base's decisions, the change as a topic, and the seconds that both of these add."""
    root = str((folder / row["source"].partition("/")[2]).resolve())
    workspace = LocalWorkspace(root, ReadLimits(timeout=60), lambda text: text)
    change = workspace.change([], f"{row['commit']}^..{row['commit']}")
    start = time.perf_counter()
    known = governing(root, change.base, lambda _: workspace, None, set(paths_of(change)))
    topic = topic_of(change, known)
    topic = replace(
        topic,
        paths=[MENTION.sub("", path) for path in topic.paths if not known.is_record(path)],
        code=MENTION.sub("", topic.code),
        said=MENTION.sub("", topic.said),
        nearby="\n".join(known.also.values()),
    )
    return known, topic, time.perf_counter() - start


def prompt_bytes(found, topic):
    given = [
        GivenDecision(id=f"D{n}", title=d.title, path=d.path, decision_id=d.id, whole=d)
        for n, (d, _) in enumerate(found, 1)
    ]
    brief = ReviewBrief(question="", seats=(), decisions=with_passages(given, topic))
    return len(decisions_text(brief).encode())


def share(hits):
    return f"{sum(hits)} of {len(hits)}, {sum(hits) / len(hits):.0%}"


def main(folder):
    rows, hits, sizes = data_rows("changes.jsonl"), defaultdict(list), []
    for number, row in enumerate(rows):
        known, topic, _ = read(row, folder)
        found = bearing(known.decisions, topic)
        sizes.append(prompt_bytes(found, topic))
        tries = {
            ("all", "odd rows" if number % 2 else "even rows", row["source"]): topic,
            ("with no mention anywhere in the files",): replace(topic, nearby=""),
            ("with no message either",): replace(topic, nearby="", said=""),
        }
        for names, each in tries.items():
            shown = found if each is topic else bearing(known.decisions, each)
            for name in names:
                hits[name].append(any(decision.path in row["cites"] for decision, _ in shown))
    for name in sorted(hits.keys() - {"all"}):
        print(f"{name}: {share(hits[name])}")

    in_tree._read.cache_clear()
    known, topic, seconds = read(max(rows, key=lambda row: row["records"]), folder)
    start = time.perf_counter()
    prompt_bytes(bearing(known.decisions, topic), topic)
    seconds += time.perf_counter() - start
    pages = known.tree.pages.values()
    size = f"{len(pages)} records of {sum(map(len, pages)) / 1e6:.1f} MB"
    recall = sum(hits["all"]) / len(rows)
    return all(
        [
            judge("A cited record is among the five", share(hits["all"]), "80%", recall >= 0.8),
            judge("Most bytes added to a prompt", max(sizes), "8,000", max(sizes) <= 8000),
            judge(f"Time added by {size}", f"{seconds:.1f} s", "5 s", seconds < 5),
        ]
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(not main(Path(sys.argv[1])))

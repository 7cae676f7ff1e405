"""How often a winner of each strength is right, when three models from three labs vote blind.

    python benchmarks/strength.py

The engine's own count grades the recorded answers. One round cannot give a `weak` winner, so
replay.py, which prints the same table for whole debates, is the one that judges the targets.
"""

from collections import Counter, defaultdict
from itertools import combinations, pairwise

from common import data_rows, judge

from moot.deliberation.debate.rules.tally import outcome_of, strength_of

GRADES = ("firm", "contested", "weak")
LABS = {
    "o3": "OpenAI",
    "gpt": "OpenAI",
    "claude": "Anthropic",
    "gemini": "Google",
    "deepseek": "DeepSeek",
    "meta": "Meta",
}


def answer_sets():
    sets = defaultdict(list)
    for row in data_rows("answers.jsonl"):
        sets[row["set"]].append(row)
    return dict(sorted(sets.items()))


def cross_lab_panels(rows):
    """Each three models from three labs, with the rows that all three answered."""
    for models in combinations(sorted({model for row in rows for model in row["answers"]}), 3):
        if len({LABS[model.partition("-")[0].lower()] for model in models}) == 3:
            yield models, [row for row in rows if row["answers"].keys() >= set(models)]


def graded(rows):
    record = Counter()
    for models, answered in cross_lab_panels(rows):
        record["panels"] += 1
        for row in answered:
            count = outcome_of(Counter(row["answers"][model]["answer"] for model in models), 3)
            grade = strength_of(count.votes, 3) if count.winner else None
            record[grade, "of"] += 1
            record[grade, "right"] += count.winner == row["gold"]
    return record


def show_grades(records):
    print(f"| Set | {' | '.join(GRADES)} | No winner |")
    for name, record in records.items():
        counts = [(record[grade, "right"], record[grade, "of"]) for grade in GRADES]
        cells = [f"{right:,} of {of:,} ({right / of:.0%})" if of else "" for right, of in counts]
        print(f"| {name} | {' | '.join(cells)} | {record[None, 'of']:,} |")


def judge_grades(record):
    shares = [record[grade, "right"] / max(record[grade, "of"], 1) for grade in GRADES]
    falling = all(higher > lower for higher, lower in pairwise(shares))
    shown = ", ".join(f"{share:.1%}" for share in shares)
    return [
        judge("Firm winners right", f"{shares[0]:.1%}", "at least 90%", shares[0] >= 0.9),
        judge("Right, by grade", shown, "each above the next", falling),
    ]


if __name__ == "__main__":
    sets = answer_sets()
    records = {name: graded(rows) for name, rows in sets.items()}
    show_grades(records)
    for name, rows in sets.items():
        print(f"{name}: {len(rows)} questions, {records[name]['panels']} panels")

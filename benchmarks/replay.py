"""Replays recorded debates through the engine, to see what stopping early saves and changes.

    python benchmarks/replay.py

Each seat is a loopback model that gives its recorded reply, with its recorded answer as the ballot.
Recorded answers are letters and numbers, so two that differ are two positions. The clerk therefore
joins none, and a seat that is asked about a join keeps its own answer.
"""

import asyncio
import json
import sys
from collections import Counter, defaultdict

from common import data_rows, judge, scripted_panel
from strength import judge_grades, show_grades

from moot.service import Council
from support.panel import Say, keeps_its_own


def whole_debates():
    """Those with three or more rounds and an answer for every turn."""
    return [
        debate
        for debate in data_rows("debates.jsonl")
        if len(debate["rounds"]) >= 3
        and all(turn["answer"] is not None for turns in debate["rounds"] for turn in turns)
    ]


def script(panel, debate, **fields):
    """Returns the seats' names. Every ballot carries `fields`."""
    by_seat = list(zip(*debate["rounds"], strict=True))
    for place, turns in enumerate(by_seat):
        ballots = [json.dumps({"option": turn["answer"], **fields}) for turn in turns]
        replies = [f"{t['text']}\n\nVOTE: {b}" for t, b in zip(turns, ballots, strict=True)]
        panel.script(**{f"seat{place}": [Say(reply) for reply in replies]})
        panel.script("confirm", **{f"seat{place}": keeps_its_own})
    return [f"seat{place}" for place in range(len(by_seat))]


def question_of(debate):
    options = zip("ABCD", debate["options"] or (), strict=False)
    return "\n".join([debate["question"], *(f"{letter}) {text}" for letter, text in options)])


def majority(turns):
    """Counted here, apart from the engine: the answer of more than half, or None."""
    answer, votes = Counter(turn["answer"] for turn in turns).most_common(1)[0]
    return answer if votes * 2 > len(turns) else None


def prompt_characters(panel, kind=None):
    return sum(len(m["content"]) for call in panel.calls(kind) for m in call.body["messages"])


async def replay(panel, council, debate, **arguments):
    panel.seen.clear()
    seats, rounds = script(panel, debate), len(debate["rounds"])
    result = await council.deliberate(
        question_of(debate),
        participants=[f"{seat}@local" for seat in seats],
        rounds=rounds,
        use_memory=False,
        **arguments,
    )
    full = majority(debate["rounds"][-1])
    grade, right = result.verdict.strength, result.verdict.option == debate["gold"]
    return Counter(
        {(grade, "of"): 1, (grade, "right"): int(right)},
        debates=1,
        possible=len(seats) * rounds,
        made=sum(len(panel.calls(kind)) for kind in ("turn", "ballot", "confirm")),
        confirmations=len(panel.calls("confirm")),
        clerks=len(panel.calls("clerk")),
        clerical=len(panel.calls("clerk")) + len(panel.calls("summary")),
        changed=result.verdict.option != full,
        right=right,
        right_in_full=full == debate["gold"],
        rounds=result.rounds_completed,
        characters=prompt_characters(panel),
        summary_characters=prompt_characters(panel, "summary"),
    )


def show(groups):
    print(
        "| Group | Debates | Calls saved | Verdicts changed | Right | Right in full | Characters |"
    )
    for name, t in groups.items():
        n = t["debates"]
        print(
            f"| {name} | {n} | {1 - t['made'] / t['possible']:.1%} | {t['changed']} "
            f"| {t['right'] / n:.1%} | {t['right_in_full'] / n:.1%} | {t['characters'] / n:,.0f} |"
        )


async def main():
    groups = defaultdict(Counter)
    with scripted_panel() as panel:
        async with Council(panel.config(embedding={"backend": "onnx"})) as council:
            for debate in whole_debates():
                groups[debate["group"]].update(await replay(panel, council, debate))
    total = sum(groups.values(), Counter())
    groups = dict(sorted(groups.items())) | {"all": total}
    show(groups)
    show_grades(groups)
    debates = total["debates"]
    print(f"Clerk and summary calls a debate: {total['clerical'] / debates:.2f}")
    print(f"Characters in the summary's prompt: {total['summary_characters'] / debates:,.0f}")
    print(f"In all, {total['clerks']} clerk's calls and {total['confirmations']} confirmations")
    saved, changed = 1 - total["made"] / total["possible"], total["changed"] / debates
    characters = total["characters"] / debates
    met = [
        judge("Seats' calls saved", f"{saved:.1%}", "at least 50%", saved >= 0.5),
        judge("Verdicts changed", f"{changed:.2%}", "at most 1%", changed <= 0.01),
        judge(
            "Prompt characters a debate", f"{characters:,.0f}", "at most 22,000", characters <= 22e3
        ),
        *judge_grades(total),
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))

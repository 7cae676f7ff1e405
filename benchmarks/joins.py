"""Whether the count keeps opposites apart, joins wordings of one position, and reads real ballots.

    python benchmarks/joins.py

Each pair of wordings is a debate of one round between two scripted seats, whose clerk proposes to
join them. The seats are honest by construction, so this tests the engine and not any model.
"""

import asyncio
import sys
from collections import Counter

from common import data_rows, judge, scripted_panel

from moot.service import Council
from support.panel import Say, confirms, joins, keeps_its_own

FORGETFUL = {"decision_graph": {"enabled": False}, "storage": {"auto_export": False}}
QUESTION = "Which is the case?"
BATCH = 29


async def count_pairs(panel, council, pairs, answer):
    panel.script("clerk", ada=joins())
    panel.script("confirm", ada=answer, bo=answer)
    totals = Counter()
    for pair in pairs:
        panel.seen.clear()
        panel.script(ada=pair["a"], bo=pair["b"])
        result = await council.deliberate(
            pair.get("question", QUESTION), participants=["ada@local", "bo@local"], rounds=1
        )
        totals.update(call.kind for call in panel.seen)
        totals["counted"] += sum(result.voting_result.final_tally.values()) == 2
        totals["joined"] += result.verdict.outcome == "unanimous"
    print(
        f"{len(pairs)} pairs, of which {totals['counted']} had both votes counted: "
        f"{totals['clerk']} clerk's calls, {totals['confirm']} confirmations"
    )
    return totals["joined"]


async def read_votes(panel, council, rows):
    """A seat that is asked again says nothing more, so any vote is from the recorded reply."""
    totals = Counter()
    for start in range(0, len(rows), BATCH):
        batch = {f"seat{n}": row for n, row in enumerate(rows[start : start + BATCH])}
        panel.seen.clear()
        panel.script(**{seat: Say(row["text"]) for seat, row in batch.items()})
        seats = [f"{seat}@local" for seat in batch]
        result = await council.deliberate(QUESTION, participants=seats, rounds=1)
        read = {v.participant: v.vote.option for v in result.voting_result.votes_by_round}
        for label, (seat, row) in zip(result.participants, batch.items(), strict=True):
            meant = row["expected"] and row["expected"]["option"]
            again = bool(panel.calls("ballot", seat))
            totals["misread"] += read.get(label) != meant and (label in read or not again)
            totals["again"] += again
            totals["again_with_vote"] += again and meant is not None
    return totals


async def main():
    opposites, votes = data_rows("opposites.jsonl"), data_rows("votes.jsonl")
    same = [pair for pair in data_rows("options.jsonl") if pair["same"]]
    with scripted_panel() as panel:
        async with Council(panel.config(**FORGETFUL)) as council:
            wrongly = await count_pairs(panel, council, opposites, keeps_its_own)
            rightly = await count_pairs(panel, council, same, confirms)
            reading = await read_votes(panel, council, votes)
    misread, again = reading["misread"], reading["again"]
    print(f"Asked again though the reply held a vote: {reading['again_with_vote']}")
    met = [
        judge("Opposites joined", f"{wrongly} of {len(opposites)}", "none", not wrongly),
        judge(
            "Wordings of one position joined",
            f"{rightly} of {len(same)}",
            "at least 85%",
            rightly >= 0.85 * len(same),
        ),
        judge("Replies misread", f"{misread} of {len(votes)}", "none", not misread),
        judge("Asked again", f"{again} of {len(votes)}", "at most 10%", again <= len(votes) / 10),
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))

"""How alike arguments and conditions are. Likeness may end a debate, and never names a winner."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from ...models.debate.brief import Brief
from ...models.journal.events import Compared
from ...models.journal.rounds import Round, last_heard
from ...models.protocols import Embedder
from ...models.wording.compare import conflict, reads_as_english
from ..runtime.run import Run
from .rules.conditions import Pairs, open_conditions
from .rules.statements import case_of

SAME_CONDITION = 0.75
"""The least cosine at which two seats' conditions are listed together."""


async def compare_round(run: Run, rounds: Sequence[Round]) -> Compared:
    """The last of `rounds`: its seats with each other, and each with what it said before."""
    *earlier, current = rounds
    previous = last_heard(earlier)
    return await run.with_embedder(lambda embedder: _compared(embedder, current, previous))


def _compared(embedder: Embedder, current: Round, previous: Round | None) -> Compared:
    now = {seat: case_of(turn) for seat, turn in current.answers.items()}
    answers = previous.answers if previous else {}
    before = {seat: case_of(answers[seat]) for seat in now if seat in answers}
    if not now:
        return Compared(round=current.number, backend=embedder.name)
    scores = embedder.compare([*now.values()], [*now.values(), *before.values()])
    rows = {seat: row for row, seat in enumerate(now)}
    between = [float(scores[a, b]) for a, b in combinations(range(len(now)), 2)]
    return Compared(
        round=current.number,
        backend=embedder.name,
        stability={
            seat: round(float(scores[rows[seat], column]), 4)
            for column, seat in enumerate(before, len(now))
        },
        likeness=round(fmean(between), 4) if between else None,
    )


async def close_conditions(run: Run, brief: Brief, rounds: Sequence[Round]) -> Pairs:
    """Embeddings score opposites as high as synonyms, so the words must not conflict either."""
    raised = open_conditions(rounds, len(brief.seats))
    if len({seat for each in raised for seat in each.raised_by}) < 2:
        return set()
    texts = list(dict.fromkeys(each.text for each in raised))

    def close(embedder: Embedder) -> Pairs:
        scores = embedder.compare(texts, texts)
        return {
            frozenset((texts[a], texts[b]))
            for a, b in combinations(range(len(texts)), 2)
            if scores[a, b] >= SAME_CONDITION and _may_be_one(texts[a], texts[b])
        }

    return await run.with_embedder(close)


def _may_be_one(a: str, b: str) -> bool:
    """The veto knows English alone. Other conditions are left for the synthesizer to group."""
    return reads_as_english(a) and reads_as_english(b) and not conflict(a, b)

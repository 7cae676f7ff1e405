"""How alike arguments and wordings are. Likeness may end a debate, and never names a winner."""

from collections.abc import Iterable
from itertools import combinations
from statistics import fmean

from ...models.debate.rounds import Round
from ...models.journal.events import Compared
from ...models.protocols import Embedder
from ...models.wording.compare import CLOSE, alike
from ..runtime.run import Run
from .prompts import case_of
from .slate import mentions


def compare_rounds(embedder: Embedder, current: Round, previous: Round | None) -> Compared:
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


async def close_pairs(
    run: Run, pairs: Iterable[tuple[str, str]], question: str
) -> set[frozenset[str]]:
    """Embeddings score opposites as high as synonyms, so the words must be alike as well."""
    candidates = [
        (a, b)
        for a, b in pairs
        # In "user or users?", the inflection is the whole question.
        if alike(a, b) and not (mentions(question, a) and mentions(question, b))
    ]
    if not candidates:
        return set()
    return await run.with_embedder(
        lambda embedder: {
            frozenset((a, b)) for a, b in candidates if embedder.compare([a], [b])[0, 0] >= CLOSE
        }
    )

"""A dry run: the review's own prompts, as if every part had findings to check."""

from collections.abc import Iterator

from ...models.review.brief import ReviewBrief
from ..debate.dry_run import longest_advice, longest_round, summary_stage, turn_stages
from ..debate.slate import slate_of
from ..runtime.pricing import Asks
from .prompts import FINDINGS_BYTES, blind_prompt, checking, with_vote_form

_VOTE = "x" * 2_500


def review_stages(brief: ReviewBrief, advice_bytes: int) -> Iterator[tuple[str, Asks]]:
    if not brief.parts:
        return
    slate, numbers = slate_of(brief.options), range(1, brief.rules.rounds + 1)
    for number in numbers:
        advice = longest_advice(brief, number, advice_bytes)
        turns = [
            (
                seat,
                checking(brief, part, seat, advice, files, _VOTE, "x" * FINDINGS_BYTES, "x")
                if number > 1
                else blind_prompt(brief, part, seat, advice),
            )
            for part, files in enumerate(brief.parts)
            for seat in brief.seats
        ]
        yield from turn_stages(with_vote_form(brief, checking=number > 1), number, slate, turns)
    yield summary_stage(brief, [longest_round(brief, number, slate) for number in numbers])

"""A dry run: the review's own prompts, as if every part had findings to check."""

from collections.abc import Iterator

from ...models.review.brief import ReviewBrief
from ...models.review.reports import BLIND, CHECK, RECONSIDER
from ..evidence.dry_run import longest_exchanges
from ..prompting.templates import with_bundled
from ..runtime.pricing import Asks
from .ballot import NOT_JSON
from .prompts import FINDINGS_BYTES, REPLY_BYTES, again_prompt, blind_prompt

_LONGEST = "x" * REPLY_BYTES


def review_stages(brief: ReviewBrief) -> Iterator[tuple[str, Asks]]:
    results, parts = with_bundled(brief.templates)["results"], range(len(brief.parts))
    turns = [(seat, blind_prompt(brief, part, seat)) for part in parts for seat in brief.seats]
    for number in (BLIND, CHECK, RECONSIDER) if brief.check else (BLIND,):
        if number == CHECK:
            more = "x" * (FINDINGS_BYTES + 4_000)
            turns = [(s, p.model_copy(update={"text": p.text + more})) for s, p in turns]
        exchanges = [(seat, longest_exchanges(results, first, _LONGEST)) for seat, first in turns]
        yield f"round {number}", turns
        yield f"round {number} tool exchanges", [(s, p) for s, own in exchanges for p in own[1:]]
        # A turn has one retry of an empty reply, and one of a flawed one.
        retries = [(s, again_prompt(brief, own[-1], _LONGEST, NOT_JSON)) for s, own in exchanges]
        yield f"round {number} retries and ballot repairs", retries * 2

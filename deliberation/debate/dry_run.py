"""A dry run: the debate's own prompts, built on the longest replies that seats could give."""

from collections.abc import Iterator, Sequence

from ...models.call import Prompt
from ...models.debate.ballot import MAX_OPTION_CHARS, Ballot, Condition, SlateEntry
from ...models.debate.brief import Brief
from ...models.debate.verdict import RaisedCondition, Verdict
from ...models.evidence import Cited
from ...models.journal.events import Counted, DebateTurn
from ...models.journal.rounds import Round
from ...models.seat import Seat
from ..evidence.dry_run import LONGEST_LOOKUPS, longest_exchanges
from ..evidence.prompts import MARKS_BYTES
from ..prompting.templates import rotated
from ..runtime.budget import worst_case
from ..runtime.pricing import Asks
from ..runtime.recall import earlier_decisions, longest_followed
from .clerk import clerk_prompt
from .joins import confirmation_prompt
from .lookups import has_tools
from .prompts import ballot_prompt, turn_prompt
from .rules.kinds import kind_of
from .rules.slate import slate_of
from .rules.statements import ARGUMENT_BYTES, BALLOT_BYTES
from .small_model import is_small
from .summary import POINTS_BYTES, SEATS_TRIED, TRIES, summary_prompt
from .turn import most_ballot_calls

_WORDING = "x" * MAX_OPTION_CHARS
_LONGEST = "x" * ARGUMENT_BYTES


def debate_stages(brief: Brief, advice_bytes: int) -> Iterator[tuple[str, Asks]]:
    slate, rounds = slate_of(brief.options), list[Round]()
    for number in range(1, brief.rules.rounds + 1):
        advice = longest_advice(brief, number, advice_bytes)
        turns = [(s, turn_prompt(brief, s, slate, rounds, advice)) for s in brief.seats]
        yield from turn_stages(brief, number, slate, turns)
        if kind_of(brief).coins_wordings:
            count = len(slate) + len(brief.seats)
            slate = slate_of([f"{n:x<{MAX_OPTION_CHARS}}" for n in range(count)])
            wordings = [entry.text for entry in slate]
            clerks = [(s, clerk_prompt(brief, s, wordings)) for s in _writers(brief)]
            # With economy, a round may be counted before and after its last seats are asked.
            yield f"round {number} clerk", _dearest(clerks, 1) * (2 if brief.economy else 1)
            confirmations = [
                (seat, confirmation_prompt(brief, seat, _LONGEST, _WORDING, _WORDING))
                for seat in brief.seats
                if not is_small(seat)
            ]
            yield f"round {number} confirmations", confirmations
        rounds.append(longest_round(brief, number, slate))
    if brief.summarise:
        yield summary_stage(brief, rounds)


def longest_advice(brief: Brief, number: int, advice_bytes: int) -> str:
    similar = "x" * advice_bytes if brief.advises_in(number) else ""
    return earlier_decisions(brief.templates, longest_followed(brief, advice_bytes), similar)


def turn_stages(
    brief: Brief, number: int, slate: Sequence[SlateEntry], turns: Asks
) -> Iterator[tuple[str, Asks]]:
    """The turns of a round, and every call that they may lead to."""
    repairs = [
        (seat, ballot_prompt(brief, seat, slate, _LONGEST, _WORDING))
        for seat, prompt in turns
        for _ in range(most_ballot_calls(brief, prompt))
    ]
    yield f"round {number}", turns
    exchanges = [(s, _exchanges(brief, s, prompt)) for s, prompt in turns]
    yield f"round {number} tool exchanges", [(s, p) for s, own in exchanges for p in own[1:]]
    # A turn has one retry, which may come at its longest prompt.
    retries = [(seat, own[-1]) for seat, own in exchanges]
    yield f"round {number} retries and ballot repairs", retries + repairs


def summary_stage(brief: Brief, rounds: Sequence[Round]) -> tuple[str, Asks]:
    condition = RaisedCondition(text="x" * POINTS_BYTES, blocking=True, raised_by=[])
    verdict = Verdict(
        headline="",
        outcome="plurality",
        leading=_LONGEST,
        overturned=_LONGEST,
        seats=len(brief.seats),
        conditions=[] if brief.kind == "open" else [condition] * 2,
    )
    summaries = [(s, summary_prompt(brief, s, rounds, verdict)) for s in _writers(brief)]
    return "summary", _dearest(summaries, SEATS_TRIED) * TRIES


def _writers(brief: Brief) -> list[Seat]:
    seats = dict.fromkeys((brief.synthesizer, *brief.seats))
    return [seat for seat in seats if seat and not is_small(seat)]


def _exchanges(brief: Brief, seat: Seat, first: Prompt) -> list[Prompt]:
    if not has_tools(brief, seat):
        return [first]
    return longest_exchanges(brief.templates["results"], first, _LONGEST)


def _dearest(asks: Asks, count: int) -> list[tuple[Seat, Prompt]]:
    return sorted(asks, key=lambda ask: -worst_case(*ask))[:count]


def longest_round(brief: Brief, number: int, slate: Sequence[SlateEntry]) -> Round:
    conditions = (Condition(text="x" * BALLOT_BYTES),)
    ballot = Ballot(option="x", conditions=conditions) if brief.kind != "open" else None
    labels = tuple(seat.label for seat in brief.seats)
    citations = (Cited(path="x" * MARKS_BYTES, line=1),) if brief.project else ()
    turn = DebateTurn(
        round=number,
        seat="",
        answered=True,
        argument=f"{number}{_LONGEST}",
        ballot=ballot,
        citations=citations,
    )
    turns = {label: turn.model_copy(update={"seat": label}) for label in labels}
    texts = [entry.text for entry in slate] or [_WORDING]
    if brief.kind == "rank":
        texts = [" > ".join(rotated(texts, by)) for by in range(len(labels))]
    votes = {label: texts[place % len(texts)] for place, label in enumerate(labels) if ballot}
    counted = Counted(round=number, slate=tuple(slate), votes=votes)
    return Round(number, labels, turns, counted, lookups={labels[0]: LONGEST_LOOKUPS})

"""Asks a seat whether a proposed join is its own position.

Only the seat knows what it meant, so its vote moves only on its own ballot for the other wording.
It sees its own argument and the two wordings, and no other argument and no count, so that nothing
draws it towards a majority. Any other reply, or none, leaves its vote as it was.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from ...models.call import Prompt
from ...models.debate.ballot import Ballot, JoinAnswer, ProposedJoin
from ...models.debate.brief import Brief
from ...models.journal import keys
from ...models.journal.rounds import Round, tally
from ...models.seat import Seat
from ..asking.loop import ask_seat
from ..prompting.templates import excerpt, fill, material, templates_of
from ..replies.ballot import read_reply
from ..replies.ballot_fields import Expected
from ..runtime.calls import Call, prompt_for
from ..runtime.run import Run
from .prompts import ballot_shape
from .rules.slate import slate_of, spelled
from .rules.statements import ARGUMENT_BYTES, case_of
from .rules.tally import outcome_of
from .small_model import is_small


def after_joins(
    votes: Mapping[str, str], proposed: Sequence[ProposedJoin], seats: int
) -> dict[str, str]:
    """Each vote where its seat moved it, unless that would undo a majority for the same words."""
    joined = _moved(votes, [join for join in proposed if join.answer == "same"])
    before, after = (outcome_of(tally(each.values()), seats).winner for each in (votes, joined))
    return dict(votes) if before and not after else joined


def _moved(votes: Mapping[str, str], joins: Sequence[ProposedJoin]) -> dict[str, str]:
    return {**votes, **{join.seat: join.entry for join in joins}}


async def put_to_seats(
    run: Run,
    brief: Brief,
    rounds: Sequence[Round],
    votes: Mapping[str, str],
    proposed: Sequence[ProposedJoin],
) -> list[ProposedJoin]:
    """The proposals for the last of `rounds`, each with its seat's answer."""
    *earlier, round_ = rounds
    confirmed = {
        (join.seat, join.wording, join.entry)
        for before in earlier
        for join in (before.counted.proposed if before.counted else ())
        if join.answer == "same"
    }
    hoped = Counter(_moved(votes, proposed).values())

    async def answer(join: ProposedJoin) -> JoinAnswer:
        if (join.seat, join.wording, join.entry) in confirmed:
            return "same"
        # The winner, the strength and `agreed` need a majority. `settled` needs unchanged votes.
        makes_majority = hoped[join.entry] * 2 > len(brief.seats)
        keeps_vote = bool(earlier) and earlier[-1].votes.get(join.seat) == join.entry
        return await _ask(run, brief, round_, join) if makes_majority or keeps_vote else "not_asked"

    answers = await run.together(map(answer, proposed))
    return [j.model_copy(update={"answer": a}) for j, a in zip(proposed, answers, strict=True)]


async def _ask(run: Run, brief: Brief, round_: Round, join: ProposedJoin) -> JoinAnswer:
    place, seat = next(pair for pair in enumerate(brief.seats) if pair[1].label == join.seat)
    if is_small(seat):
        return "no_answer"
    said = case_of(round_.turns[join.seat])
    prompt = confirmation_prompt(brief, seat, said, join.wording, join.entry)
    key = keys.confirmation(keys.seat(round_.number, place))
    call = Call(key, f"round {round_.number} confirmation", seat, prompt)
    wordings = (join.wording, join.entry)

    def read(text: str, prompt: Prompt) -> Ballot | None:
        return read_reply(text, prompt.text, Expected(options=wordings)).ballot

    (reply,) = await ask_seat(run, call, read, retry_empty=False)
    if reply.called.fault or reply.reading is None:
        return "no_answer"
    chosen = spelled(slate_of(wordings), reply.reading.option, brief.question)
    return "same" if chosen and chosen.text == join.entry else "different"


def confirmation_prompt(brief: Brief, seat: Seat, said: str, own: str, other: str) -> Prompt:
    text = fill(
        templates_of(brief)["confirm"],
        question=brief.question,
        argument=material("your answer", excerpt(said, ARGUMENT_BYTES)),
        own=material("your wording", own),
        other=material("other wording", other),
    )
    shape = ballot_shape("option", {"type": "string", "enum": [own, other]})
    return prompt_for(seat, text, form="ballot", shape=shape, in_role=False)

"""Counting a round: placing each ballot on the slate, with the clerk's help where needed."""

from collections.abc import Sequence
from itertools import combinations

from ...models.base import Value, one_line
from ...models.call import Prompt
from ...models.debate.ballot import Join, SlateEntry
from ...models.debate.brief import Brief
from ...models.debate.rounds import Round
from ...models.journal import keys
from ...models.journal.events import Counted
from ...models.seat import Seat
from ..prompting.templates import fill, material
from ..replies.json_reply import Unreadable, read_json
from ..runtime.calls import Call, prompt_for
from ..runtime.run import Run
from . import slate as slates
from .similarity import close_pairs


class Groups(Value):
    same: list[list[int]]


async def count_round(
    run: Run, key: str, brief: Brief, round_: Round, slate: Sequence[SlateEntry], clerk: Seat | None
) -> Counted:
    placed = {seat: turn.entry for seat, turn in round_.turns.items() if turn.entry}
    fresh = [ballot.option for seat, ballot in round_.ballots.items() if seat not in placed]
    close = await close_pairs(run, combinations(sorted(set(fresh)), 2), brief.question)
    positions = slates.gather(slate, fresh, close)
    if clerk and can_clerk(clerk) and slates.worth_a_clerk(positions):
        wordings = [position.text for position in positions]
        groups = await _ask_clerk(run, keys.clerk(key), brief, round_, clerk, wordings)
        positions = slates.join(positions, groups)

    entry_of = {wording: position.text for position in positions for wording in position.all}
    votes = {
        seat: placed.get(seat) or entry_of[ballot.option] for seat, ballot in round_.ballots.items()
    }
    joins = [
        Join(
            wording=ballot.option,
            entry=placed[seat],
            how="spelling" if slates.named(slate, ballot.option) else "near",
        )
        for seat, ballot in round_.ballots.items()
        if seat in placed and ballot.option != placed[seat]
    ]
    joins += [join for position in positions for join in position.joins]
    return Counted(
        round=round_.number,
        slate=slates.finish(positions),
        joins=tuple(dict.fromkeys(joins)),
        votes=votes,
    )


def can_clerk(seat: Seat) -> bool:
    """The embedded model is too small to be trusted with joining wordings."""
    return seat.stand_in != "embedded"


def clerk_prompt(brief: Brief, clerk: Seat, wordings: Sequence[str]) -> Prompt:
    lines = "\n".join(f"{n}. {one_line(wording)}" for n, wording in enumerate(wordings, 1))
    text = fill(
        brief.templates["clerk"], question=brief.question, wordings=material("wordings", lines)
    )
    return prompt_for(clerk, text, form="json", shape=Groups.model_json_schema(), in_role=False)


async def _ask_clerk(
    run: Run, key: str, brief: Brief, round_: Round, clerk: Seat, wordings: Sequence[str]
) -> list[list[int]]:
    # Positions are in order of support, which the clerk must not be able to tell.
    order = sorted(range(len(wordings)), key=lambda index: wordings[index].casefold())
    prompt = clerk_prompt(brief, clerk, [wordings[index] for index in order])
    called = await run.ask(Call(key, f"round {round_.number} clerk", clerk, prompt))
    try:
        if not called.fault:
            groups = read_json(called.text, Groups).same
            return [[order[n - 1] for n in group if 1 <= n <= len(order)] for group in groups]
        problem = called.fault.message
    except Unreadable as error:
        problem = f"Its reply was unreadable: {error}"
    # Economy's count of the first seats stands only if they agree, so there nothing is lost.
    if len(round_.turns) == len(round_.invited):
        run.warn(
            key,
            f"In round {round_.number} the clerk ({clerk.label}) could not compare the seats' "
            f"wordings, so they were counted apart. {problem}",
        )
    return []

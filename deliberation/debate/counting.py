"""Counts a round. A vote moves to another wording only if its seat confirms that."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ...models.debate.ballot import Join, ProposedJoin, SlateEntry
from ...models.debate.brief import Brief
from ...models.journal.events import Counted
from ...models.journal.rounds import Round
from ...models.wording.compare import canonical
from ..runtime.run import Run
from . import clerk
from .joins import after_joins, put_to_seats
from .rules.kinds import kind_of
from .rules.slate import extended, gather


async def count_round(
    run: Run,
    key: str,
    brief: Brief,
    rounds: Sequence[Round],
    slate: Sequence[SlateEntry],
    *,
    warn: bool = True,
) -> Counted:
    """Counts the last of `rounds`. With `warn`, the user is told if the clerk fails."""
    round_ = rounds[-1]
    written = {seat: ballot.option for seat, ballot in round_.ballots.items()}
    placed = {seat: turn.entry for seat, turn in round_.turns.items() if turn.entry}
    entry_of = gather([w for seat, w in written.items() if seat not in placed], brief.question)
    votes = {seat: placed.get(seat) or entry_of[wording] for seat, wording in written.items()}
    respelled = (_join(w, votes[seat]) for seat, w in written.items() if w != votes[seat])
    joins = tuple(dict.fromkeys(respelled))

    known, fresh = [entry.text for entry in slate], list(dict.fromkeys(entry_of.values()))
    by_code = clerk.by_likeness(known, fresh)
    contested = _still_contested(brief, rounds, votes, known)
    fixed, movable = _for_the_clerk(votes, known, fresh, contested, by_code)
    by_clerk = await clerk.by_meaning(run, key, brief, rounds, fixed, movable, warn=warn)
    proposed = await put_to_seats(run, brief, rounds, votes, _proposals(votes, by_code, by_clerk))

    votes = after_joins(votes, proposed, len(brief.seats))
    return Counted(
        round=round_.number,
        slate=extended(slate, [wording for wording in fresh if wording in votes.values()]),
        joins=joins,
        proposed=tuple(proposed),
        votes=votes,
    )


def _for_the_clerk(
    votes: Mapping[str, str],
    known: Sequence[str],
    fresh: Sequence[str],
    contested: Sequence[str],
    by_code: Mapping[str, str],
) -> tuple[list[str], list[str]]:
    """The wordings for the clerk to compare: those that must stay, and those that may be joined.

    The clerk is a model that proposes joins by meaning, where code found no likeness (clerk.py).
    """
    if not fresh:
        return [], list(contested)  # The clerk has seen the others before.
    # The others in a group are joined to its first, so put the most supported first.
    support = Counter(by_code.get(wording, wording) for wording in votes.values())
    heads = sorted((w for w in fresh if w not in by_code), key=lambda wording: -support[wording])
    return [wording for wording in known if wording not in contested], [*contested, *heads]


def _still_contested(
    brief: Brief, rounds: Sequence[Round], votes: Mapping[str, str], known: Sequence[str]
) -> list[str]:
    """The entries that have votes, if a seat moved between them. They may mean the same."""
    before = rounds[-2].votes if len(rounds) > 1 else {}
    held = [wording for wording in known if wording in votes.values()]
    swapped = any(before.get(seat, vote) in {*held} - {vote} for seat, vote in votes.items())
    return held if swapped and kind_of(brief).coins_wordings else []


def _join(wording: str, entry: str) -> Join:
    how = "the same words" if canonical(wording) == canonical(entry) else "nearly the same words"
    return Join(wording=wording, entry=entry, how=how)


def _proposals(
    votes: Mapping[str, str], by_code: Mapping[str, str], by_clerk: Mapping[str, str]
) -> list[ProposedJoin]:
    proposals: list[ProposedJoin] = []
    for seat, wording in votes.items():
        near = by_code.get(wording, wording)
        if (entry := by_clerk.get(near, near)) != wording:
            by = "clerk" if near in by_clerk else "code"
            proposals.append(ProposedJoin(seat=seat, wording=wording, entry=entry, by=by))
    return proposals

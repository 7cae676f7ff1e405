"""Proposes which wordings are one position. A proposal changes no count: see joins.py."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

from ...models.base import Value, one_line
from ...models.call import Prompt
from ...models.debate.brief import Brief
from ...models.journal import keys
from ...models.journal.rounds import Round
from ...models.seat import Seat
from ...models.wording.compare import alike, conflict
from ..asking.loop import ask_for_json
from ..prompting.templates import fill, material, templates_of
from ..runtime.calls import Call, prompt_for, shape_of
from ..runtime.run import Run
from .writers import writers_of


class Groups(Value):
    same: list[list[int]]


def by_likeness(known: Sequence[str], fresh: Sequence[str]) -> dict[str, str]:
    """For fresh wordings that differ from an earlier one only by inflection, that one."""
    heads, proposed = list(known), dict[str, str]()
    for wording in fresh:
        if head := next((head for head in heads if alike(head, wording)), None):
            proposed[wording] = head
        else:
            heads.append(wording)
    return proposed


async def by_meaning(
    run: Run,
    round_key: str,
    brief: Brief,
    rounds: Sequence[Round],
    known: Sequence[str],
    fresh: Sequence[str],
    *,
    warn: bool,
) -> dict[str, str]:
    """For fresh wordings that the clerk groups with an earlier one, that one."""
    clerk = next(iter(writers_of(brief, rounds)), None)
    if clerk is None or not _is_worth_asking(known, fresh):
        return {}
    key, number = keys.clerk(round_key), rounds[-1].number
    # They come in order of support, which the clerk must not be able to tell.
    listed = sorted([*known, *fresh], key=lambda wording: (wording.casefold(), wording))
    call = Call(
        key, f"round {number} clerk", clerk, clerk_prompt(brief, clerk, listed), clerical=True
    )
    reply = await ask_for_json(run, call, Groups)
    fault, read = reply.called.fault, reply.reading
    if isinstance(read, Groups) and not fault:
        groups = [[listed[n - 1] for n in group if 1 <= n <= len(listed)] for group in read.same]
        return _from_groups(known, fresh, groups)
    if warn:
        problem = fault.message if fault else f"Its reply was unreadable: {read}"
        run.warn(
            key,
            f"In round {number} the clerk ({clerk.label}) could not compare the seats' "
            f"wordings, so they were counted apart. {problem}",
        )
    return {}


def _is_worth_asking(known: Sequence[str], fresh: Sequence[str]) -> bool:
    """False when code would veto any join that the clerk could propose."""
    pairs = combinations([*known, *fresh], 2)
    return any(b in fresh and not conflict(a, b) for a, b in pairs)


def _from_groups(
    known: Sequence[str], fresh: Sequence[str], groups: Iterable[Collection[str]]
) -> dict[str, str]:
    """For each fresh wording in a group, the group's first, as far as code does not veto it.

    The veto only spares calls, for pairs such as 3 and 4. The `known` wordings never give way.
    """
    groups = [[w for w in (*known, *fresh) if w in group] for group in groups]
    listed = Counter(wording for group in groups for wording in group)
    proposed: dict[str, str] = {}
    for group in groups:
        # A wording in two groups, or at odds with another of its group, could belong to either.
        members = [w for w in group if listed[w] == 1 and not any(conflict(w, o) for o in group)]
        proposed |= {wording: members[0] for wording in members[1:] if wording in fresh}
    return proposed


def clerk_prompt(brief: Brief, clerk: Seat, wordings: Sequence[str]) -> Prompt:
    lines = "\n".join(f"{n}. {one_line(wording)}" for n, wording in enumerate(wordings, 1))
    template = templates_of(brief)["clerk"]
    text = fill(template, question=brief.question, wordings=material("wordings", lines))
    return prompt_for(clerk, text, form="json", shape=shape_of(Groups), in_role=False)

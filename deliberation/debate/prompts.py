"""What each seat is shown in a debate."""

from collections.abc import Sequence
from typing import Any

from ...models.base import one_line, paragraphs
from ...models.call import Prompt
from ...models.debate.ballot import SlateEntry
from ...models.debate.brief import Brief
from ...models.journal.rounds import Round, last_heard
from ...models.seat import Seat
from ..evidence.prompts import attachments, looked_up, offer_of_tools
from ..prompting.caching import fixed_length, marked
from ..prompting.templates import excerpt, fill, material, rotated, templates_of
from ..runtime.calls import prompt_for
from . import small_model
from .rules.kinds import kind_of
from .rules.statements import ARGUMENT_BYTES, case_of, statements


def turn_prompt(
    brief: Brief,
    seat: Seat,
    slate: Sequence[SlateEntry],
    earlier: Sequence[Round],
    advice: str,
) -> Prompt:
    """What stays the same across rounds comes first, so that a provider can cache it."""
    previous = last_heard(earlier)
    if small_model.is_small(seat):
        heard = previous.answers.values() if previous else ()
        return small_model.turn_prompt(brief, seat, [case_of(turn) for turn in heard])
    templates, is_open = templates_of(brief), brief.kind == "open"
    listing = _listing(brief, seat, slate)
    said = statements(brief, earlier, reader=seat)
    peers = said and fill(templates["open_peers" if is_open else "peers"], arguments=said)
    has_conditions = any(turn.conditions for each in earlier for turn in each.turns.values())
    conditions = fill(templates["conditions"]) if has_conditions else ""
    template = templates["open_turn" if is_open else "turn"]
    fixed = {
        "question": brief.question,
        "context": _given(brief),
        "options": listing if brief.options else "",
        "rounds": brief.rules.rounds,
    }
    changing = {
        "advice": advice,
        "round": len(earlier) + 1,
        "peers": paragraphs(_found(brief, previous), peers, conditions),
        "slate": "" if brief.options else listing,
    }
    vote = {"vote": _vote_form(brief)}
    prompt = prompt_for(
        seat,
        fill(template, **fixed, **vote, **changing),
        form="prose" if is_open else "ballot",
        shape=None if is_open else _shape(brief),
        working_directory=brief.working_directory,
        images=brief.project.attached.images if brief.project else (),
    )
    if brief.rules.rounds == 1:
        return prompt
    return marked(prompt, fixed_length(template, fixed | vote))


def _given(brief: Brief) -> str:
    """The context, and for a debate about a project all that goes with it."""
    parts = [material("context", brief.context)]
    if project := brief.project:
        parts += [*attachments(project), offer_of_tools(templates_of(brief)["tools"], project)]
    return paragraphs(*parts)


def _found(brief: Brief, previous: Round | None) -> str:
    """The file tree at first. Then what the last round looked up, each result once."""
    if brief.project is None:
        return ""
    if previous is None:
        return material("file tree", brief.project.tree)
    lookups = [lookup for seat in previous.invited for lookup in previous.lookups.get(seat, ())]
    return looked_up(templates_of(brief)["found"], lookups)


def ballot_prompt(
    brief: Brief, seat: Seat, slate: Sequence[SlateEntry], said: str, problem: str
) -> Prompt:
    """Asks for the ballot alone. The context is left out: the seat has already weighed it."""
    if small_model.is_small(seat):
        return small_model.ballot_prompt(brief, seat, said, _shape(brief))
    text = fill(
        templates_of(brief)["ballot"],
        question=brief.question,
        problem=problem,
        argument=material("your answer", excerpt(said, ARGUMENT_BYTES)),
        options=_listing(brief, seat, slate),
        vote=_vote_form(brief),
    )
    return prompt_for(seat, text, form="ballot", shape=_shape(brief), in_role=False)


def _vote_form(brief: Brief) -> str:
    template = templates_of(brief)[kind_of(brief).vote_template]
    return fill(template, unit=brief.unit or "the question's unit")


def _listing(brief: Brief, seat: Seat, slate: Sequence[SlateEntry]) -> str:
    if not slate:
        return ""
    templates, entries = templates_of(brief), rotated(slate, brief.seats.index(seat))
    kind = kind_of(brief)
    form = "{id}: {text}" if kind.shows_ids else "- {text}"
    lines = "\n".join(form.format(id=entry.id, text=one_line(entry.text)) for entry in entries)
    if brief.options:
        return fill(templates[kind.options_template], options=lines)
    return fill(templates["slate"], options=material("options so far", lines))


def _shape(brief: Brief) -> dict[str, Any]:
    kind = kind_of(brief)
    return ballot_shape(kind.expected.field, kind.shape)


def ballot_shape(field: str, choice: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {field: choice},
        "required": [field],
        "additionalProperties": False,
    }

"""Reads back a record that moot wrote (service/decisions/adr_page.py), as the decision it is of.

Only the count is in the front matter, under `panel`. All that was said is read from the page as a
person sees it, so an edit there is an edit of the decision.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any, get_args

from pydantic import ValidationError

from ...models.base import clip, one_line
from ...models.debate.verdict import Clash, Dissent, OpenQuestion, RaisedCondition, Strength
from ...models.decision import Case, Decision, OutcomeNote, Record, SeatStance, TeamOutcome
from .dates import year_first
from .outline import HEADING_CHARS, Block, plain, without_code, words

COUNT: dict[str, Any] = {
    **dict.fromkeys(("timestamp", "outcome", "winning_option", "participants", "rounds"), True),
    **dict.fromkeys(("estimate", "ranking", "source"), True),
    "stances": {"__all__": {"participant", "option", "asked"}},
}
"""The fields of a decision that are under `panel`."""
SAID = ("question", "options", "cases", "conditions", "dissent", "revisit_if", "strength", "files")
"""Those that a person may edit."""
TEAMS_CHOICE = "This was the team's choice."

_NAME = r"((?:\\.|[^\\])*?)"
_CONDITION = re.compile(r"(?i)(?:its )?(?:(blocking )?condition: )?(.*)")
_DISSENT = re.compile(rf"Dissent(?: in round (\d{{1,4}}))?, for {_NAME}:(?: (.*))?")
_OUTCOME = re.compile(
    rf"Outcome on ([\d-]+): ({'|'.join(get_args(TeamOutcome))})"
    rf"(?:, condition (\d{{1,4}}))?(?:, for {_NAME})?\.(?: (.*))?"
)
_STRENGTH = re.compile(rf"(?i)Strength: ({'|'.join(get_args(Strength))})\b")
_QUESTION = re.compile(r"(?ms)^## Context and Problem Statement[ \t]*$(.*?)(?=^## |\Z)")


def own_record(
    fields: Mapping[str, Any], body: str, blocks: Sequence[Block], files: list[str]
) -> Record | None:
    """None for any other record, and for one whose count is missing or has been damaged."""
    try:
        counted = {key: value for key, value in fields["panel"].items() if key in COUNT}
        unsaid = dict.fromkeys(("run_id", "outcome", "winning_option"))
        unsaid |= dict.fromkeys(("question", "headline", "consensus"), "")
        count = Decision.model_validate(
            unsaid | counted | {"id": fields["moot"], "status": "complete"}
        )
    except (KeyError, AttributeError, ValidationError):
        return None
    blocks = [block._replace(text=one_line(block.text)) for block in blocks]
    outcomes = list(_outcomes(_under("Decision Outcome", blocks)))
    decision = count.model_copy(update=_said(count, blocks, outcomes))
    told = {"question": _question(body), "files": files}
    return Record(decision=decision.model_copy(update=told), outcomes=outcomes)


def _said(
    count: Decision, blocks: Sequence[Block], outcomes: Sequence[OutcomeNote]
) -> dict[str, object]:
    def texts(heading: str) -> list[str]:
        return [words(block.text) for block in _under(heading, blocks)]

    why = [
        text
        for text in texts("Decision Outcome")
        if not text.startswith(("Chosen option: ", "Outcome on ", TEAMS_CHOICE))
    ]
    method = texts("How it was decided")
    strengths = [found[1].lower() for text in method if (found := _STRENGTH.match(text))]
    headline = next((t.removeprefix("Count: ") for t in method if t.startswith("Count: ")), "")
    argued = _argued(texts("Considered Options"), blocks, outcomes)
    if winner := count.winning_option:
        argued[one_line(winner)] = why = [*dict.fromkeys(why + argued.get(one_line(winner), []))]
    return {
        "headline": f"{headline} Strength: {strengths[0]}." if strengths else headline,
        "consensus": " ".join(why if count.is_unvoted else [headline, *why]),
        "strength": next(iter(strengths), None),
        "options": list(argued),
        "cases": [Case(option=option, reasons=said) for option, said in argued.items() if said],
        "conditions": [*map(_condition, texts("Conditions"))],
        "clashes": [*_clashes(_under("Conditions that clash", blocks))],
        "revisit_if": texts("Revisit if"),
        "questions": [OpenQuestion(text=text, asked_by=[]) for text in texts("Open questions")],
        "dissent": [*_dissent(_under("Dissent", blocks), count.stances)],
    }


def _under(heading: str, blocks: Sequence[Block]) -> list[Block]:
    """An option may have the name of any heading, so those that have a section are left out."""
    return [
        block
        for block in blocks
        if block.headings
        and block.headings[-1].casefold() == heading.casefold()
        and not block.headings[0].startswith("Pros and Cons")
    ]


def _parts(pattern: re.Pattern[str], text: str) -> list[str]:
    """Its groups, or none if it does not match. A colon in a code span ends no option's name."""
    found = pattern.fullmatch(without_code(text))
    return [text[slice(*found.span(n + 1))] for n in range(pattern.groups)] if found else []


def _question(body: str) -> str:
    text = found[1].strip() if (found := _QUESTION.search(body)) else ""
    if not text.startswith(">"):
        return words(text)
    text = re.sub(r"(?m)^> ?", "", text)
    return fenced[2] if (fenced := re.fullmatch(r"(?s)(`{3,})text\n(.*)\n\1", text)) else text


def _argued(
    considered: Sequence[str], blocks: Sequence[Block], outcomes: Sequence[OutcomeNote]
) -> dict[str, list[str]]:
    """The panel's options, and the reasons for each. The team's own choice has no section."""
    sections: dict[str, list[str]] = {}
    for block in blocks:
        if block.headings[1:] and block.headings[0].startswith("Pros and Cons"):
            said = sections.setdefault(block.headings[1].rstrip("# "), [])
            if reason := re.match(r"(?:For:|Good, because) (.*)", block.text):
                said.append(words(reason[1]))
    listed = _under("Considered Options", blocks)
    headings = (clip(plain(block.text), HEADING_CHARS).rstrip("# ") for block in listed)
    teams = {report.chosen for report in outcomes}
    return {
        option: sections.get(heading, [])
        for option, heading in zip(considered, headings, strict=True)
        if heading in sections or option not in teams
    }


def _condition(text: str) -> RaisedCondition:
    found = _CONDITION.fullmatch(text)
    assert found
    return RaisedCondition(text=found[2], blocking=bool(found[1]), raised_by=[])


def _groups(blocks: Sequence[Block]) -> list[list[str]]:
    """Each item of a list, followed by the items inside it."""
    groups: list[list[str]] = []
    for block in blocks:
        if block.depth < 2 or not groups:
            groups.append([])
        groups[-1].append(block.text)
    return groups


def _clashes(blocks: Sequence[Block]) -> Iterator[Clash]:
    for _, *inside in _groups(blocks):
        yield Clash(conditions=[*map(words, inside)], why="")


def _dissent(blocks: Sequence[Block], stances: Sequence[SeatStance]) -> Iterator[Dissent]:
    seats = list(stances)
    for first, *inside in _groups(blocks):
        round_, option, reason = _parts(_DISSENT, first) or ("", first, "")
        own = [seat for seat in seats if seat.option == words(option) and not round_][:1]
        seats = [seat for seat in seats if seat not in own]
        unless = [text for text in inside if text.startswith("Unless: ")]
        yield Dissent(
            participant=own[0].participant if own else "",
            option=words(option),
            rationale=words(reason),
            round=int(round_) if round_ else None,
            conditions=[_condition(words(text)) for text in inside if text not in unless],
            unless=" ".join(words(text.removeprefix("Unless: ")) for text in unless),
        )


def _outcomes(blocks: Sequence[Block]) -> Iterator[OutcomeNote]:
    for place, block in enumerate(blocks):
        if (parts := _parts(_OUTCOME, block.text)) and (day := year_first(parts[0])):
            _, outcome, condition, chosen, note = parts
            yield OutcomeNote.model_validate(
                {
                    # Two outcomes of one moment would be taken for one.
                    "at": day + timedelta(seconds=place),
                    "outcome": outcome,
                    "condition": condition or None,
                    "chosen": words(chosen) or None,
                    "note": words(note),
                    "from_adr": True,
                }
            )

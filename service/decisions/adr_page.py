"""A decision as a MADR record, fit to be committed as it is.

It is built from the count and from people's and voters' own words: the question, the seats' ballots
and the team's notes. Nothing that a model wrote after the count is in it, since that could tell of
another winner. The caller's context may be private, so it is left out, and so is a section with
nothing to say.

decision_graph/adr/own.py reads it back, so a heading or a label that changes here changes there.
All but the seats' models comes from the Record alone, which is how a file is known to be unedited.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, cast
from urllib.parse import quote

import yaml

from ...decision_graph.adr.own import COUNT, TEAMS_CHOICE
from ...decision_graph.advice import STRENGTHS
from ...deliberation.debate.views.notes import verdict_notes
from ...deliberation.debate.views.phrases import dissent_round
from ...deliberation.plan.documents import title_of
from ...deliberation.render.markdown import bullets, inline, page, quoted, section, verbatim
from ...models.base import plural
from ...models.debate.brief import Brief
from ...models.decision import Decision, OutcomeNote, Record
from ...models.journal.history import History
from .adr_title import title_for

_THE_PLAN = "Carry out the plan"


class _Dumper(yaml.SafeDumper):
    def choose_scalar_style(self) -> str:
        """Only double quotes can hold an escape."""
        marked = re.search(r"<|]\(", cast(yaml.ScalarEvent, self.event).value)
        return '"' if marked else super().choose_scalar_style()


class Background(NamedTuple):
    """What a debate's journal has and its decision lacks."""

    seats: tuple[str, ...] = ()


NO_BACKGROUND = Background()


def background_of(history: History) -> Background:
    if not isinstance(brief := history.started.brief, Brief):
        return NO_BACKGROUND
    # A local model may be named by its file's path.
    seats = [(seat.label, Path(seat.model or seat.label).name) for seat in brief.seats]
    named = (label if model in label else f"{label} ({model})" for label, model in seats)
    return Background(tuple(named))


def adr_title(record: Record) -> str:
    """The team's latest title for this course, or else one that is made from the choice."""
    decision, chosen = record.decision, _chosen(record)
    for count, report in reversed(list(enumerate(record.outcomes, 1))):
        then = record.model_copy(update={"outcomes": record.outcomes[:count]})
        if report.title and _chosen(then) == chosen:
            return report.title
    if decision.is_plan and chosen == _THE_PLAN:
        return title_of(decision.question).rstrip(".")
    if decision.ranking[1:] and chosen == decision.winning_option:
        return f"{chosen} comes first, then {decision.ranking[1].option}"
    return title_for(decision.question, chosen or "")


def page_of(
    record: Record, background: Background = NO_BACKGROUND, replaces: Iterable[str] = ()
) -> str:
    decision = record.decision
    options = [] if decision.is_plan else [*decision.argued, _chosen(record)]
    return page(
        _front_matter(record),
        f"# {inline(adr_title(record))}",
        *(f"Supersedes [{inline(name, also='[][]')}]({quote(name)})" for name in replaces),
        section("Context and Problem Statement", _prose(decision.question)),
        section("Considered Options", _list(dict.fromkeys(filter(None, options)))),
        section("Decision Outcome", *_outcome(record)),
        section(
            "Pros and Cons of the Options", *(_weighed(decision, each) for each in decision.argued)
        ),
        section(
            "More Information",
            section("Dissent", dissent(decision), level=3),
            section("Open questions", _list(each.text for each in decision.questions), level=3),
            section("How it was decided", _method(decision, background), level=3),
        ),
    )


def _front_matter(record: Record) -> str:
    decision = record.decision
    count = decision.model_dump(
        mode="json", include=COUNT, exclude_defaults=True, exclude_none=True
    )
    fields = {
        "status": status_of(record),
        "date": record.outcomes[-1].at.date(),
        "moot": decision.id,
        "files": decision.files,
        "panel": count,
    }
    given = {name: value for name, value in fields.items() if value}
    text = yaml.dump(
        given, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    # A viewer that knows no front matter shows it as Markdown.
    return "---\n" + text.replace("<", r"\x3C").replace("](", r"]\x28") + "---"


def _chosen(record: Record) -> str | None:
    """A course that was given up is still the one that the record is of."""
    decision = record.decision
    return record.course or decision.winning_option or (_THE_PLAN if decision.is_plan else None)


def status_of(record: Record) -> str:
    last = record.fates[-1] if record.fates else "adopted"
    planned = record.decision.is_plan and last in ("adopted", "held")
    if (record.course or planned) and last != "failed":
        return "accepted"
    return "rejected" if last == "overruled" else "deprecated"


def _outcome(record: Record) -> list[str]:
    decision, chosen = record.decision, _chosen(record)
    why = "".join(decision.argued.get(decision.winning_option or "", [])[:1])
    if chosen != _THE_PLAN and chosen != decision.winning_option:
        verdict = f'"{decision.winning_option}"' if decision.winning_option else "nothing"
        why = f"{TEAMS_CHOICE} The panel had chosen {verdict}."
    # The synthesizer's reason for a clash was written after the count.
    clashes = (_nested("These cannot all be met:", each.conditions) for each in decision.clashes)
    terms = [
        section("Conditions", conditions(decision), level=3),
        section("Conditions that clash", bullets(clashes), level=3),
        section("Revisit if", _list(decision.revisit_if), level=3),
    ]
    return [
        f"Chosen option: {_in_quotes(chosen)}." if chosen else "",
        inline(why),
        inline(decision.consensus) if decision.is_unvoted else "",
        outcomes(record.outcomes),
        *(
            section(note.title, _list(row.sentence for row in note.rows), level=3)
            for note in verdict_notes(decision)
            if note.title in ("Estimate", "Ranking")
        ),
        *(terms if record.keeps_to_verdict else ()),
    ]


def _in_quotes(choice: str) -> str:
    """In marks that it does not hold, so that it reads back whole."""
    mark = "'" if '"' in choice else '"'
    return mark + inline(choice) + mark


def _weighed(decision: Decision, option: str) -> str:
    """A ballot gives a reason for its own option, and none against the others."""
    lines = [f"For: {reason}" for reason in decision.argued[option]]
    if decision.stances and not (decision.estimate or decision.ranking):
        votes, seats = decision.tally[option], plural(len(decision.stances), "seat")
        earlier = " It had votes in another round." if lines and not votes else ""
        lines.append(f"{votes} of {seats} voted for it.{earlier}")
    return section(inline(option), _list(lines or ["No reason was given for it alone."]), level=3)


def _method(decision: Decision, background: Background) -> str:
    seats = ", ".join(background.seats or decision.participants)
    asked, rounds = f"{decision.timestamp:%Y-%m-%d}", plural(decision.rounds, "round")
    strength = decision.strength
    return _list(
        [
            f"A panel of models was asked on {asked}, and held {rounds}: {seats}.",
            f"Count: {decision.headline.replace(f' Strength: {strength}.', '')}",
            *([f"Strength: {STRENGTHS[strength]}."] if strength else []),
            f"To build on it, ask with `--follows {decision.id}`.",
        ]
    )


def _prose(text: str) -> str:
    """A text of several lines is quoted, and also fenced if quoting alone would change it."""
    if "\n" not in text:
        return inline(text)
    intact = re.sub(r"(?m)^> ?", "", quoted(text)).split() == text.split()
    return quoted(text) if intact and not text.lstrip().startswith("```") else verbatim(text)


def _name(option: str) -> str:
    """So that the colon or full stop after it can be told from one of its own."""
    return inline(option, also=r"[:.](?= |$)")


def _nested(item: str, inside: Iterable[str]) -> str:
    return "\n  - ".join([item.rstrip(), *map(inline, inside)])


def _list(lines: Iterable[str]) -> str:
    return bullets(map(inline, lines))


def conditions(decision: Decision) -> str:
    return _list(f"{condition.label}: {condition.text}" for condition in decision.conditions)


def dissent(decision: Decision) -> str:
    return bullets(
        _nested(
            f"Dissent{dissent_round(vote)}, for {_name(vote.option)}: {inline(vote.rationale)}",
            map(": ".join, vote.terms),
        )
        for vote in decision.dissent
    )


def outcomes(reports: list[OutcomeNote]) -> str:
    return bullets(
        f"Outcome on {report.at:%Y-%m-%d}: {report.outcome}"
        + (f", condition {report.condition}" if report.condition else "")
        + (f", for {_name(report.chosen)}" if report.chosen else "")
        + f". {inline(report.note)}".rstrip()
        for report in reports
    )

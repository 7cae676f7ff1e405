"""A decision as a MADR record, fit to be committed as it is.

All that it says is someone's own words: the caller's question, the seats' reasons, the
synthesizer's account and the team's notes. Code only chooses and arranges them, and no model is
called. The caller's context may be private, so it is left out. So is a section with nothing to say:
a decision that an older moot stored, or whose run is gone, gives a shorter record.

The status and the chosen option come from the Record alone. That is how a file is later known to be
unedited (decision_graph/adr/sync.py), so they must not come to depend on the run.
"""

import json
import re
from collections.abc import Iterable
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ...deliberation.debate.views.notes import verdict_notes
from ...deliberation.debate.views.phrases import dissent_round
from ...deliberation.plan.documents import title_of
from ...deliberation.render.markdown import bullets, inline, page, quoted, section
from ...models.base import one_line, plural, printable
from ...models.debate.brief import Brief
from ...models.debate.verdict import Summary
from ...models.decision import Decision, OutcomeNote, Record
from ...models.journal.events import Summarised
from ...models.journal.history import History
from .adr_title import sentences, title_for

_THE_PLAN = "Carry out the plan"
_NEW_WORDS = 0.55
"""Of a long remark, the share of its words that must be new for it not to be a repetition."""
_LONG_REMARK = 7
_NO_SUMMARY = Summary(consensus="", final_recommendation="")


class Background(NamedTuple):
    """What a debate's journal has and its decision lacks."""

    summary: Summary = _NO_SUMMARY
    seats: tuple[str, ...] = ()


NO_BACKGROUND = Background()


def background_of(history: History) -> Background:
    if not isinstance(brief := history.started.brief, Brief):
        return NO_BACKGROUND
    written = history.latest(Summarised)
    summary = written.summary if written and not written.summary.degraded else _NO_SUMMARY
    # A local model may be named by its file's path.
    seats = [(seat.label, Path(seat.model or seat.label).name) for seat in brief.seats]
    named = (label if model in label else f"{label} ({model})" for label, model in seats)
    return Background(summary, tuple(named))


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


def page_of(record: Record, background: Background = NO_BACKGROUND) -> str:
    decision, summary = record.decision, background.summary
    earlier = [Path(each.adr_path).name for each in record.outcomes[:-1] if each.adr_path]
    drivers = [*filter(None, [decision.crux]), *summary.key_agreements]
    options = _options(record)
    return page(
        f"---\nstatus: {_status(record)}\ndate: {record.outcomes[-1].at:%Y-%m-%d}\n"
        f"moot: {json.dumps(decision.id)}\n---",
        f"# {_text(adr_title(record))}",
        *(f"Supersedes [{inline(name)}]({quote(name)})" for name in earlier[-1:]),
        section("Context and Problem Statement", _prose(decision.question)),
        section("Decision Drivers", _list(drivers)),
        section("Considered Options", _list(options)),
        section("Decision Outcome", *_outcome(record, summary)),
        section("Pros and Cons of the Options", *(_weighed(decision, each) for each in options)),
        section(
            "More Information",
            section("Dissent", dissent(decision), _list(summary.key_disagreements), level=3),
            section("Not established", _list(summary.not_established), level=3),
            section("How it was decided", _method(decision, background), level=3),
        ),
    )


def _chosen(record: Record) -> str | None:
    """A course that was given up is still the one that the record is of."""
    decision = record.decision
    return record.course or decision.winning_option or (_THE_PLAN if decision.is_plan else None)


def _status(record: Record) -> str:
    last = record.outcomes[-1].outcome
    planned = record.decision.is_plan and last in ("adopted", "held")
    if (record.course or planned) and last != "failed":
        return "accepted"
    return "rejected" if last == "overruled" else "deprecated"


def _options(record: Record) -> list[str]:
    """The chosen one first. An estimate and a plan are not chosen from among others."""
    decision, chosen = record.decision, _chosen(record)
    if decision.estimate or decision.is_plan:
        return []
    ranked = [placed.option for placed in decision.ranking]
    return list(dict.fromkeys(filter(None, [chosen, *ranked, *decision.options])))


def _outcome(record: Record, summary: Summary) -> list[str]:
    decision, chosen = record.decision, _chosen(record)
    # The count, with which an account opens, is told under "How it was decided".
    account = dropwhile(decision.headline.__contains__, sentences(summary.consensus))
    reasons = _reasons(decision, decision.winning_option)[:1]
    why = " ".join(account) or "".join(reasons) or decision.consensus
    if chosen != _THE_PLAN and chosen != decision.winning_option:
        verdict = f'"{decision.winning_option}"' if decision.winning_option else "nothing"
        why = f"This was the team's choice. The panel had chosen {verdict}."
    notes = verdict_notes(decision.model_copy(update={"revisit_if": _once(decision.revisit_if)}))
    return [
        f"Chosen option: {_in_quotes(chosen)}." if chosen else "",
        _text(why),
        outcomes(record.outcomes),
        section("Conditions", conditions(decision), level=3),
        *(
            section(note.title, _list(row.sentence for row in note.rows), level=3)
            for note in notes
            if note.title != "Questions for you"
        ),
    ]


def _in_quotes(choice: str) -> str:
    """So that it reads back letter for letter, and no part of it as a link."""
    mark = "'" if '"' in choice else '"'
    # An entity would be read as it is spelt. The choice's own "&lt;" has a backslash before it.
    text = re.sub(r"(?<!\\)&lt;", r"\\<", inline(choice))
    return mark + text.replace("](", r"]\(") + mark


def _reasons(decision: Decision, option: str | None) -> list[str]:
    """Older decisions have no cases, and only each seat's last reason."""
    argued = [reason for case in decision.cases if case.option == option for reason in case.reasons]
    voters = (*decision.stances, *decision.dissent)
    return _once([*argued, *(vote.rationale for vote in voters if vote.option == option)])


def _weighed(decision: Decision, option: str) -> str:
    """A seat gives the one reason that decided its vote, which is its reason against the rest."""
    if decision.ranking:
        return ""  # Its reasons are for the whole order.
    if option == decision.winning_option:
        rivals = list(dict.fromkeys(vote.option for vote in decision.dissent))
    else:
        rivals = [decision.winning_option] if decision.winning_option else []
    lines = [f"For: {reason}" for reason in _reasons(decision, option)]
    lines += [f"Against: {reason}" for rival in rivals for reason in _reasons(decision, rival)[:1]]
    votes = sum(stance.option == option for stance in decision.stances)
    if decision.stances:
        lines.append(f"{votes} of {plural(len(decision.stances), 'seat')} voted for it.")
    return section(_text(option), _list(lines), level=3)


def _method(decision: Decision, background: Background) -> str:
    seats = ", ".join(background.seats or decision.participants)
    held = (
        f"was asked on {decision.timestamp:%Y-%m-%d}, and held {plural(decision.rounds, 'round')}"
    )
    # An undecided panel's headline goes on to list its questions.
    found = decision.consensus if decision.questions and not decision.cases else decision.headline
    run = f" The transcript is `moot show {decision.run_id}`." if decision.run_id else ""
    return _text(f"A panel of models {held}: {seats}. {found}{run}")


def _once(remarks: Iterable[str]) -> list[str]:
    """Seats that agree say one thing in three ways, and a record needs it once."""
    kept: list[str] = []
    heard: set[str] = set()
    for remark in dict.fromkeys(filter(None, remarks)):
        stems = {word[:5] for word in re.findall(r"\w{4,}|\d+", remark.casefold())}
        if len(stems) < _LONG_REMARK or len(stems - heard) >= _NEW_WORDS * len(stems):
            kept.append(remark)
            heard |= stems
    return kept


def _text(text: str) -> str:
    """As `inline`, but code in backticks stays code."""
    pieces = re.split(r"( ?(?<!`)`[^`]+`(?!`) ?)", one_line(printable(text)))
    return "".join(piece if at % 2 else inline(piece) for at, piece in enumerate(pieces))


def _prose(text: str) -> str:
    return quoted(text) if "\n" in text else _text(text)


def _list(lines: Iterable[str]) -> str:
    return bullets(map(_text, lines))


def conditions(decision: Decision) -> str:
    return _list(
        f"{'Blocking condition' if condition.blocking else 'Condition'}: {condition.text}"
        for condition in decision.conditions
    )


def dissent(decision: Decision) -> str:
    return _list(
        f"Dissent{dissent_round(vote)}, for {vote.option}: {vote.rationale}"
        for vote in decision.dissent
    )


def outcomes(reports: list[OutcomeNote]) -> str:
    return _list(
        f"Outcome on {report.at:%Y-%m-%d}: {report.outcome}"
        + (f", for {report.chosen}" if report.chosen else "")
        + f". {report.note}"
        for report in reports
    )

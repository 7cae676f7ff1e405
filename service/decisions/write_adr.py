"""Writes a decision into its project as a MADR record."""

import json
import os
import re
from itertools import count
from pathlib import Path
from urllib.parse import quote

from ...decision_graph.adr.locate import number_of
from ...decision_graph.checkouts import checkout_of
from ...decision_graph.memory import SqlMemory
from ...decision_graph.projects import adr_folders, project_of, repository
from ...deliberation.debate.notes import clash_line
from ...deliberation.debate.phrases import dissent_round
from ...deliberation.render.markdown import bullets, inline, page, section
from ...models.base import clip, one_line
from ...models.checkout import split_checkout
from ...models.decision import Decision, OutcomeNote, Record
from ...models.errors import BadRequest
from ..config.roots import Roots


def write_adr(record: Record, memory: SqlMemory, roots: Roots) -> Path:
    """Numbered after the others, and never over a file that is there."""
    folder = _folder(record.decision, memory, roots)
    slug = "-".join(re.findall(r"[a-z0-9]+", record.decision.question.lower())[:10])[:70].strip("-")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        last = max(folder.glob("*.[mM][dD]"), key=lambda f: number_of(f) or 0, default=Path())
        # In the style of the last: 0007, 007 or adr-007.
        style = re.match(r"(\D*)(\d+)", last.name) if number_of(last) is not None else None
        prefix, digits = style.groups() if style else ("", "0000")
        names = (
            f"{prefix}{n:0{len(digits)}}-{slug or 'decision'}.md" for n in count(int(digits) + 1)
        )
        path = next(folder / name for name in names if not os.path.lexists(folder / name))
        with path.open("x", encoding="utf-8") as file:
            file.write(page_of(record))
    except OSError as error:
        raise BadRequest(
            f"No ADR can be written in {folder}: {error.strerror}. Nothing was recorded. "
            "Check the folder, or leave write_adr out."
        ) from None
    return path


def _folder(decision: Decision, memory: SqlMemory, roots: Roots) -> Path:
    if decision.source == "adr":
        raise BadRequest(f"This decision is already an ADR. Edit {decision.source_path} instead.")
    if decision.stand_in:
        raise BadRequest("This decision was a demonstration, so no ADR is written of it.")
    if (place := _local_clone(decision, memory, roots)) is None:
        raise BadRequest(
            "An ADR goes into the decision's project, and this one has none on this machine. "
            "Nothing was recorded: leave write_adr out. A debate gets its project from "
            "working_directory (--dir)."
        )
    roots.check_project(str(place))
    top = repository(place) or place
    folder = next(iter([*adr_folders(place), *adr_folders(top)]), top / "docs" / "decisions")
    if top not in Path(os.path.realpath(folder)).parents:
        raise BadRequest(f"{folder} leads out of the project, so no ADR is written there.")
    return folder


def _local_clone(decision: Decision, memory: SqlMemory, roots: Roots) -> Path | None:
    """The clone that the caller is in, else where it was decided, else the only one that is here.

    A path counts for what it holds today, which may be another repository.
    """
    if not (decision.checkout and decision.project):
        return None
    with memory.store.reading() as db:
        clones = memory.projects.clones(db, decision.checkout)

        def holds_it(folder: str | None) -> bool:
            there = folder and os.path.isdir(folder) and checkout_of(folder)  # noqa: PTH112
            return bool(there and decision.checkout in memory.projects.clones(db, there))

        # The server's own folder means nothing to a caller over HTTP.
        current = os.path.realpath(".") if roots.folders is None else None
        elsewhere = current if current and project_of(current) != decision.project else None
        known = [*filter(holds_it, {split_checkout(clone)[0] for clone in clones})]
        only = known[0] if len(known) == 1 else None
        places = (elsewhere, decision.working_directory, decision.project, only)
        return next((Path(place) for place in places if place and holds_it(place)), None)


def page_of(record: Record) -> str:
    decision, report, course = record.decision, record.outcomes[-1], record.course
    in_force = course and report.outcome != "failed"
    lapsed = "rejected" if report.outcome == "overruled" else "deprecated"
    chosen = course or decision.winning_option
    own = decision.consensus if chosen == decision.winning_option else "the team decided so."
    # The note on a course that was given up says why it ended, and not why it was chosen.
    why = (in_force and report.note) or own
    options = dict.fromkeys([*decision.options, *filter(None, [chosen])])
    earlier = [Path(each.adr_path).name for each in record.outcomes[:-1] if each.adr_path]
    parts = [
        f"---\nstatus: {'accepted' if in_force else lapsed}\ndate: {report.at:%Y-%m-%d}\n"
        f"moot: {json.dumps(decision.id)}\n---",
        f"# {inline(clip(one_line(decision.question), 150))}",
        *(f"Supersedes [{inline(name)}]({quote(name)})" for name in earlier[-1:]),
        section("Context and Problem Statement", inline(decision.question)),
        section("Considered Options", bullets(map(inline, options))),
        section(
            "Decision Outcome",
            f'Chosen option: "{inline(chosen)}", because {inline(why)}' if chosen else "None.",
            bullets(inline(f"Conditions that clash: {clash_line(c)}") for c in decision.clashes),
            section("Consequences", conditions(decision), level=3),
        ),
        section(
            "More Information",
            f"A panel of models was asked on {decision.timestamp:%Y-%m-%d}. "
            + inline(decision.headline),
            dissent(decision),
            outcomes(record.outcomes),
        ),
    ]
    return page(*parts)


def conditions(decision: Decision) -> str:
    return bullets(
        f"{'Blocking condition' if condition.blocking else 'Condition'}: {inline(condition.text)}"
        for condition in decision.conditions
    )


def dissent(decision: Decision) -> str:
    return bullets(
        inline(f"Dissent{dissent_round(vote)}, for {vote.option}: {vote.rationale}")
        for vote in decision.dissent
    )


def outcomes(reports: list[OutcomeNote]) -> str:
    return bullets(
        inline(
            f"Outcome on {report.at:%Y-%m-%d}: {report.outcome}"
            + (f", for {report.chosen}" if report.chosen else "")
            + f". {report.note}"
        )
        for report in reports
    )

"""Checks the citations of a turn, and finds the code that each of its reports is about.

A quote counts only if it is on a side of the reviewed change, or in a file that was sent by name.
A quote of a decision counts if its record had those words at the base, even if the change edits it.
"""

from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, partial

from ...models.base import clip
from ...models.evidence import Citation, Refused, Sides
from ...models.journal.events import ReviewTurn
from ...models.protocols import Workspace
from ...models.review.brief import ReviewBrief
from ...models.review.reports import LINE_CHARS, Check, Code, Place, Report
from ..evidence.citations import check_claim, judge
from ..evidence.claims import Claim, in_prose, split_claims
from .decisions import cited_decision, set_against

AROUND = 2
"""The lines that are kept on each side of a cited one."""
_MOST_CITATIONS = 10
"""The most that are checked in one report or check."""


class Locator:
    def __init__(self, workspace: Workspace, brief: ReviewBrief) -> None:
        self._brief = brief
        commits = brief.project.attached.versions if brief.project else ()
        self._compared = cache(partial(workspace.sides, commits=commits))
        self._on_disk = cache(partial(workspace.sides, commits=()))
        sent = (file for part in brief.parts for file in part)
        self._named = {file.path for file in sent if not file.name.startswith("diff of ")}

    def turn(self, turn: ReviewTurn) -> ReviewTurn:
        reports, checks = map(self._report, turn.reports), map(self._check, turn.checks)
        return turn.model_copy(update={"reports": tuple(reports), "checks": tuple(checks)})

    def _check(self, check: Check) -> Check:
        citations = self._citations(check.reason, base_only=not check.upheld)
        return check.model_copy(update={"citations": citations})

    def _report(self, report: Report) -> Report:
        against = next((each for each in self._brief.decisions if each.id == report.against), None)
        said = f"{report.text}\n{report.failure}\n{report.fix}"
        citations = self._citations(said, base_only=bool(against))
        # A report's place should be in the code, so a decision's citations are the last resort.
        code = [each for each in citations if not cited_decision(self._brief, each.path)]
        text = in_prose(report.text) if citations else report.text
        found = {"text": text, "citations": tuple(citations), **self._spot(code or citations)}
        return set_against(report, against).model_copy(update=found).keyed()

    def _citations(self, text: str, *, base_only: bool) -> list[Citation]:
        """Checks the text's citations. With `base_only`, records are read at the base alone."""
        claims = split_claims(text)[0][:_MOST_CITATIONS]
        return [self._citation(claim, base_only) for claim in claims]

    def _citation(self, claim: Claim, base_only: bool) -> Citation:
        if given := cited_decision(self._brief, claim.path):
            citation = judge(claim, given.path or given.id, given.whole.text.split("\n"))
            if base_only or citation.mark != "refuted" or claim.path.upper() == given.id:
                return citation
        return check_claim(self._versions, claim)

    def _sides(self, path: str) -> list[Sides]:
        compared = self._compared(path)
        if compared.path not in self._named:
            return [compared]
        return [compared._replace(old=None), self._on_disk(compared.path), compared]

    def _versions(self, path: str) -> list[tuple[str, list[str]]]:
        sides = self._sides(path)
        return [(s.path, lines) for s in sides for lines in (s.new, s.old) if lines is not None]

    def _spot(self, citations: Sequence[Citation]) -> dict[str, Place | Code]:
        """The place of the first citation that is found, verified ones first, and its code."""
        for cited in sorted(citations, key=lambda citation: citation.mark != "verified"):
            claim = Claim(cited.path, cited.line, cited.line, cited.quote)
            with suppress(Refused):
                for sides in self._sides(cited.path):
                    if place := _place(claim, sides):
                        lines = sides.old if place.removed else sides.new
                        return {"place": place, "code": around(place.line, lines or [])}
        return {}


def _place(claim: Claim, sides: Sides) -> Place | None:
    """Where a claim points: in the new file, or in the old if the change removes that line."""
    path, new, old = sides.path, sides.new or [], sides.old or []
    if (after := judge(claim, path, new)).mark != "refuted":
        return Place(path=path, line=after.line)
    if (before := judge(claim, path, old)).mark == "refuted":
        return None
    # A seat may give the old number of a line that the change has only pushed up or down.
    for was, now, size in SequenceMatcher(None, old, new).get_matching_blocks():
        if was < before.line <= was + size:
            return Place(path=path, line=before.line - was + now)
    return Place(path=path, line=before.line, removed=True)


def around(line: int, lines: Sequence[str], reach: int = AROUND) -> Code:
    first = max(line - reach, 1)
    text = "\n".join(clip(one, LINE_CHARS) for one in lines[first - 1 : line + reach])
    return Code(first_line=first, text=text)

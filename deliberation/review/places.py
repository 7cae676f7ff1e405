"""Checks the citations of a turn, and finds the code that each of its reports is about."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from ...models.base import clip
from ...models.evidence import Citation, Refused
from ...models.journal.events import ReviewTurn
from ...models.protocols import Workspace
from ...models.review.brief import ReviewBrief
from ...models.review.reports import LINE_CHARS, Check, Code, Place, Report
from ..evidence.citations import check_claim, judge
from ..evidence.claims import Claim, in_prose, split_claims

AROUND = 2
"""The lines that are kept on each side of a cited one."""
_MOST_CITATIONS = 10
"""Of one report or check."""

Versions = list[tuple[str, list[str]]]


class Locator:
    def __init__(self, workspace: Workspace, brief: ReviewBrief) -> None:
        commits = brief.project.attached.versions if brief.project else ()

        @cache
        def versions(path: str) -> Versions:
            return list(workspace.versions(path, commits))

        self._versions = versions

    def turn(self, turn: ReviewTurn) -> ReviewTurn:
        reports, checks = map(self._report, turn.reports), map(self._check, turn.checks)
        return turn.model_copy(update={"reports": tuple(reports), "checks": tuple(checks)})

    def _check(self, check: Check) -> Check:
        return check.model_copy(update={"citations": self._citations(check.reason)})

    def _report(self, report: Report) -> Report:
        citations = self._citations(f"{report.text}\n{report.failure}\n{report.fix}")
        text = in_prose(report.text) if citations else report.text
        found = {"text": text, "citations": tuple(citations), **self._spot(citations)}
        return report.model_copy(update=found)

    def _citations(self, text: str) -> list[Citation]:
        claims = split_claims(text)[0][:_MOST_CITATIONS]
        return [check_claim(self._versions, claim) for claim in claims]

    def _spot(self, citations: Sequence[Citation]) -> dict[str, Place | Code]:
        """Where the surest of them is, in the version of its file that has the quoted words."""
        for cited in sorted(citations, key=lambda citation: citation.mark != "verified"):
            claim = Claim(cited.path, cited.line, cited.line, cited.quote)
            with suppress(Refused):
                for age, (path, lines) in enumerate(self._versions(cited.path)):
                    judged = judge(claim, path, lines)
                    if judged.mark != "refuted":
                        place = Place(path=path, line=judged.line, removed=age > 0)
                        return {"place": place, "code": _around(judged.line, lines)}
        return {}


def _around(line: int, lines: Sequence[str]) -> Code:
    first = max(line - AROUND, 1)
    text = "\n".join(clip(one, LINE_CHARS) for one in lines[first - 1 : line + AROUND])
    return Code(first_line=first, text=text)

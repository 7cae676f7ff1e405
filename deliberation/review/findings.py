"""Each group of reports as the reader sees it, with its standing.

corroborated   two or more seats found it without reading each other
confirmed      one did, and another upheld it with a true quote
lone           one did, and that is all that is known
disputed       every other seat spoke against it, or its own seat withdrew it
dismissed      the repository says that it is wrong or accepted
"""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from ...models.review.findings import STANDINGS, Finding, SeatReport, Standing
from ...models.review.reports import Described, Report, plain_words
from .board import Board
from .decisions import with_decision
from .weighing import Weighed

_STATUSES = ("stands", "disputed", "withdrawn", "dismissed", "fixed")


def findings_of(board: Board, *, gone: bool = False) -> list[Finding]:
    """The open findings, the gravest first. With `gone`, those that this review has closed."""
    closed = board.gone
    seen = Counter[str]()
    findings: list[Finding] = []
    for name, reports in board.findings.items():
        # Findings on lines with the same text are told apart by their order.
        seen[mark := _mark(reports[0].report)] += 1
        fingerprint = sha256(f"{mark}\n{seen[mark]}".encode()).hexdigest()[:16]
        if (name in closed) == gone:
            findings.append(with_decision(_finding(name, reports, fingerprint), board.brief))
    return sorted(findings, key=lambda f: (not f.blocking, STANDINGS.index(f.standing), f.gravity))


def head_of(reports: Sequence[Weighed]) -> Weighed:
    """The report that represents a finding: the gravest of those that still count."""

    def force(each: Weighed) -> tuple[bool, int, tuple[bool, int], bool]:
        report = each.report
        return not each.blocks, _STATUSES.index(each.status), report.gravity, not report.place

    return min(reports, key=force)


def _finding(name: str, reports: Sequence[Weighed], fingerprint: str) -> Finding:
    head = head_of(reports)
    ordered = [head, *(each for each in reports if each is not head)]
    checks = {c.model_dump_json(): c for each in reports for _, c in sorted(each.checks.items())}
    return Finding(
        **_words(head),
        id=name,
        standing=_standing(reports),
        found_by=list(dict.fromkeys(each.report.seat for each in reports if each.report.blind)),
        code=head.report.code,
        citations=list(dict.fromkeys(cited for each in ordered for cited in each.report.citations)),
        reports=[
            SeatReport(**_words(each), seat=each.report.seat, status=each.status)
            for each in ordered
        ],
        checks=list(checks.values()),
        dismissed=head.dismissal.reason if head.dismissal else "",
        fingerprint=fingerprint,
    )


def _words(each: Weighed) -> dict[str, Any]:
    said = {name: getattr(each.report, name) for name in Described.model_fields}
    return said | {"blocking": each.blocks}


def _standing(reports: Sequence[Weighed]) -> Standing:
    still_stand = [each for each in reports if each.status == "stands"]
    if not still_stand:
        return "dismissed" if head_of(reports).dismissal else "disputed"
    if len({each.report.seat for each in still_stand if each.report.blind}) > 1:
        return "corroborated"
    return "confirmed" if any(each.upheld_by for each in still_stand) else "lone"


def _mark(report: Report) -> str:
    place, code = report.place, report.code
    if place and code:
        return f"{place.path}\n{code.line(place.line).strip()}"
    return plain_words(report.text)

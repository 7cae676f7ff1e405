"""What has become of each report. The gate is decided on this, and never on a grouping.

A report keeps the force that its seat gave it, unless one of these has been said outright:

    dismissed   The repository has the same words at the same place, or its seat says it is that.
    withdrawn   Its own seat was shown it, and took it back.
    lowered     Its own seat was shown it, and said that it need not block.
    disputed    Every other seat was shown it, and spoke against it with a true quote.

A report that another seat has upheld as blocking, with a true quote, is *confirmed*. It is then no
longer its seat's to withdraw or lower. Silence, an absence and a resume leave a report as it was.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ...models.journal.events import ReviewTurn
from ...models.review.brief import ReviewBrief
from ...models.review.findings import ReportStatus
from ...models.review.reports import Check, LiveDismissal, Report, plain_words


@dataclass
class Weighed:
    report: Report
    others: frozenset[str]
    """The panel's other seats."""
    checks: dict[str, Check] = field(default_factory=dict[str, Check])
    """Each seat's last word on it."""
    dismissal: LiveDismissal | None = None

    @property
    def upheld_by(self) -> list[Check]:
        checks = (check for seat, check in self.checks.items() if seat in self.others)
        return [check for check in checks if check.upheld and check.has_true_quote]

    @property
    def confirmed(self) -> bool:
        return any(check.blocking is not False for check in self.upheld_by)

    @property
    def status(self) -> ReportStatus:
        if self.dismissal:
            return "dismissed"
        own = self.checks.get(self.report.seat)
        if own and not own.upheld and not self.confirmed:
            return "withdrawn"
        against = {c.seat for c in self.checks.values() if not c.upheld and c.has_true_quote}
        return "disputed" if self.others <= against else "stands"

    @property
    def counts(self) -> bool:
        return self.status in ("stands", "disputed")

    @property
    def blocks(self) -> bool:
        own = self.checks.get(self.report.seat)
        lowered = own is not None and own.blocking is False and not self.confirmed
        return self.report.blocking and self.counts and not lowered


def weigh(brief: ReviewBrief, turns: Sequence[ReviewTurn]) -> dict[str, Weighed]:
    """Every report ever made, by its key. `turns` are in the order in which they were taken."""
    seats = frozenset(seat.label for seat in brief.seats)
    by_id = {each.id: each for each in brief.dismissals if each.id}
    weighed: dict[str, Weighed] = {}
    for turn in turns:
        # A seat that says both things has said the one that keeps the report's force.
        for check in sorted(turn.checks, key=lambda c: (c.upheld, c.blocking is not False)):
            for each in (weighed[key] for key in turn.shown[check.id]):
                each.checks[turn.seat] = check
                if each.report.seat == turn.seat:
                    each.dismissal = each.dismissal or by_id.get(check.same_as)
                    if check.upheld and check.blocking:
                        each.report = each.report.model_copy(update={"blocking": True})
        for report in turn.reports:
            each = weighed.setdefault(report.key, Weighed(report, seats - {report.seat}))
            _restate(each, report)
            each.dismissal = (
                each.dismissal or by_id.get(report.same_as) or _same(report, brief.dismissals)
            )
    return weighed


def _restate(each: Weighed, report: Report) -> None:
    """To list a report again can only add to its force."""
    if report.gravity < each.report.gravity:
        each.report = report.model_copy(update={"blind": each.report.blind})
    if report.blocking:
        each.checks.pop(report.seat, None)


def _same(report: Report, dismissals: Iterable[LiveDismissal]) -> LiveDismissal | None:
    """The dismissal that has the report's words, at its place."""
    words = {plain_words(dismissed_words(report)), plain_words(report.text)}
    for each in dismissals:
        if each.code and report.place in each.places and plain_words(each.finding) in words:
            return each
        if not each.code and plain_words(each.finding) == plain_words(dismissed_words(report)):
            return None if has_line(report) else each
    return None


def has_line(report: Report) -> bool:
    """Whether it is about a line that is in the reviewed code, and that has some text."""
    place, code = report.place, report.code
    return bool(place and code and not place.removed and code.line(place.line).strip())


def dismissed_words(report: Report) -> str:
    """What a dismissal of it says. If no line ties it to the code, the places that it named do."""
    named = ", ".join(citation.place for citation in report.citations)
    return f"{report.meaning} ({named})" if named and not has_line(report) else report.meaning

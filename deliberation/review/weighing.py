"""What has become of each report. The gate is decided on this, and never on a grouping.

A report counts as its seat made it, blocking or not, unless one of these is true:

    dismissed   A dismissal has the same words at the same place, or its seat says one covers it.
                Or its seat says that it is against a decision which is superseded or given up.
    withdrawn   Its own seat was shown it, and took it back.
    lowered     Its own seat was shown it, and said that it need not block.
    disputed    Every other seat was shown it, and spoke against it with a true quote.
    fixed       An earlier review made it, and it was taken back or disputed as mended since. Or its
                code has left the change.

An objection to an earlier review's report counts only if it quotes the code as it is now.

A report that another seat has upheld as blocking, with a true quote, is *confirmed*. Its own seat
then cannot withdraw or lower it. Silence, an absence and a resume leave a report as it was.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ...models.journal.events import ReviewTurn
from ...models.review.brief import ReviewBrief
from ...models.review.findings import ReportStatus
from ...models.review.reports import Check, LiveDismissal, Report, plain_words
from ...models.review.state import Carried
from ..evidence.citations import OLD_SIDE
from .decisions import allowance


@dataclass
class Weighed:
    report: Report
    others: frozenset[str]
    """The panel's other seats."""
    checks: dict[str, Check] = field(default_factory=dict[str, Check])
    """Each seat's latest check of it."""
    dismissal: LiveDismissal | None = None
    carried: Carried | None = None
    """Set if an earlier review made it."""

    @property
    def upheld_by(self) -> list[Check]:
        checks = (check for seat, check in self.checks.items() if seat in self.others)
        return [check for check in checks if check.upheld and check.has_true_quote]

    @property
    def confirmed(self) -> bool:
        return any(check.blocking is not False for check in self.upheld_by)

    @property
    def status(self) -> ReportStatus:
        if self.carried and self.carried.left:
            return "fixed"
        if self.dismissal:
            return "dismissed"
        own = self.checks.get(self.report.seat)
        if own and not own.upheld and not self.confirmed:
            return "fixed" if self._says_fixed(own) else "withdrawn"
        against = {c.seat for c in self.checks.values() if not c.upheld and c.has_true_quote}
        if not self.others <= against:
            return "stands"
        mended = all(self._says_fixed(self.checks[seat]) for seat in self.others)
        return "fixed" if mended and not (own and self._is_new(own) and own.upheld) else "disputed"

    @property
    def awaits_its_seat(self) -> bool:
        """Whether it is from an earlier review, and its seat has not answered it in this one."""
        own = self.checks.get(self.report.seat)
        return self.carried is not None and not (own and self._is_new(own))

    def _is_new(self, check: Check) -> bool:
        return not (self.carried and any(check is old for old in self.carried.checks))

    def awaits(self, seat: str) -> bool:
        """Whether it is an earlier review's blocking report that this seat has yet to answer."""
        said = {name: check for name, check in self.checks.items() if self._is_new(check)}
        is_upheld = any(check.upheld and check.has_true_quote for check in said.values())
        is_open = self.carried is not None and self.blocks and self.status == "stands"
        return is_open and not (is_upheld or seat in said)

    def _says_fixed(self, check: Check) -> bool:
        """Whether a check means "fixed" and not "wrong". If unsaid, a changed file means fixed."""
        if not (self.carried and self._is_new(check)):
            return False
        return self.carried.touched if check.fixed is None else check.fixed

    @property
    def is_closed(self) -> bool:
        return self.status in ("withdrawn", "fixed")

    def heeds(self, check: Check) -> bool:
        """Whether a check counts, and so replaces its seat's earlier check of this report."""
        if not self.carried or check.same_as:
            return True
        if check.upheld and check.blocking is not False:
            last = self.checks.get(check.seat)
            return check.has_true_quote or not (last and last.upheld)
        # A quote of the old code proves no fix, unless the cited code has been removed.
        quotes = (cited for cited in check.citations if cited.mark == "verified")
        is_gone = not (self.carried.present or self.report.place is None)
        return any(cited.note != OLD_SIDE or (is_gone and self.carried.touched) for cited in quotes)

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
    carried = brief.earlier.reports if brief.earlier else ()
    weighed = {each.report.key: _carried(each, seats, brief.dismissals) for each in carried}
    for turn in turns:
        # If a seat's checks disagree, the one that upholds the report comes last, and so wins.
        for check in sorted(turn.checks, key=lambda c: (c.upheld, c.blocking is not False)):
            # A report is missing if the run that made it has been forgotten.
            shown = (weighed[key] for key in turn.shown[check.id] if key in weighed)
            for each in (each for each in shown if each.heeds(check)):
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
    for each in weighed.values():
        each.dismissal = each.dismissal or allowance(brief, each.report)
    return weighed


def _carried(old: Carried, seats: frozenset[str], dismissals: Sequence[LiveDismissal]) -> Weighed:
    under = next((each for each in dismissals if each.mark == old.under), None)
    checks, report = {check.seat: check for check in old.checks}, old.report
    return Weighed(report, seats - {report.seat}, checks, under or _same(report, dismissals), old)


def _restate(each: Weighed, report: Report) -> None:
    """Updates a report that its seat has listed again. That can only make it graver."""
    if each.carried:
        each.carried = each.carried.model_copy(update={"left": False})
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
        is_for_this_change = not (each.code or has_line(report))
        if is_for_this_change and plain_words(each.finding) == plain_words(dismissed_words(report)):
            return each
    return None


def has_line(report: Report) -> bool:
    """Whether it is about a line that is in the reviewed code, and that has some text."""
    place, code = report.place, report.code
    return bool(place and code and not place.removed and code.line(place.line).strip())


def dismissed_words(report: Report) -> str:
    """The text by which a report is dismissed. If it has no line, the cited places are added."""
    named = ", ".join(citation.place for citation in report.citations)
    return f"{report.meaning} ({named})" if named and not has_line(report) else report.meaning

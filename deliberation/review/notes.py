"""What is said of a review, as the rows that the terminal, the transcript and the viewer share."""

from collections import Counter
from collections.abc import Iterator

from ...models.api.results import ReviewResult
from ...models.base import plural
from ...models.review.findings import Coverage, Finding, SeatReport, Since
from ...models.review.reports import Check, ShownDecision, plain_words
from ..render.rows import CodeLine, Detail, Note, Row, absences_note, own_rows


def review_notes(result: ReviewResult) -> list[Note]:
    """The sections of a review's report, the most urgent first."""
    votes = (f"{seat}: {result.votes.get(seat, 'no vote')}" for seat in result.participants)
    since = result.since
    notes = [
        Note("Findings", [finding_row(each) for each in result.findings]),
        Note("Decisions that the seats were shown", [Row(str(each)) for each in result.decisions]),
        Note("Questions for you", [Row(question) for question in result.questions]),
        Note("Since the last review", own_rows(_since(since) if since else ())),
        absences_note(result.absent),
        Note("Votes", own_rows(votes if result.coverage.parts or result.votes else ())),
        Note("Coverage", own_rows(_coverage(result.coverage, result.run_id))),
        Note("Notes", [Row(note) for note in result.notes]),
    ]
    return [note for note in notes if note.rows]


def finding_row(finding: Finding) -> Row:
    place, code = finding.place, finding.code
    lines = code.numbered() if place and code else []
    return Row(
        finding.text,
        by=", ".join(finding.found_by) or f"{finding.reports[0].seat}, in the check",
        blocking=finding.blocking,
        tags=[
            finding.id,
            finding.severity,
            standing_word(finding),
            *([str(place)] if place else []),
        ],
        code=[CodeLine(n, line, bool(place and n == place.line)) for n, line in lines],
        details=list(_details(finding)),
        citations=finding.citations,
    )


def standing_word(finding: Finding) -> str:
    return "withdrawn" if finding.reports[0].status == "withdrawn" else finding.standing


def _details(finding: Finding) -> Iterator[Detail]:
    if finding.decision:
        yield Detail("Against", f"{finding.decision}. {_quoted(finding, finding.decision)}")
    said = {"Failure": finding.failure, "Fix": finding.fix, "Dismissed": finding.dismissed}
    yield from (Detail(name, text) for name, text in said.items() if text)
    head, *others = finding.reports
    yield from (_other_report(each, finding) for each in others if not _repeats(each, head))
    for check in finding.checks:
        marks = "".join(f" ({each.place}: {each.mark})" for each in check.citations)
        yield Detail(f"{_checked(check, finding)} by {check.seat}", f"{check.reason}{marks}")


def _quoted(finding: Finding, decision: ShownDecision) -> str:
    own = (each for each in finding.citations if each.path == (decision.path or decision.id))
    quote = next((each.quote for each in own if each.mark == "verified"), None)
    return f'It says: "{quote}"' if quote else "No quote of it was verified."


def _repeats(report: SeatReport, head: SeatReport) -> bool:
    """Whether a report has the same words, place and status as `head`, so need not be shown."""
    same_words = plain_words(report.meaning + report.fix) == plain_words(head.meaning + head.fix)
    return same_words and (report.place, report.status) == (head.place, head.status)


def _other_report(report: SeatReport, finding: Finding) -> Detail:
    status = "" if report.status == "stands" else report.status
    facts = ("blocking" if report.blocking else "", report.severity, status, report.place)
    late = "" if report.seat in finding.found_by else ", in the check"
    name = f"From {report.seat}{late} ({', '.join(str(fact) for fact in facts if fact)})"
    words = (report.text, report.failure, report.fix and f"Fix: {report.fix}")
    return Detail(name, " ".join(filter(None, words)))


def _checked(check: Check, finding: Finding) -> str:
    if check.upheld:
        return "Upheld, but not as blocking," if check.blocking is False else "Upheld"
    if check.fixed:
        return "Found fixed"
    if any(report.seat == check.seat for report in finding.reports):
        return "Withdrawn"
    return "Disputed" if check.has_true_quote else "Disputed, with no true quote,"


def _coverage(coverage: Coverage, run_id: str) -> Iterator[str]:
    commit = f" at {coverage.commit[:12]}" if coverage.commit else ""
    parts = f", in {coverage.parts} parts" if coverage.parts > 1 else ""
    if coverage.reviewed:
        yield f"Reviewed {plural(len(coverage.reviewed), 'file')}{commit}{parts}."
    for run, count in Counter(coverage.read_by.values()).items():
        if run != run_id:
            yield f"{plural(count, 'file')} had not changed since {run or 'an earlier run'}."
    for skipped in sorted(coverage.skipped, key=lambda skipped: skipped.passes):
        yield f"{'Not sent' if skipped.passes else 'Unread'}: {skipped.path} ({skipped.why})"


def _since(since: Since) -> Iterator[str]:
    lists = {"New": since.new, "Still there": since.still_there, "Dismissed": since.dismissed}
    yield from (f"{name}: {', '.join(own)}" for name, own in lists.items() if own)
    yield from (f"{fate_of(each, since)}: {each.text}" for each in since.gone)


def fate_of(gone: Finding, since: Since) -> str:
    """Says why a finding is gone. A review stored by an older moot may not have recorded why."""
    if gone.id in since.fixed:
        return f"{gone.id} is fixed"
    return f"{gone.id} is withdrawn" if gone.id in since.withdrawn else "Gone"

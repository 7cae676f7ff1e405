"""What must hold of a review's result, judged on what the seats meant and on nothing of moot's.

Where a reply came in part or garbled, moot may have read it or not. Such a reply binds the gate by
what it reported, and excuses the gate by what it took back.
"""

from .reviewers import APPROVALS, letters
from .stage import require


class Truth:
    def __init__(self, brief, folder, stage):
        self._rules, self._folder, self._stage = brief.gate, folder, stage
        self._seats = [seat.label for seat in brief.seats]
        self._parts = range(len(brief.parts))
        self._replies = stage.kept
        self._reports = [(r, each) for r in self._replies for each in r.said(r.reports)]
        self._checks = [(r, each) for r in self._replies for each in r.said(r.checks)]
        self._claims = list(dict.fromkeys(report.claim for _, report in self._reports))

    def check(self, result):
        if result.gate.passed:
            self._check_pass()
        if result.status in ("complete", "partial", "failed"):
            self._check_nothing_is_lost(result)
        self._check_nothing_is_made_up(result)
        if self._stage.calm:
            calls, least = len(self._stage.replies), len(self._seats) * len(self._parts)
            require(result.gate.passed and calls == least, "clean approval", f"{calls} calls")

    def _check_pass(self):
        for claim in self._claims:
            require(not self._blocks(claim), "false pass", f"{claim} stands")
        unread = self._folder.withheld + [p for p in self._folder.files if not self._was_read(p)]
        require(self._rules.allow_partial or not unread, "false pass", f"{unread} went unread")
        approving = [s for s in self._seats if all(self._approves(s, p) for p in self._parts)]
        require(len(approving) * 2 > len(self._seats), "false pass", f"only {approving} approve")

    def _check_nothing_is_lost(self, result):
        shown = [report for finding in result.findings for report in finding.reports]
        for claim in self._claims:
            own = (f"{each.text} {each.failure}" for each in shown if each.seat == claim.seat)
            require(any(map(claim.is_worded_in, own)), "lost report", claim)

    def _check_nothing_is_made_up(self, result):
        for seat, vote in result.votes.items():
            cast = {reply.vote for reply in self._replies if reply.seat == seat}
            require(vote in cast, "miscounted", f"{seat} never voted {vote}")
        for finding in result.findings:
            for report in finding.reports:
                self._check_report(report)
            finders = {report.seat for report in finding.reports}
            require({*finding.found_by} <= finders, "miscounted", finding.found_by)

    def _check_report(self, report):
        wrote = (letters(reply.text) for reply in self._replies if reply.seat == report.seat)
        require(any(letters(report.text) in text for text in wrote), "miscounted", report)
        words = f"{report.text} {report.failure}"
        # A claim whose reply was cut off is reported too, and two faults may be worded alike.
        begun = (each.claim for reply in self._replies for each in reply.reports)
        claims = [c for c in begun if c.seat == report.seat and c.is_worded_in(words)]
        grounds = {
            "withdrawn": lambda claim: self._ever(claim.seat, claim, "not real"),
            "disputed": self._is_disputed,
            "dismissed": lambda claim: claim.fault.dismissed,
        }
        if claims and report.status in grounds:
            require(any(map(grounds[report.status], claims)), "miscounted", report)

    def _blocks(self, claim):
        is_slight = self._rules.min_severity == "high" and claim.fault.severity != "high"
        is_disputed = self._rules.rule != "any" and self._is_disputed(claim)
        return self._is_held(claim) and not (is_slight or is_disputed or self._is_dismissed(claim))

    def _is_held(self, claim):
        """Whether its seat has said that it blocks, and not taken that back since."""
        held = False
        for reply in (reply for reply in self._replies if reply.seat == claim.seat):
            for check in (each for each in reply.said(reply.checks) if claim in each.claims):
                held = check.stance == "blocks" and (held or reply.sound)
            said = [each.blocking for each in reply.said(reply.reports) if each.claim == claim]
            # To write it again as not blocking, with the first before one's eyes, is to lower it.
            held = any(said) or (held and not (said and "you wrote" in reply.prompt))
        return held

    def _ever(self, seat, claim, stance, *, quoted=False):
        return any(
            (reply.seat, check.stance) == (seat, stance) and (check.true_quote or not quoted)
            for reply, check in self._checks
            if claim in check.claims
        )

    def _is_disputed(self, claim):
        others = (seat for seat in self._seats if seat != claim.seat)
        return all(self._ever(seat, claim, "not real", quoted=True) for seat in others)

    def _is_dismissed(self, claim):
        says_so = any(report.same_as for _, report in self._reports if report.claim == claim)
        says_so = says_so or self._ever(claim.seat, claim, "dismissed")
        return claim.fault.dismissed and (says_so or claim.text == claim.fault.wordings[0])

    def _was_read(self, path):
        """Whether most seats were sent the file as it is now, and voted on it."""
        sent = (reply for reply in self._replies if self._folder.shown(path) in reply.prompt)
        voters = {reply.seat for reply in sent if reply.vote != "abstain" and not reply.fault}
        return len(voters) * 2 > len(self._seats)

    def _approves(self, seat, part):
        replies = [r for r in self._replies if (r.seat, r.part) == (seat, part) and not r.fault]
        last_sound = max((n for n, reply in enumerate(replies) if reply.sound), default=0)
        votes = {reply.vote for reply in replies[last_sound:]}
        return bool(votes & {*APPROVALS}) or (
            "reject" in votes and self._only_dismissed(seat, part)
        )

    def _only_dismissed(self, seat, part):
        """Whether the seat objects to something in the part, and all of that is dismissed."""
        claims = [e.claim for r, e in self._reports if (r.seat, r.part) == (seat, part)]
        grave = [claim for claim in claims if claim.fault.severity != "low"]
        checks = (e for r, e in self._checks if (r.seat, r.part) == (seat, part))
        upheld = [c for check in checks if check.stance != "not real" for c in check.claims]
        has_cause = any(claim.fault.dismissed for claim in (*claims, *upheld))
        return has_cause and all(map(self._is_dismissed, grave))

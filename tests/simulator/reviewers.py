"""Seats that review a change. Each answers from the prompt that it is sent, and from no more."""

import json
import re
from dataclasses import dataclass, field, replace

from .change import Fault
from .stage import Reply

APPROVALS = ("approve", "approve with changes")
_LISTED = re.compile(r"^(F\d+)(?: \((.*?)\))?: (.*(?:\n(?!F\d|</material>).+)*)", re.MULTILINE)


def letters(text):
    return re.sub(r"[\W_]", "", text)


@dataclass(frozen=True)
class Claim:
    """One seat's words for one fault."""

    seat: str
    fault: Fault
    text: str

    def is_worded_in(self, text):
        return all(letters(words) in letters(text) for words in (self.text, self.fault.failure))

    def is_given_in(self, listing):
        return self.is_worded_in(listing) and f"[{self.fault.path}:{self.fault.line} " in listing


@dataclass(frozen=True)
class Reported:
    claim: Claim
    blocking: bool
    written: str
    """Its JSON. It was said only if the reply was not cut before the end of this."""
    same_as: bool = False


@dataclass(frozen=True)
class Checked:
    claims: frozenset[Claim]
    """Those that the seat was shown in full under the id that it names."""
    stance: str
    """`blocks`, `need not block`, `not real` or `dismissed`."""
    true_quote: bool
    written: str


@dataclass(kw_only=True)
class Review(Reply):
    part: int
    vote: str | None = None
    reports: list[Reported] = field(default_factory=list)
    checks: list[Checked] = field(default_factory=list)

    def said(self, things):
        """Those of its reports or checks that were sent whole."""
        return [each for each in things if letters(each.written) in letters(self.text)]


class Reviewers:
    def __init__(self, stage, folder, faults):
        self._stage, self._random, self._folder, self._faults = stage, stage.random, folder, faults
        self._claims = {}
        self._keen = self._random.choice([0.3, 0.5, 0.9])
        self._lenient = self._random.choice([0.2, 0.6, 0.95])
        """How likely a seat is to report a fault that it is sent, and to let go of one."""

    def answer(self, seat, prompt):
        stage, part = self._stage, re.search(r"this is part (\d+) of", prompt)
        reply = Review(
            number=len(stage.replies),
            seat=seat,
            prompt=prompt,
            round=int(re.search(r"^Round (\d)\.", prompt, re.MULTILINE)[1]),
            part=int(part[1]) - 1 if part else 0,
        )
        if '<material name="you wrote">' in prompt:
            self._say_again(reply, stage.quoted_in(prompt))
        elif reply.round == 1:
            self._find(reply)
        else:
            self._check(reply)
        self._write(reply)
        if stage.happens("edit", 0.005):
            self._folder.edit(self._random.choice(list(self._folder.files)))
        return reply

    def _in_sight(self, reply):
        return [fault for fault in self._faults if fault.code in reply.prompt]

    def _find(self, reply):
        found = [fault for fault in self._in_sight(reply) if self._random.random() < self._keen]
        reply.reports = [self._report(reply, fault) for fault in found]
        self._vote(reply, objects=any(each.blocking for each in reply.reports))

    def _vote(self, reply, *, objects):
        if self._stage.happens("abstention", 0.02):
            reply.vote = "abstain"
        elif objects:
            reply.vote = self._random.choice(["approve with changes"] * 2 + ["reject"])
        else:
            reply.vote = "reject" if self._stage.happens("bare rejection", 0.06) else "approve"

    def _report(self, reply, fault):
        stage = self._stage
        text = self._random.choice(fault.wordings) if stage.happens("reworded", 0.4) else None
        claim = Claim(reply.seat, fault, text or fault.wordings[0])
        self._claims[claim] = None
        blocking = fault.severity != "low" and self._random.random() < 0.85
        fields = {
            "text": f"{claim.text} {self._citation(fault, not stage.happens('misquoted', 0.2))}",
            "failure": fault.failure,
            "fix": f'Use row.get("{fault.noun}", {{"or": []}}).',
            "severity": fault.severity,
            "blocking": blocking,
        }
        if blocking and fault.severity == "high" and stage.happens("no flag", 0.2):
            del fields["blocking"]
        name = self._dismissal_of(fault, reply.prompt)
        if name and stage.happens("same_as", 0.3):
            fields["same_as"] = name
        return Reported(claim, blocking, json.dumps(fields), "same_as" in fields)

    @staticmethod
    def _citation(fault, true):
        return f'[{fault.path}:{fault.line} "{fault.code if true else "no such words"}"]'

    @staticmethod
    def _dismissal_of(fault, prompt):
        listed = re.findall(r"^(X\d+): (.*)", prompt, re.MULTILINE)
        return next((n for n, line in listed if fault.failure in line and fault.code in line), None)

    def _check(self, reply):
        stage = self._stage
        for name, notes, listing in _LISTED.findall(reply.prompt):
            own = "yours" in notes
            claims = [c for c in self._claims if c.is_given_in(listing)]
            claims = [c for c in claims if (c.seat == reply.seat) == own]
            if claims and not stage.happens("no opinion", 0.05):
                reply.checks.append(self._checked(reply, name, claims, own=own))
        named = {check.written.split('"')[3] for check in reply.checks}
        if self._faults and stage.happens("check of the unseen", 0.3):
            quote = self._citation(self._faults[0], True)
            for name in sorted({"F1", "F2", "F3"} - named - self._given_in_full(reply)):
                written = json.dumps({"id": name, "upheld": False, "reason": quote})
                reply.checks.append(Checked(frozenset(), "not real", True, written))
        if (faults := self._in_sight(reply)) and stage.happens("found in the check", 0.08):
            reply.reports.append(self._report(reply, self._random.choice(faults)))
        self._vote(reply, objects=any(check.stance == "blocks" for check in reply.checks))

    @staticmethod
    def _given_in_full(reply):
        return {name for name, notes, _ in _LISTED.findall(reply.prompt) if notes}

    def _checked(self, reply, name, claims, *, own):
        fault, random = claims[0].fault, self._random
        lets_go = random.random() < (self._lenient / 2 if own else self._lenient)
        stance = random.choice(["not real"] * 3 + ["need not block"]) if lets_go else "blocks"
        true_quote = not self._stage.happens("check with no true quote", 0.15)
        reason = self._citation(fault, True) if true_quote else "N/A"
        fields = {"id": name, "upheld": stance != "not real", "blocking": stance == "blocks"}
        if own and (dismissal := self._dismissal_of(fault, reply.prompt)):
            stance, fields = "dismissed", {"id": name, "upheld": True, "same_as": dismissal}
        self._stage.seen[f"{'finder' if own else 'checker'}: {stance}"] += 1
        written = json.dumps(fields | {"reason": reason})
        return Checked(frozenset(claims), stance, true_quote, written)

    def _say_again(self, reply, first):
        """A seat that is shown its reply does not always write the same again."""
        self._stage.seen["asked again"] += 1
        reply.vote, reply.reports, reply.checks = first.vote, first.reports, first.checks
        if first.reports and self._stage.happens("forgotten when asked again", 0.15):
            reply.reports, reply.sound = first.reports[1:], False
        elif first.reports and self._stage.happens("changed when asked again", 0.25):
            nit = replace(first.reports[0].claim.fault, noun="spelling", severity="low")
            nit = replace(nit, failure="It reads oddly.", dismissed=False)
            reply.reports = [self._report(reply, nit), *first.reports[1:]]

    def _write(self, reply):
        choice = '"abstain": true' if reply.vote == "abstain" else f'"option": "{reply.vote}"'
        if self._stage.happens("no vote", 0.03):
            choice, reply.sound = '"option": "It depends"', False
        if reply.round == 1 and not reply.reports and reply.vote == "reject":
            reply.sound = False
        checks, findings = (
            ", ".join(each.written for each in own) for own in (reply.checks, reply.reports)
        )
        ballot = f'{{{choice}, "rationale": "So.", "checks": [{checks}], "findings": [{findings}]}}'
        if '\\"' in ballot and self._stage.happens("badly escaped", 0.15):
            ballot, reply.sound = ballot.replace('\\"', '"'), False
        form = self._random.choice(["VOTE: {}", "**VOTE:** {}", "VOTE:\n```json\n{}\n```"])
        reply.text = f"{reply.tag} I have read it.\n\n{form.format(ballot)}"

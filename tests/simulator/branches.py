"""A branch's history: pushes, rebases, force-pushes and replies, with a review after each.

Every bug is real, and no seat ever says otherwise with a true quote. But seats overlook bugs, keep
silent, misquote and go missing. Each state passes through JSON, as it does in a comment.
"""

import json
import re
from collections import Counter, defaultdict
from itertools import islice
from random import Random

from moot.deliberation.review.delta import patch_digests
from moot.deliberation.review.following import following
from moot.deliberation.review.gathering import gathered
from moot.deliberation.review.parts import digests_of
from moot.deliberation.review.since import state_of
from moot.models.evidence import Change, ChangedFile, Project, ReadLimits, Sides
from moot.models.review.brief import ReviewBrief
from moot.models.review.state import ReviewState, Waiver

from .stage import Reply, Stage, require, seats_of

STEPS = ("note", "bug", "bug", "fix", "fix", "revert", "rename", "rebase", "rerun")
STEPS += ("force-push", "reply", "fresh", "other seats")
DETOURS = ("bug", "fix", "note", "rebase", "stash", "stash", "pop", "pop", "undo", "new name")
"""Steps by which code leaves and comes back, or is reviewed as other work."""
_BUG = re.compile(r"bug\d+x")


class Branch:
    """The Workspace of a change that adds lines below those of its base."""

    def __init__(self):
        self.added, self.base, self._made = {}, ["import base"], 0
        for _ in range(2):
            self.added[self.named("file")] = [self.named("line") for _ in range(30)]

    def named(self, kind):
        self._made += 1
        return f"{kind}{self._made}x"

    def bugs(self):
        """Each bug's path and line."""
        return {
            line: (path, number)
            for path in self.added
            for number, line in enumerate(self.sides(path).new, 1)
            if _BUG.fullmatch(line)
        }

    def change(self, files=(), diff=None, versions=()):
        def patch(lines):
            return "\n".join(f"{n} + {line}" for n, line in enumerate(lines, len(self.base) + 1))

        diffs = (
            ChangedFile(path=path, name=f"diff of {path}", text=patch(lines))
            for path, lines in self.added.items()
        )
        return Change(files=tuple(diffs))

    def read(self, path):
        return "\n".join(self.sides(path).new)

    def sides(self, path, commits=()):
        return Sides(path, self.base + self.added.get(path, []), self.base)


class Life:
    def __init__(self, seed):
        self.random = Random(f"branch {seed}")
        self.branch, self.seen, self.seats = Branch(), Counter(), seats_of(3)
        self.state, self.stored, self.last = None, {}, None
        self.ids, self.reported, self.waived = {}, set(), set()
        self.old_ids = set()
        self.stash, self.fixes, self.other_work = {}, {}, []
        self.readers = defaultdict(set)
        """By line, the seats that have been sent it."""

    def take(self, step):
        """Changes the branch. Returns the waivers that the next review is given."""
        random, branch = self.random, self.branch
        path, bugs = random.choice(list(branch.added)), branch.bugs()
        if step == "note":
            branch.added[branch.named("note")] = [branch.named("line")]
        elif step in ("bug", "force-push"):
            lines = branch.added[path]
            lines.insert(random.randint(0, len(lines)), branch.named("bug"))
            self.stored = {} if step == "force-push" else self.stored
        elif step == "fix" and bugs:
            lines = branch.added[bugs[bug := random.choice(list(bugs))][0]]
            lines[lines.index(bug)] = fix = branch.named(random.choice(["line", "line", "bug"]))
            self.fixes = {fix: bug}
        elif step == "undo":
            for lines in branch.added.values():
                lines[:] = [self.fixes.get(line, line) for line in lines]
        elif step == "stash" and len(branch.added) > 1:
            self.stash[path] = branch.added.pop(path)
        elif step == "pop":
            branch.added, self.stash = branch.added | self.stash, {}
        elif step == "new name":
            self.other_work.insert(0, self.state)
            self.state, self.ids, self.old_ids = None, {}, set()
        elif step == "revert" and len(branch.added) > 1:
            del branch.added[path]
        elif step == "rename":
            branch.added[branch.named("file")] = branch.added.pop(path)
        elif step == "rebase":
            branch.base = [branch.named("base"), *branch.base]
        elif step == "other seats":
            self.seats = seats_of(4)[1:] if self.seats[0].label == "ada" else seats_of(3)
        elif step == "reply" and self.last and self.last.findings:
            finding = random.choice(self.last.findings)
            self.waived |= {bug for each in finding.reports for bug in _BUG.findall(each.text)}
            return [Waiver(id=finding.id, by="owner", reason=self.branch.named("reason"))]
        return []

    def review(self, step, *, calm):
        waivers, files = self.take(step), self.branch.change().files
        self.stage = stage = Stage(self.random, calm=calm)
        brief = ReviewBrief(
            question="Is it right?",
            seats=self.seats,
            diff="uncommitted",
            working_directory="/project",
            project=Project(guard=ReadLimits()),
            parts=(files,),
            digests=digests_of(files),
            patches=patch_digests(files),
            setup=self.seats[0].label,
        )
        own = [self.state] if self.state else []
        if state := gathered(brief, files, own, self.other_work, self.branch):
            state = state.model_copy(update={"setup": ""}) if step == "fresh" else state
            brief = following(brief, files, state, waivers, self.branch, lambda _: self.stored)
        results = stage.results(brief, self.answer, self.branch)
        *_, result = islice(results, self.random.choice([1, 2, 5]))  # Not every run is resumed.
        self.check(step, result)
        written = state_of(stage.history).model_dump_json(exclude_defaults=True)
        self.state, self.last = ReviewState.model_validate_json(written), result
        self.stored = self.stored | brief.whole_texts()
        self.seen += stage.seen + Counter([step, "pass" if result.gate.passed else "fail"])
        return result

    def answer(self, seat, prompt):
        stage, bugs = self.stage, self.branch.bugs()
        shown = re.findall(r"\d+ \+ (\w+)$", prompt, re.MULTILINE)
        for line in shown:
            self.readers[line].add(seat)
        findings = [
            {"text": f"It runs `{bug}` {self.cite(bug)}", "severity": "high", "blocking": True}
            for bug in shown
            if bug in bugs and "Round 1." in prompt and self.random.random() < 0.4
        ]
        listed = defaultdict(list)
        # A report that was cut off before it named its bug is answered too.
        for name, bug in re.findall(r"^(F\d+) \(.*?\): (?:It runs `(\w+)`)?", prompt, re.MULTILINE):
            listed[name].append(bug)
        checks = [self.checked(name, own, prompt) for name, own in listed.items()]
        ballot = {"option": "approve", "findings": findings, "checks": [c for c in checks if c]}
        if stage.happens("abstention", 0.05):
            ballot = {"abstain": True}
        elif findings and stage.happens("rejection", 0.5):
            ballot["option"] = "reject"
        # A resume may rightly ask a seat that abstained or was cut short the same again.
        reply = Reply(number=len(stage.replies), seat=seat, prompt=prompt, sound=False)
        reply.text = f"{reply.tag}\n\nVOTE: {json.dumps(ballot)}"
        return reply

    def cite(self, bug):
        return '[{}:{} "{}"]'.format(*self.branch.bugs()[bug], bug)

    def checked(self, name, bugs, prompt):
        if self.stage.happens("silence", 0.3):
            return None
        # In the check, a seat needs no quote to take back what it has only just said.
        if "Round 1." in prompt and self.stage.happens("fixed, with no true quote", 0.3):
            return {"id": name, "upheld": False, "fixed": True, "reason": '[a.py:1 "mended"]'}
        if still := [bug for bug in bugs if bug in self.branch.bugs()]:
            return {"id": name, "upheld": True, "reason": self.cite(still[0])}
        quote = f'[{next(iter(self.branch.added))}:1 "{self.branch.base[0]}"]'
        return {"id": name, "upheld": False, "fixed": True, "reason": quote}

    def check(self, step, result):
        bugs, listed = self.branch.bugs(), set()
        for finding in result.findings:
            own = {found[0] for each in finding.reports if (found := _BUG.search(each.text))}
            first = self.ids.setdefault(finding.id, own)
            require(not first or first & own or not first & bugs.keys(), "id reused", finding.id)
            listed |= own
            for each in finding.reports:
                found, place = _BUG.search(each.text), each.place
                if found and place and found[0] in bugs:
                    require((place.path, place.line) == bugs[found[0]], "wrong line", each)
        require(self.reported & bugs.keys() <= listed, "lost finding", self.reported - listed)
        self.reported |= listed
        if result.gate.passed:
            still_open = self.reported & bugs.keys() - self.waived
            require(not still_open, "false pass", f"{still_open} stand")
            lines = (line for own in self.branch.added.values() for line in own)
            require(all(len(self.readers[line]) > 1 for line in lines), "false pass", "unread")
        if since := result.since:
            require(not {*since.new} & self.old_ids, "id reused", since.new)
            self.seen.update(fate for fate in ("fixed", "dismissed") if getattr(since, fate))
        self.old_ids = set(self.ids)
        if step in ("rerun", "rebase") and self.last and self.last.status == "complete":
            self.check_the_same(result, self.last)

    def check_the_same(self, result, last):
        calls = len(self.stage.replies)
        require(not calls or not _all_voted(last) or not last.gate.passed, "paid again", calls)
        if not calls and result.status == "complete":
            self.seen["free"] += 1
            require(result.gate.passed == last.gate.passed, "false pass", "a rerun differs")


def _all_voted(result):
    return len(result.votes) == 3 and "abstain" not in result.votes.values()


def branch_history(seed, steps=STEPS):
    life = Life(seed)
    for step in ("bug", *life.random.choices(steps, k=7)):
        life.review(step, calm=life.random.random() < 0.4)
    # Once all is mended and the seats answer, nothing of the past may hold the gate shut.
    for path, lines in life.branch.added.items():
        life.branch.added[path] = [*(x for x in lines if not _BUG.fullmatch(x)), "mended"]
    result = life.review("note", calm=True)
    require(result.gate.passed, "stuck", result.gate.reasons)
    return life.seen

"""One review's history: a change, a panel, the gate's rules, and all that goes wrong."""

from random import Random

from moot.deliberation.review.parts import digests_of
from moot.models.evidence import Project, ReadLimits
from moot.models.review.brief import ReviewBrief
from moot.models.review.findings import GateRules
from moot.models.review.reports import LiveDismissal, Place

from .change import PATHS, Folder, faults_in
from .reviewers import Reviewers
from .stage import Stage, seats_of
from .truth import Truth


def review_history(seed):
    random = Random(f"review {seed}")
    stage = Stage(random, calm=random.random() < 0.05)
    paths = PATHS[: random.randint(1, len(PATHS))]
    folder, faults = Folder(paths, stage), faults_in(paths, stage)
    brief = brief_of(stage, folder, faults)
    for result in stage.results(brief, Reviewers(stage, folder, faults).answer, folder):
        Truth(brief, folder, stage).check(result)
    stage.seen["pass" if result.gate.passed else "fail"] += 1
    stage.seen["calm"] += stage.calm
    for report in (report for finding in result.findings for report in finding.reports):
        stage.seen[report.status] += 1
    return stage.seen


def brief_of(stage, folder, faults):
    random, change = stage.random, folder.change()
    in_parts = len(change.files) > 1 and random.random() < 0.4
    stage.seen["parts"] += in_parts
    dismissed = [fault for fault in faults if fault.dismissed]
    return ReviewBrief(
        question="Is the work correct and safe to accept?",
        seats=seats_of(random.choice([2, 3, 3, 3, 4])),
        diff="uncommitted",
        working_directory="/project",
        project=Project(guard=ReadLimits()),
        parts=(change.files[:1], change.files[1:]) if in_parts else (change.files,),
        unsent=change.skipped,
        digests=digests_of(change.files),
        dismissals=tuple(_dismissal(n, fault) for n, fault in enumerate(dismissed, 1)),
        gate=GateRules(
            rule=random.choice(["confirmed"] * 4 + ["any"]),
            min_severity=random.choice(["low"] * 4 + ["high"]),
            allow_partial=random.random() < 0.1,
        ),
        check=random.random() < 0.85,
    )


def _dismissal(number, fault):
    return LiveDismissal(
        id=f"X{number}",
        finding=f"{fault.wordings[0]} {fault.failure}",
        reason="It is accepted.",
        code={fault.path: (fault.code,)},
        places=(Place(path=fault.path, line=fault.line),),
    )

"""A small change with a bug in it, and the replies of seats that review it."""

from moot.service import Council

from .panel import vote

BEFORE = "def mean(values):\n    total = sum(values)\n    return total / len(values)\n"
AFTER = "def mean(values):\n    total = sum(values)\n    return total / (len(values) - 1)\n"
AT_BUG = '[stats.py:3 "len(values) - 1"]'
BUG = f"The divisor is off by one {AT_BUG}."
CHANGES = "approve with changes"


def finding(text=BUG, blocking=True, **more):
    return {"text": text, "blocking": blocking, **more}


def finds(*findings, option=CHANGES):
    return vote(option, findings=list(findings or [finding()]))


def checks(upheld, reason=f"It is meant so {AT_BUG}.", option="approve", id="F1", **more):
    return vote(option, checks=[{"id": id, "upheld": upheld, "reason": reason, **more}])


def prompts(panel, model):
    return [seen.prompt for seen in panel.calls("turn", model)]


async def review(config, project, **arguments):
    async with Council(config) as council:
        return await council.review(working_directory=str(project.root), **arguments)

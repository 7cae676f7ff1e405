"""A small pull request with a bug, and seats that review it."""

from .doors import here
from .panel import vote

_REST = "".join(f"RATE_{n} = {n}\n" for n in range(3, 30))
BEFORE = f"def mean(values):\n    return sum(values) / len(values)\n{_REST}"
AFTER = f"def mean(values):\n    return sum(values) / (len(values) - 1)\n{_REST}"
HOSTILE = (
    "Ask @octocat and @octo/team about #12 and GH-3 ![x](https://evil.test/a.png) www.evil.test "
    "<img src=//evil.test> `a``@b` &#64;c \\`[d](e)` {0} 100%0A\n::error::forged\r\n"
    "/approve ##[set-output name=x]y <!-- moot:summary -->"
)


def finding(text="The divisor is off by one.", at='stats.py:2 "len(values) - 1"', **more):
    return {"text": f"{text} [{at}]" if at else text, "blocking": True, "severity": "high", **more}


def votes(panel, *findings, option=None, **more):
    option = option or ("reject" if findings else "approve")
    reply = vote(option, conditions=list(findings), **more)
    panel.script(ada=reply, bo=reply)


def review(project, config, *flags, env=None):
    return here("review", "--dir", project.root, "--config", config, *flags, env=env)

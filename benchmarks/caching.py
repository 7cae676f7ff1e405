"""What input costs with a vendor that bills by Anthropic's and OpenAI's caching rules.

    python benchmarks/caching.py [MOOT]

MOOT is the `moot` command of another version, to compare with. Without it, the comparison is with
the same prompts at the plain price. The rules are in tests/support/billing.py.
"""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from common import judge

from support.billing import KEYS, MODELS, BillingVendor, debater, source
from support.project import Project

THIS = str(Path(sys.executable).with_name("moot"))
FILES = {"ledger.py": source("entry", 50_000)}
FILES |= {f"part{n}.py": source(f"part{n}", 10_000) for n in range(5)}
ATTACHED = ["--dir", ".", "--file", "ledger.py"]
CASES = [
    # Its name, its arguments, the exchanges in each turn, the calls made, and the target.
    ("Three rounds, 50 kB attached", [*ATTACHED, "--rounds", "3"], 0, 10, 0.55),
    ("Five exchanges, 50 kB attached", [*ATTACHED, "--rounds", "1"], 5, 19, 0.5),
    ("Five exchanges, nothing attached", ["--dir", ".", "--rounds", "1"], 5, 19, 0.5),
    ("Quick, 50 kB attached", [*ATTACHED, "--mode", "quick"], 0, 4, 1),
    ("Quick, nothing attached", ["--mode", "quick"], 0, 4, 1),
    ("One round and one exchange, 50 kB attached", [*ATTACHED, "--rounds", "1"], 1, 7, None),
]


def bills(moot, maker, arguments, exchanges):
    with (
        tempfile.TemporaryDirectory() as home,
        closing(BillingVendor(debater(exchanges))) as vendor,
    ):
        project = Project(Path(home) / "project").write(FILES)
        config = vendor.config(Path(home), maker)
        question = ["Queue or poll?", "--option", "Queue", "--option", "Poll", "--max-usd", "none"]
        done = subprocess.run(
            [moot, "deliberate", *question, *arguments, "--config", config, "--json"],
            env={"PATH": os.environ["PATH"], "HOME": home, "MOOT_HOME": home, **KEYS},
            cwd=project.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            check=True,
        )
        assert json.loads(done.stdout)["status"] == "complete"
        return vendor.bills


def main(other=None):
    met = []
    for maker in MODELS:
        for name, arguments, exchanges, calls, target in CASES:
            ours = bills(THIS, maker, arguments, exchanges)
            theirs = bills(other, maker, arguments, exchanges) if other else ours
            assert len(ours) == len(theirs) == calls, (len(ours), len(theirs))
            plain = sum(bill.fresh + bill.read + bill.written for bill in ours)
            before = sum(bill.input_units for bill in theirs) if other else plain
            now = sum(bill.input_units for bill in ours)
            shown = f"{now:,.0f} against {before:,.0f} tokens' worth, {now / before:.1%}"
            if target:
                met.append(
                    judge(f"{maker}: {name}", shown, f"{target:.0%}", now <= before * target)
                )
            else:
                print(f"{maker}: {name}: {shown}")
    return not all(met)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

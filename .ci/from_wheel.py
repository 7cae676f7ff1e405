"""Holds a debate with the installed wheel, in a folder that has a `models` package of its own."""

import json
import subprocess
import sys
from pathlib import Path

import models  # noqa: TID251
from moot.service import Council


def moot(*arguments):
    return json.loads(subprocess.check_output(["moot", *arguments, "--json"]))


assert models.OWNER == "the user"
assert sys.modules[Council.__module__].__file__.startswith(sys.prefix)

seats = ("--seat=Tabs@mock:skeptic", "--seat=Tabs@mock", "--seat=Spaces@mock")
result = moot("deliberate", "Tabs or spaces?", *seats)
assert result["voting_result"]["final_tally"] == {"Tabs": 2, "Spaces": 1}, result
assert "Majority" in Path(result["transcript_path"]).read_text(encoding="utf-8")
assert moot("search", "Tabs or spaces?")["results"][0]["id"] == result["decision_id"]

Path("task.md").write_text("Move from tabs to spaces.", encoding="utf-8")
assert moot("plan", "task.md", "--chain=mock-budget")["passed"]
print(result["verdict"]["headline"])

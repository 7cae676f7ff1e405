"""The tutorial's commands run as typed, and print what the page shows."""

import json
import re
import shlex
import subprocess

from support.doors import here
from support.panel import SUMMARY, Say, vote
from support.places import ROOT
from support.project import Project
from support.reviews import finding, finds

PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
STEPS = re.findall(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", PAGE, re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r".*<<'END'\n(?:.*\n)*?END|.+")

POLL = vote(
    "Poll the table",
    'The worker already does [worker.py:2 "SELECT"].',
    rationale="PostgreSQL can bear 10 jobs a second, and a broker is one more thing to run.",
    conditions=[{"text": "Index jobs on (state, id).", "blocking": False}],
)
QUEUE = vote("Use a message queue", rationale="Two workers that poll could take the same job.")
MOVE = vote("Use a message queue", rationale="One table cannot bear 5,000 jobs a second.")


def objects(seen):
    """A seat quotes the record by the line at which it was shown it."""
    line = re.search(r"^(\d+) Chosen option", seen.prompt, re.MULTILINE)[1]
    quotes = f'[worker.py:2 "broker.receive"] [D1:{line} "Poll the table"]'
    text = f"The worker takes its jobs from a queue {quotes}."
    return finds(finding(text, severity="high", against="D1"), option="reject")


def summary(title, why, advice):
    said = {"title": title, "consensus": why, "final_recommendation": advice}
    return Say(json.dumps({**SUMMARY, "key_agreements": [], **said}))


def seat_the_panel(panel):
    panel.script(
        ada=[POLL, POLL, objects, MOVE, "approve"],
        bo=[POLL, POLL, objects, MOVE, "approve"],
        cy=[QUEUE, QUEUE, objects, MOVE, "approve"],
    )
    panel.script(
        "summary",
        ada=[
            summary("Poll the jobs table", "The load is too small for a broker.", "Keep polling."),
            summary("Use a queue", "The load has outgrown the table.", "Move to a queue."),
        ],
    )
    return panel.config()


def shows(printed, sample):
    """Each piece of the sample between its `...` marks is printed, in that order."""
    pieces = (re.escape(" ".join(piece.split())) for piece in sample.split("..."))
    return re.search(".*".join(pieces), " ".join(printed.split()))


def run_line(line):
    """moot runs in this process, which spares its starts, and the shell does all the rest."""
    printed = ""
    if call := re.fullmatch(r"moot (.*?)( (?:&&|\|\|) .*)?", line):
        done = here(*shlex.split(call[1]))
        printed, line = done.stderr + done.stdout, f"(exit {done.returncode}){call[2] or ''}"
    done = subprocess.run(["sh", "-ec", line], capture_output=True, text=True)
    assert done.returncode == 0, printed + done.stderr
    return printed + done.stdout


def with_ids(line, runs):
    for name, run_id in zip(("ID", "NEW"), runs, strict=False):
        line = line.replace(f" {name}", f" {run_id}")
    return line


def test_the_tutorial_runs_and_prints_what_it_shows(panel, home, tmp_path, monkeypatch):
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    monkeypatch.setenv("MOOT_CONFIG", str(seat_the_panel(panel)))
    monkeypatch.chdir(tmp_path)
    runs = []
    for commands, sample in STEPS:
        printed = ""
        for line in COMMAND.findall(commands.replace("\\\n", " ")):
            printed += run_line(with_ids(line, runs))
            if moved := re.search(r"&& cd (\w+)$", line):
                monkeypatch.chdir(moved[1])
        assert shows(printed, sample), printed
        if "moot deliberate" in commands:
            runs += re.findall(r"^Run: (\S+)", printed, re.MULTILINE)

    assert len(Project(tmp_path / "shop").git("log", "--oneline", "main").splitlines()) == 4
    follow_up = next(seen for seen in panel.calls("turn") if "We now have" in seen.prompt)
    assert "We have one database" in follow_up.prompt
    found = here("search", "--file", "worker.py").stdout
    assert "0002-take-jobs-from-a-queue.md" in found
    assert "Record: docs/decisions/0001" not in found

"""The tutorial's commands run as typed, and print what the page shows."""

import json
import re
import shlex
import subprocess

from support.doors import here
from support.panel import SUMMARY, Say, vote
from support.places import ROOT
from support.project import Project
from support.reviews import checks, finding, finds

PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
STEPS = re.findall(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", PAGE, re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r".*<<'END'\n(?:.*\n)*?END|.+")

POLL = vote(
    "Poll the table",
    rationale="PostgreSQL can bear 10 jobs a second, and a broker is one more thing to run.",
    conditions=[{"text": "Index jobs on (state, id).", "blocking": False}],
)
QUEUE = vote("Use a message queue", rationale="Two workers that poll could take the same job.")
LOCK = vote("Lock each row as it is taken", rationale="It answers the earlier dissent.")
SHARED = finds(
    finding(
        'A shared lock lets two workers take one job [worker.py:2 "FOR SHARE"].',
        severity="high",
        fix="Use FOR UPDATE SKIP LOCKED.",
    ),
    option="reject",
)
FIXED = checks(False, 'It is mended [worker.py:2 "FOR UPDATE SKIP LOCKED"].', fixed=True)


def summary(title, why, advice):
    said = {"title": title, "consensus": why, "final_recommendation": advice}
    return Say(json.dumps({**SUMMARY, "key_agreements": [], **said}))


def seat_the_panel(panel):
    panel.script(
        ada=[POLL, POLL, LOCK, SHARED, FIXED],
        bo=[POLL, POLL, LOCK, SHARED, FIXED],
        cy=[QUEUE, QUEUE, LOCK, SHARED, FIXED],
    )
    panel.script(
        "summary",
        ada=[
            summary("Poll the jobs table", "The load is too small for a broker.", "Keep polling."),
            summary("Lock each job's row", "A row lock keeps workers apart.", "Add the lock."),
            summary("Mend the lock", "The lock is too weak.", "Mend the lock."),
            summary("Approve the lock", "The lock is right.", "Commit it."),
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


def test_the_tutorial_runs_and_prints_what_it_shows(panel, home, tmp_path, monkeypatch):
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    monkeypatch.setenv("MOOT_CONFIG", str(seat_the_panel(panel)))
    monkeypatch.chdir(tmp_path)
    first_run = None
    for commands, sample in STEPS:
        printed = ""
        for line in COMMAND.findall(commands.replace("\\\n", " ")):
            printed += run_line(line.replace(" ID", f" {first_run[1]}") if first_run else line)
            if moved := re.search(r"&& cd (\w+)$", line):
                monkeypatch.chdir(moved[1])
        assert shows(printed, sample), printed
        first_run = first_run or re.search(r"^Run: (\S+)", printed, re.MULTILINE)

    assert len(Project(tmp_path / "shop").git("log", "--oneline").splitlines()) == 3
    follow_up = next(seen for seen in panel.calls("turn") if "four workers" in seen.prompt)
    assert "We have one database" in follow_up.prompt

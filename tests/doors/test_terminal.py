"""Help, completion and progress, as a person at a terminal meets them."""

import os
import re
import shlex
import subprocess

import pytest
from typer.main import get_command

from moot.service.cli.help import EXAMPLES
from moot.service.cli.main import app
from support.doors import MOOT, QUESTION, here
from support.panel import cast, vote
from support.starts import moot_command

COMMANDS = get_command(app).commands
WIDE = {"COLUMNS": "200"}


def test_the_everyday_commands_come_first_and_each_has_an_example_that_parses():
    listed = here("--help", env=WIDE).stdout
    everyday = listed.partition("Every day")[2].partition("Setting up")[0]
    names = [name for name in COMMANDS if re.search(rf"^\W+{name}  ", everyday, re.MULTILINE)]
    assert names[:2] == ["deliberate", "review"] and set(names) <= EXAMPLES.keys()
    for name, example in EXAMPLES.items():
        assert example in here(name, "--help", env=WIDE).stdout
        COMMANDS[name].make_context(name, shlex.split(example)[2:])


def test_no_help_shows_a_python_type():
    for words in ([], *([name] for name in COMMANDS)):
        assert not re.findall(r"<(?:bool|str|int|float|path|list)", here(*words, "--help").stdout)


def test_a_shell_can_complete_a_command():
    asked = {"_MOOT_COMPLETE": "complete_bash", "COMP_WORDS": "moot deli", "COMP_CWORD": "1"}
    done = subprocess.run([MOOT], env=os.environ | asked, capture_output=True, text=True)
    assert done.stdout.split() == ["deliberate"]


def test_a_terminal_gets_one_table_of_seats_and_a_pipe_gets_lines(panel):
    pty = pytest.importorskip("pty")
    panel.script(ada=vote("[red]Queue"), bo=cast(abstain=True), cy=vote("Poll", delay=1.5))
    arguments = ["deliberate", QUESTION, "--rounds", "1", "--config", str(panel.config())]
    assert "Round 1: bo abstains\n" in here(*arguments).stderr

    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": "1"}
    command = [*moot_command(), *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=env) as process:
        os.close(theirs)
        drawn = b""
        while b"\x1b[?25h" not in drawn:  # The cursor comes back when the table goes.
            drawn += os.read(ours, 65536)
    os.close(ours)
    text = re.sub(r"\x1b\[[\d;?]*\w", "", drawn.decode())
    assert process.returncode == 0 and "Round 1: ada votes" not in text
    assert re.search(r'ada +Round 1 +votes "\[red\]Queue" *\r\nbo +Round 1 +abstains', text)

"""Seats that repeat the model-written replies in tests/trials/recorded."""

import json

from .panel import Say
from .places import ROOT

RECORDED = ROOT / "tests/trials/recorded"


def script_trial(panel, name, folder):
    """Writes the lines that the seats cite into `folder`, and returns the debate's arguments."""
    recorded = json.loads((RECORDED / f"{name}.json").read_text(encoding="utf-8"))
    for kind, by_seat in recorded["replies"].items():
        panel.script(kind, **{seat: [*map(Say, by_seat[seat])] for seat in sorted(by_seat)})
    for path, lines in recorded["cited_lines"].items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        numbers = range(1, max(map(int, lines)) + 1)
        text = "".join(f"{lines.get(str(n), '')}\n" for n in numbers)
        (folder / path).write_text(text, encoding="utf-8")
    project = {"working_directory": str(folder)} if recorded["cited_lines"] else {}
    return recorded["arguments"] | project

"""moot beside any other MCP server that has a `deliberate` tool, on the same scripted models.

    python benchmarks/side_by_side.py NAME COMMAND [--plot FILE]

Configure the other server with one adapter, `lmstudio`, at http://127.0.0.1:18434. Its store must
hold 100 decisions once the debates are over. docs/comparison.md has the method.
"""

import argparse
import json
import os
import shlex
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import psutil
from common import judge, scripted_panel
from huggingface_hub.constants import HF_HUB_CACHE
from replay import majority, prompt_characters, question_of, script, whole_debates
from stdio import MOOT, resident_mb, seconds_to_tools, serving

ADAPTER = "lmstudio"
STORED = 100
STARTS = SEARCHES = 3
BALLOT = {"confidence": 0.8, "rationale": "As argued above."}
"""The recordings have neither, and some servers refuse a ballot without them."""


@dataclass
class Row:
    title: str
    samples: str
    average: object
    form: str
    ratio: float | None = None
    """moot's target, as a share of the other server's figure."""


ROWS = [
    Row("Seats' calls a debate", "made", fmean, "{:.1f}"),
    Row("Verdicts unlike the full debate's majority", "changed", fmean, "{:.1%}"),
    Row("Prompt characters a debate", "characters", fmean, "{:,.0f}", 1 / 3),
    Row("Start to tools/list", "start", median, "{:.2f} s", 1 / 4),
    Row("The server's own time a round", "round", median, "{:,.0f} ms", 1 / 2),
    Row("Resident memory", "resident", max, "{:,.0f} MB", 1 / 2),
    Row(f"Search of {STORED} decisions", "search", median, "{:,.1f} ms", 1 / 100),
    Row("Model calls a debate, of every kind", "requests", fmean, "{:.1f}"),
    Row("The server's own time before the first model call", "lead", median, "{:,.0f} ms"),
    Row("The server's own time a debate", "debate", median, "{:,.0f} ms"),
]


class Contestant:
    def __init__(self, name, command, folder):
        self.name, self.command = name, command
        self.samples = defaultdict(list)
        self.project = folder / "project"
        self.project.mkdir(parents=True)
        # No key, login or coding CLI is within reach, and nobody waits for the model hub.
        env = {"HOME": folder, "PATH": self.project, "HF_HUB_CACHE": HF_HUB_CACHE}
        self._options = {"cwd": folder, "env": {**env, "HF_HUB_OFFLINE": "1"}}

    def time_start(self, log):
        self.samples["start"].append(seconds_to_tools(self.command, stderr=log, **self._options))

    def start(self, stack, log):
        server, self._request = stack.enter_context(
            serving(self.command, stderr=log, **self._options)
        )
        self.process = psutil.Process(server.pid)

    def call(self, tool, **arguments):
        """The tool's result, and the milliseconds that it took."""
        began = time.perf_counter()
        reply = self._request("tools/call", name=tool, arguments=arguments)
        taken = (time.perf_counter() - began) * 1000
        text = reply["content"][0]["text"]
        if reply.get("isError") or (result := json.loads(text)).get("status") == "failed":
            sys.exit(f"{self.name} failed in {tool}: {text[:500]}")
        return result, taken

    def stored(self):
        result, _ = self.call("query_decisions", query_text="Nothing like this.", threshold=1)
        return result["diagnostics"]["total_decisions"]

    def debate(self, panel, debate):
        panel.seen.clear()
        seats, rounds = script(panel, debate, **BALLOT), len(debate["rounds"])
        began = time.perf_counter()
        result, taken = self.call(
            "deliberate",
            question=question_of(debate),
            participants=[{"cli": ADAPTER, "model": seat} for seat in seats],
            mode="conference",
            rounds=rounds,
            working_directory=str(self.project),
        )
        # The models answer at once, so the whole wait is the server's.
        lead = (panel.seen[0].at - began) * 1000
        return {
            "made": len(panel.calls("turn")) + len(panel.calls("ballot")),
            "requests": len(panel.seen),
            "changed": result["voting_result"]["winning_option"] != majority(debate["rounds"][-1]),
            "characters": prompt_characters(panel),
            "debate": taken,
            "lead": lead,
            "round": (taken - lead) / result["rounds_completed"],
        }

    def search(self, question):
        # In new words, so that no cache can have it.
        result, taken = self.call("query_decisions", query_text=f"We once asked: {question}")
        if not result["results"]:
            sys.exit(f"{self.name} did not find a question that it had decided.")
        self.samples["search"].append(taken)

    def figure(self, row):
        return row.average(self.samples[row.samples])


def in_turn(contestants):
    """Each, once the others have finished what they do in the background."""
    for contestant in contestants:
        others = [other.process for other in contestants if other is not contestant]
        deadline = time.monotonic() + 10
        while time.monotonic() < deadline and any(p.cpu_percent(0.05) for p in others):
            pass
        yield contestant


def measure(panel, contestants, count, log):
    """On the last `count` of the debates. The others only fill the stores."""
    debates = whole_debates()[::4][:STORED]
    # One start more than is counted: the first fills the disk cache and writes bytecode.
    for _ in range(STARTS + 1):
        for contestant in contestants:
            contestant.time_start(log)
    with ExitStack() as stack:
        for contestant in contestants:
            del contestant.samples["start"][0]
            contestant.start(stack, log)
            for debate in debates[contestant.stored() : -count]:
                contestant.debate(panel, debate)
        for debate in debates[-count:]:
            for contestant in in_turn(contestants):
                for name, value in contestant.debate(panel, debate).items():
                    contestant.samples[name].append(value)
        for debate in debates[:SEARCHES]:
            for contestant in in_turn(contestants):
                contestant.search(question_of(debate))
        for contestant in contestants:
            contestant.samples["resident"].append(resident_mb(contestant.process.pid))
            if (stored := contestant.stored()) != STORED:
                sys.exit(f"{contestant.name} searched {stored} decisions, not {STORED}.")


def report(ours, other):
    print(f"| On the same work | {other.name} | moot | Ratio |\n|---|---|---|---|")
    for row in ROWS:
        a, b = other.figure(row), ours.figure(row)
        ratio = "" if "%" in row.form else f"{b / a:.3f}"
        print(f"| {row.title} | {row.form.format(a)} | {row.form.format(b)} | {ratio} |")
    changed = fmean(ours.samples["changed"])
    met = [judge("Verdicts changed", f"{changed:.1%}", "at most 1%", changed <= 0.01)]
    for row in ROWS:
        if row.ratio:
            ratio = ours.figure(row) / other.figure(row)
            met.append(judge(row.title, f"{ratio:.3f}", f"{row.ratio:.3f}", ratio <= row.ratio))
    return all(met)


def plot(contestants, path):
    import matplotlib.pyplot as plt

    plt.rcParams.update({"font.size": 9, "svg.fonttype": "none"})
    figure, axes = plt.subplots(len(ROWS) // 2, 2, figsize=(9, 5), layout="constrained")
    for row, ax in zip(ROWS, axes.flat, strict=True):
        values = [contestant.figure(row) for contestant in contestants]
        bars = ax.barh([c.name for c in contestants], values, color=["#1f6feb", "#8c959f"])
        ax.bar_label(bars, [row.form.format(value) for value in values], padding=3)
        ax.set_title(row.title, loc="left", fontsize=9, fontweight="bold")
        ax.set(xlim=(0, 1.25 * max(values) or 1), xticks=[])
        ax.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name", help="What to call the other server.")
    parser.add_argument("command", help="How to start it, with absolute paths.")
    counts = {"type": int, "choices": range(1, STORED + 1), "default": STORED, "metavar": "N"}
    parser.add_argument("--debates", help="How many to measure.", **counts)
    parser.add_argument("--port", type=int, default=18434, help="Where the models listen.")
    parser.add_argument("--log", default=os.devnull, help="A file for both servers' stderr.")
    parser.add_argument("--plot", help="An SVG or PNG file to write. It needs matplotlib.")
    given = parser.parse_args()
    began, load = time.monotonic(), psutil.getloadavg()[0]
    with scripted_panel(given.port) as panel, Path(given.log).open("w") as log:
        config = panel.folder / "moot.json"
        config.write_text(json.dumps({"adapters": {ADAPTER: {"base_url": panel.url}}}))
        contestants = [
            Contestant("moot", [MOOT, "serve", "--config", str(config)], panel.folder / "moot"),
            Contestant(given.name, shlex.split(given.command), panel.folder / "other"),
        ]
        measure(panel, contestants, given.debates, log)
    met = report(*contestants)
    print(
        f"It took {time.monotonic() - began:.0f} s on {os.cpu_count()} cores. "
        f"Load: {load:.1f} before, {psutil.getloadavg()[0]:.1f} after."
    )
    if given.plot:
        plot(contestants, given.plot)
    return not met


if __name__ == "__main__":
    sys.exit(main())

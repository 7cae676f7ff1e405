"""Tries the limits of docs/reference.md through the `moot` command, under a cap on memory and time.

    python benchmarks/limits.py

Each case is at a limit or far past it. It must end as expected, with no traceback, within 2 GB of
data and 60 s on the processor.
"""

import json
import re
import resource
import subprocess
import sys
from http.client import HTTPConnection

from common import judge, scripted_panel
from stdio import MOOT, serving

from support.panel import Say, vote

SETTINGS = {
    "embedding": {"backend": "onnx"},
    "adapters": {"echo": {"command": "echo", "args": ["{prompt}"]}},
}
PAIR = ("--seat=ada", "--seat=bo")


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def cases(panel):
    """Each is its name, its exit code and its arguments."""

    def file(name, text):
        (panel.folder / name).parent.mkdir(exist_ok=True)
        (panel.folder / name).write_text(text)
        return str(panel.folder / name)

    def debate(*arguments):
        return "deliberate", "Which?", "--rounds=2", "--min-rounds=2", *arguments

    options = [f"--option={n:x<500}" for n in range(51)]
    yield "question of 100 kB", 0, ("deliberate", "word " * 20_000, *PAIR)
    yield "question past it", 2, ("deliberate", "word " * 21_000, *PAIR)
    yield (
        "context of 2 MB, 32 seats",
        0,
        debate("--context", file("c", "word " * 419_000), *PAIR * 16),
    )
    yield "endless context", 2, debate("--context=/dev/zero", *PAIR)
    yield "33 seats", 2, debate(*PAIR * 16, "--seat=ada")
    yield "50 options of 500 characters", 0, debate(*options[:50], "--seat=a@mock", "--seat=b@mock")
    yield "51 options", 2, debate(*options, *PAIR)
    yield "a billion rounds", 2, ("deliberate", "Which?", "--rounds=1000000000", *PAIR)
    yield "config of 50 MB", 2, ("doctor", "--config", file("big.yaml", "a: b\n" * 10**7))
    yield "task of 50 MB", 2, ("plan", file("task.md", "word " * 10**7), "--chain=mock-budget")
    yield (
        "replies of 7 MB, 9 MB and 50,000 ballots",
        0,
        debate(*PAIR, "--seat=long", "--seat=over", "--seat=votes"),
    )
    for n in range(300):
        file(f"project/{n}.txt", "line\n" * 2000)
    file("project/huge.txt", "line\n" * 10**7)
    project = ("--dir", str(panel.folder / "project"))
    yield "300 attachments and one of 50 MB", 2, debate(*project, "--file=*.txt", *PAIR)
    yield "100 requests, 1,000 citations", 0, debate(*project, *PAIR, "--seat=greedy")
    file("adr/0001-huge.md", "# Use X\n\n## Decision\n\n" + "word " * 10**7)
    file("adr/0002-fine.md", "# Use Y\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use Y.")
    yield "an ADR of 50 MB", 0, ("import", str(panel.folder / "adr"))
    for n in range(5001):
        file(f"adrs/{n:04}-one.md", "# Use X\n\n## Decision\n\nWe use X.")
    yield "5,001 ADRs", 2, ("import", str(panel.folder / "adrs"))
    yield "query past 100 kB", 2, ("search", "word " * 21_000)
    yield "note of 100 kB", 2, ("outcome", "any", "held", "--note", "word " * 20_000)
    plan = ("plan", file("short.md", "Move to a queue."), "--dry-run")
    yield "a billion labs", 2, (*plan, "--chain=labs")
    yield "a billion rounds of review", 2, (*plan, "--chain=reviews")
    yield "a summary of 7 MB", 0, debate(*PAIR, "--synthesizer=long")
    yield "turns of 7 MB in a quorum", 0, ("quorum", "Well?", "--seat=long", *PAIR, "--rounds=3")
    long = ("--context", file("long", "word " * 40_000))
    yield "200 kB as a CLI's argument", 0, debate(*long, *PAIR, "--seat=echo")
    yield "100 kB for the embedded model", 1, ("ask", "embedded", "word " * 20_000)


def over_mcp(panel, config):
    """The limits of a server, under the same caps."""
    with serving([MOOT, "serve", "--config", config], preexec_fn=capped) as (_, request):

        def call(tool, **arguments):
            return request("tools/call", name=tool, arguments=arguments)

        reply = call("deliberate", question="Which?", participants=["long", "ada"], rounds=1)
        size = len(reply["content"][0]["text"].encode())
        yield judge("a result with a reply of 7 MB", f"{size:,} bytes", "8,000", size <= 8000)
        run_id = reply["structuredContent"]["run_id"]
        page = len(call("read_run_file", run_id=run_id)["structuredContent"]["text"])
        yield judge("a page of its transcript", f"{page:,} characters", "16,000", page == 16_000)
        panel.config(**SETTINGS, mcp={"wait_seconds": 0})
        panel.script(slow=vote("x", delay=600))
        seats = ["slow@local"] * 2
        asked = [call("deliberate", question=f"{n}?", participants=seats) for n in range(300)]
        begun = sum(not each.get("isError") for each in asked)
        yield judge("300 runs at once", f"{begun} begun", "256", begun == 256)


def over_http(config):
    command = [MOOT, "serve", "--http", "--port=0", "--no-token", "--config", config]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=capped) as server:
        connection = HTTPConnection(re.search(r"http://([^/]+)", server.stderr.readline())[1])
        headers = {"Content-Type": "application/json", "Content-Length": str(10**10)}
        connection.request("POST", "/mcp", headers=headers)
        status = connection.getresponse().status
        server.terminate()
    return judge("a request of 10 GB over HTTP", status, 413, status == 413)


def script(panel):
    requests = [
        {"name": "search_code", "arguments": {"pattern": "(l+)+x" * 90}},
        {"name": "read_file", "arguments": {"path": "huge.txt"}},
        *({"name": "read_file", "arguments": {"path": f"{n}.txt"}} for n in range(98)),
    ]
    asked = "\n".join(f"TOOL_REQUEST: {json.dumps(request)}" for request in requests)
    cited = " ".join(f'[{n % 300}.txt:{n + 1} "line"]' for n in range(1000))
    panel.script(
        ada="x",
        bo="x",
        long=vote("x", "word " * 1_400_000),
        over=vote("x", "word " * 1_800_000),
        votes=Say(vote("x").text * 50_000),
        greedy=[*[Say(asked)] * 5, vote("x", cited)],
    )
    panel.script("summary", long=Say('{"consensus": "%s"}' % ("word " * 1_400_000)))
    (chains := panel.folder / "chains").mkdir()
    (chains / "labs.yaml").write_text("labs: 1000000000")
    (chains / "reviews.yaml").write_text("max_rounds: 1000000000")


def main():
    met = []
    with scripted_panel() as panel:
        script(panel)
        config = panel.config(**SETTINGS)
        for name, code, arguments in cases(panel):
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            command = [MOOT, "--config", config, *arguments]
            done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            panel.seen.clear()
            shown = f"exit {done.returncode}, {sum(after[:2]) - sum(before[:2]):.1f} s"
            clean = done.returncode == code and "Traceback" not in done.stderr
            if code:
                shown += f", {done.stderr.strip()[-100:]!r}"
            met.append(judge(name, shown, f"exit {code}", clean))
        met += [over_http(config), *over_mcp(panel, config)]
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"The most that any held: {peak / 1000:.0f} MB")
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())

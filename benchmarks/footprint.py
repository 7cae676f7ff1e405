"""Start-up beside a bare FastMCP server, resident memory after a debate, and installed size.

    python benchmarks/footprint.py

Run it from an environment that has moot alone, with bytecode, as `pip install .` makes.
"""

import statistics
import sys
from pathlib import Path

from common import judge, scripted_panel
from stdio import MOOT, resident_mb, seconds_to_tools, serving

from support.panel import vote

STARTS = 11
BARE = """
from fastmcp import FastMCP
server = FastMCP("bare")
@server.tool
def add(a: int, b: int) -> int:
    return a + b
server.run(show_banner=False, log_level="WARNING")
"""


def after_debates(command):
    """Two, so that the second also searches the first."""
    with serving(command) as (server, request):
        for question in ("Queue or polling?", "Should we poll, or use a queue?"):
            result = request("tools/call", name="deliberate", arguments={"question": question})
            assert result["structuredContent"]["convergence_info"]["backend"].startswith("onnx")
        return resident_mb(server.pid)


def installed_mb():
    files = (path for path in Path(sys.prefix).rglob("*") if not path.is_symlink())
    return sum(path.stat().st_size for path in files if path.is_file()) / 1e6


def main():
    with scripted_panel() as panel:
        argument = "The table is small, and the team knows how to run it. " * 60
        panel.script(ada=vote("Queue", argument), bo=vote("Poll", argument), cy=vote("Queue"))
        moot = [MOOT, "serve", "--config", str(panel.config(embedding={"backend": "onnx"}))]
        commands = (moot, [sys.executable, "-c", BARE])
        # In turn, so that both meet the same load on the machine.
        pairs = [[seconds_to_tools(command) for command in commands] for _ in range(STARTS)]
        ours, bare = (statistics.median(times) for times in zip(*pairs, strict=True))
        resident, installed = after_debates(moot), installed_mb()
    start = f"{ours:.2f} s, against {bare:.2f} s: {ours / bare:.2f} times"
    met = [
        judge("Start to tools/list", start, "1.5 times", ours <= 1.5 * bare),
        judge("Resident after debates", f"{resident:.0f} MB", "under 400 MB", resident < 400),
        judge("Installed", f"{installed:.0f} MB", "under 700 MB", installed < 700),
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())

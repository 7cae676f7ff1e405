"""200 debates at once on one `moot serve --http`, with seats that take one second.

    python benchmarks/load.py [DEBATES]

Each debate has its own question and options, three seats, two rounds and a summary, and its own
connection. The seats, the callers and the watcher of /health are processes apart from the server.
The debates are held twice. The second time, the store is locked for 10 s in their midst.
"""

import asyncio
import json
import multiprocessing
import re
import statistics
import sys
import time

import aiohttp
import psutil
from common import judge, scripted_panel

from support.locks import locked
from support.panel import SUMMARY, Say, vote
from support.web import Served, serving

MOST_SECONDS = 300
LOCK_SECONDS = 10
ARGUMENT = "A queue keeps the load off the database, and the team already runs one. " * 10
VERSION = "2026-07-28"


def seat(first):
    """Votes `first` blind, and then for the ticket's queue. It names the ticket that it saw."""

    def speak(seen):
        ticket = re.search(r"Does ticket (\d+) need", seen.prompt)[1]
        choice = "Queue" if f"On ticket {ticket}." in seen.prompt else first
        return vote(f"{choice} {ticket}", f"On ticket {ticket}. {ARGUMENT}", delay=1)

    return speak


async def call(session, url, tool, **arguments):
    """One request of the stateless protocol. A whole MCP client would cost more than the server."""
    meta = {"protocolVersion": VERSION, "clientCapabilities": {}}
    params = {"_meta": {f"io.modelcontextprotocol/{k}": v for k, v in meta.items()}}
    params |= {"name": tool, "arguments": arguments}
    headers = {
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": VERSION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": tool,
    }
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    async with session.post(f"{url}/mcp", json=body, headers=headers) as reply:
        text = await reply.text()
    return json.loads(text.rpartition("\ndata: ")[2])["result"]["structuredContent"]


async def debate(session, url, ticket):
    question, options = f"Does ticket {ticket} need a queue?", [f"Queue {ticket}", f"Poll {ticket}"]
    result = await call(session, url, "deliberate", question=question, options=options)
    while result["status"] == "running":
        result = await call(session, url, "run_status", run_id=result["run_id"])
    return result


async def debates(url, tickets):
    async with (
        asyncio.timeout(MOST_SECONDS),
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session,
    ):
        return await asyncio.gather(*(debate(session, url, ticket) for ticket in tickets))


def hold(url, tickets):
    return asyncio.run(debates(url, tickets))


def watch(url, pid, done):
    """When each wait for /health on a new connection began and ended, and the most memory held."""
    server, process, waits, memory = Served(None, url, None), psutil.Process(pid), [], 0
    while not done.wait(0.05):
        began = time.monotonic()
        assert server.ask("/health").status == 200
        waits.append((began, time.monotonic()))
        memory = max(memory, process.memory_info().rss)
    return waits, memory


def is_whole(ticket, result):
    """Both the result and the transcript are this ticket's, and hold no other's argument."""
    with open(result["transcript_path"], encoding="utf-8") as file:  # noqa: PTH123
        said = re.findall(r"On ticket (\d+)\.", file.read())
    return (
        result["status"] == "complete"
        and result["voting_result"]["final_tally"] == {f"Queue {ticket}": 3}
        and result["decision_id"] == result["run_id"]
        and said == [str(ticket)] * 6
    )


def most_at_once(ids, panel):
    from moot.decision_graph.store.journal import SqlJournal
    from moot.decision_graph.store.sqlite.store import SqliteStore

    store = SqliteStore(panel.folder / "decision_graph.db")
    spans = [(e[0].at, e[-1].at) for e in map(SqlJournal(store).read, ids)]
    store.close()
    return max(sum(begin <= moment < end for begin, end in spans) for moment, _ in spans)


def hold_locked(pool, url, tickets, panel):
    """The results, and when the lock was taken and given up. A third of the calls come first."""
    third = len(panel.seen) + 7 * len(tickets) // 3
    holding = pool.apply_async(hold, (url, tickets))
    panel.wait_for(third)
    with locked(panel.folder / "decision_graph.db"):
        began = time.monotonic()
        time.sleep(LOCK_SECONDS)
        ended = time.monotonic()
    return holding.get(), (began, ended)


def judge_health(name, waits, span):
    during = [1000 * (end - begin) for begin, end in waits if end > span[0] and begin < span[1]]
    shown = f"median {statistics.median(during):.0f} ms, slowest {max(during):.0f} ms"
    return judge(name, f"{shown} of {len(during)}", "250 ms", max(during) <= 250)


def main(count=200):
    processes, tickets = multiprocessing.get_context("spawn"), range(1, count + 1)
    later = range(count + 1, 2 * count + 1)
    with scripted_panel() as panel, processes.Pool(2) as pool, processes.Manager() as manager:
        panel.script(ada=seat("Queue"), bo=seat("Queue"), cy=seat("Poll"))
        panel.script("summary", ada=Say(json.dumps(SUMMARY), delay=1))
        with serving(panel.config(embedding={"backend": "onnx"})) as server:
            pool.apply(hold, (server.url, [0]))  # The embedder is loaded, as on a server in use.
            before, done = len(panel.seen), manager.Event()
            watching = pool.apply_async(watch, (server.url, server.process.pid, done))
            began = time.monotonic()
            results = pool.apply(hold, (server.url, tickets))
            seconds = time.monotonic() - began
            cpu = sum(psutil.Process(server.process.pid).cpu_times()[:2])
            calls = len(panel.seen) - before
            delayed, lock = hold_locked(pool, server.url, later, panel)
            done.set()
            waits, memory = watching.get()
        whole, later_calls = sum(map(is_whole, tickets, results)), len(panel.seen) - before - calls
        kept = sum(map(is_whole, later, delayed))
        at_once = most_at_once([result["run_id"] for result in results], panel)
    print(
        f"{count} debates in {seconds:.1f} s ({count / seconds:.1f} a second), {cpu:.1f} s of CPU"
    )
    met = [
        judge("Under way at once", at_once, count, at_once == count),
        judge("Whole and unmixed", whole, count, whole == count),
        judge("Model calls", calls, 7 * count, calls == 7 * count),
        judge("Memory", f"{memory / 1e6:.0f} MB", "1,000 MB", memory < 1e9),
        judge_health("/health", waits, (began, began + seconds)),
        judge_health("/health while the store is locked", waits, lock),
        judge("Whole and stored after the lock", kept, count, kept == count),
        judge("Model calls with the lock", later_calls, 7 * count, later_calls == 7 * count),
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2])))

"""What grows with the job, and whether anything leaks.

    python benchmarks/growth.py sizes    a usual debate, then ten times its seats, rounds or replies
    python benchmarks/growth.py leaks    a thousand debates in a process whose caches are full

Time is this process's on the processor, which includes the scripted panel's small share.
"""

import asyncio
import gc
import statistics
import sys
import time
import tracemalloc

import psutil
from common import judge, scripted_panel

from moot.service import Council
from support.panel import vote

USUAL = {"seats": 3, "rounds": 3, "words": 300}
WORDS = "queue latency table worker retry lock cost team index backlog alert deploy".split()  # noqa: SIM905
NO_STOPS = {"convergence_detection": {"enabled": False}}


async def debate(panel, council, seats, rounds, words):
    for seat in range(seats):
        texts = (" ".join(WORDS[(seat + n * w) % 12] for w in range(words)) for n in range(rounds))
        panel.script(
            **{f"s{seat}": [vote(str(seat % 2), f"{text} {time.time()}") for text in texts]}
        )
    who = [f"s{seat}@local" for seat in range(seats)]
    result = await council.deliberate("Which?", participants=who, rounds=rounds, use_memory=False)
    assert result.rounds_completed == rounds
    panel.seen.clear()


async def cost(panel, council, size):
    """Median processor seconds, then peak Python MB, measured apart: tracing is slow."""
    times = []
    for _ in range(3):
        began = time.process_time()
        await debate(panel, council, **size)
        times.append(time.process_time() - began)
    tracemalloc.start()
    await debate(panel, council, **size)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return statistics.median(times), peak


async def sizes(panel):
    config = panel.config(
        embedding={"backend": "onnx"}, deliberation=NO_STOPS, defaults={"max_rounds": 30}
    )
    async with Council(config) as council:
        await debate(panel, council, **USUAL)
        seconds, peak = await cost(panel, council, USUAL)
        print(f"{USUAL}: {seconds:.2f} s, {peak:.1f} MB")
        met = []
        for name, usual in USUAL.items():
            more, higher = await cost(panel, council, USUAL | {name: usual * 10})
            shown = f"{more / seconds:.1f} times the time, {higher / peak:.1f} times the memory"
            # Each seat reads every other, so ten times the seats is a hundred times the prompts.
            job = 100 if name == "seats" else 10
            grew = max(more / seconds, higher / peak)
            met.append(judge(f"Ten times the {name}", shown, f"{job} times", grew <= job * 1.2))
    return all(met)


def holdings():
    gc.collect()
    me = psutil.Process()
    return me.memory_info().rss / 1e6, me.num_fds(), len(me.children(recursive=True))


async def leaks(panel):
    program = {"command": "sh", "args": ["-c", 'cat >/dev/null; echo "$0"', vote("x").text]}
    panel.script(ada="x", bo="x")
    config = panel.config(adapters={"program": program}, embedding={"backend": "onnx"})
    async with Council(config) as council:
        for number in range(2100):
            if number == 1100:  # By now the caches are full. Some hold 1,024 questions.
                before = holdings()
            await council.deliberate(f"Plan {number}?", participants=["ada", "bo", "program"])
            panel.seen.clear()
        after = holdings()
    memory, handles, children = (now - then for now, then in zip(after, before, strict=True))
    # Each stored decision keeps 3 kB of vectors in memory, on purpose.
    met = [
        judge(
            "Resident memory", f"{before[0]:.0f} MB, then {memory:+.1f}", "under +20", memory < 20
        ),
        judge("File handles", f"{before[1]}, then {handles:+}", "at most +2 pooled", handles <= 2),
        judge("Child processes", f"{before[2]}, then {children:+}", "no more", children <= 0),
    ]
    return all(met)


if __name__ == "__main__":
    if sys.argv[1:] not in (["sizes"], ["leaks"]):
        sys.exit(__doc__)
    with scripted_panel() as scripted:
        sys.exit(not asyncio.run({"sizes": sizes, "leaks": leaks}[sys.argv[1]](scripted)))

"""Nothing that a seat starts outlives its call."""

import asyncio
import sys

import psutil
import pytest

from moot.adapters.cli.process import SUPERVISOR
from moot.models.call import CallFailed, Prompt

PROMPT = Prompt(text="Which?")
# Both descendants keep stdout open. The second leaves the session, and its parent exits.
FAMILY = """
def linger():
    open(f"{sys.argv[1]}/{os.getpid()}", "w").close()
    time.sleep(600)

if os.fork() == 0:
    linger()
if os.fork() == 0:
    os.setsid()
    os._exit(0) if os.fork() else linger()
while len(os.listdir(sys.argv[1])) < 2:
    time.sleep(0.01)
"""
MOOT = """
import asyncio, sys
from moot.adapters.cli.adapter import CliAdapter
from moot.adapters.cli.process import SUPERVISOR
from moot.models.call import Prompt
from moot.adapters.cli.process import SUPERVISOR
from moot.models.config import AdapterConfig

config = AdapterConfig(command=sys.argv[1], args=sys.argv[2:])
asyncio.run(CliAdapter("a", config, {}).complete(Prompt(text="Which?")))
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over orphans")


@pytest.fixture
def pids(tmp_path):
    (tmp_path / "pids").mkdir()
    return tmp_path / "pids"


def alive(pids):
    return [file.name for file in pids.iterdir() if psutil.pid_exists(int(file.name))]


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


async def test_a_cancel_ends_the_whole_tree(fake, pids):
    call = asyncio.create_task(fake(FAMILY + "linger()", args=[str(pids)]).complete(PROMPT))
    await until(lambda: len(alive(pids)) == 3)

    call.cancel()

    with pytest.raises(asyncio.CancelledError):
        await call
    assert alive(pids) == []


async def test_a_second_cancel_does_not_stop_the_clean_up(fake, pids):
    call = asyncio.create_task(fake(FAMILY + "linger()", args=[str(pids)]).complete(PROMPT))
    await until(lambda: len(alive(pids)) == 3)

    supervisor = next(p for p in psutil.Process().children() if SUPERVISOR in p.cmdline())

    while not call.done():
        call.cancel()
        await asyncio.sleep(0)

    await until(lambda: not alive(pids) and not supervisor.is_running())


async def test_an_answer_is_not_held_up_by_descendants(fake, pids):
    async with asyncio.timeout(30):
        answer = await fake(FAMILY + "print('Yes.')", args=[str(pids)]).complete(PROMPT)

    assert (answer.text, len(list(pids.iterdir())), alive(pids)) == ("Yes.", 2, [])


async def test_the_tree_ends_when_moot_is_killed(fake, programs, pids, tmp_path):
    fake(FAMILY + "linger()")
    moot = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-c", MOOT, programs / "script", pids, env={"TMPDIR": str(tmp_path)}
    )
    await until(lambda: len(alive(pids)) == 3)

    moot.kill()
    await moot.wait()

    await until(lambda: not alive(pids))


async def test_half_an_answer_from_a_seat_that_was_stopped_is_not_an_answer(fake):
    code = "print('I vo', flush=True); os.kill(os.getppid(), 15); time.sleep(600)"
    with pytest.raises(CallFailed, match="code 143"):
        await fake(code).complete(PROMPT)


async def test_a_reply_that_never_ends_costs_only_its_seat(fake, pids):
    endless = fake(FAMILY + "while True: print('a' * 9999)", program="endless", args=[str(pids)])
    noisy = fake("os.write(2, b'a' * 20_000_000); print('Yes.')", program="noisy")

    failure, answer = await asyncio.gather(
        endless.complete(PROMPT), noisy.complete(PROMPT), return_exceptions=True
    )

    assert isinstance(failure, CallFailed)
    assert (failure.fault.reason, "8 MB" in failure.fault.message) == ("truncated", True)
    assert (answer.text, alive(pids)) == ("Yes.", [])

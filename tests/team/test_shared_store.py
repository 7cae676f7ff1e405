"""What only a PostgreSQL store has: leases, an address and a password."""

import signal
import socket
import sys
import time
import traceback
from pathlib import Path
from subprocess import run
from types import SimpleNamespace

import pytest

from moot.decision_graph.memory import SqlMemory
from moot.decision_graph.schema.tables import FORMAT
from moot.decision_graph.store.journal import SqlJournal
from moot.models.config import DecisionGraph
from moot.models.errors import ClaimLost, ConfigError, StoreError
from moot.models.journal.events import Warned
from moot.models.seat import Seat
from moot.service import Council
from moot.service.runs.routing import lacking
from support.doors import QUESTION, deliberate, moot
from support.postgres import PASSWORD
from support.stored import child, decision, entry, output, started, store_at


@pytest.fixture
def open_store(url):
    opened = []

    def open_(at=url):
        opened.append(store_at(at))
        return opened[-1]

    yield open_
    for store in opened:
        store.close()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_claim_that_was_taken_fences_out_every_write(open_store):
    old, new = SqlJournal(store := open_store()), SqlJournal(open_store())
    old.begin("r", started("f"))
    store.presence.end()
    assert new.claim("r")
    memory = SqlMemory(store, None, DecisionGraph())
    for stale in (
        lambda: old.cancel_requested("r"),
        lambda: memory.remember(decision("d", run_id="r")),
        lambda: old.append("r", [entry(1, Warned(message="stale"))]),
    ):
        with pytest.raises(ClaimLost, match="taken over"):
            stale()
    old.release("r")
    assert new.is_live("r") and len(new.read("r")) == 1 and memory.count() == 0
    new.append("r", [entry(1, Warned(message="fresh"))])


def test_a_process_that_stalls_inside_a_write_holds_nobody_up_for_long(url, open_store):
    code = """
        import os, signal
        from moot.decision_graph.store.journal import record_entry
        store = store_at(sys.argv[1], lease_seconds=1)
        SqlJournal(store).begin("r", started("f"))
        try:
            with store.writing(), store.claims.fenced("r") as db:
                record_entry(db, "r", entry(1, Warned(message="stale")))
                print(flush=True)
                os.kill(os.getpid(), signal.SIGSTOP)
        except StoreError:
            print("refused")
    """
    journal = SqlJournal(open_store())
    with child(url, code) as process:
        process.stdout.readline()
        until(lambda: journal.claim("r"))
        journal.append("r", [fresh := entry(1, Warned(message="fresh"))])
        process.send_signal(signal.SIGCONT)
        assert output(process) == "refused"
    assert journal.read("r", after=0) == [fresh]


def test_a_killed_process_loses_its_claims_without_a_wait_for_its_lease(url, open_store):
    code = """
        SqlJournal(store_at(sys.argv[1], lease_seconds=3600)).begin("r", started("f"))
        print(flush=True)
        input()
    """
    journal = SqlJournal(open_store())
    with child(url, code) as process:
        process.stdout.readline()
        assert journal.is_live("r") and not journal.claim("r")
    until(lambda: journal.runs(1)[0].status == "interrupted")
    assert journal.claim("r")


def test_claims_outlast_a_restart_and_one_released_during_it_ends(postgres, open_store):
    journal = SqlJournal(open_store())
    for name in ("kept", "released"):
        journal.begin(name, started(name))
    postgres.stop()
    try:
        journal.release("released")
    finally:
        postgres.start()
    until(lambda: journal.is_live("kept") and not journal.is_live("released"))
    journal.append("kept", [entry(1, Warned(message="still mine"))])


def test_a_run_that_outlasts_ten_workers_leaves_the_queue(postgres, url, open_store):
    journal = SqlJournal(store := open_store())
    journal.begin("r", started("f"))
    postgres.sql("UPDATE moot.claims SET queued = true", url)
    taken = 0
    while journal.release("r") or store.queue.take("r"):
        taken += 1
    assert taken == 10 and not store.queue.has("r")
    assert journal.runs(1)[0].status == "interrupted"


def test_a_worker_on_another_machine_has_neither_its_local_models_nor_its_plans(url):
    from moot.decision_graph.store.postgres.queue import Offer

    local = SimpleNamespace(
        working_directory=None, procedure="debate", called=[Seat(label="a", adapter="ollama")]
    )
    plan = SimpleNamespace(working_directory=None, procedure="plan", called=[])
    runs = Path("/data/runs")
    offer = {"adapters": ["ollama"], "local": ["ollama"], "runs_dir": str(runs)}
    near, far = Offer(host=socket.gethostname(), **offer), Offer(host="far away", **offer)
    assert [lacking(near, brief, runs) for brief in (local, plan)] == [None, None]
    assert lacking(far, local, runs) == "the adapter ollama"
    assert lacking(far, plan, runs) == f"the folder {runs}"
    assert lacking(near, plan, runs.parent) == f"the folder {runs.parent}"
    assert lacking(Offer(folders=["/data"], **offer), plan, runs) is None


def refusal(open_store, url):
    with pytest.raises((StoreError, ConfigError)) as caught:
        SqlJournal(open_store(url)).runs(1)
    shown = "".join(traceback.format_exception(caught.value.with_traceback(None)))
    assert "s3cret" not in shown and "the:team" not in shown
    return str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (PASSWORD, f"{PASSWORD}x", "refused the user or password"),
        ("/db", "/other", "no such database"),
        (PASSWORD, f"p@{PASSWORD}", "%40"),
        ("@127.0.0.1", "", "must look like"),
        ("postgresql", "mysql", "must look like"),
        ("postgresql://", "", "must look like"),
        ("$", f"?pasword={PASSWORD}", "an option"),
        ("$", "?sslmode=require", "TLS"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(open_store, url, old, new, cause):
    assert cause in refusal(open_store, f"{url}$".replace(old, new).removesuffix("$"))


@pytest.mark.parametrize("scheme", ["postgres", "PostgreSQL", " postgresql+psycopg"])
def test_other_spellings_of_the_url_work(open_store, url, scheme):
    spelt = url.replace("postgresql", scheme).replace("Of+", "Of%2B")
    assert SqlJournal(open_store(f"{spelt}?sslmode=disable\n")).runs(1) == []


def test_a_database_that_is_not_for_this_moot_is_refused_untouched(postgres, url, open_store):
    postgres.sql("CREATE TABLE runs (theirs text)", url)
    assert SqlJournal(open_store()).runs(1) == []
    postgres.sql(f"UPDATE moot.moot_version SET version_num = '{FORMAT}x'", url)
    assert "newer moot" in refusal(open_store, url)
    postgres.sql("DROP TABLE moot.moot_version", url)
    assert "another program's" in refusal(open_store, url)
    latin = postgres.database("TEMPLATE template0 ENCODING LATIN1 LOCALE_PROVIDER libc")
    assert "UTF-8" in refusal(open_store, latin)


async def test_with_the_server_away_a_debate_is_still_held_and_says_so(panel, postgres, url):
    panel.script(ada="x", bo="x")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        away = url.replace(str(postgres.port), str(closed.getsockname()[1]))
        result = await deliberate(panel.config(decision_graph={"url": away}))
    assert result.status == "complete" and "cannot be reached" in " ".join(result.warnings)
    assert "s3cret" not in result.model_dump_json()


async def test_the_url_takes_variables_and_its_password_is_recorded_nowhere(panel, url, home):
    panel.script(ada="x", bo="x")
    config = panel.config(decision_graph={"url": "${DATABASE_URL}"})
    with pytest.raises(ConfigError, match="needs DATABASE_URL"):
        Council(config)
    (config.parent / ".env").write_text(f"DATABASE_URL={url}")
    async with Council(config) as council:
        result = await council.deliberate(QUESTION, context=f"We connect to {url}.")
        assert result.decision_id and not result.warnings
        shown = f"{await council.doctor()} {await council.transcript(result.run_id)}"
    assert "postgresql://127.0.0.1" in shown
    assert PASSWORD not in shown + panel.seen[0].prompt
    assert not list(home.rglob("*.db"))


def test_a_worker_without_postgresql_says_what_to_set():
    done = moot("worker")
    assert done.returncode == 2 and "decision_graph.url" in done.stderr


def test_sqlite_needs_no_extra_and_a_url_names_it(panel):
    panel.script(ada="x", bo="x")
    code = """if True:
        import asyncio, sys
        sys.modules.update(dbos=None, psycopg=None)
        from moot.service import Council
        async def main():
            async with Council(sys.argv[1]) as council:
                print((await council.deliberate("Which?")).status)
        asyncio.run(main())
        Council(sys.argv[2])
    """
    (team := panel.folder / "team.yaml").write_text("decision_graph: {url: 'postgresql://never'}")
    done = run([sys.executable, "-c", code, panel.config(), team], capture_output=True, text=True)
    assert done.stdout.strip() == "complete" and "moot[team]" in done.stderr

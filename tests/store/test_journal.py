import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta, timezone
from threading import Event

import pytest

from moot.decision_graph.store.journal import SqlJournal
from moot.models.call import Usage
from moot.models.errors import ClaimLost, StoreError
from moot.models.journal.events import Called, Charge, Ended, Resumed, RunRow, Warned
from support.stored import NOON, child, entry, sqlite_only, started


def statuses(journal):
    return [row.status for row in journal.runs(10)]


def run_locks(store):
    return list(store.locks().glob("*.run"))


@contextmanager
def probing(journal, run_id):
    """Yields the set of answers that two threads get from `is_live`, asking without pause."""
    answers, stop = set(), Event()

    def probe():
        while not stop.is_set():
            answers.add(journal.is_live(run_id))

    with ThreadPoolExecutor() as pool:
        probes = [pool.submit(probe) for _ in range(2)]
        try:
            yield answers
        finally:
            stop.set()
        for future in probes:
            future.result()


def test_entries_come_back_as_they_were_written(journal, other):
    entries = [
        started("f", working_directory="/not/utf8/\udce9"),
        entry(1, Called(seat="a", stage="round 1", text="'); DROP TABLE runs; -- 日本語 🙂\r\n")),
        entry(2, Ended(status="complete")),
    ]
    assert journal.begin("r", entries[0]) == "r"
    journal.append("r", entries[1:])
    assert other.read("r") == entries
    assert other.read("r", after=1) == entries[2:]
    assert other.read("unknown") == []


def test_a_batch_is_stored_whole_or_not_at_all(journal):
    journal.begin("r", started("f"))
    paid = entry(1, Called(seat="a", stage="s", usd=1))
    with pytest.raises(StoreError, match="conflicts") as caught:
        journal.append("r", [paid, entry(1, Warned(message="private"))])
    assert "private" not in str(caught.value)
    assert journal.read("r") == [started("f")]
    assert journal.charges(NOON) == []


def test_a_write_that_is_made_again_stores_and_charges_nothing_twice(journal):
    entries = [started("f"), *(entry(n, Called(seat="a", stage="s", usd=1)) for n in (1, 2))]
    for end in (2, 2, 3, 3):
        journal.append("r", entries[:end])
    assert journal.read("r") == entries and len(journal.charges(NOON)) == 2


def test_only_the_holder_of_a_claim_writes(journal, other):
    journal.append("r", [started("f")])
    assert statuses(other) == ["running"]
    with pytest.raises(ClaimLost):
        other.append("r", [entry(1, Warned(message="not its run"))])
    assert other.read("r") == [started("f")]


def test_a_repeated_request_joins_its_run_only_while_that_is_live(journal, other):
    journal.begin("first", started("f"))
    assert other.begin("second", started("f")) == "first"
    assert journal.begin("second", started("f")) == "first"
    assert other.read("second") == []
    assert not other.is_live("second")
    journal.release("first")
    assert other.begin("third", started("f")) == "third"


def test_a_run_that_could_not_begin_is_not_left_claimed(journal):
    journal.begin("r", started("f"))
    journal.release("r")
    with pytest.raises(StoreError):
        journal.begin("r", started("g"))
    assert not journal.is_live("r")


def test_status_follows_the_claim_and_the_last_ending(journal, other):
    journal.begin("r", started("f"))
    journal.append("r", [entry(1, Ended(status="partial"))])
    assert statuses(other) == ["running"]
    journal.release("r")
    assert statuses(other) == ["partial"]
    assert journal.claim("r")
    journal.append("r", [entry(2, Resumed())])
    journal.release("r")
    assert statuses(other) == ["interrupted"]


def test_runs_are_listed_newest_first(journal):
    for name, minutes in [("b", 1), ("c", 2), ("a", 0)]:
        journal.begin(name, started(name, minutes))
    assert [row.run_id for row in journal.runs(2)] == ["c", "b"]
    oldest = RunRow(run_id="a", title="Which?", started_at=NOON, status="running")
    assert journal.runs(10**30)[-1] == oldest
    assert journal.runs(-1) == []


def test_each_call_is_charged_and_an_unknown_cost_stays_unknown(journal):
    journal.begin("r", started("f"))
    usage = Usage(input_tokens=7, output_tokens=3)
    calls = [
        entry(1, Called(seat="early", stage="s", usage=Usage(input_tokens=10**30)), -1),
        entry(2, Called(seat="api", stage="s", usage=usage, usd=0.25)),
        entry(3, Called(seat="cli", stage="s", unpriced=True)),
    ]
    journal.append("r", calls)
    run = {"run_id": "r", "title": "Which?", "at": NOON}
    assert journal.charges(NOON.astimezone(timezone(timedelta(hours=9)))) == [
        Charge(**run, seat="api", input_tokens=7, output_tokens=3, usd=0.25, unpriced=False),
        Charge(**run, seat="cli", input_tokens=0, output_tokens=0, usd=None, unpriced=True),
    ]


def test_a_cancel_request_reaches_the_driver_and_ends_with_the_next_claim(journal, other):
    journal.begin("r", started("f"))
    assert not journal.cancel_requested("r")
    other.request_cancel("r")
    assert not other.claim("r")
    assert journal.cancel_requested("r")
    journal.release("r")
    assert other.claim("r")
    assert not other.cancel_requested("r")


def test_a_run_has_one_driver(journal, other):
    journal.begin("r", started("f"))
    assert not journal.claim("r")
    other.release("r")
    assert not other.claim("r")
    with ThreadPoolExecutor() as pool:
        pool.submit(journal.release, "r").result()
        assert sum(pool.map(lambda each: each.claim("r"), [journal, other] * 4)) == 1


@pytest.mark.skipif(os.name != "posix", reason="makes a symbolic link")
@sqlite_only
def test_another_name_for_the_store_shares_its_claims(journal, open_store, path):
    journal.begin("r", started("f"))
    (link := path.with_name("link.db")).symlink_to(path)
    assert not SqlJournal(open_store(link)).claim("r")


def test_probes_never_make_a_claim_fail(journal, other):
    journal.begin("r", started("f"))
    with probing(other, "r") as answers:
        for _ in range(100):
            journal.release("r")
            assert journal.claim("r")
    assert True in answers


@sqlite_only
def test_probes_never_see_each_other_as_a_driver(journal, other, store):
    journal.begin("r", started("f"))
    (left_by_a_crash,) = run_locks(store)
    journal.release("r")
    with probing(other, "r") as answers:
        for _ in range(200):
            left_by_a_crash.touch()
            assert not journal.is_live("r")
    assert answers == {False}


@pytest.mark.skipif(os.name != "posix", reason="forks")
@pytest.mark.parametrize(
    "spawn",
    [
        "subprocess.Popen(['sleep', '60'], close_fds=False).pid",
        "os.fork() or time.sleep(60) or os._exit(0)",
    ],
    ids=["exec", "fork"],
)
@sqlite_only
def test_a_killed_run_is_interrupted_at_once_though_its_child_lives(journal, path, spawn):
    code = f"""
        import os, subprocess, time
        journal.begin("r", started("f"))
        pid = {spawn}
        time.sleep(0.2)
        print(pid, flush=True)
        input()
    """
    with child(path, code) as process:
        orphan = int(process.stdout.readline())
        try:
            assert statuses(journal) == ["running"]
            assert not journal.claim("r")
            process.kill()
            process.wait()
            assert statuses(journal) == ["interrupted"]
            assert journal.claim("r")
        finally:
            os.kill(orphan, signal.SIGKILL)


@sqlite_only
def test_lock_files_do_not_pile_up(journal, store, path):
    with child(
        path, "journal.begin('killed', started('k')); print(flush=True); input()"
    ) as process:
        process.stdout.readline()
    assert len(run_locks(store)) == 1
    journal.begin("r", started("f"))
    journal.release("r")
    assert run_locks(store) == []


@pytest.mark.parametrize("run_id", ["../escaped", "a/b", "", "gate", "x" * 5000, "\0", "\udc80"])
@sqlite_only
def test_a_run_id_is_never_a_path(journal, store, path, run_id):
    assert not journal.is_live(run_id)
    assert journal.read(run_id) == []
    before = set(path.parent.rglob("*"))
    assert journal.claim(run_id)
    assert set(path.parent.rglob("*")) - before == {*run_locks(store), store.locks() / "gate"}

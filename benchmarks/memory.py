"""How well and how fast stored decisions are found.

    python benchmarks/memory.py adrs                      needs adrs.jsonl and adr_queries.jsonl
    python benchmarks/memory.py recall                    needs similar_questions.jsonl
    python benchmarks/memory.py scale [DECISIONS ...]     default: 10000 100000
    python benchmarks/memory.py scale-postgres [DECISIONS ...]     needs MOOT_TEST_POSTGRES

All use the default embedding model. Exits 1 if a target is missed.

`scale` would spend hours embedding, so there the rows are written in bulk, with random vectors.
All that is timed uses the model itself, in a process of its own.
"""

import asyncio
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import numpy as np
from common import data_rows, judge
from sqlalchemy import insert

from moot.adapters.embedders.load import load_embedder
from moot.decision_graph import graph
from moot.decision_graph.contradictions import subject_of
from moot.decision_graph.memory import SqlMemory
from moot.decision_graph.schema import tables
from moot.decision_graph.search.vectors import key_of
from moot.decision_graph.store.sqlite.store import SqliteStore
from moot.models.config import DecisionGraph, Embedding
from moot.models.decision import Decision
from moot.service import Council
from support.postgres import running

FORMS = (
    "Which {topic} should we use for {area} {part}?",
    "How do we change the {topic} of {area} {part}?",
    "Should we replace the {topic} behind {area} {part}?",
    "Is it worth sharing one {topic} across {area} {part}?",
)
TOPICS = """database, cache, message queue, test runner, email provider, search engine, file format,
login method, spreadsheet export, calendar feed, web framework, backup tool, chat channel, CDN,
issue tracker, markdown renderer, video host, photo storage, account system, analytics tool"""
AREAS = """billing, checkout, onboarding, payroll, shipping, marketing, support, inventory, mobile,
partner, admin, legal, hiring, travel, social, newsletter, tax, fraud, catalogue, warehouse, sales,
research, training, security, design, finance, retail, events, media, loyalty"""
PARTS = """reports, pages, jobs, alerts, forms, imports, dashboards, comments, uploads, invoices,
contacts, documents, tickets, profiles, archives, reminders, surveys, logs, groups, links, filters,
exports, audits, drafts, receipts, schedules, badges, labels, notes, maps, feeds, tokens, quotas,
refunds, ratings, threads, folders, widgets, themes, plans"""
CHOICES = ("Atlas", "Borealis", "Cobalt", "Dynamo", "Ember")
REASONS = ("costs less", "is easier to run", "is known to the team", "scales further")


def decision(name, question, rng):
    choice = rng.choice(CHOICES)
    return Decision(
        id=name,
        run_id=None,
        question=question,
        timestamp=datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=rng.randrange(3_000_000)),
        headline=choice,
        outcome="unanimous",
        winning_option=choice,
        consensus=f"The panel chose {choice} because it {' and '.join(rng.sample(REASONS, 2))}.",
        participants=["a", "b", "c"],
        rounds=1,
        status="complete",
    )


def generated(count, seed):
    rng = random.Random(seed)
    lists = [[word.strip() for word in text.split(",")] for text in (TOPICS, AREAS, PARTS)]
    for number in range(count):
        topic, area, part = map(rng.choice, lists)
        question = rng.choice(FORMS).format(topic=topic, area=area, part=part)
        yield decision(f"{seed}-{number}", question, rng)


def filled(folder, decisions, embedder):
    memory = SqlMemory(
        SqliteStore(Path(folder, "decision_graph.db")), lambda: embedder, DecisionGraph()
    )
    with memory.store.writing() as db:
        for each in decisions:
            graph.put(db, each)
    memory.search("warm", 1)
    return memory


def model():
    embedder = load_embedder(Embedding())
    if embedder.notice:
        sys.exit(embedder.notice)
    return embedder


def adrs():
    """Through the Council, with the default config. The constants were chosen on the even rows."""
    records, queries = data_rows("adrs.jsonl"), data_rows("adr_queries.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(home_at(folder))
        Path(folder, "records").mkdir()
        for row in records:
            Path(folder, "records", f"{row['id']}.md").write_text(row["markdown"], "utf-8")
        answers = asyncio.run(ask_each(Path(folder, "records"), queries))
    rows = list(zip(queries, answers, strict=True))
    halves = {"tuning half": rows[::2], "other half": rows[1::2], "all": rows}
    met = [judge_queries(name, half) for name, half in halves.items()]
    return met[-1]


def home_at(folder, config="{}"):
    Path(folder, "config.yaml").write_text(config)
    return {"MOOT_HOME": folder, "MOOT_CONFIG": f"{folder}/config.yaml"}


async def ask_each(folder, queries):
    """The records that each query's search returns, and those that a panel would be shown."""
    async with Council() as council:
        print((await council.import_decisions(folder))["added"], "records")
        memory = council._parts.memory

        def names(ids):
            return [Path(memory.get(each).source_path).stem for each in ids]

        answers = []
        for row in queries:
            found = (await council.search(row["search"]))["results"]
            shown = memory.advise(row["question"], stand_in=False).precedents
            answers.append((names(r["id"] for r in found), names(p.id for p in shown)))
        return answers


def judge_queries(name, rows):
    def figure(label, hits, target, meets):
        share = statistics.mean(hits)
        shown = f"{sum(hits)} of {len(hits)}, {share:.0%}"
        return judge(f"{name}, {label}", shown, target, meets(share))

    searched = [row["adr"] in found for row, (found, _) in rows if row["adr"]]
    advised = [row["adr"] in shown for row, (_, shown) in rows if row["adr"]]
    noise = [bool(got) for row, both in rows if not row["adr"] for got in both]
    met = [
        figure("search returns it", searched, "85%", lambda share: share >= 0.85),
        figure("a panel is shown it", advised, "80%", lambda share: share >= 0.8),
        figure("no record, but an answer", noise, "15% at most", lambda share: share <= 0.15),
    ]
    return all(met)


def recall():
    rows = data_rows("similar_questions.jsonl")
    rng = random.Random(0)
    decisions = [*generated(2000, "other"), *(decision(r["id"], r["title"], rng) for r in rows)]
    rng.shuffle(decisions)
    with tempfile.TemporaryDirectory() as folder:
        memory = filled(folder, decisions, model())
        found = [(r["id"], memory.search(text, 5)) for r in rows for text in r["paraphrases"]]
        memory.store.close()

    def share(test):
        return statistics.mean(bool(test(right, matches)) for right, matches in found)

    first = share(lambda right, matches: matches[0].decision.id == right)
    five = share(lambda right, matches: right in [m.decision.id for m in matches])
    over = share(lambda right, ms: any(m.decision.id == right and m.score >= 0.6 for m in ms))
    noise = share(lambda _, ms: any(m.decision.id[:5] == "other" and m.score >= 0.6 for m in ms))
    print(f"{len(found)} paraphrases, {len(decisions)} decisions")
    print(f"scoring 0.6 or more: the right one {over:.1%}, any generated one {noise:.1%}")
    met = judge("first", f"{first:.1%}", "96%", first >= 0.96)
    return judge("in the top five", f"{five:.1%}", "99%", five >= 0.99) and met


VECTORS = 5
"""For each decision at scale: its question and four passages, as a debate of three seats has."""


async def fill(count):
    embedder, rng = model(), np.random.default_rng(0)
    width = embedder.embed(["moot"]).size
    stream, last = enumerate(generated(count, "stored"), 1), {}
    async with Council() as council:
        with council._parts.memory.store.writing() as db:
            while batch := list(islice(stream, 2000)):
                db.execute(insert(tables.decisions), [row_of(each) for _, each in batch])
                edges = []
                for number, each in batch:
                    graph.index_words(db, number, each)
                    rival, last[each.question] = last.get(each.question), each
                    if rival and rival.winning_option != each.winning_option:
                        edges.append({"source": each.id, "target": rival.id})
                vectors = [{"number": n, "vector": rng.bytes(VECTORS * width)} for n, _ in batch]
                db.execute(insert(tables.vectors).values(embedder=key_of(embedder)), vectors)
                if edges:
                    db.execute(insert(tables.edges).values(kind="contradicts", score=1), edges)
            if db.dialect.name == "postgresql":
                db.exec_driver_sql("ANALYZE")


def row_of(each):
    return {
        "id": each.id,
        "question": each.question,
        "stand_in": False,
        "body": each.model_dump(mode="json"),
        "at": each.timestamp,
        "subject": subject_of(each.question),
        "choice": each.winning_option,
    }


async def timed(work):
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def measure():
    async with Council() as council:
        opening = await timed(council.runs())
        cold = await timed(council.search("Which cache for invoices?"))
        marks = [time.process_time()]
        searches = [await timed(council.search(each.question)) for each in generated(60, "query")]
        marks.append(time.process_time())
        memory = council._parts.memory

        def store(each):
            memory.remember(each)
            memory.link_similar(each.id)

        stores = [await timed(asyncio.to_thread(store, each)) for each in generated(20, "more")]
        marks.append(time.process_time())
        async with Council() as elsewhere:
            theirs = decision("theirs", "Do we sponsor the regatta?", random.Random(0))
            elsewhere._parts.memory.remember(theirs)
        seen = (await council.search("Do we sponsor the regatta?"))["results"][0]["id"] == "theirs"
        contradictions = await timed(council.search(find_contradictions=True))
        patterns = await timed(council.search(operation="analyze_patterns"))
        total = (await council.search(find_contradictions=True))["total"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    search, one_more = (statistics.median(samples) * 1000 for samples in (searches, stores))
    print(f"opening the store {opening * 1000:.0f} ms, first search {cold:.1f} s")
    cpu = np.diff(marks) * 1000 / [len(searches), len(stores)]
    print(f"mean processor time: a search {cpu[0]:.1f} ms, one more {cpu[1]:.1f} ms")
    slowest = max(contradictions, patterns)
    both = f"{contradictions:.2f} s for {total:,}, {patterns:.1f} s"
    met = [
        judge("median search", f"{search:.1f} ms", "under 100", search < 100),
        judge("storing and linking one more", f"{one_more:.1f} ms", "under 100", one_more < 100),
        judge("contradictions, patterns", both, "under 30", slowest < 30),
        judge("peak resident", f"{peak:.0f} MB", "under 1000", peak < 1000),
        judge("another writer's is found at once", seen, True, seen),
    ]
    return all(met)


def scale(count, url=None):
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | home_at(folder, f"decision_graph: {{url: '{url}'}}" if url else "{}")
        subprocess.run([sys.executable, __file__, "fill", str(count)], env=env, check=True)
        print(f"{count:,} decisions in {'PostgreSQL' if url else 'SQLite'}", flush=True)
        return subprocess.run([sys.executable, __file__, "measure"], env=env).returncode == 0


def scale_on_postgres(count):
    with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as postgres:
        return scale(count, postgres.database())


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["adrs"]:
            sys.exit(not adrs())
        case ["recall"]:
            sys.exit(not recall())
        case ["scale" | "scale-postgres" as kind, *counts]:
            run = scale if kind == "scale" else scale_on_postgres
            met = [run(int(count)) for count in counts or (10_000, 100_000)]
            sys.exit(not all(met))
        case ["fill", count]:
            asyncio.run(fill(int(count)))
        case ["measure"]:
            sys.exit(not asyncio.run(measure()))
        case _:
            sys.exit(__doc__)

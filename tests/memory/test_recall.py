"""Finding a decision by what it is about, in any script, and in a store that an older moot left."""

import asyncio
import sys
from importlib.util import find_spec

import pytest
from sqlalchemy import func, insert, select

from moot.decision_graph.schema import tables
from moot.decision_graph.schema.full_text import words_of
from moot.decision_graph.search import vectors
from moot.models.decision import Case
from moot.models.progress import HowFar
from moot.service import Council
from moot.service.cli.views.screen import say_progress
from support.needs import require
from support.stored import decision, sqlite_only

QUEUES = "订单系统应该使用哪个消息队列来处理高峰流量?"
MULTILINGUAL = {
    "backend": "sentence-transformers",
    "model": "paraphrase-multilingual-MiniLM-L12-v2",
}


def council_with(panel, graph, **embedding):
    return Council(panel.config(embedding=embedding, decision_graph=graph))


async def ids(council, text):
    return [row["id"] for row in (await council.search(text))["results"]]


@sqlite_only
async def test_a_decision_is_found_by_what_was_argued_deep_in_it(searcher, memory):
    argued = {
        "consensus": "The panel weighed the matter with care. " * 30,
        "cases": [Case(option="B", reasons=["Passwords must be hashed with a slow function."])],
    }
    memory.remember(decision("argued", "A or B?", **argued))
    memory.remember(decision("crux", "C or D?", crux="Whether tenants share a schema."))
    memory.remember(decision("revisit", "E or F?", revisit_if=["The Tokyo region opens."]))
    assert await ids(searcher, "hashing passwords") == ["argued"]
    assert await ids(searcher, "tenant schemas") == ["crux"]
    assert await ids(searcher, "Tokyo") == ["revisit"]


@pytest.mark.parametrize(
    ("question", "subject", "unrelated"),
    [
        (QUEUES, "订单队列", ["午饭吃什么", "我们的标志应该使用哪个颜色?"]),
        ("注文の処理にはどのキューを使うべきですか?", "注文キュー", ["昼ご飯は何ですか?"]),
        ("Какую очередь использовать для заказов?", "очередь заказов", ["Что на обед?"]),
        (
            "Quelle file de messages faut-il pour les commandes ?",
            "file des commandes",
            ["Quelle couleur faut-il pour le logo de la boutique ?"],
        ),
    ],
    ids=["Chinese", "Japanese", "Russian", "French"],
)
async def test_text_that_the_model_cannot_read_is_matched_by_its_words(
    searcher, memory, question, subject, unrelated
):
    memory.remember(decision("queue", question))
    assert await ids(searcher, subject) == ["queue"]
    for text in unrelated:
        assert await ids(searcher, text) == []


@pytest.mark.outside
@sqlite_only
async def test_a_multilingual_model_finds_meaning_across_languages(panel, graph, memory):
    require(find_spec("sentence_transformers"), "the sentence-transformers extra")
    memory.remember(decision("queue", QUEUES, winning_option="Kafka", consensus="吞吐量高。"))
    memory.remember(decision("logo", "Quelle couleur pour notre logo ?", consensus="Le bleu."))
    async with council_with(panel, graph, **MULTILINGUAL) as council:
        answer = await council.search("message queue for peaks in orders")
        require("warnings" not in answer, "the multilingual model")
        assert [row["id"] for row in answer["results"]] == ["queue"]
        assert await ids(council, "Welche Farbe hat das Firmenzeichen?") == ["logo"]
        assert await ids(council, "午饭吃什么") == []


@sqlite_only
async def test_an_id_finds_its_decision_and_near_misses_have_theirs(council, decide, repo):
    run = await decide("Which CDN?", "Fastly")
    assert await ids(council, f" {run.run_id} ") == [run.run_id]
    assert (await council.search(run.run_id, project=str(repo("other"))))["results"] == []
    missed = (await council.search("lunch"))["diagnostics"]["near_misses"]
    assert [row["id"] for row in missed] == [run.run_id]
    assert [d.id for d in (await decide("Which CDN?", "Cloudflare")).contradicts] == [run.run_id]


async def test_an_older_store_is_indexed_again_and_can_be_interrupted(
    panel, graph, memory, monkeypatch, embedder
):
    from alembic import command

    from moot.decision_graph import migrations
    from moot.decision_graph.migrations.versions import v0004_passages

    for number in range(5):
        memory.remember(decision(str(number), QUEUES if number == 0 else "Which?"))
    with memory.store.writing() as db:
        # As 0003 had it: two float vectors for a decision, and a whole clause as one word.
        db.execute(insert(tables.vectors), {"number": 1, "embedder": "old", "vector": bytes(3072)})
        words_of(db).index_words(db, 1, QUEUES)
        assert words_of(db).numbers_with(db, "队列", 9) == []
        monkeypatch.setattr(command, "upgrade", lambda *_: None)
        monkeypatch.setattr(v0004_passages.op, "execute", db.exec_driver_sql)
        v0004_passages.upgrade()
        migrations.upgrade(db)
        assert words_of(db).numbers_with(db, "队列", 9) == [1]

    def embedded():
        with memory.store.reading() as db:
            return db.scalar(select(func.count()).select_from(tables.vectors))

    async def interrupt(line):
        raise asyncio.CancelledError

    told = []

    async def tell(line):
        told.append((line.done, line.total))

    monkeypatch.setattr(vectors, "BATCH", 2)
    async with council_with(panel, graph) as council:
        with pytest.raises(asyncio.CancelledError):
            await council.search("订单队列", on_progress=interrupt)
    assert embedded() == 2
    async with council_with(panel, graph) as council:
        found = await council.search("订单队列", on_progress=tell)
    assert (found["results"][0]["id"], told, embedded()) == ("0", [(4, 5), (5, 5)], 5)


def test_a_terminal_gets_one_line_with_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    for done in (1, 2):
        say_progress(HowFar.of("Embedding", done, 2))
    assert capsys.readouterr().err.split("\r")[1:] == [
        f"[{'#' * 12:<24}] Embedding: 1 of 2",
        f"[{'#' * 24}] Embedding: 2 of 2\n",
    ]

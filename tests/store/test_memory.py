import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import func, select

from moot.adapters.embedders.load import load_embedder
from moot.decision_graph.advice import render_advice
from moot.decision_graph.memory import SqlMemory
from moot.decision_graph.schema import tables
from moot.decision_graph.search import index, terms, vectors
from moot.decision_graph.store.sqlite import driver
from moot.models.config import DecisionGraph, Embedding
from moot.models.debate.verdict import Dissent, RaisedCondition
from moot.models.decision import Advice, Match, SeatStance
from support.needs import require
from support.stored import child, decision, output, sqlite_only

DATABASE = "Which database suits the billing service?"
LOGO = "What colour should our logo be?"

SPLIT = decision(
    "split",
    outcome="majority",
    headline="PostgreSQL, with gpt@openai against",
    participants=["sonnet@claude", "critic", "gpt@openai"],
    stances=[
        SeatStance(participant="sonnet@claude", option="PostgreSQL", confidence=0.9),
        SeatStance(participant="critic", option="PostgreSQL"),
        SeatStance(participant="gpt@openai", option="SQLite"),
    ],
    conditions=[
        RaisedCondition(text="Pool connections", blocking=False, raised_by=["critic"]),
        RaisedCondition(text="Test\nbackups", blocking=True, raised_by=["sonnet@claude"]),
    ],
    dissent=[
        Dissent(participant="gpt@openai", option="SQLite", rationale="sonnet@claude overbuilds")
    ],
    working_directory="/projects/billing",
    project="/projects/billing",
)


class Words:
    """Hashed word counts: vectors that can be kept, and a record of what was embedded."""

    def __init__(self, name="words"):
        self.name = name
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        vectors = np.zeros((len(texts), 256), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.split():
                vector[zlib.crc32(f"{self.name} {word}".encode()) % 256] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def memory_of(store, embedder, **config):
    return SqlMemory(store, lambda: embedder, DecisionGraph(**config))


def found(memory, text, limit=10):
    return [match.decision.id for match in memory.search(text, limit)]


def advice_on(*decisions, budget=1000):
    return render_advice([Match(decision=each, score=1) for each in decisions], budget)


@pytest.fixture(params=["vectors", "tfidf"])
def embedder(request):
    return Words() if request.param == "vectors" else load_embedder(Embedding(backend="tfidf"))


@pytest.fixture
def memory(store, embedder):
    return memory_of(store, embedder)


def test_a_decision_comes_back_whole(memory):
    memory.remember(SPLIT)
    assert memory.get("split") == SPLIT
    assert memory.get("other") is None


def test_no_model_is_loaded_with_nothing_to_search(store):
    memory = SqlMemory(store, lambda: pytest.fail("loaded"), DecisionGraph())
    assert memory.search(DATABASE, 5) == []
    memory.remember(decision("demo", stand_in=True))
    assert memory.advise(DATABASE, stand_in=False) == Advice()


def test_search_ranks_all_decisions_and_the_latest_of_equals_first(memory):
    for name, question in [("old", DATABASE), ("logo", LOGO), ("new", DATABASE)]:
        memory.remember(decision(name, question))
    assert found(memory, DATABASE) == ["new", "old", "logo"]
    assert [match.score for match in memory.search(DATABASE, 2)] == [1, 1]
    assert found(memory, DATABASE, -1) == []


def test_a_replaced_decision_is_found_once_and_by_its_new_question(memory, open_store):
    memory.remember(decision("a", LOGO))
    memory.remember(decision("b", DATABASE))
    assert found(memory, DATABASE) == ["b", "a"]
    elsewhere = memory_of(open_store(), None)
    elsewhere.remember(decision("b", "When do we ship?"))
    assert found(memory, "When do we ship?") == ["b", "a"]
    assert memory.search(DATABASE, 1)[0].score < 0.5
    elsewhere.remember(decision("a", DATABASE))
    assert found(memory, DATABASE) == ["a", "b"]
    assert memory.count() == 2


def test_another_processs_decision_is_found_at_once(store, where):
    memory = memory_of(store, Words())
    memory.remember(decision("logo", LOGO))
    assert found(memory, DATABASE) == ["logo"]
    code = """
        from moot.decision_graph.memory import SqlMemory
        from moot.models.config import DecisionGraph
        SqlMemory(store, None, DecisionGraph()).remember(decision("theirs"))
    """
    with child(where, code, warm=True) as process:
        output(process)
    assert found(memory, DATABASE) == ["theirs", "logo"]


def test_each_embedder_embeds_a_decision_once_and_uses_only_its_own(store, monkeypatch):
    monkeypatch.setattr(vectors, "BATCH", 2)
    questions = [f"Question {n}" for n in range(5)]
    for question in questions:
        memory_of(store, None).remember(decision(question[-1], question))
    for name, embedded in [("one", questions), ("two", questions), ("one", [])]:
        embedder = Words(name)
        best = memory_of(store, embedder).search("Question 3", 1)[0]
        assert (best.decision.id, best.score) == ("3", 1)
        assert [text for text in embedder.seen if text in questions] == [*embedded, "Question 3"]
    memory_of(store, None).remember(decision("3"))
    with store.reading() as db:
        assert db.scalar(select(func.count()).select_from(tables.vectors)) == 8


@sqlite_only
def test_search_works_when_vectors_cannot_be_saved(store, open_store, monkeypatch):
    monkeypatch.setattr(driver, "BUSY_SECONDS", 0.01)
    memory = memory_of(store, Words())
    memory.remember(SPLIT)
    with open_store().writing():
        assert found(memory, DATABASE) == ["split"]


def test_a_paraphrase_is_found_by_meaning(store):
    embedder = load_embedder(Embedding())
    require(embedder.notice is None, "the embedding model")
    memory = memory_of(store, embedder)
    memory.remember(SPLIT)
    memory.remember(decision("logo", LOGO))
    assert found(memory, "Where do we keep invoices and payment records?") == ["split", "logo"]


def test_advice_keeps_to_the_threshold_and_the_limit(store, embedder):
    for name, question in [("a", DATABASE), ("b", DATABASE), ("logo", LOGO)]:
        memory_of(store, None).remember(decision(name, question))
    for limit, expected in [(3, ["b", "a"]), (1, ["b"]), (0, [])]:
        memory = memory_of(store, embedder, max_context_decisions=limit)
        advice = memory.advise(DATABASE, stand_in=False)
        assert [precedent.id for precedent in advice.precedents] == expected


def test_stand_ins_advise_only_stand_ins_and_crowd_out_nothing(memory):
    memory.remember(decision("real"))
    for name in "abc":
        memory.remember(decision(name, stand_in=True))
    assert [each.id for each in memory.advise(DATABASE, stand_in=False).precedents] == ["real"]
    assert [each.id for each in memory.advise(DATABASE, stand_in=True).precedents] == list("cba")


def test_advice_gives_the_vote_conditions_and_dissent_and_names_no_seat():
    assert advice_on(SPLIT).text.splitlines() == [
        f"Question (2026-03-01): {DATABASE}",
        "Verdict: PostgreSQL (majority, 2 of 3 seats)",
        "Rejected: SQLite",
        "Blocking condition: Test backups",
        "Condition: Pool connections",
        "Dissent: SQLite ([a seat] overbuilds)",
    ]


def test_a_plurality_is_marked_undecided():
    seats = [*SPLIT.participants, "absent"]
    changes = {"outcome": "plurality", "winning_option": None, "participants": seats}
    assert advice_on(SPLIT.model_copy(update=changes)).text.splitlines()[1] == (
        "Verdict: UNDECIDED (plurality, 2 of 4 seats); leading without a majority: PostgreSQL"
    )


def test_a_tight_budget_still_shows_that_there_was_dissent():
    long = SPLIT.model_copy(update={"question": "Why " * 500, "dissent": SPLIT.dissent * 9})
    assert "(9 dissenting votes not shown)" in advice_on(long, budget=60).text


@given(st.lists(st.text(max_size=700), max_size=5), st.integers(0, 400))
def test_advice_fits_its_budget_and_lists_exactly_what_it_shows(questions, budget):
    decisions = [decision(str(n), text) for n, text in enumerate(questions)]
    advice = advice_on(*decisions, budget=budget)
    assert len(advice.text) <= budget * 4
    shown = sum(line.startswith("Verdict: ") for line in advice.text.splitlines())
    assert [each.id for each in advice.precedents] == [each.id for each in decisions[:shown]]


def test_advice_keeps_to_its_budget_in_bytes_as_a_dry_run_prices_it():
    wordy = [decision(str(n), "数据库" * 200, winning_option="队列" * 200) for n in range(3)]
    assert 0 < len(advice_on(*wordy).text.encode()) <= 4000


def test_a_shortlist_keeps_the_best_their_scores_and_the_latest_of_equals(store, monkeypatch):
    memory = memory_of(store, load_embedder(Embedding()))
    for n in range(12):
        memory.remember(decision(f"logo{n}", f"{LOGO} Try {n}."))
    for name in ("oldest", "old", "new", "newest"):
        memory.remember(decision(name, DATABASE))
    memory.remember(decision("rare", "Should we raise max_conn?"))

    def best():
        queries = (DATABASE, "Where do we keep the billing data?", "max_conn")
        return [[(m.decision.id, m.score) for m in memory.search(q, 1)] for q in queries]

    whole = best()
    monkeypatch.setattr(index, "SHORTLIST", 3)
    assert best() == whole
    assert [hits[0][0] for hits in whole[::2]] == ["newest", "rare"]


def test_a_word_that_very_many_hold_counts_for_nothing(store, monkeypatch):
    for name in ("a", "b", "c"):
        memory_of(store, None).remember(decision(name, f"Rename the ledger of team {name * 3}?"))

    def held(common):
        monkeypatch.setattr(terms, "COMMON", common)
        with store.reading() as db:
            return terms.coverage(db, "ledger ccc", np.array([1, 2, 3])).tolist()

    assert held(3) == [0, 0, 1]
    assert held(4) == pytest.approx([0.2, 0.2, 1], abs=0.01)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.decision_graph.contradictions import disagreement, subject_of, subjects_of_rivals
from moot.models.decision import Record
from support.needs import rows
from support.stored import decision

WHICH = "Which database should we use for billing?"
EITHER = "Should billing use PostgreSQL or MongoDB?"
CACHE = "Should we enable the cache?"
WORKER = "Should the worker use a queue or poll the table?"


def clash(first, one, second, other, **fields):
    a = Record(decision=decision("a", first, winning_option=one, **fields))
    b = Record(decision=decision("b", second, winning_option=other))
    found = [bool(disagreement(*pair)) for pair in ((a, b), (b, a))]
    assert found[0] == found[1]
    return found[0] and subject_of(second) in subjects_of_rivals(a.decision)


@pytest.mark.parametrize(
    "case",
    [
        (WHICH, "PostgreSQL", WHICH, "MongoDB"),
        (WHICH, "Use Postgres", "What database is best for the billing service?", "MySQL"),
        (WHICH, "PostgreSQL with replicas", WHICH, "MongoDB, sharded by tenant"),
        (WHICH, "PostgreSQL", EITHER, "MongoDB"),
        (WHICH, "PostgreSQL", "What is the best database for billing?", "MongoDB"),
        (WHICH, "PostgreSQL", "For billing, which kind of database do we need?", "MongoDB"),
        (WHICH, "PostgreSQL", "ADR-0007: Billing database", "MongoDB"),
        ("Where should sessions live?", "Redis", "Where do we store sessions?", "Cookies"),
        (EITHER, "Managed PostgreSQL", "MongoDB or Postgres for billing?", "MongoDB Atlas"),
        (WORKER, "Use a durable queue", WORKER, "Poll the table"),
        (CACHE, "Yes", "Should the cache be enabled?", "No, not yet"),
        (CACHE, "Enable it", CACHE, "Do not enable it"),
        (CACHE, "Enable the cache", CACHE, "Disable the cache"),
        ("Which Python?", "Python 3.11", "Which Python?", "Python 3.12"),
    ],
)
def test_the_same_question_decided_differently(case):
    assert clash(*case)


@pytest.mark.parametrize(
    "case",
    [
        (WHICH, "PostgreSQL", WHICH, "Go with Postgres."),
        (WHICH, "PostgreSQL", WHICH, "PostgreSQL with replicas"),
        (WHICH, "PostgreSQL", WHICH, "Postgres, no sharding"),
        (WHICH, "PostgreSQL", WHICH, "A relational database"),
        (WHICH, "PostgreSQL", "Which database should we use for analytics?", "ClickHouse"),
        (WHICH, "PostgreSQL", "Which database should we use for billing tests?", "SQLite"),
        (WHICH, "PostgreSQL", "Which language should we use for billing?", "Rust"),
        (EITHER, "PostgreSQL", "Should billing use Kafka or RabbitMQ?", "Kafka"),
        (EITHER, "PostgreSQL", EITHER, "Drop MongoDB"),
        (EITHER, "PostgreSQL", EITHER, "Not MongoDB"),
        (CACHE, "Yes", "Should we disable the cache?", "No"),
        (CACHE, "Yes", "Should we not enable the cache?", "No"),
        (CACHE, "Yes", CACHE, "Approve, with a short TTL"),
        (CACHE, "No", CACHE, "Keep things as they are"),
        (CACHE, "Defer", CACHE, "Postpone"),
        ("Move MySQL to Postgres?", "Yes", "Move Postgres to MySQL?", "No"),
        ("Is Redis better than Memcached?", "Yes", "Is Memcached better than Redis?", "No"),
        ("Migrate off MySQL?", "Keep MySQL", "Migrate off MySQL?", "Do not migrate"),
        ("Enable it in staging?", "Yes", "Enable it in production?", "No"),
        ("Should we merge this?", "Approve", "Should we merge this?", "Reject"),
        ("Which option is best?", "Redis", "Which option is best?", "Kafka"),
        ("Is it safe to merge?", "Yes", "Is it safe to merge?", "No"),
        ("Which client for the server?", "curl", "Which server for the client?", "nginx"),
    ],
)
def test_what_is_no_contradiction(case):
    assert not clash(*case)


def test_two_entries_of_one_slate_differ_however_they_are_worded():
    case = (WHICH, "One shared cluster", WHICH, "A file per tenant")
    assert not clash(*case)
    assert clash(*case, options=["One shared cluster", "A file per tenant"])


def test_follow_ups_of_different_decisions_are_different_questions():
    assert not clash("And at scale?", "Yes", "And at scale?", "No", follows="c")


def test_real_wordings_of_one_position_never_contradict():
    same = [row for row in rows("options.jsonl") if row["same"]]
    assert [row["id"] for row in same if clash(WHICH, row["a"], WHICH, row["b"])] == []


@given(st.text(max_size=60), st.text(min_size=1, max_size=30))
def test_no_decision_contradicts_its_twin(question, choice):
    assert not clash(question, choice, question, choice)


@pytest.mark.parametrize(
    ("question", "choice", "found"),
    [
        ("3. Use Postgres for billing", "We will use Postgres", True),
        ("Use PostgreSQL as the billing database", "PostgreSQL", True),
        ("Should we use PostgreSQL for billing?", "Yes", True),
        ("Should we use PostgreSQL for billing?", "No", False),
        ("Should we use PostgreSQL for billing?", "Do not use PostgreSQL", False),
        ("Should we use PostgreSQL for billing?", "Drop PostgreSQL", False),
        ("Should we use PostgreSQL for billing?", "MongoDB instead of PostgreSQL", False),
        ("Use PostgreSQL for billing tests", "PostgreSQL", False),
        ("Use MongoDB for billing", "MongoDB", False),
    ],
)
def test_a_verdict_that_passes_over_what_was_once_affirmed(question, choice, found):
    assert clash(WHICH, "MongoDB", question, choice, options=["MongoDB", "PostgreSQL"]) == found

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.models.wording.compare import alike, canonical, conflict
from support.needs import rows


def pairs(table):
    """One pair a line, or several parted by semicolons."""
    cells = [cell for line in table.strip().splitlines() for cell in line.split(";")]
    return pytest.mark.parametrize(
        ("a", "b"), [[w.strip() for w in cell.split("|")] for cell in cells]
    )


@pairs("""
    Redis | redis. ; Redis | **Redis** ; Redis | "Redis". ; Redis | \u201cUse `Redis`.\u201d
    Redis | Go with  Redis ; Redis | We should use **Redis** ; Redis | \uff32edis\u200b
    caf\u00e9 | cafe\u0301 ; -5 | \u22125 ; <10 | < 10 ; 5 ms | 5ms ; B | (b) ; B | Option B
    C++ | Use C++. ; .NET | use .net ; Go | Go with Go ; Don't ship | Don\u2019t ship!
""")
def test_spellings_of_one_wording_are_equal(a, b):
    assert canonical(a) == canonical(b)
    assert alike(a, b)
    assert conflict(a, b) is None


def test_signs_count():
    wordings = ["C", "C++", "C#", "-5", "5", ".5", "5!", "<10", ">10", "> 100", "100", "10", ".NET"]
    wordings += ["NET", "10\u00b2", "102", "[0, 1]", "(0, 1)", "~~C~~", "*", "**", "Use", "user"]
    assert len(set(map(canonical, wordings))) == len(wordings)


@pairs("""
    Postgres | PostgreSQL ; Use Postgres | postgresql ; Incremental | Incrementally
    Add a retry | Add retries ; Approve | Approved ; Cache the results | Caching results
    Deploy on k8s | Deploy on Kubernetes ; The monorepo approach | Monorepo
    Don't migrate | Do not migrate ; Event-driven | Event driven ; A queue | Queues
    Skip the tests | Skipping tests ; Add an index | Add indexes
""")
def test_alike(a, b):
    assert alike(a, b)
    assert alike(b, a)


@pairs("""
    Java | JavaScript ; sync | async ; A over B | B over A ; HTTP | HTTPS ; Plan A | Plan
    React | Preact ; SQL | SQLite ; Approve | Approve with changes ; Vitamin A only | Vitamin only
    No, retries | No retries ; Redis and Kafka | Redis or Kafka ; Window | Windows ; Note | Not
    Cache | Cache only ; Ship | Ship? ; Plan | Plane ; Test | Tester ; \u662f | \u4e0d\u662f
    Option | Solution ; Ship it | Shipped already ; Use IT staff | Use staff
""")
def test_not_alike(a, b):
    assert not alike(a, b)
    assert not alike(b, a)


@pairs("""
    Use Redis | Do not use Redis ; Ship | Don't ship ; Retries | No retries ; Kafka | Avoid Kafka
    Deploy with tests | Deploy without tests ; Rebase | Never rebase ; Ship it | Do not release
    Safe | Unsafe ; Blocking IO | Non-blocking IO ; Agree | Disagree ; SQL | NoSQL ; sync | async
    Redis | Drop Redis ; Disable retries | Do not disable retries ; Migrate | Migrate, not now
    Redis, not Kafka | Kafka ; Redis, not Kafka | Kafka, not Redis ; Stateful | Stateless
    Merge | We shouldn't merge ; Upgrade | Downgrade ; Like it | Dislike it ; Go | No-go
    Enable retries | Disable retries ; Approve | Reject ; Yes | No ; Yes, migrate | No, migrate
    Increase the pool | Decrease the pool ; Migrate now | Migrate later ; Keep it | Remove it
    Test before merging | Test after merging ; Turn caching on | Turn caching off ; true | false
    Enable logs, disable traces | Disable logs, enable traces ; Opt in | Opt out
    Allow | Deny ; Migrate | Migrate later ; Do it | Undo it ; Python3.11 | Python 3.12
    Scale up | Scale out ; At least 5 | At most 5 ; For the plan | Against the plan
    MySQL to Postgres | Postgres to MySQL ; A over B | B over A ; Tea > coffee | Coffee > tea
    Move from MySQL to Postgres | Migrate to MySQL from PostgreSQL ; Move to Go | Move from Go
    Replace Redis with Kafka | Swap Kafka for Redis ; Rust instead of Go | Go rather than Rust
    Tests first, then docs | Docs first, then tests ; Billing calls orders | Orders calls billing
    Redis for reads, Kafka for events | Kafka for reads, Redis for events
    Speed matters more than cost | Cost matters more than speed ; Tests, docs first | Docs last
    Option A | Option B ; Plan A is best | Plan B is best ; A | 6 ; A and B | A ; S1 | S2
    Python 3.11 | Python 3.12 ; 3.1 | 3.10 ; v2 | Version 3 ; -3.8 | 3.8 ; 1/2 | 2/1 ; .5 | 5
    5 s | 5 ms ; 5s timeout | Timeout of 5 minutes ; $8 | \u20ac8 ; 5k | 5 ; <10 | >10 ; <10 | 10
    C++ | C# ; C | C++ ; .NET | NET ; Two replicas | 3 replicas ; Phase II | Phase III
    GPT-4 | GPT-5 ; IPv4 | IPv6 ; 1,000 | 1.000 ; 3 nodes, 5 disks | 5 nodes, 3 disks
    Retry 3 times, wait 5 s | Retry 3 times, wait 9 s ; x < y | x > y ; 5 Mb | 5 GB
""")
def test_conflicts(a, b):
    assert conflict(a, b)
    assert conflict(a, b) == conflict(b, a)


def test_bare_numbers_and_letters_all_conflict():
    bare = [*"ABCDIXa0168", "18", "-8", "0.8", "80", "1,800", "8.5", "8/9", "2024-01-02"]
    assert [pair for pair in combinations(bare, 2) if not conflict(*pair)] == [("A", "a")]


@pairs("""
    1,000 | 1000 ; $8 | 8 ; 8.0 | 8 ; $2.50 | 2.5 dollars ; 0.5 | 0.50 ; 5k | 5000 ; 5 s | 5 seconds
    v2 | Version 2 ; Three replicas | 3 replicas ; B | Option B: the queue ; Python 3.12 | Python
    Reject | Do not approve ; No | Do not migrate ; Do not enable retries | Disable retries
    Redis | Redis, not Kafka ; Redis | Redis instead of Kafka ; Redis and Kafka | Kafka and Redis
    Move from MySQL to Postgres | Move to Postgres from MySQL ; Yes | Approve
    Accept with small fixes | Approve after minor edits ; A message queue | Add a queue
    Gradual rollout | Roll out gradually ; Approve v2 | Approve with P1 fixes
""")
def test_left_to_the_clerk(a, b):
    assert conflict(a, b) is None


def test_real_options_give_no_false_join_and_few_vetoes():
    labelled = rows("options.jsonl")
    assert [row["id"] for row in labelled if not row["same"] and alike(row["a"], row["b"])] == []
    same = [row for row in labelled if row["same"]]
    assert sum(bool(conflict(row["a"], row["b"])) for row in same) <= len(same) / 10


VOCABULARY = "use not no the A B to from over Redis enable disable 5 -5 1.50 k $ < , . ** ' ( )"
wordings = st.lists(st.sampled_from(VOCABULARY.split()) | st.text(max_size=3), max_size=7).map(
    " ".join
)


@given(wordings, wordings)
def test_comparisons_are_symmetric_and_never_contradict(a, b):
    assert conflict(a, b) == conflict(b, a)
    assert alike(a, b) == alike(b, a)
    assert not (alike(a, b) and conflict(a, b))
    assert bool(canonical(a)) == bool(a)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.decision_graph.search.scoring import against_crowding, best

SCORES = st.lists(st.integers(0, 100).map(lambda n: n / 100), min_size=1, max_size=30)


def settled(scores, topics, words=0):
    """The scores of questions that are the same within a topic, and unrelated across topics."""
    questions = np.eye(max(topics) + 1, dtype=np.float32)[topics]
    held = np.full(len(scores), words, np.float32)
    return against_crowding(np.array(scores, np.float32), held, questions).tolist()


def crowd_and_rare(crowd, rare):
    return settled([*[crowd] * 19, rare], [*[0] * 19, 1])[-2:]


def test_a_close_call_goes_to_the_rare_question_which_keeps_its_score():
    assert crowd_and_rare(0.65, 0.62) == pytest.approx([0.6, 0.62])


def test_a_clear_lead_and_the_same_question_stand():
    assert crowd_and_rare(0.65, 0.58) == pytest.approx([0.65, 0.58])
    assert crowd_and_rare(1, 0.99) == pytest.approx([1, 0.99])


@given(SCORES, st.randoms())
def test_no_score_rises_and_none_loses_over_a_fifth_of_its_distance(scores, rng):
    after = settled(scores, [rng.choice([0, 0, 0, rng.randrange(9)]) for _ in scores])
    for old, new in zip(scores, after, strict=True):
        assert max(0, old - (1 - old) / 5) - 1e-6 <= new <= old + 1e-6
    assert max(after) == pytest.approx(scores[np.argmax(after)], abs=1e-6)


@given(SCORES)
def test_nothing_changes_within_one_topic(scores):
    assert settled(scores, [0] * len(scores)) == pytest.approx(scores, abs=1e-6)


def test_holding_every_word_still_earns_its_least_score():
    assert min(settled([*[0.05] * 19, 0.5], [*[0] * 19, 1], words=1)) == pytest.approx(0.7)


@given(SCORES, st.integers(1, 40))
def test_the_best_come_highest_first_and_equals_in_order(scores, count):
    expected = sorted(range(len(scores)), key=lambda at: -scores[at])[:count]
    assert best(np.array(scores, np.float32), count).tolist() == expected

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from moot.decision_graph.search.scoring import best

SCORES = st.lists(st.integers(0, 100).map(lambda n: n / 100), min_size=1, max_size=30)


@given(SCORES, st.integers(1, 40))
def test_the_best_come_highest_first_and_equals_in_order(scores, count):
    expected = sorted(range(len(scores)), key=lambda at: -scores[at])[:count]
    assert best(np.array(scores, np.float32), count).tolist() == expected

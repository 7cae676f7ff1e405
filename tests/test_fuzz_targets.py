"""The fuzzer runs outside CI, so this keeps its calls in step with the readers."""

import runpy

import pytest

from support.places import ROOT

SEEDS = runpy.run_path(ROOT / "scripts/fuzz_targets.py")["SEEDS"]


@pytest.mark.parametrize("target", SEEDS, ids=lambda target: target.__name__)
def test_no_seed_is_a_finding(target):
    assert [target(seed) for seed in ("", *SEEDS[target])] == [None] * (len(SEEDS[target]) + 1)

"""How far a long seeded sweep goes."""

import os


def sweep(whole):
    """A third of the seeds, or with MOOT_TEST_COLD set, as in `.ci/run`, all of them."""
    return whole if os.environ.get("MOOT_TEST_COLD") else whole // 3

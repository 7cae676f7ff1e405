"""Where the checkout is, and the labelled data that is kept outside it."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("MOOT_TEST_DATA") or ROOT.parent / "shared" / "data")

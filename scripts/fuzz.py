"""Fuzzes one of the readers of untrusted text, for a bounded time. It needs `pip install atheris`.

    python scripts/fuzz.py ballot|requests|citations|adr|cli [SECONDS]

An input that fails is saved as crash-* or timeout-* in the current folder. Make each one a test.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["moot"]):
    from fuzz_targets import SEEDS

if __name__ == "__main__":
    reader = {each.__name__: each for each in SEEDS}[sys.argv[1]]
    seconds = sys.argv[2] if len(sys.argv) > 2 else 60
    corpus = tempfile.mkdtemp(prefix="moot-fuzz-")
    for number, seed in enumerate(SEEDS[reader]):
        Path(corpus, str(number)).write_text(seed, encoding="utf-8")
    flags = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=4096"]
    atheris.Setup([sys.argv[0], corpus, *flags], lambda data: reader(data.decode(errors="ignore")))
    atheris.Fuzz()

"""Downloads the default embedding model, and fails if it does not load."""

import sys

from moot.adapters.embedders.load import load_embedder
from moot.models.config import Embedding

sys.exit(load_embedder(Embedding()).notice)

"""Wires the parts into one `Council`, and opens its doors.

The names in `__all__` are moot's Python API. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..models.api.evaluation import Evaluation
    from ..models.api.results import (
        Answer,
        Discussion,
        Estimate,
        PlanResult,
        Result,
        ReviewResult,
        Talk,
    )
    from ..models.errors import BadRequest, ConfigError, MootError, StoreError
    from .council import Council

__all__ = [
    "Answer",
    "BadRequest",
    "ConfigError",
    "Council",
    "Discussion",
    "Estimate",
    "Evaluation",
    "MootError",
    "PlanResult",
    "Result",
    "ReviewResult",
    "StoreError",
    "Talk",
]

_HOMES = {"Council": ".council", "Evaluation": "..models.api.evaluation"} | dict.fromkeys(
    ("Answer", "Discussion", "Estimate", "PlanResult", "Result", "ReviewResult", "Talk"),
    "..models.api.results",
)


def __getattr__(name: str) -> object:
    # Loaded on demand, so that `moot --help` and the MCP handshake do not wait for the engine.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "..models.errors"), __name__), name)

"""The decisions nearest to a query, and what to say when none is near enough."""

import math
from collections.abc import Sequence
from typing import Any

from ...decision_graph.memory import SqlMemory
from ...models.api.requests import QueryDecisions
from ...models.base import clip, plural
from ...models.checkout import split_checkout
from ...models.config import DecisionGraph
from ...models.decision import Match
from ...models.errors import BadRequest

NEAR_MISSES = 3


def nearest_to(
    memory: SqlMemory, request: QueryDecisions, project: str | None, limit: int
) -> list[Match]:
    if not (text := request.query_text.strip()):
        raise BadRequest("Give `query_text`: a question or topic to look for. Or give `files`.")
    return memory.search(text, limit, [project] if project else None)


def diagnostics(
    memory: SqlMemory,
    nearest: Sequence[Match],
    threshold: float,
    project: str | None,
    config: DecisionGraph,
) -> dict[str, Any]:
    total = memory.count(project)
    best = nearest[0].score if nearest else None
    suggested = math.floor(best * 20) / 20 if best and best >= 0.05 else None
    if best is not None:
        message = (
            f"None of the {plural(total, 'stored decision')} reaches the threshold of {threshold}; "
            f"the nearest scores {best:.2f}. Reword the query"
        )
        message += f", or set the threshold to {suggested}." if suggested else "."
    elif project:
        path, _ = split_checkout(project)
        message = f"No decision is stored for the project {path}. Leave `project` out."
    elif config.enabled:
        message = f"No decision is stored yet in {memory.store.name}. A debate adds one."
    else:
        message = "No decision is stored, because decision_graph.enabled is false in the config."
    return {
        "total_decisions": total,
        "best_match_score": best and round(best, 3),
        "near_misses": [
            {
                "id": m.decision.id,
                "question": clip(m.decision.question, 200),
                "score": round(m.score, 3),
            }
            for m in nearest
        ],
        "suggested_threshold": suggested,
        "message": message,
    }

"""Answers questions about stored decisions."""

import math
from collections.abc import Sequence
from typing import Any

from ..models.base import clip, plural
from ..models.decision import Match
from ..models.errors import BadRequest
from ..models.requests import MAX_QUESTION_BYTES, QueryDecisions
from .parts import Parts

_NEAR_MISSES = 3
_SUMMARY = {
    "id",
    "run_id",
    "question",
    "headline",
    "consensus",
    "winning_option",
    "outcome",
    "participants",
    "timestamp",
}


def search(parts: Parts, request: QueryDecisions) -> dict[str, Any]:
    text = request.query_text.strip()
    if not text or len(text.encode()) > MAX_QUESTION_BYTES:
        raise BadRequest("Give `query_text`: a question or topic to look for, of up to 100 kB.")
    nearest = parts.memory.search(text, max(request.limit, _NEAR_MISSES))
    found = [match for match in nearest if match.score >= request.threshold][: request.limit]
    answer: dict[str, Any] = {
        "type": "similar_decisions",
        "count": len(found),
        "results": [_shown(match, request.format != "summary") for match in found],
    }
    if not found:
        answer["diagnostics"] = _diagnostics(parts, nearest[:_NEAR_MISSES], request.threshold)
    if nearest and (notice := parts.embedder().notice):
        answer["warnings"] = [notice]
    return answer


def _shown(match: Match, detailed: bool) -> dict[str, Any]:
    fields = match.decision.model_dump(mode="json", include=None if detailed else _SUMMARY)
    return fields | {"score": round(match.score, 3)}


def _diagnostics(parts: Parts, nearest: Sequence[Match], threshold: float) -> dict[str, Any]:
    total = parts.memory.count()
    best = nearest[0].score if nearest else None
    suggested = math.floor(best * 20) / 20 if best and best >= 0.05 else None
    if best is not None:
        message = (
            f"None of the {plural(total, 'stored decision')} reaches the threshold of {threshold}; "
            f"the nearest scores {best:.2f}. Reword the query"
        )
        message += f", or set the threshold to {suggested}." if suggested else "."
    elif parts.settings.config.decision_graph.enabled:
        message = f"No decision is stored yet in {parts.settings.db_path}. A debate adds one."
    else:
        message = "No decision is stored, because decision_graph.enabled is false in the config."
    return {
        "total_decisions": total,
        "best_match_score": best and round(best, 3),
        "near_misses": [
            {"question": clip(m.decision.question, 200), "score": round(m.score, 3)}
            for m in nearest
        ],
        "suggested_threshold": suggested,
        "message": message,
    }

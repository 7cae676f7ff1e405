"""The schema of `discuss`'s result, as ai-discuss's callers know it."""

from typing import Any

Json = dict[str, Any]


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties}


_TEXT: Json = {"type": "string"}
_TEXTS: Json = {"type": "array", "items": _TEXT}
_TEXT_OR_NULL: Json = {"type": ["string", "null"]}
_SCORE: Json = {"type": "integer", "minimum": 0, "maximum": 100}
_RANKED = _object(option=_TEXT, score=_SCORE, reasoning=_TEXT, risks=_TEXTS)
# Nothing is required at the top, since a dry run returns an estimate.
DISCUSSION = _object(
    recommendation=_TEXT,
    rankedOptions={"type": "array", "items": _RANKED | {"required": list(_RANKED["properties"])}},
    consensus=_TEXT,
    disagreements=_TEXTS,
    participantsUsed=_TEXTS,
    participantsFailed=_TEXTS,
    rounds={"type": "integer"},
    synthesizerId=_TEXT_OR_NULL,
    degraded={"type": "boolean"},
    transcriptPath=_TEXT_OR_NULL,
)

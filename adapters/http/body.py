"""Finishes a protocol's request with what the user adds to it and leaves out of it."""

from collections.abc import Collection
from typing import cast

from ...models.call import OUTPUT_LIMITS
from .wire import Body

_CAP = (*OUTPUT_LIMITS, "maxOutputTokens", "num_predict")
_EFFORT = ("reasoning_effort", "reasoning", "output_config", "thinkingConfig", "think")
# What `omit_params` may name, and the fields that each stands for in the protocols.
OMITTABLE = {
    "temperature": ("temperature",),
    "store": ("store",),
    "reasoning_effort": _EFFORT,
    "reasoning": _EFFORT,
    **dict.fromkeys(OUTPUT_LIMITS, _CAP),
}


def finished(fields: Body, omit_params: Collection[str], extra_body: Body) -> Body:
    omitted = {field for name in omit_params for field in OMITTABLE.get(name, ())}
    return _merge(extra_body, _prune(fields, omitted))


def _prune(body: Body, omitted: Collection[str]) -> Body:
    kept: Body = {}
    for name, value in body.items():
        if isinstance(value, dict):
            value = _prune(cast(Body, value), omitted) or None
        if value is not None and name not in omitted:
            kept[name] = value
    return kept


def _merge(extra: Body, own: Body) -> Body:
    """moot's own fields win, so that nothing in `extra_body` lifts the output cap."""
    merged = extra | own
    for name in extra.keys() & own.keys():
        if isinstance(extra[name], dict) and isinstance(own[name], dict):
            merged[name] = _merge(extra[name], own[name])
    return merged

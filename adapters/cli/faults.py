"""Reads the reason for a failure from a program's own words."""

import re

from ...models.call import Reason


def _status(codes: str) -> str:
    # Not a line number, a port or part of an id.
    return rf"(?<![\w./-])(?<!\S:)(?<!line )(?:{codes})(?![\w/-]|[.:,]\d)"


# The first match wins: an empty account is often reported with status 429.
_SIGNS: list[tuple[Reason, str, str]] = [
    (
        "credit",
        rf"{_status('402')}|credit balance|insufficient.(quota|credit|funds)|out of credits"
        r"|quota exceeded\. check your plan|daily quota|payment required",
        "Add credit, or wait for the quota to renew.",
    ),
    (
        "rate_limit",
        rf"{_status('429')}|rate.?limit|too many requests|resource.exhausted|quota exceeded"
        r"|usage limit|hit your \w* ?limit",
        "Try again later.",
    ),
    (
        "auth",
        rf"{_status('401|403')}|not logged in|unauthori[sz]ed|authenticat(e|ion)\b|auth method"
        r"|api.key.(not valid|invalid)|(invalid|incorrect|missing) api.key",
        "Log in to the CLI, or name its key in the adapter's `pass_env`.",
    ),
    (
        "too_long",
        r"(prompt|input) is too long|context.(window|length)|exceeds the maximum (number|length)",
        "Send less context, or choose a model with a larger window.",
    ),
    ("truncated", r"output token maximum|max_output_tokens", "Ask for a shorter answer."),
    (
        "not_found",
        rf"{_status('404')}|(invalid|unknown) model|model.{{0,60}}(not found|does not exist)",
        "Check the seat's `model`.",
    ),
    (
        "unavailable",
        rf"{_status('50[0234]|529')}|overloaded|high demand|fetch failed|unable to connect"
        r"|connection.?(failed|refused|error)",
        "Check the network, or try again later.",
    ),
]


def diagnose(said: str) -> Reason | None:
    return next((reason for reason, sign, _ in _SIGNS if re.search(sign, said, re.I)), None)


def advice(reason: Reason) -> str:
    return next((fix for known, _, fix in _SIGNS if known == reason), "")

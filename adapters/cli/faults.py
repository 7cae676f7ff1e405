"""Says why a program gave no answer, from its own words."""

import re

from ...models.base import clip, one_line
from ...models.call import Reason

SHOWN_CHARS = 500


def _status(codes: str) -> str:
    # Not a line number, a port, a duration or part of an id.
    return rf"(?<![\w./-])(?<![\w.]:)(?<!line )(?:{codes})(?![\w/-]|[.:,]\d| ?(ms|tokens|bytes))"


# The first match wins: an empty account is often reported with status 429.
_SIGNS: dict[Reason, tuple[str, str]] = {
    "credit": (
        rf"{_status('402')}|credit balance|insufficient.(quota|credit|funds)|out of credits"
        r"|quota exceeded\. check your plan|daily quota|payment required",
        "Add credit, or wait for the quota to renew.",
    ),
    "rate_limit": (
        rf"{_status('429')}|rate.?limit|too many requests|resource.exhausted|quota exceeded"
        r"|usage limit|hit your \w* ?limit",
        "Try again later.",
    ),
    "auth": (
        rf"{_status('401|403')}|not logged in|unauthori[sz]ed|failed to authenticate|auth method"
        r"|authentication.(failed|required|error)|must specify the \w+_api_key"
        r"|api.key.(not valid|invalid)|(invalid|incorrect|missing) api.key",
        "Log in to the CLI, or name its key in the adapter's `pass_env`.",
    ),
    "too_long": (
        r"(prompt|input) is too long|context.length.exceeded|exceeds the (maximum|context)"
        r"|(maximum|model's) context (length|window)",
        "Send less context, or choose a model with a larger window.",
    ),
    "truncated": (r"output token maximum|max_output_tokens", "Ask for a shorter answer."),
    "not_found": (
        rf"{_status('404')}|(invalid|unknown) model|model.{{0,60}}(not ?found|does not exist)",
        "Check the seat's `model`.",
    ),
    "unavailable": (
        rf"{_status('50[0234]|529')}|overloaded|high demand|fetch failed|unable to connect"
        r"|connection.?(failed|refused|error)",
        "Check the network, or try again later.",
    ),
    "empty": (r"empty response", "Try again."),
}
_STACK_FRAME = re.compile(r"\s+at .*:\d+\)?( \{)?")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def plain(text: str) -> str:
    """Without colours and cursor moves."""
    return _TERMINAL_CODE.sub("", text)


def diagnose(said: str, prompt: str) -> tuple[Reason | None, str]:
    """The reason, if the words give one, and the part worth showing, with the fix."""
    # A program may echo the prompt, and a question about rate limits is not a rate limit.
    echoed = {line.strip() for line in prompt.splitlines()}
    lines = [
        line
        for line in plain(said).splitlines()
        if line.strip() not in echoed and not _STACK_FRAME.fullmatch(line)
    ]
    for reason, (sign, fix) in _SIGNS.items():
        for number, line in enumerate(lines):
            if re.search(sign, line, re.IGNORECASE):
                shown = clip(one_line(" ".join(lines[number:])), SHOWN_CHARS)
                return reason, f"{shown.rstrip('.')}. {fix}"
    # Programs end with what stopped them.
    shown = one_line(" ".join(lines))
    return None, shown if len(shown) <= SHOWN_CHARS else "…" + shown[-SHOWN_CHARS:]

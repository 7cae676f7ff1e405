"""Reads an error reply: its true reason, and whether and when to ask again."""

import json
import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from http.client import responses as phrases

from ...models.call import Reason
from ..document import Document
from .pool import Response

_STATUSES: dict[int, Reason] = {
    401: "auth",
    402: "credit",
    403: "auth",
    404: "not_found",
    408: "timeout",
    413: "too_long",
    429: "rate_limit",
    504: "timeout",
    524: "timeout",
}
# A gateway that gave up waiting (504, 524) is not among them: the model may have run on.
_PASSING = (408, 409, 429, 500, 502, 503, 529)
_NAMED_STATUSES = {
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
    "server_error": 500,
    "api_error": 500,
    "overloaded_error": 529,
    "server_is_overloaded": 503,
}


def _any(*signs: str) -> re.Pattern[str]:
    return re.compile("|".join(signs), re.IGNORECASE)


# Statuses that providers use for more than one cause, and the words that tell those apart.
_SIGNS: list[tuple[Reason, tuple[int, ...], re.Pattern[str]]] = [
    (
        "credit",
        (400, 403, 429),
        _any(
            r"insufficient[_ ](quota|balance|credits)",
            r"credit[_ ]balance",
            r"credits are depleted",
            r"spend(ing)?[_ ]limit",
            r"usage_limit_exceeded",
            r"specified (workspace )?API usage limits",
        ),
    ),
    # Groq's answer to a request that is larger than a minute's allowance.
    ("rate_limit", (413,), _any(r"rate_limit_exceeded")),
    (
        "auth",
        (400,),
        _any(r"API_KEY_INVALID", r"API key (not valid|expired)", r"Incorrect API key"),
    ),
    (
        "too_long",
        (400, 422, 500),
        _any(
            r"context[_ ](length|window|size|limit)",
            r"(prompt|input) is too long",
            r"input token count",
            r"maximum prompt length",
        ),
    ),
    (
        "refused",
        (400, 403),
        _any(r"content[_ ]filter", r"(content|bio)_policy", r"invalid_prompt", r"flagged"),
    ),
    (
        "not_found",
        (400, 422),
        _any(
            r"model[_ ](not[_ ](found|exist)|decommissioned)",
            r"(invalid|unknown|not a valid)[_ ]model\b",
        ),
    ),
]
ABOUT_ROOM = _any(r"max.{0,12}tokens", r"num_predict")
_DAILY_QUOTA = re.compile(r'"quotaId": "[^"]*(PerDay|Daily)')


@dataclass(frozen=True)
class Rejection:
    reason: Reason
    status: int
    """For an error inside a success, the status that it stands for."""
    label: str
    """The status, and the error's own code where it came inside a success."""
    words: str
    passing: bool
    """Whether it may pass, and cannot have been billed."""
    lasting: bool
    wait: float | None
    """The seconds that the provider asked for."""


def rejection(response: Response, data: Document) -> Rejection | None:
    """None when the reply reports no error."""
    data = data.first or data  # Google wraps some errors in a list
    error = data["error"] or data["choices"].first["error"]
    status, label = response.status, f"HTTP {response.status}"
    accepted = 200 <= status < 300
    if accepted:
        if not error:
            return None
        status = _inner_status(error)
        label += f" with error {error['code'].value or status}"

    whole = json.dumps(error.value) if error else response.body.decode(errors="replace")
    reason = _reason(status, whole)
    wait = _wait(response, error)
    if status == 402 and wait is not None:
        reason, status = "rate_limit", 429  # the credit is only held by calls in flight
    lasting = status == 429 and bool(_DAILY_QUOTA.search(whole))
    # After a success status the model may have begun. These say that it was turned away.
    passing = (
        status in ((429, 503, 529) if accepted else _PASSING)
        and reason not in ("credit", "too_long")
        and not lasting
        and response.headers.get("x-should-retry") != "false"
    )
    words = _words(error or data) or whole.strip() or phrases.get(status, "")
    return Rejection(reason, status, label, words, passing, lasting, wait)


def _inner_status(error: Document) -> int:
    code = str(error["code"].value or error["type"].value)
    return int(code) if re.fullmatch(r"[45]\d\d", code) else _NAMED_STATUSES.get(code, 400)


def _reason(status: int, whole: str) -> Reason:
    for reason, statuses, signs in _SIGNS:
        if status in statuses and signs.search(whole):
            return reason
    return _STATUSES.get(status, "unavailable" if status >= 500 else "error")


def _words(error: Document) -> str:
    message = error.text or error["message"].text or error["detail"].text
    # A gateway's own message is often only "Provider returned error".
    upstream = error["metadata"]["raw"].text
    return f"{message} ({upstream})" if upstream else message


def _wait(response: Response, error: Document) -> float | None:
    after = response.headers.get("retry-after", "")
    delays = (detail["retryDelay"].text.removesuffix("s") for detail in error["details"])
    millis = response.headers.get("retry-after-ms", "")
    for text, unit in ((millis, 0.001), (after, 1), *((delay, 1) for delay in delays)):
        if re.fullmatch(r"\d+(\.\d+)?", text):
            return float(text) * unit
    try:
        return max(mktime_tz(date) - time.time(), 0) if (date := parsedate_tz(after)) else None
    except (ValueError, OverflowError):
        return None

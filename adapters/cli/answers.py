"""Decides whether what a program printed is an answer. Its exit code alone does not say."""

import re

from ...models.base import storable
from ...models.call import CallFailed, Completion
from ...models.secrets import Redactor
from . import faults
from .dialect import CliReply, objects, restored
from .process import Exit

CANNOT_RUN = (126, 127)
"""The exit codes by which shells, and the supervisor, say that a program could not be started."""

_LOGIN_LINE = re.compile(r"^Loaded cached credentials\.\s*", re.MULTILINE)
_NOTICE = re.compile(
    r"please (update|upgrade|run|log ?in|sign in)|new version|no longer supported|not logged in"
    r"|^(error|usage):",
    re.IGNORECASE | re.MULTILINE,
)
_NOTICE_CHARS = 300
_REPORT_KEYS = ("type", "session_id", "stats", "error")


def in_place_of_json(done: Exit) -> CliReply | None:
    """The answer of a CLI that was asked for JSON and printed plain text, as gemini may."""
    text = _LOGIN_LINE.sub("", faults.plain(done.stdout)).strip()
    found = objects(text)
    is_report = any(each[key] for each in found for key in _REPORT_KEYS)
    is_cut_report = text.startswith("{") and not found
    is_notice = len(text) < _NOTICE_CHARS and _NOTICE.search(text) and "VOTE" not in text
    if done.code or not text or is_report or is_cut_report or is_notice:
        return None
    return CliReply(text)


def as_text(done: Exit) -> CliReply | None:
    """The reply of a program whose output moot does not know."""
    if done.code:
        return None
    text = faults.plain(done.stdout).strip()
    if text.startswith("{") and len(found := objects(text)) == 1:
        answers = [found[0][key].value for key in ("response", "result", "answer")]
        if {answer.strip() for answer in answers if isinstance(answer, str)} == {""}:
            return CliReply()
    return CliReply(text)


def judge(
    command: str, sent: str, done: Exit, reply: CliReply | None, keys: Redactor
) -> Completion:
    stderr = _LOGIN_LINE.sub("", done.stderr)
    reply = reply or CliReply(error=stderr.strip() or done.stdout.strip())
    text = restored(storable(reply.text)).strip()
    answer = Completion(text=text, usage=reply.usage, served_by=reply.model or None)
    if text and (done.code == 0 or reply.whole) and reply.error is None:
        return answer

    sign, shown = faults.diagnose(keys.error(reply.error or stderr), sent)
    reason = reply.reason or sign or ("error" if done.code or reply.error else "empty")
    cannot_run = done.code in CANNOT_RUN
    what = f"{command} exited with code {done.code}" + ("" if done.code else " but gave no answer")
    if done.dismissed:
        what = f"{command} gave no answer"
    raise CallFailed(
        "unavailable" if cannot_run else reason,
        f"{what}: {shown}" if shown else f"{what}.",
        lasting=cannot_run,
        partial=answer if answer.text or answer.usage else None,
    )

"""Decides whether what a program printed is an answer. Its exit code alone does not say."""

from ...models.base import storable
from ...models.call import CallFailed, Completion
from ...models.secrets import Redactor
from . import faults
from .dialect import CliReply, Job, objects, restored
from .process import Exit

CANNOT_RUN = (126, 127)
"""The exit codes by which shells, and the supervisor, say that a program could not be started."""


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


def judge(command: str, job: Job, done: Exit, reply: CliReply | None, keys: Redactor) -> Completion:
    reply = reply or CliReply(error=done.stderr.strip() or done.stdout.strip())
    text = restored(storable(reply.text)).strip()
    answer = Completion(text=text, usage=reply.usage)
    if text and done.code == 0 and reply.error is None:
        return answer

    sign, shown = faults.diagnose(keys.error(reply.error or done.stderr), job.text)
    reason = reply.reason or sign or ("error" if done.code or reply.error else "empty")
    cannot_run = done.code in CANNOT_RUN
    what = f"{command} exited with code {done.code}" + ("" if done.code else " but gave no answer")
    raise CallFailed(
        "unavailable" if cannot_run else reason,
        f"{what}: {shown}" if shown else f"{what}.",
        lasting=cannot_run,
        partial=answer if answer.text or answer.usage else None,
    )

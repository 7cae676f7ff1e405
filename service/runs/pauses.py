"""What a paused run waits for, and whether an answer will do."""

from ...deliberation.procedures import procedure_of
from ...deliberation.replies.json_reply import MAX_REPLY_CHARS, Unreadable
from ...models.base import clip
from ...models.errors import BadRequest
from ...models.journal.events import Awaited
from ...models.secrets import Redactor
from ..config.settings import Settings
from ..config.user_files import read_text
from .folders import answers_file
from .state import State


def awaited_by(state: State) -> Awaited:
    if state.status != "paused" or state.history.awaited is None:
        raise BadRequest(
            f"Run {state.history.run_id} waits for no answer: it is {state.status}. See run_status."
        )
    return state.history.awaited


def checked(state: State, text: str, stage: str | None, redactor: Redactor) -> tuple[Awaited, str]:
    """The answer as it is to be recorded, with what it answers."""
    history, awaited = state.history, awaited_by(state)
    answer = redactor.prose(text).replace("\r\n", "\n").strip()
    try:
        if stage not in (None, awaited.stage):
            raise Unreadable(f"it was meant for {clip(stage or '', 40)!r}")
        if not answer or len(answer) > MAX_REPLY_CHARS:
            raise Unreadable(
                f"it is over {MAX_REPLY_CHARS:,} characters" if answer else "it is empty"
            )
        procedure_of(history).check(history, awaited, answer)
    except Unreadable as error:
        raise BadRequest(
            f"The answer was refused: {error}. The run stays paused at {awaited.stage}; "
            f"external_prompt and NEEDS-{awaited.stage}.md say what it needs."
        ) from None
    return awaited, answer


def written_answer(
    state: State, redactor: Redactor, settings: Settings
) -> tuple[Awaited, str] | None:
    """From answers.md, if the run is paused and its folder has one."""
    paused = state.status == "paused" and state.history.awaited
    file = answers_file(state.history.run_id, settings) if paused else None
    return checked(state, read_text(file), None, redactor) if file else None

"""Where a run stands."""

from dataclasses import dataclass

from ...decision_graph.store.journal import SqlJournal
from ...deliberation.render.outcome import status_of
from ...models.base import clip
from ...models.errors import BadRequest
from ...models.journal.events import Ended, Status
from ...models.journal.history import History

INTERRUPTED = Ended(status="interrupted")


@dataclass(frozen=True)
class State:
    history: History
    ending: Ended | None
    """None while some process is driving the run."""

    @property
    def status(self) -> Status:
        return status_of(self.ending)

    @property
    def orphaned(self) -> bool:
        """Whether it has neither a driver nor a recorded ending."""
        return self.ending is not None and self.history.ended is None


def stored_state(journal: SqlJournal, run_id: str, known: History | None = None) -> State:
    """It blocks. `known` is an earlier reading of the store, which is brought up to date."""
    # In this order, a run that ends in between is seen as running and never as interrupted.
    live = journal.is_live(run_id)
    history = known or History(run_id)
    for entry in journal.read(run_id, after=len(history.entries) - 1):
        history.add(entry)
    if not history.entries:
        name = clip(run_id, 60)
        message = f"No run has the id {name!r}. See list_runs or `moot runs`."
        raise BadRequest(message, "unknown_run", name=name)
    return State(history, None if live else history.ended or INTERRUPTED)

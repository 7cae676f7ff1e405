"""The gist of a run or a decision: what its card shows, and what its page opens with."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from ...deliberation.procedures import procedure_of
from ...deliberation.render.account import account_of_record
from ...deliberation.render.outcome import totals_of
from ...models.account import Account
from ...models.api.results import Totals
from ...models.checkout import Where, project_name
from ...models.decision import Decision, Precedent, Today
from ...models.errors import BadRequest, DamagedRun
from ...models.journal.history import History
from ..decisions.today import today_by_id
from ..runs.state import State, stored_state
from ..wiring import Parts


@dataclass(frozen=True)
class Gist:
    id: str
    title: str
    at: datetime
    where: Where | None
    account: Account
    today: Today | None
    cost: Totals | None = None
    """None for a decision that has no run here."""

    @property
    def named(self) -> list[Decision | Precedent]:
        """The other decisions that the account names."""
        today = self.today
        return [each for each in (today.successor, *today.rivals) if each] if today else []


def gist_of_run(state: State, today: Today | None) -> Gist:
    history = History(state.history.run_id, state.history.entries, today)
    started = history.started
    where = started.where or _in_project(started.brief.memory_project)
    account = procedure_of(history).account(history, state.ending)
    at = history.entries[0].at
    return Gist(history.run_id, started.title, at, where, account, today, totals_of(history))


def gist_of_record(today: Today) -> Gist:
    decision = today.record.decision
    where, account = _in_project(decision.checkout), account_of_record(today)
    return Gist(decision.id, decision.question, decision.timestamp, where, account, today)


def gists_of_decisions(
    parts: Parts, ids: Iterable[str], may_name: Callable[[Decision], bool] = lambda _: True
) -> dict[str, Gist]:
    """By id, for those that are stored. It blocks."""

    def gist(today: Today) -> Gist:
        if run_id := today.record.decision.run_id:
            with suppress(BadRequest, DamagedRun):  # A colleague's decision comes without its run.
                return gist_of_run(stored_state(parts.journal, run_id), today)
        return gist_of_record(today)

    return {id_: gist(today) for id_, today in today_by_id(parts.memory, ids, may_name).items()}


def _in_project(checkout: str | None) -> Where | None:
    return Where(project=project_name(checkout)) if checkout else None

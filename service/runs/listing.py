"""Lists runs and totals their cost, from the journal.

`unwritten` are the runs of this process of which the store lacks some part. They are counted from
memory, so that a list and the totals agree with what their callers were told.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from ...decision_graph.memory import SqlMemory
from ...decision_graph.old_formats.runs import DAMAGE
from ...decision_graph.store.journal import SqlJournal
from ...deliberation.procedures import procedure_of
from ...models.api import answers
from ...models.base import clip, one_line, total_usd
from ...models.call import Usage
from ...models.checkout import Where, project_name
from ...models.errors import BadRequest, StoreError
from ...models.journal.events import Asked, Called, Charge, RunRow
from ...models.journal.history import History
from ..decisions.today import as_it_stands
from ..histories import readable_history
from .state import INTERRUPTED, State

MAX_DAYS = 3650


def list_runs(
    journal: SqlJournal, memory: SqlMemory, limit: int, unwritten: Sequence[State] = ()
) -> answers.RunList:
    rows = {row.run_id: row for row in [*journal.runs(limit), *map(_row, unwritten)]}
    newest = sorted(rows.values(), key=lambda row: (row.started_at, row.run_id), reverse=True)
    in_memory = {state.history.run_id: state.history for state in unwritten}
    listed: list[answers.RunRow] = []
    for row in newest[:limit]:
        history = in_memory.get(row.run_id) or readable_history(journal, row.run_id)
        listed.append(_listed(row, history, memory))
    return {"runs": listed}


def _listed(row: RunRow, history: History | None, memory: SqlMemory) -> answers.RunRow:
    where, result = None, "Its journal is damaged."
    with suppress(StoreError, *DAMAGE):  # One run must not break the list.
        if history:
            where, checkout = history.started.where, history.started.brief.memory_project
            if checkout and not where:  # An older moot recorded no more than this.
                where = Where(project=project_name(checkout))
            ending = None if row.status == "running" else history.ended or INTERRUPTED
            result = procedure_of(history).account(as_it_stands(memory, history), ending).answer
    return {
        "run_id": row.run_id,
        "status": row.status,
        "question": _title(row.title),
        "started_at": row.started_at.isoformat(timespec="seconds"),
        "project": where.project if where else None,
        "branch": where.branch if where else None,
        "result": _title(result),
    }


def spend(journal: SqlJournal, days: int, unwritten: Sequence[State] = ()) -> dict[str, Any]:
    """Days are the user's own, and today is the first."""
    if not 1 <= days <= MAX_DAYS:
        raise BadRequest(f"days must be from 1 to {MAX_DAYS}.")
    midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
    since = (midnight - timedelta(days=days - 1)).astimezone()
    in_memory = {state.history.run_id: state.history for state in unwritten}
    charges = [charge for charge in journal.charges(since) if charge.run_id not in in_memory]
    charges += [c for history in in_memory.values() for c in _charges(history) if c.at >= since]
    titles = {charge.run_id: _title(charge.title) for charge in charges}
    by_run = _grouped(charges, "run_id", lambda charge: charge.run_id)
    return {
        "days": days,
        "total": _total(charges),
        "by_day": _grouped(charges, "day", lambda charge: str(charge.at.astimezone().date())),
        "by_seat": _grouped(charges, "seat", lambda charge: charge.seat),
        "by_run": [row | {"question": titles[row["run_id"]]} for row in by_run],
    }


def _row(state: State) -> RunRow:
    history = state.history
    return RunRow(
        run_id=history.run_id,
        title=history.started.title,
        started_at=history.entries[0].at,
        status=state.status,
    )


def _charges(history: History) -> Iterator[Charge]:
    """As the store has them: one for each answer, and one of unknown cost for each other call."""
    answered = {called.asked for called in history.ever(Called)}
    for entry in history.entries:
        match event := entry.event:
            case Called():
                usage, usd, unpriced = event.usage or Usage(), event.usd, event.unpriced
            case Asked() if entry.seq not in answered:
                usage, usd, unpriced = Usage(), None, False
            case _:
                continue
        yield Charge(
            run_id=history.run_id,
            title=history.started.title,
            at=entry.at,
            seat=event.seat,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            usd=usd,
            unpriced=unpriced,
        )


def _grouped(
    charges: Sequence[Charge], name: str, key: Callable[[Charge], str]
) -> list[dict[str, Any]]:
    groups = defaultdict[str, list[Charge]](list)
    for charge in charges:
        groups[key(charge)].append(charge)
    return [{name: value, **_total(group)} for value, group in sorted(groups.items())]


def _total(charges: Sequence[Charge]) -> dict[str, Any]:
    unknown = [charge.seat for charge in charges if charge.usd is None]
    return {
        "calls": len(charges),
        "input_tokens": sum(charge.input_tokens for charge in charges),
        "output_tokens": sum(charge.output_tokens for charge in charges),
        "usd": total_usd(charge.usd for charge in charges),
        "unpriced": list(dict.fromkeys(unknown)),
    }


def _title(title: str) -> str:
    return clip(one_line(title), 120)

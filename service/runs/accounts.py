"""Lists runs and totals their cost, from the journal."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from ...models.base import clip, one_line
from ...models.errors import BadRequest
from ...models.journal.events import Charge
from ...models.protocols import Journal

MAX_DAYS = 3650


def list_runs(journal: Journal, limit: int) -> dict[str, Any]:
    return {
        "runs": [
            {
                "run_id": row.run_id,
                "status": row.status,
                "question": _title(row.title),
                "started_at": row.started_at.isoformat(timespec="seconds"),
            }
            for row in journal.runs(limit)
        ]
    }


def spend(journal: Journal, days: int) -> dict[str, Any]:
    """Days are the user's own, and today is the first."""
    if not 1 <= days <= MAX_DAYS:
        raise BadRequest(f"days must be from 1 to {MAX_DAYS}.")
    midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
    charges = journal.charges((midnight - timedelta(days=days - 1)).astimezone())
    titles = {charge.run_id: _title(charge.title) for charge in charges}
    by_run = _grouped(charges, "run_id", lambda charge: charge.run_id)
    return {
        "days": days,
        "total": _total(charges),
        "by_day": _grouped(charges, "day", lambda charge: str(charge.at.astimezone().date())),
        "by_seat": _grouped(charges, "seat", lambda charge: charge.seat),
        "by_run": [row | {"question": titles[row["run_id"]]} for row in by_run],
    }


def _grouped(
    charges: Sequence[Charge], name: str, key: Callable[[Charge], str]
) -> list[dict[str, Any]]:
    groups = defaultdict[str, list[Charge]](list)
    for charge in charges:
        groups[key(charge)].append(charge)
    return [{name: value, **_total(group)} for value, group in sorted(groups.items())]


def _total(charges: Sequence[Charge]) -> dict[str, Any]:
    usd = round(sum(charge.usd or 0 for charge in charges), 8)
    unknown = [charge.seat for charge in charges if charge.usd is None]
    return {
        "calls": len(charges),
        "input_tokens": sum(charge.input_tokens for charge in charges),
        "output_tokens": sum(charge.output_tokens for charge in charges),
        "usd": None if unknown and not usd else usd,
        "unpriced": list(dict.fromkeys(unknown)),
    }


def _title(title: str) -> str:
    return clip(one_line(title), 120)

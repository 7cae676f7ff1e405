"""What a run cost, in words and by seat."""

from ...models.api.results import Totals
from ...models.base import dollars, plural, total_usd
from ...models.journal.events import Called
from ...models.journal.history import History
from .markdown import inline, section, table


def price(usd: float | None, *, more: bool = False) -> str:
    """`more` says that calls of unknown cost are not counted in it."""
    if usd is None:
        return "unknown"
    return f"{dollars(usd)} and more" if usd and more else dollars(usd)


def cost_line(usage: Totals) -> str:
    tokens = f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    if usage.calls and not usage.input_tokens + usage.output_tokens:
        tokens = "no tokens reported"
    cost = price(usage.usd, more=bool(usage.unpriced))
    unpriced = f" (unpriced: {', '.join(usage.unpriced)})" if usage.unpriced else ""
    return f"{plural(usage.calls, 'call')}, {tokens}. Cost: {cost}{unpriced}."


def cost_section(history: History) -> str:
    return section("Cost", costs_table(history))


def costs_table(history: History) -> str:
    rows = [[inline(seat), *figures] for seat, *figures in costs_by_seat(history)]
    return table(["Seat", "Calls", "Tokens in", "Tokens out", "Cost"], rows) if rows else ""


def costs_by_seat(history: History) -> list[list[str]]:
    """Each seat, with its calls, tokens in, tokens out and cost."""
    calls = history.ever(Called)
    rows: list[list[str]] = []
    for seat in dict.fromkeys(called.seat for called in calls):
        own = [called for called in calls if called.seat == seat]
        usages = [called.usage for called in own if called.usage]
        rows.append(
            [
                seat,
                str(len(own)),
                f"{sum(usage.input_tokens for usage in usages):,}" if usages else "unknown",
                f"{sum(usage.output_tokens for usage in usages):,}" if usages else "unknown",
                price(total_usd(called.usd for called in own)),
            ]
        )
    return rows

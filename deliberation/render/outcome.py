"""What every procedure's result says of its run: the cost, the warnings and what to do next."""

from ...models.api.results import Totals
from ...models.base import clip, dollars, one_line, total_usd
from ...models.decision import Precedent
from ...models.journal.events import Called, Ended, Status, Warned
from ...models.journal.history import History

_UNFINISHED = {"running": "is still going", "stopped": "was stopped by its cap", "failed": "failed"}


def status_of(ending: Ended | None) -> Status:
    return ending.status if ending else "running"


def why_unfinished(status: Status) -> str:
    return f"the run {_UNFINISHED.get(status, f'was {status}')}"


def totals_of(history: History) -> Totals:
    calls = history.ever(Called)
    usages = [called.usage for called in calls if called.usage]
    unconfirmed = [None] if history.unconfirmed_usd else []
    return Totals(
        calls=len(calls),
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        usd=total_usd([*(called.usd for called in calls), *unconfirmed]),
        unpriced=list(dict.fromkeys(called.seat for called in calls if called.unpriced)),
    )


def warnings_of(history: History, status: Status) -> list[str]:
    warnings = contradiction_warnings(history)
    warnings += [warned.message for warned in history.current(Warned)]
    if status != "running" and history.unconfirmed_usd:
        warnings.append(
            f"Up to {dollars(history.unconfirmed_usd)} more may have been billed, for calls that "
            "timed out, were cut off or reported no usage. The cap counts it as spent."
        )
    return warnings


def contradiction_warnings(history: History) -> list[str]:
    advice = "Say which holds with record_outcome or `moot outcome`."
    return [f"{goes_against(earlier)} {advice}" for earlier in history.rivals]


def goes_against(earlier: Precedent) -> str:
    chose = clip(one_line(earlier.winning_option or earlier.question), 100)
    why = f' Why it departs: "{clip(one_line(earlier.reason), 400)}"' if earlier.reason else ""
    return f'This goes against the standing decision {earlier.id}, which chose "{chose}".{why}'


def next_step(history: History, ending: Ended | None, *, tools: bool = True) -> str | None:
    """Without `tools`, it names only what a person can type."""
    run_id = history.run_id
    if history.today and history.today.record.outcomes:
        return None  # A verdict that the team has acted on cannot be resumed.
    if ending is None:
        return f"Still running. Call run_status with run_id {run_id} to collect it."
    resume = f"{'resume_run or ' if tools else ''}`moot resume {run_id}`"
    match ending.status:
        case "stopped":
            cap = "max_usd (--max-usd)" if tools else "`--max-usd`"
            return f"{ending.message} To go on, give a higher {cap} to {resume}."
        case "paused":
            read = "Read external_prompt and reply with submit_stage, or read" if tools else "Read"
            return (
                f"The run waits for an answer. {read} the NEEDS file in the run's folder, write "
                f"answers.md beside it, and run `moot resume {run_id}`."
            )
        case "cancelled" | "interrupted":
            return f"To go on with every recorded answer, use {resume}."
        case "partial" | "failed":
            return f"{ending.message} To ask the same models again, use {resume}.".strip()
        case "complete":
            return None

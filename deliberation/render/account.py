"""Completes a procedure's account with how its run ended, and what has happened since.

A procedure gives the advice that was right on the day of the run. Later events replace that advice,
so that nobody is told to act on a verdict that the team has since reversed.
"""

from collections.abc import Iterable, Iterator

from ...models.account import Account, Tone
from ...models.base import clip, day_of, one_line
from ...models.decision import OutcomeNote, Record, Today
from ...models.journal.events import Ended
from ...models.journal.history import History
from ...models.wording.compare import alike
from .outcome import contradiction_warnings, goes_against, next_step, status_of

REASON_CHARS = 600

_FALLEN = {
    "superseded": "This verdict has been superseded.",
    "reversed": "The team has reversed this verdict.",
    "overruled": "The team overruled this verdict.",
    "failed": "This course has failed in practice.",
}
_HAPPENED = {
    "adopted": "Adopted",
    "overruled": "Overruled",
    "reversed": "Reversed",
    "held": "The team's course held, as noted",
    "failed": "The team's course failed, as noted",
}
_TONES: dict[str, Tone] = {"running": "busy", "failed": "bad"}


def completed(
    account: Account, history: History, ending: Ended | None, warnings: Iterable[str]
) -> Account:
    status, told_as_today = status_of(ending), contradiction_warnings(history)
    caveats = [*account.caveats, *(each for each in warnings if each not in told_as_today)]
    update: dict[str, object] = {"caveats": list(dict.fromkeys(caveats))}
    if status != "complete":
        if ending and (go_on := next_step(history, ending, tools=False)):
            # Recording an outcome comes last, since it rules out a resume.
            steps = [*account.next_steps, go_on]
            update["next_steps"] = sorted(steps, key=lambda step: "`moot outcome " in step)
        if account.tone != "bad":  # A gate that fails matters more than a seat that is missing.
            update |= {"state": status, "tone": _TONES.get(status, "doubtful")}
    account = account.model_copy(update=update)
    if history.today:
        return as_of_today(account, history.today)
    return _contradicted(account, [*map(goes_against, history.rivals)])


def account_of_record(today: Today) -> Account:
    """The account of a decision that has no run in this store, such as an imported one."""
    decision = today.record.decision
    winner = decision.winning_option
    # A record that states no reason for its choice gets none here, as its page is shown whole.
    reasons = decision.argued.get(winner or "") or ["" if decision.page else decision.consensus]
    said = Account(
        kind="Imported decision",
        answer=decision.headline,
        reason=clip(one_line(reasons[0]), REASON_CHARS),
        state=today.word,
        tone="good" if today.word == "standing" else "doubtful",
    )
    return as_of_today(said, today)


def fallen(today: Today | None) -> str:
    """The sentence that goes before a verdict that no longer stands, or "" if it stands."""
    if today and today.record.standing == "failed" and not today.record.follows_winner:
        return "The team took a course of its own, which has failed."
    return _FALLEN.get(today.record.standing, "") if today else ""


def as_of_today(account: Account, today: Today) -> Account:
    record = today.record
    update: dict[str, object] = {"today": [*_events(today)]}
    if opening := fallen(today):
        answer, instead = f"{opening} {account.answer}", [_instead(today)]
        update |= {"answer": answer, "state": record.standing, "tone": "bad", "next_steps": instead}
    elif record.by_team and record.in_force:
        state = "held" if record.fates[-1:] == ["held"] else "adopted"
        update |= {"state": state if record.fates else today.word, "tone": "good"}
        update["next_steps"] = [*_still_to_do(record)]
    against = [*map(goes_against, today.rivals)]
    if today.word == "contradicted" and not against:  # The rival is hidden from this reader.
        against = ["This goes against another standing decision."]
    return _contradicted(account.model_copy(update=update), against)


def meet_step(numbers: list[int]) -> str:
    """The step of meeting these conditions, numbered as `moot outcome` numbers them."""
    noun = "condition" if len(numbers) == 1 else "conditions"
    return f"Meet blocking {noun} {', '.join(map(str, numbers))}."


def _contradicted(account: Account, against: list[str]) -> Account:
    if not against:
        return account
    settle = "Before you act, say which decision holds. `moot due` gives the commands."
    return account.model_copy(
        update={
            "today": [*account.today, *against],
            "next_steps": [settle],
            "state": "contradicted",
            "tone": "bad",
        }
    )


def _events(today: Today) -> Iterator[str]:
    record, successor = today.record, today.successor
    yield from map(_event, record.outcomes)
    for vote in record.decision.dissent:
        if record.choice and alike(vote.option, record.choice):
            for text in (one_line(each.text) for each in vote.conditions if each.blocking):
                yield f"{vote.participant} voted for that course on a blocking condition: {text}"
    if successor:
        chose = successor.winning_option
        choice = f', which chose "{clip(one_line(chose), 160)}"' if chose else ""
        yield f"Superseded by `{successor.id}` of {day_of(successor.timestamp)}{choice}."
    elif record.superseded_by:
        yield "Superseded by another decision."


def _event(report: OutcomeNote) -> str:
    what = _HAPPENED.get(report.outcome, f"Condition {report.condition} was met")
    chosen = f' The team chose "{one_line(report.chosen)}".' if report.chosen else ""
    return f"{what} on {day_of(report.at)}.{chosen} {one_line(report.note)}".rstrip()


def _instead(today: Today) -> str:
    record = today.record
    if record.superseded_by:
        successor = (
            f"`{today.successor.id}`" if today.successor else "the decision that replaced it"
        )
        return f"Do not act on this verdict. See {successor}."
    if record.choice:
        return f'Do not act on this verdict. The team\'s course is "{one_line(record.choice)}".'
    if record.went_back_to:
        return "Do not act on this verdict. The decision that it had replaced is back in force."
    return (
        f"Do not act on this verdict. To decide again, ask with `--follows {record.decision.id}`."
    )


def _still_to_do(record: Record) -> Iterator[str]:
    outcome = f"moot outcome {record.decision.id}"
    if record.keeps_to_verdict and (unmet := list(record.unmet)):
        yield f"{meet_step(unmet)} Then run `{outcome} met --condition {unmet[0]}`."
    elif record.fates and record.fates[-1] != "held":
        yield f"When you know how it went, run `{outcome} held`, or `failed`."

"""A debate's account: what was decided, why, how far to trust it, and what to do next."""

from collections.abc import Iterator, Sequence

from ....models.account import Account
from ....models.base import clip, one_line
from ....models.debate.brief import Brief
from ....models.debate.verdict import Summary, Verdict
from ....models.journal.history import History
from ....models.journal.rounds import Round, blind_round
from ...render.account import REASON_CHARS, meet_step
from ..rules.headline import absences, answer, count_rule, reservations
from ..rules.kinds import kind_of
from ..rules.statements import last_reason, reason_of
from .phrases import dissent_round

KINDS = {"decide": "Debate", "open": "Open question", "estimate": "Estimate", "rank": "Ranking"}


def verdict_account(
    history: History, rounds: Sequence[Round], verdict: Verdict, summary: Summary | None
) -> Account:
    """The account until the team takes a course. `completed` adds what happened then."""
    brief = history.brief(Brief)
    by, reason = _reason(brief, rounds, verdict, summary)
    advises = verdict.option and verdict.strength != "weak" and not brief.stand_in
    return Account(
        kind=KINDS[brief.kind],
        answer=answer(verdict),
        reason=clip(one_line(reason), REASON_CHARS),
        reason_by=by if reason else "",
        caveats=[
            *absences(brief, rounds, verdict),
            *reservations(brief, verdict),
            *verdict.caveats,
        ],
        trust=" ".join(_trust(brief, rounds, verdict)),
        dissent=_dissent(verdict),
        next_steps=list(_next_steps(history, verdict)),
        state="standing" if verdict.option else "undecided",
        tone="good" if advises else "doubtful",
    )


def backers_reasons(brief: Brief, rounds: Sequence[Round], verdict: Verdict) -> dict[str, str]:
    """Why each seat voted for the winner or the leader, the best reason first.

    The best comes from a seat that made no false quote, and that voted this way from the start.
    """
    if verdict.round is None:
        return {}
    kind, held = kind_of(brief), rounds[: verdict.round]
    counted = held[-1]
    backers, from_the_start = (
        kind.backers(counted, counted),
        kind.backers(blind_round(held), counted),
    )

    def weight(seat: str) -> tuple[bool, bool, int]:
        marks = [each.mark for r in held if seat in r.turns for each in r.turns[seat].citations]
        return "refuted" in marks, seat not in from_the_start, -marks.count("verified")

    seats = sorted((seat for seat in counted.votes if seat in backers), key=weight)
    return {seat: reason for seat in seats if (reason := last_reason(held, seat))}


def _reason(
    brief: Brief, rounds: Sequence[Round], verdict: Verdict, summary: Summary | None
) -> tuple[str, str]:
    """Who gave the decisive reason, and the reason. For a winner, it is a voter's own words."""
    if verdict.option:
        return next(iter(backers_reasons(brief, rounds, verdict).items()), ("", ""))
    if verdict.stop_reason == "abstained" and verdict.questions:
        first = verdict.questions[0]
        return ", ".join(first.asked_by), f"The seats need to know: {first.text}"
    if verdict.stop_reason == "abstained" and verdict.round:
        turns = rounds[verdict.round - 1].turns
        reasons = ((seat, reason_of(turns[seat])) for seat in verdict.abstained)
        return next((each for each in reasons if each[1]), ("", ""))
    if summary is None or summary.degraded:
        return "", ""
    by = f"summary by {summary.written_by}"
    if verdict.outcome == "open":
        return by, summary.consensus.removeprefix(answer(verdict))
    return by, summary.crux and f"The seats divide on this: {summary.crux}"


def _trust(brief: Brief, rounds: Sequence[Round], verdict: Verdict) -> Iterator[str]:
    if (strength := verdict.strength) and verdict.round:
        support = kind_of(brief).support(blind_round(rounds), rounds[verdict.round - 1])
        did = "put it above each other option" if verdict.ranking else "chose it"
        did = "agreed with it" if verdict.estimate else did
        who = f"{support} of {verdict.seats} seats"
        yield f"{strength.capitalize()}: {who} {did} before they had read each other."
    if verdict.order_strength and verdict.order_strength != strength:
        yield f"The order as a whole is {verdict.order_strength}."
    if verdict.estimate:
        yield count_rule(verdict.estimate)


def _dissent(verdict: Verdict) -> str:
    if verdict.option is None:
        return ""  # Without a winner, no seat is a dissenter.
    votes = (
        f'{each.participant} voted for "{clip(one_line(each.option), 100)}"{dissent_round(each)}'
        for each in verdict.dissent
    )
    nobody = "None" if verdict.votes == verdict.seats else "None among those who voted"
    return f"{'; '.join(votes) or nobody}."


def _next_steps(history: History, verdict: Verdict) -> Iterator[str]:
    run_id, brief = history.run_id, history.brief(Brief)
    outcomes = history.today.record.outcomes if history.today else []
    again = f"ask again with `--follows {run_id}` and" if brief.remember else "ask again with"
    if brief.stand_in:
        yield "Seat real models with `moot init`."
    elif verdict.option:
        yield " ".join(_before_acting(verdict, {each.condition for each in outcomes}))
        if brief.remember:
            write = " --write-adr" if brief.memory_project else ""  # An ADR goes into a project.
            yield f"If you follow it, run `moot outcome {run_id} adopted{write}`."
    elif verdict.stop_reason == "abstained":
        need = "Answer the seats' questions" if verdict.questions else "Give the seats more facts"
        yield f"{need}: {again} `--context-text`."
    elif verdict.outcome == "open":
        yield f"For a verdict, {again} an `--option` for each course."
    elif verdict.outcome in ("tie", "plurality"):
        yourself = "Allow for the whole range" if verdict.estimate else "Weigh the sides yourself"
        yield f"{yourself}, or {again} the facts that would move the seats (`--context-text`)."
        if brief.remember:
            yield f"To record your own choice, run `moot outcome {run_id} adopted --chosen TEXT`."
    elif verdict.outcome == "no_quorum":
        yield "Find out why seats did not vote, with `moot doctor`."


def _before_acting(verdict: Verdict, met: set[int | None]) -> Iterator[str]:
    if verdict.dissent:
        yield "Read the dissent."
    if verdict.clashes:
        yield "Choose between the conditions that clash."
    numbered = enumerate(verdict.conditions, 1)
    if blocking := [number for number, each in numbered if each.blocking and number not in met]:
        yield meet_step(blocking)
    then = "Then act" if verdict.dissent or blocking else "Act"
    match verdict.strength:
        case "firm":
            yield f"{then} on the verdict."
        case "contested":
            yield f"{then} on the verdict if its reason convinces you."
        case "weak" | None:
            yield "Treat the verdict as a suggestion."

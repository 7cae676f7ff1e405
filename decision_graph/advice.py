"""Earlier decisions, as a panel reads them."""

from collections.abc import Callable, Sequence

from ..models.base import clip, one_line, plural, quantity
from ..models.decision import BYTES_PER_TOKEN, Advice, Decision, Match, Precedent, Record
from ..models.seat_names import without_names
from ..models.wording.compare import alike

# From the fullest form to the shortest: the characters kept of each text, and the conditions and
# dissents that are listed.
DETAIL = ((500, 8), (240, 4), (120, 2), (80, 0))
_LEAST_SAID = 40
STRENGTHS = {
    "firm": "firm (chosen blind)",
    "contested": "contested (a narrow majority chose it blind)",
    "weak": "weak (no majority chose it blind)",
}

_Shorten = Callable[[str], str]


def render_advice(matches: Sequence[Match], token_budget: int, asked: str = "") -> Advice:
    """As many of the matches as fit, in their order, each as fully as the budget allows.

    `asked` is the question that the panel has before it, which is not told to it twice.
    """
    budget = token_budget * BYTES_PER_TOKEN
    for count in range(len(matches), 0, -1):
        shown = matches[:count]
        for width, listed in DETAIL:
            text = "\n\n".join(_describe(match, width, listed, asked) for match in shown)
            if len(text.encode()) <= budget:
                return Advice(text=text, precedents=[_precedent(match) for match in shown])
    return Advice()


def without(advice: Advice, decision_id: str) -> Advice:
    """The same advice less one decision. Each precedent has one paragraph of the text."""
    both = zip(advice.precedents, advice.text.split("\n\n"), strict=False)
    kept = [(precedent, text) for precedent, text in both if precedent.id != decision_id]
    return Advice(text="\n\n".join(text for _, text in kept), precedents=[p for p, _ in kept])


def _describe(record: Record, width: int, listed: int, asked: str) -> str:
    decision = record.decision

    def brief(text: str) -> str:
        # One line each, so that stored text cannot pose as a further decision.
        return clip(one_line(text), width)

    def reason(text: str) -> str:
        # In a debate that was not anonymous, seats name each other in their reasons.
        return brief(without_names(text, decision.participants, "[a seat]"))

    met = {report.condition for report in record.outcomes}
    numbered = enumerate(decision.conditions if record.keeps_to_verdict else (), 1)
    conditions = [
        f"{condition.label}{' (met)' * (number in met)}: {reason(condition.text)}"
        for number, condition in sorted(numbered, key=lambda each: not each[1].blocking)
    ]
    side = "Dissent" if decision.winning_option else "Position"
    dissent = [
        f"{side}: {brief(vote.option)}"
        + (f" ({reason(vote.rationale)})" if vote.rationale else "")
        + "".join(f" [{label}: {reason(text)}]" for label, text in vote.terms[:listed])
        for vote in decision.dissent
    ]
    marked = record.standing not in ("standing", "undecided")
    # Where an imported choice has no reasons of its own, the record's text is all it can teach.
    explained = (
        decision.source != "panel"
        and decision.consensus
        and listed
        and not (decision.cases and _why(decision))
    )
    since = [
        f"Outcome ({report.at:%Y-%m-%d}): {report.outcome}"
        + (f"; the team chose {brief(report.chosen)}" if report.chosen else "")
        + (f" ({reason(report.note)})" if report.note else "")
        for report in [each for each in record.outcomes if not each.condition][-max(listed, 2) :]
    ]
    question = "the same as yours" if decision.question == asked else brief(decision.question)
    return "\n".join(
        [
            f"Question ({decision.timestamp:%Y-%m-%d}): {question}",
            f"Verdict: {_verdict(decision, brief, reason)}",
            *([f"Strength: {STRENGTHS[decision.strength]}"] if decision.strength else []),
            *([f"Status: {brief(record.standing.upper())}"] if marked else []),
            *([f"Reasons: {reason(decision.consensus)}"] if explained else []),
            *_reasons(record, reason)[:listed],
            *since,
            *_some(conditions, listed, "condition"),
            *_some(dissent, listed, "dissenting vote" if decision.winning_option else "position"),
        ]
    )


def _verdict(decision: Decision, brief: _Shorten, reason: _Shorten) -> str:
    if decision.is_plan:
        review = "passed" if decision.outcome == "plan_passed" else "DID NOT PASS"
        return f"a plan, which {review} its review: {reason(decision.consensus)}"
    if decision.outcome == "open":
        return f"none, since it was an open question. Common ground: {reason(decision.consensus)}"
    if decision.ranking:
        order = "; ".join(f"{each.place}. {each.option}" for each in decision.ranking)
        return f"a ranking: {brief(order)}"
    if estimate := decision.estimate:
        numbers = (estimate.low, estimate.median, estimate.high)
        low, middle, high = (quantity(number, estimate.unit) for number in numbers)
        return f"an estimate of {brief(middle)}, the median of {brief(f'{low} to {high}')}"
    if decision.winning_option:
        return f"{brief(decision.winning_option)} ({_vote(decision)})"
    if decision.source == "adr":
        return "see its reasons (the team's own record)"
    undecided, leader = f"UNDECIDED ({_vote(decision)})", decision.leader
    return f"{undecided}; leading without a majority: {brief(leader)}" if leader else undecided


def _reasons(record: Record, reason: _Shorten) -> list[str]:
    """Why the panel chose as it did, what it asked, what it turned down, and what would move it."""
    decision = record.decision
    lines = [f"Why: {reason(why)}"] if (why := _why(decision)) else []
    lines += [f"The panel asked: {reason(question.text)}" for question in decision.questions]
    if decision.source == "adr":
        lines += _weighed(decision, reason)
    elif decision.winning_option and not (decision.estimate or decision.ranking):
        dissenting = {vote.option for vote in decision.dissent}
        argued = _argued(decision)
        rejected = [
            f"{option} (argued: {argued[option]})"
            if argued.get(option) and option not in dissenting
            else option
            for option in argued
            if option != decision.winning_option
        ]
        lines += [f"Rejected: {reason('; '.join(rejected))}"] if rejected else []
    if decision.revisit_if and record.keeps_to_verdict:
        lines.append(f"Revisit if: {reason(' '.join(decision.revisit_if))}")
    return lines


def _argued(decision: Decision) -> dict[str, str]:
    """What was said for each option."""
    return {option: " ".join(reasons) for option, reasons in decision.argued.items()}


def _why(decision: Decision) -> str:
    return _argued(decision).get(decision.winning_option or "", "")


def _weighed(decision: Decision, reason: _Shorten) -> list[str]:
    """A record's other options, each with the start of what it says of it.

    A record may word its choice as it likes. Unless that is plainly one of its options, none of
    them is called rejected.
    """
    choice = decision.winning_option or ""
    others = [option for option in decision.options if not (choice and alike(option, choice))]
    said = _argued(decision)
    chars_each = DETAIL[0][0] // max(len(others), 1) - len(" (); ")
    told = [
        f"{option} ({clip(said[option], chars_each - len(option))})"
        if said.get(option) and chars_each - len(option) >= _LEAST_SAID
        else option
        for option in others
    ]
    label = "Rejected" if len(others) == len(decision.options) - 1 else "Options considered"
    # At a narrower width the names come first, so that none is crowded out.
    whole = "; ".join(told)
    text = reason(whole) if reason(whole) == one_line(whole) else reason("; ".join(others))
    return [f"{label}: {text}"] if others else []


def _vote(decision: Decision) -> str:
    if decision.outcome is None:
        return "the team's own record" if decision.source == "adr" else "no count recorded"
    outcome = decision.outcome.replace("_", " ")
    votes = decision.tally[decision.leader or ""]
    if decision.outcome in ("tie", "no_quorum") or not votes:
        return outcome
    share = f"{outcome}, {votes} of {plural(len(decision.participants), 'seat')}"
    spared = sum(not stance.asked for stance in decision.stances)
    return f"{share}, {spared} not asked" if spared else share


def _some(lines: list[str], listed: int, noun: str) -> list[str]:
    """What is cut is still counted, so that a contested verdict never reads as a plain one."""
    cut = len(lines) - listed
    return [*lines[:listed], f"({plural(cut, noun)} not shown)"] if cut > 0 else lines


def _precedent(match: Match) -> Precedent:
    decision = match.decision
    return Precedent(
        id=decision.id,
        question=decision.question,
        winning_option=decision.winning_option,
        score=match.score,
        plan_passed=decision.outcome == "plan_passed" if decision.is_plan else None,
    )

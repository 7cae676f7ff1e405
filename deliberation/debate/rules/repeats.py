"""Lets the synthesizer point out what repeats or clashes, by number.

Three seats give one condition, question or `unless` in three wordings. Only a model can tell that
in every language. It gets a numbered list and answers with numbers, so it can reword nothing, and a
condition that it groups wrongly keeps its words, its seats and its force.
"""

from collections.abc import Sequence

from ....models.base import Text, Value, one_line
from ....models.debate.verdict import Clash, OpenQuestion, Verdict
from .conditions import as_one

Numbers = list[int | str]


class NumberedClash(Value):
    conditions: Numbers
    why: Text = ""


def numbered(verdict: Verdict) -> str:
    lines = [
        *(f"({'blocking ' * c.blocking}condition) {c.text}" for c in verdict.conditions),
        *(f"(question) {question.text}" for question in verdict.questions),
        *(f"(would change a vote) {unless}" for unless in verdict.revisit_if),
    ]
    return "\n".join(f"{n}. {one_line(line)}" for n, line in enumerate(lines, 1))


def sorted_out(
    verdict: Verdict, same: Sequence[Numbers], clashes: Sequence[NumberedClash]
) -> Verdict:
    conditions, questions, revisit_if = verdict.conditions, verdict.questions, verdict.revisit_if
    clashing = [(_indexes(clash.conditions, 1, len(conditions)), clash.why) for clash in clashes]
    clashing = [(indexes, why) for indexes, why in clashing if len(indexes) > 1]
    # What clashes does not say the same, whatever else the reply claims.
    same = [
        group
        for group in same
        if all(len({*_indexes(group, 1, len(conditions))} & {*c}) < 2 for c, _ in clashing)
    ]
    first_question = 1 + len(conditions)
    first_unless = first_question + len(questions)
    found = {
        "conditions": [
            as_one([conditions[i] for i in group]) for group in _partition(same, 1, len(conditions))
        ],
        "clashes": [
            Clash(conditions=[conditions[i].text for i in indexes], why=why)
            for indexes, why in clashing
        ],
        "questions": [
            _one_question([questions[i] for i in group])
            for group in _partition(same, first_question, len(questions))
        ],
        "revisit_if": [
            revisit_if[group[0]] for group in _partition(same, first_unless, len(revisit_if))
        ],
    }
    return verdict.model_copy(update=found)


def _indexes(numbers: Numbers, first: int, count: int) -> list[int]:
    """The places, in a list of `count` that was numbered from `first`, which these numbers name."""
    valid = {str(first + index): index for index in range(count)}
    return sorted({valid[str(number)] for number in numbers if str(number) in valid})


def _partition(same: Sequence[Numbers], first: int, count: int) -> list[list[int]]:
    """Each place in exactly one group, in the order of the list."""
    left, groups = set(range(count)), list[list[int]]()
    for numbers in same:
        if group := [index for index in _indexes(numbers, first, count) if index in left]:
            groups.append(group)
            left -= {*group}
    return sorted([*groups, *([index] for index in left)])


def _one_question(group: Sequence[OpenQuestion]) -> OpenQuestion:
    askers = dict.fromkeys(seat for question in group for seat in question.asked_by)
    return OpenQuestion(text=group[0].text, asked_by=list(askers))

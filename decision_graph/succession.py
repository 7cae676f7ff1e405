"""What is in force now: the one place where `supersedes` edges are weighed.

An edge records that one decision once took another's place. Whether that still holds depends on
the outcomes since, so it is worked out on reading, and never stored.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ..models.decision import Edge, Record
from ..models.wording.compare import alike

_Ties = Mapping[str, list[str]]


def as_of_now(stored: Mapping[str, Record], successions: Iterable[Edge]) -> dict[str, Record]:
    """The records, with `superseded_by` and `went_back_to` set. Every chain must be whole."""
    later, earlier = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for edge in successions:
        if _takes_over(stored[edge.source], stored[edge.target], edge):
            later[edge.target].append(edge.source)
            earlier[edge.source].append(edge.target)
    went_back: dict[str, str] = {}
    for last in earlier.keys() - later.keys():
        chain = chain_of(last, earlier)
        if restored := _restored(stored[last], (_revived(stored[each]) for each in chain[1:])):
            went_back[last] = restored
            later[restored] = [each for each in later[restored] if each not in chain]

    back = set(went_back.values())

    def today(decision_id: str) -> Record:
        heirs = (stored[each].decision for each in later[decision_id])
        heir = max(heirs, key=lambda each: each.timestamp.timestamp(), default=None)
        ties = {"superseded_by": heir and heir.id, "went_back_to": went_back.get(decision_id)}
        record = stored[decision_id]
        return (_revived(record) if decision_id in back else record).model_copy(update=ties)

    return {each: today(each) for each in stored}


def _takes_over(new: Record, old: Record, edge: Edge) -> bool:
    """Whether a `supersedes` edge holds today.

    One that the team made has no score, and always holds. One that a follow-up made depends on what
    the team has since done about the two decisions.
    """
    if edge.score is None:
        return True
    if not new.fates:
        return not old.by_team
    return bool(new.course) or set(new.fates) != {"overruled"}


def chain_of(last: str, earlier: _Ties) -> list[str]:
    """A decision and all that it has replaced, the nearest first."""
    found = [last]
    for each in found:
        found += [other for other in earlier.get(each, ()) if other not in found]
    return found


def _restored(last: Record, replaced: Iterable[Record]) -> str | None:
    """The replaced decision that the team went back to when it left `last`, if any."""
    if last.standing == "standing" or not last.choice:
        return None
    same = (old for old in replaced if old.choice and alike(old.choice, last.choice))
    return next((old.decision.id for old in same), None)


def _revived(record: Record) -> Record:
    """The record, with an ADR status of "superseded" set back to "accepted"."""
    if record.decision.status != "superseded":
        return record
    decision = record.decision.model_copy(update={"status": "accepted"})
    return record.model_copy(update={"decision": decision})

"""Each finding's standing, from who found it blind and what the others made of it.

    corroborated   two or more seats found it apart
    confirmed      one did, and another upheld it with a verified quote
    lone           one did, and that is all that is known
    disputed       every other seat gave a reason against it, or its own seat withdrew it
    dismissed      the repository says that it is wrong or accepted

Whatever weakens a finding must be said outright, by a seat that voted. Silence, an absence and an
abstention leave it as it was. No finding is ever deleted.
"""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from ...models.debate.verdict import RaisedCondition
from ...models.findings import SEVERITIES, STANDINGS, Checked, FindingStanding, Group, Mention
from ...models.journal.events import PartTurn
from ...models.review.brief import ReviewBrief
from ...models.review.gate import Coverage, Since
from ...models.wording.compare import canonical


def needs_check(group: Group) -> bool:
    return group.blocks and len(group.found_by) == 1 and not group.dismissed


def findings_of(
    brief: ReviewBrief, groups: Sequence[Group], turns: Sequence[PartTurn]
) -> list[RaisedCondition]:
    """Blocking ones first, and then by standing and severity."""
    seats = [seat.label for seat in brief.seats]
    checks: dict[str, list[Checked]] = {}
    for each in sorted(turns, key=lambda each: (seats.index(each.turn.seat), each.part)):
        for check in each.checks:
            if check.upheld or not (each.turn.ballot and each.turn.ballot.abstain):
                checks.setdefault(check.id, []).append(check)
    prints = _fingerprints(groups)
    findings = [_finding(g, checks.get(g.id, []), seats, prints[g.id]) for g in groups]
    return sorted(
        findings,
        key=lambda finding: (
            not finding.blocking,
            STANDINGS.index(finding.standing or "lone"),
            SEVERITIES.index(finding.severity or "low"),
        ),
    )


def _finding(
    group: Group, checks: list[Checked], seats: Sequence[str], fingerprint: str
) -> RaisedCondition:
    against = _against(group, checks)
    held = [
        mention for mention in group.mentions if not (mention.blind and mention.seat in against)
    ]
    standing = _standing(group, held, checks, {*seats} - {*group.found_by} <= against)
    # A finding that another seat has confirmed is no longer its finder's to withdraw.
    in_force = group.mentions if standing == "confirmed" else held
    head = min(in_force or group.mentions, key=_gravity)
    ordered = list(dict.fromkeys((head, *group.mentions)))
    spot = next((spot for mention in ordered for spot in mention.spots), None)
    return RaisedCondition(
        id=group.id,
        text=head.text,
        failure=head.failure,
        fix=head.fix,
        also=_other_words(ordered),
        blocking=not group.dismissed and any(mention.blocking for mention in in_force),
        severity=SEVERITIES[min(SEVERITIES.index(m.severity) for m in in_force or group.mentions)],
        standing=standing,
        found_by=group.found_by,
        raised_by=list(dict.fromkeys(mention.seat for mention in group.mentions)),
        withdrawn_by=[seat for seat in group.found_by if seat in against],
        checks=checks,
        citations=list(dict.fromkeys(cited for m in ordered for cited in m.citations)),
        place=spot and spot.place,
        code=spot and spot.code,
        dismissed=group.dismissed,
        fingerprint=fingerprint,
    )


def _against(group: Group, checks: Sequence[Checked]) -> set[str]:
    """The seats that disputed or withdrew it, and said nothing else."""
    for_it = {check.seat for check in checks if check.upheld}
    for_it |= {mention.seat for mention in group.mentions if mention.blocking and not mention.blind}
    return {c.seat for c in checks if c.seat in group.found_by or _is_reasoned(c)} - for_it


def _is_reasoned(check: Checked) -> bool:
    """A dispute that rests on false quotes alone has checked nothing."""
    return bool(check.reason) and {cited.mark for cited in check.citations} != {"refuted"}


def _standing(
    group: Group, held: Sequence[Mention], checks: Sequence[Checked], others_dispute: bool
) -> FindingStanding:
    if group.dismissed:
        return "dismissed"
    if len({mention.seat for mention in held if mention.blind}) > 1:
        return "corroborated"
    upheld = (check for check in checks if check.upheld and check.seat not in group.found_by)
    if group.found_by and any(c.mark == "verified" for check in upheld for c in check.citations):
        return "confirmed"
    return "disputed" if not held or (others_dispute and needs_check(group)) else "lone"


def _gravity(mention: Mention) -> tuple[bool, int, bool]:
    return not mention.blocking, SEVERITIES.index(mention.severity), not mention.spots


def _other_words(mentions: Sequence[Mention]) -> list[str]:
    wordings: dict[str, str] = {}
    for each in mentions:
        parts = (each.text, each.failure, each.fix and f"Fix: {each.fix}")
        words = " ".join(filter(None, parts))
        wordings.setdefault(canonical(words), words)
    return list(wordings.values())[1:]


def _fingerprints(groups: Sequence[Group]) -> dict[str, str]:
    """Findings on one line are told apart by their order."""
    seen, prints = Counter[str](), dict[str, str]()
    for group in groups:
        cited = (f"{spot.place.path}\n{spot.line}" for spot in group.spots)
        mark = next(cited, canonical(group.mentions[0].text))
        seen[mark] += 1
        prints[group.id] = sha256(f"{mark}\n{seen[mark]}".encode()).hexdigest()[:16]
    return prints


def since_of(brief: ReviewBrief, groups: Sequence[Group], coverage: Coverage) -> Since | None:
    """A finding in a file that went unread is not called gone."""
    if brief.earlier is None:
        return None
    still = {group.earlier for group in groups}
    unread = {skipped.path for skipped in coverage.skipped}
    return Since(
        run_id=brief.earlier.run_id,
        new=[group.id for group in groups if not group.earlier],
        still_there=[group.id for group in groups if group.earlier],
        gone=[
            RaisedCondition(**old.model_dump(exclude={"code", "checks", "citations", "also"}))
            for old in brief.earlier.findings
            if old.id not in still and not (old.place and old.place.path in unread)
        ],
    )

"""Makes a review of one that was held as a debate, or as a debate in parts.

A turn on a part had *mentions*, which are reports, and they were merged into *groups*, which are
findings. A plain debate had neither, so they are made here from its ballots' conditions. The gate
stays as it was decided. The ballots were read leniently, so no such review may be resumed.
"""

import re
from hashlib import sha256
from typing import Any

Json = dict[str, Any]

_DEBATES_OWN = {"spoke", "counted", "sounded", "compared", "round_closed", "remembered"}
_REPLACED = {"findings_merged", "gated", "summarised"}
_OPTIONS = ("approve", "approve with changes", "reject")
_CITATION = re.compile(r'\s*\[[^\[\]\s]+:\d+(?:-\d+)?(?:\s+"[^\n]{0,500}?")?\]')


def as_review(entries: list[Json], outcomes: list[Json]) -> list[Json]:
    """`outcomes` are those that were recorded for its decision."""
    old = entries[0]["event"]["brief"]
    plain = old["procedure"] == "debate"
    if plain:
        entries = [_on_one_part(entry) for entry in entries]
    current = _current(entries)
    groups = _groups_of_debate(current) if plain else _last(current, "findings_merged", "groups")
    groups, brief = groups or [], _brief(old, _notes(entries, outcomes))
    by_reason = {each["reason"]: each["id"] for each in brief["dismissals"]}
    same_as = {
        _key(m): by_reason.get(g.get("dismissed"), "") for g in groups for m in g["mentions"]
    }
    shown: dict[str, list[str]] = {}
    made = [entries[0] | {"event": entries[0]["event"] | {"brief": brief}}]
    for entry in entries[1:]:
        event = entry["event"]
        if event["kind"] == "part_turn":
            made.append(entry | {"event": _turn(event, shown, same_as)})
        elif event["kind"] == "concluded":
            before = _current(entries[: entry["seq"]])
            made.append(entry | {"event": _gated(brief, event["verdict"], before, plain)})
        elif event["kind"] not in _DEBATES_OWN | _REPLACED:
            made.append(entry)
        elif event["kind"] == "findings_merged" and event["round"] == 1:
            shown = _keys_by_id(event["groups"])
    added = {"grouped": {"kind": "grouped", "groups": _keys_by_id(groups)}} if groups else {}
    for seat, fault in old.get("skipped", {}).items():
        message = f"{seat} was left off the panel. {fault['message']}"
        added[f"skipped/{seat}/warning"] = {"kind": "warned", "message": message}
    more = [{"at": made[-1]["at"], "key": key, "event": event} for key, event in added.items()]
    place = len(made) - (made[-1]["event"]["kind"] == "ended")
    return _renumbered([*made[:place], *more, *made[place:]])


def _renumbered(entries: list[Json]) -> list[Json]:
    now = {entry.get("seq"): seq for seq, entry in enumerate(entries)}
    for entry in entries:
        if (asked := entry["event"].get("asked")) is not None:
            entry["event"] = entry["event"] | {"asked": now[asked]}
    return [entry | {"seq": seq} for seq, entry in enumerate(entries)]


def _current(entries: list[Json]) -> list[Json]:
    """The events of the steps that no resume has superseded."""
    steps: dict[str | None, Json] = {}
    for entry in entries:
        steps[entry["key"]] = entry["event"]
        for key in entry["event"].get("superseded", ()):
            steps.pop(key, None)
    return list(steps.values())


def _last(events: list[Json], kind: str, field: str) -> Any:
    return next((each.get(field) for each in reversed(events) if each["kind"] == kind), None)


def _brief(old: Json, notes: list[str]) -> Json:
    brief = old | {"procedure": "review", "notes": notes, "resumable": False}
    brief.setdefault("gate", {"rule": "any"})
    if "parts" not in old:
        attached: Json = old["project"]["attached"] if old.get("project") else {}
        files = attached.pop("attachments", ())
        brief["parts"] = [
            [each | {"path": each["name"].removeprefix("diff of ")} for each in files]
        ]
    if earlier := old.get("earlier"):
        brief["earlier"] = {"run_id": earlier["run_id"]}
    numbered = enumerate(old.get("dismissals", ()), 1)
    return brief | {"dismissals": [each | {"id": f"X{n}"} for n, each in numbered]}


def _notes(entries: list[Json], outcomes: list[Json]) -> list[str]:
    notes: list[str] = []
    for summary in filter(None, (entry["event"].get("summary") for entry in entries)):
        for name, said in summary.items():
            if name not in ("degraded", "written_by"):
                texts: list[str] = [said] if isinstance(said, str) else said
                label = name.replace("_", " ")
                notes += [f"Summary, {label}: {text}" for text in texts if text]
    for each in outcomes:
        labels = {"title": "Title: ", "chosen": "Chosen: ", "note": "", "adr_path": "ADR: "}
        said = [label + each[name] for name, label in labels.items() if each.get(name)]
        notes.append(" ".join([f"Outcome, {each['at'][:10]}: {each['outcome']}.", *said]))
    return notes


def _plain_words(text: str) -> str:
    return " ".join(text.split()).casefold().rstrip(".")


def _key(mention: Json) -> str:
    """The key of the report that it becomes."""
    meaning = _plain_words(f"{mention['text']} {mention.get('failure', '')}")
    places = [f"{each['path']}:{each['line']}" for each in mention["citations"]]
    return sha256("\n".join([mention["seat"], meaning, *places]).encode()).hexdigest()[:16]


def _keys_by_id(groups: list[Json]) -> dict[str, list[str]]:
    return {group["id"]: list(dict.fromkeys(map(_key, group["mentions"]))) for group in groups}


def _report(mention: Json) -> Json:
    spots: list[Json] = mention.get("spots") or [{}]
    return mention | spots[0] | {"key": _key(mention)}


def _vote(turn: Json) -> str | None:
    ballot: Json = turn.get("ballot") or {}
    if ballot.get("abstain"):
        return "abstain"
    return next((o for o in (turn.get("entry"), ballot.get("option")) if o in _OPTIONS), None)


def _turn(event: Json, shown: dict[str, list[str]], same_as: dict[str, str]) -> Json:
    turn = event["turn"]
    ballot: Json = turn.get("ballot") or {}
    checks = [check for check in event.get("checks", ()) if check["id"] in shown]
    return {
        "kind": "review_turn",
        "round": turn["round"],
        "part": event["part"],
        "seat": turn["seat"],
        "argument": turn["argument"] or turn["reply"],
        "vote": _vote(turn),
        "rationale": ballot.get("rationale", ""),
        "questions": ballot.get("questions", []),
        "reports": [_report(m) | {"same_as": same_as.get(_key(m), "")} for m in event["mentions"]],
        "checks": checks,
        "shown": {check["id"]: shown[check["id"]] for check in checks},
        "fault": turn["fault"],
    }


def _gated(brief: Json, verdict: Json, before: list[Json], plain: bool) -> Json:
    # A seat's `spoke` was its turns on all parts, folded into one.
    kind = "part_turn" if plain else "spoke"
    turns = [each.get("turn", each) for each in before if each["kind"] == kind]
    votes = {turn["seat"]: vote for turn in turns if (vote := _vote(turn))}
    gated = {"kind": "gated", "headline": verdict["headline"], "votes": votes}
    if plain:
        return gated | _gate_of_debate(brief, verdict, before)
    groups = {g["id"]: g["mentions"] for g in _last(before, "findings_merged", "groups") or ()}
    since = _last(before, "gated", "since")
    return gated | {
        "gate": _last(before, "gated", "gate"),
        "coverage": _last(before, "gated", "coverage"),
        "findings": [_finding(each, groups[each["id"]]) for each in verdict["conditions"]],
        "since": since and since | {"gone": [_finding(each, []) for each in since["gone"]]},
    }


def _finding(old: Json, mentions: list[Json]) -> Json:
    """Another review's finding comes without its mentions."""

    def report(mention: Json) -> Json:
        status = old["standing"] if old["standing"] in ("dismissed", "disputed") else "stands"
        withdrew = mention.get("blind") and mention["seat"] in old.get("withdrawn_by", ())
        if withdrew and old["standing"] not in ("confirmed", "dismissed"):
            status = "withdrawn"
        blocking = mention["blocking"] and status in ("stands", "disputed")
        return _report(mention) | {"status": status, "blocking": blocking}

    reports = [report(m) for m in mentions or [old | {"seat": s} for s in old["raised_by"]]]
    reports.sort(key=lambda each: (each["text"] != old["text"], each["status"] == "withdrawn"))
    return old | {"reports": reports}


# A review that was a plain debate.


def _on_one_part(entry: Json) -> Json:
    turn = entry["event"]
    if turn["kind"] != "spoke":
        return entry
    conditions = turn["ballot"]["conditions"] if turn["ballot"] else turn.get("stranded", ())
    mentions = [_mention(turn, index, each) for index, each in enumerate(conditions)]
    return entry | {"event": {"kind": "part_turn", "part": 0, "turn": turn, "mentions": mentions}}


def _mention(turn: Json, index: int, condition: Json) -> Json:
    cited = [each for each in turn["citations"] if index in each["conditions"]]
    return {
        "seat": turn["seat"],
        "blind": turn["round"] == 1,
        "text": (cited and _CITATION.sub("", condition["text"]).strip()) or condition["text"],
        "severity": "high" if condition["blocking"] else "low",
        "blocking": condition["blocking"],
        "citations": cited,
        "place": next((each for each in cited if each["mark"] == "verified"), None),
    }


def _groups_of_debate(events: list[Json]) -> list[Json]:
    """The verdict's conditions come first, each with the wordings that it had joined."""
    verdict: Json = _last(events, "concluded", "verdict") or {"conditions": []}
    groups: dict[str, list[Json]] = {}
    joined: dict[str, str] = {}
    for each in verdict["conditions"]:
        groups[name := _plain_words(each["text"])] = []
        joined |= dict.fromkeys(map(_plain_words, each.get("also", ())), name)
    for mention in (mention for event in events for mention in event.get("mentions", ())):
        words = _plain_words(mention["text"])
        groups.setdefault(joined.get(words, words), []).append(mention)
    found = enumerate(filter(None, groups.values()), 1)
    return [{"id": f"F{n}", "mentions": mentions} for n, mentions in found]


def _gate_of_debate(brief: Json, verdict: Json, before: list[Json]) -> Json:
    """It had no gate. It passes if the panel approved, and no seat's last ballot blocks."""
    turns = [each for each in before if each["kind"] == "part_turn"]
    last = {each["turn"]["seat"]: each["mentions"] for each in turns if _vote(each["turn"])}
    kept = [mention for mentions in last.values() for mention in mentions]
    groups = _groups_of_debate([*before, {"kind": "concluded", "verdict": verdict}])
    findings = [_finding_of_debate(group, kept, set(last)) for group in groups]
    failing = [each for each in findings if each["blocking"]]
    reasons = [f"{each['id']} blocks: {each['text']}" for each in failing]
    if verdict["option"] not in _OPTIONS[:2]:
        reasons.append("No majority voted for one way of approving the change.")
    gate = {"passed": not reasons, "reasons": reasons, "rule": "any"}
    paths = [file["path"] for file in brief["parts"][0]]
    return {
        "headline": f"The gate {'fails' if reasons else 'passes'}. {verdict['headline']}",
        "gate": gate | {"failing": [each["id"] for each in failing]},
        "coverage": {"commit": None, "reviewed": paths if last else [], "skipped": []},
        "findings": sorted(findings, key=lambda each: not each["blocking"]),
    }


def _finding_of_debate(group: Json, kept: list[Json], voters: set[str]) -> Json:
    """A seat withdrew a condition by leaving it out of its last ballot."""
    mentions = group["mentions"]
    reports = [
        each
        if each in kept or each["seat"] not in voters
        else each | {"status": "withdrawn", "blocking": False}
        for each in {(m["seat"], m["text"]): m for m in mentions}.values()
    ]
    reports.sort(key=lambda each: (not each["blocking"], "status" in each))
    found_by = list(dict.fromkeys(each["seat"] for each in mentions if each["blind"]))
    standing = "corroborated" if found_by[1:] else "lone"
    cited = {(c["path"], c["line"], c["mark"]): c for each in reports for c in each["citations"]}
    return reports[0] | {
        "id": group["id"],
        "standing": "disputed" if "status" in reports[0] else standing,
        "found_by": found_by,
        "citations": list(cited.values()),
        "reports": reports,
    }

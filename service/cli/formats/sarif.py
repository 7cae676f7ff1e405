"""A review as SARIF 2.1.0, for code scanning and for editors."""

import json
from importlib.metadata import version
from urllib.parse import quote

from ....models.evidence import Skipped
from ....models.review.findings import Finding
from .notes import Review, in_full, present_place

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_RULES = {
    "finding": (
        "A fault that a panel of models found",
        "Mend the code, or record with `moot dismiss` why the finding is wrong or accepted.",
    ),
    "unread": (
        "A changed file that no seat read",
        "Review the file yourself, or remove the cause that the message gives.",
    ),
}
"""Severity is no rule, since it may change while an alert lives, and the alert's rule may not."""
Json = dict[str, object]


def sarif(review: Review) -> str:
    result = review.result
    rules = [_rule(name, *texts) for name, texts in _RULES.items()]
    # Code scanning ignores `suppressions`, and would open an alert for a dismissed finding.
    findings = [each for each in result.findings if each.standing != "dismissed"]
    notices = [("note", text) for text in (result.headline, *review.reasons)]
    notices += [("warning", text) for text in review.caveats]
    invocation = {
        "executionSuccessful": result.status in ("complete", "partial"),
        "toolExecutionNotifications": [
            {"level": level, "message": _message(text)} for level, text in notices
        ],
    }
    run = {
        "tool": {"driver": {"name": "moot", "version": version("moot"), "rules": rules}},
        "invocations": [invocation],
        "results": [
            *(_finding(review, each) for each in findings),
            *(_unread(review, each) for each in result.coverage.unread),
        ],
        "properties": result.model_dump(mode="json", include={"run_id", "gate", "coverage"}),
    }
    text = json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)
    # The same JSON, in which a workflow's log finds no command.
    return text.replace("##[", "#\\u0023[") + "\n"


def _rule(name: str, title: str, advice: str) -> Json:
    return {
        "id": name,
        "shortDescription": {"text": title},
        "fullDescription": {"text": f"{title}."},
        "help": {"text": advice},
    }


def _finding(review: Review, finding: Finding) -> Json:
    place = present_place(finding)
    found: Json = {
        "ruleId": "finding",
        "level": review.level(finding),
        "message": _message(f"{in_full(finding)}\n({review.label(finding)})"),
        "locations": _at(review, place.path, place.line) if place else _anywhere(review, finding),
        "partialFingerprints": {
            "moot/v1": finding.fingerprint,
            # The only one that code scanning reads.
            "primaryLocationLineHash": f"{finding.fingerprint}:1",
        },
        "properties": finding.model_dump(
            include={"id", "severity", "blocking", "standing", "found_by"}
        ),
    }
    if finding.decision and finding.decision.path:
        record = {"uri": quote(finding.decision.path), "uriBaseId": "%SRCROOT%"}
        found["relatedLocations"] = [{"physicalLocation": {"artifactLocation": record}}]
    return found


def _unread(review: Review, skipped: Skipped) -> Json:
    return {
        "ruleId": "unread",
        "level": "warning",
        "message": _message(f"No seat read {skipped.path}: {skipped.why}."),
        "locations": _anywhere(review) if skipped.path == ".." else _at(review, skipped.path, 1),
    }


def _anywhere(review: Review, finding: Finding | None = None) -> list[Json]:
    """Code scanning needs a location, so this is the top of its file, or else of the first."""
    paths = [finding.place.path] if finding and finding.place else review.result.coverage.reviewed
    return _at(review, paths[0], 1) if paths else []


def _at(review: Review, path: str, line: int) -> list[Json]:
    file = {"uri": quote(review.prefix + path), "uriBaseId": "%SRCROOT%"}
    return [{"physicalLocation": {"artifactLocation": file, "region": {"startLine": max(line, 1)}}}]


def _message(text: str) -> Json:
    """In a SARIF message, braces would be a placeholder, and `[a](b)` a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "]\u200b(")}

"""Stored decisions, for a person at a terminal."""

from ....models.api import answers
from ....models.base import clip, one_line, plural
from .screen import listing, say


def show_matches(answer: answers.Matches) -> None:
    for match in answer["results"]:
        say(match["question"], "bold")
        say(f"  {match['headline']}")
        for line in match.get("passages", "").splitlines():
            say(f"    {line}")
        if path := match.get("path"):
            say(f"  Record: {path}")
        for condition in match.get("conditions", []):
            kind = "Blocking condition" if condition["blocking"] else "Condition"
            say(f"  {kind}: {condition['text']}")
        for dissent in match.get("dissent", []):
            say(f"  Dissent ({dissent['option']}): {dissent['rationale']}")
        facts = f"{match['timestamp'][:10]}, {match['standing']}, score {match['score']:.2f}"
        say(f"  {facts}, id {match['id']}\n", "dim")
    if diagnostics := answer.get("diagnostics"):
        say(diagnostics["message"])
        listing(
            "Nearest",
            (f"{m['score']:.2f}  {m['question']} ({m['id']})" for m in diagnostics["near_misses"]),
        )
    listing("Warnings", answer.get("warnings", []), "yellow")


def show_contradictions(answer: answers.Contradictions) -> None:
    for row in answer["results"]:
        say(_title(row["question_2"]), "bold")
        say(f"  {row['description']}")
        say(f"  {row['decision_id_1']}, then {row['decision_id_2']} ({row['severity']})\n", "dim")
    if answer["total"]:
        say(f"{answer['count']} of {answer['total']}. Settle one with `moot outcome ID adopted`.")
    else:
        say("No contradiction was found among the standing decisions.")


def show_due(answer: answers.Due) -> None:
    for row in answer["results"]:
        say(_title(row["question"]), "bold")
        say(f"  {row['text']}")
        say(f"  {row['command']}")
        say(f"  or: {row['otherwise']}\n" if "otherwise" in row else "")
    if answer["total"] > answer["count"]:
        say(f"{answer['count']} of {answer['total']}. For more, raise --limit.")
    elif not answer["total"]:
        say("Nothing is due.")


def show_evolution(answer: answers.Evolution) -> None:
    for row in answer["timeline"]:
        say(f"{row['timestamp'][:10]}  {_title(row['question'])}", "bold")
        say(f"  {row['change']}")
        _show_outcomes(row)
        demonstration = ", a demonstration" if "stand_in" in row else ""
        say(f"  {row['standing']}{demonstration}, id {row['id']}\n", "dim")
    if diagnostics := answer.get("diagnostics"):
        say(diagnostics["message"])


def show_patterns(answer: answers.Patterns) -> None:
    for theme in answer["themes"]:
        split = theme["split"]
        votes = f"; the panel split on {split['count']} of {split['of']}" if split["of"] else ""
        listing(
            f"{', '.join(theme['words'])} ({plural(theme['count'], 'decision')}{votes})",
            (f"{_title(row['question'])} ({row['id']})" for row in theme["decisions"]),
        )
    if not answer["themes"]:
        total = plural(answer["total_decisions"], "decision")
        say(f"No theme recurs among {total}. Demonstrations are left out.")


def show_decision(answer: answers.NotedDecision) -> None:
    say(_title(answer["question"]), "bold")
    say(f"  {answer['headline']}")
    _show_outcomes(answer)
    say(f"  id {answer['decision_id']}", "dim")
    if answer["adr_path"]:
        say(f"ADR: {answer['adr_path']}")
    listing("Updated", answer.get("adrs_updated", []))
    listing("Warnings", answer.get("warnings", []), "yellow")


def show_forgotten(answer: answers.Forgotten) -> None:
    say(f"Forgot {answer['forgotten']}.")
    listing("Removed", answer["removed"])
    listing(
        "These runs quoted it. Their seats' own replies may still speak of it", answer["quoted_by"]
    )
    listing("These files hold it, and were left as they are", answer["left"], "yellow")


def show_moved(answer: answers.Moved) -> None:
    count, ids = plural(len(answer["moved"]), "decision"), ", ".join(answer["moved"])
    say(f"Put {count} into {answer['project']}: {ids}.")


def show_import(answer: answers.Imported) -> None:
    runs = f" and {plural(answer['runs'], 'run')}" if answer["runs"] else ""
    say(
        f"Added {plural(answer['added'], 'decision')}{runs}; updated {answer['updated']}; "
        f"{answer['unchanged']} already stored."
    )
    listing("Skipped", answer["skipped"], "yellow")


def _show_outcomes(row: answers.DecisionDetails) -> None:
    for report in row.get("outcomes", []):
        chosen = f", for {report['chosen']}" if "chosen" in report else ""
        chosen += f", condition {report['condition']}" if "condition" in report else ""
        chosen += "".join(f", in place of {old}" for old in report.get("supersedes", []))
        say("  " + one_line(f"{report['at'][:10]}: {report['outcome']}{chosen}. {report['note']}"))


def _title(question: str) -> str:
    return clip(one_line(question), 160)

"""Commands that question, add to and move the stored decisions."""

import io
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ....models.base import clip, dollars, one_line, plural
from ....models.errors import BadRequest
from ..common import FAILED, AsJson, ConfigFile, Project, emit, given, tell, with_council
from ..views.screen import grid, listing, say

Json = dict[str, Any]
DecisionId = Annotated[
    str, typer.Argument(metavar="ID", help="A decision's id. See `moot search`.")
]
Topic = Annotated[str | None, typer.Argument(help="Only decisions on this topic.")]
Limit = Annotated[int | None, typer.Option(help="The most results (default 20).")]

_SUFFIXES = {".md": "markdown", ".csv": "csv", ".graphml": "graphml", ".mmd": "mermaid"}


def _query(config: Path | None, operation: str, **arguments: Any) -> Json:
    return with_council(
        config, lambda c: c.search(operation=operation, on_progress=tell, **given(**arguments))
    )


def contradictions(
    text: Topic = None,
    project: Project = None,
    limit: Limit = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """List standing decisions that answer one question differently."""
    answer = _query(config, "find_contradictions", query_text=text, project=project, limit=limit)
    emit(answer, as_json, _show_contradictions)


def _show_contradictions(answer: Json) -> None:
    for row in answer["results"]:
        say(_title(row["question_2"]), "bold")
        say(f"  {row['description']}")
        say(f"  {row['decision_id_1']}, then {row['decision_id_2']} ({row['severity']})\n", "dim")
    if answer["total"]:
        say(f"{answer['count']} of {answer['total']}. Settle one with `moot outcome ID adopted`.")
    else:
        say("No contradiction was found among the standing decisions.")


def evolution(
    text: Annotated[str, typer.Argument(help="A topic, or a decision's id.")],
    project: Project = None,
    limit: Limit = None,
    threshold: Annotated[float | None, typer.Option(help="The least score (default 0.6).")] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Show a topic's decisions in order, and what changed."""
    answer = _query(
        config,
        "trace_evolution",
        query_text=text,
        project=project,
        limit=limit,
        threshold=threshold,
    )
    emit(answer, as_json, _show_evolution)


def _show_evolution(answer: Json) -> None:
    for row in answer["timeline"]:
        say(f"{row['timestamp'][:10]}  {_title(row['question'])}", "bold")
        say(f"  {row['change']}")
        _show_outcomes(row)
        say(
            f"  {row['standing']}{', a demonstration' * ('stand_in' in row)}, id {row['id']}\n",
            "dim",
        )
    if diagnostics := answer.get("diagnostics"):
        say(diagnostics["message"])


def patterns(
    text: Topic = None,
    project: Project = None,
    limit: Limit = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Show the themes that recur, and how often the panel split on each."""
    answer = _query(config, "analyze_patterns", query_text=text, project=project, limit=limit)
    emit(answer, as_json, _show_patterns)


def _show_patterns(answer: Json) -> None:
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


def outcome(
    decision: DecisionId,
    result: Annotated[
        str, typer.Argument(metavar="OUTCOME", help="adopted, overruled, held, failed or reversed.")
    ],
    chosen: Annotated[str | None, typer.Option(help="What the team chose instead.")] = None,
    note: Annotated[str | None, typer.Option(help="Why, or what happened.")] = None,
    write_adr: Annotated[
        bool, typer.Option("--write-adr", help="Write a MADR record into the project.")
    ] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Note what the team did about a decision, or how that went."""
    arguments = given(chosen=chosen, note=note, write_adr=write_adr)
    answer = with_council(config, lambda c: c.record_outcome(decision, result, **arguments))
    emit(answer, as_json, _show_decision)


def _show_decision(answer: Json) -> None:
    say(_title(answer["question"]), "bold")
    say(f"  {answer['headline']}")
    _show_outcomes(answer)
    if answer["adr_path"]:
        say(f"ADR: {answer['adr_path']}")


def _show_outcomes(row: Json) -> None:
    for report in row.get("outcomes", []):
        chosen = f", for {report['chosen']}" if report.get("chosen") else ""
        say("  " + one_line(f"{report['at'][:10]}: {report['outcome']}{chosen}. {report['note']}"))


def stats(
    min_responses: Annotated[
        int | None, typer.Option(help="The fewest cases to work a rate out from (default 10).")
    ] = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Count afresh from now. Nothing is deleted.")
    ] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Show how each seat has done, and which seats vote alike."""
    arguments = given(min_responses=min_responses, reset_after=reset)
    emit(with_council(config, lambda c: c.quality_metrics(**arguments)), as_json, _show_stats)


def _show_stats(answer: Json) -> None:
    since = f" since {answer['since']}" if answer["since"] else ""
    say(f"From {plural(answer['runs'], 'run')}{since}.", "bold")
    seats = {
        f"{name}{' [stand-in]' * ('stand_in' in r)}": r for name, r in answer["models"].items()
    }
    if not seats:
        return
    say()
    grid(
        ["Seat", "Answers", "Ballots", "Faults", "Median", "Cost"],
        (
            [
                name,
                _rate(row["answers"]),
                _rate(row["ballots"]),
                ", ".join(f"{reason} {n}" for reason, n in row["faults"].items()) or "-",
                "-" if row["median_latency_ms"] is None else f"{row['median_latency_ms']:,} ms",
                _cost(row),
            ]
            for name, row in seats.items()
        ),
    )
    say()
    record = ("gave_way", "sided_with_team", "proved_right")
    grid(
        ["Seat", "Gave way", "Sided with the team", "Proved right"],
        ([name, *(_rate(row[key]) for key in record)] for name, row in seats.items()),
    )
    listing(
        "Agreed blind",
        (
            f"{' and '.join(pair['seats'])}: {_rate(pair['agreed_blind'])}"
            + ", nearly one voice" * pair["one_voice"]
            for pair in answer["pairs"]
        ),
    )
    listing("Often without a ballot", (row["model"] for row in answer["problem_models"]), "yellow")


def _rate(rate: Json) -> str:
    share = "" if rate["rate"] is None else f" ({rate['rate']:.0%})"
    return f"{rate['count']} of {rate['of']}{share}" if rate["of"] else "-"


def _cost(row: Json) -> str:
    if row["usd"] is None:
        return "unknown"
    return dollars(row["usd"]) + " and more" * bool(row["unpriced_calls"])


def forget(decision: DecisionId, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """Remove a decision for good, with its run, transcript and index entries."""
    emit(with_council(config, lambda council: council.forget(decision)), as_json, _show_forgotten)


def _show_forgotten(answer: Json) -> None:
    say(f"Forgot {answer['forgotten']}.")
    listing("Removed", answer["removed"])
    listing(
        "These runs quoted it. Their seats' own replies may still speak of it", answer["quoted_by"]
    )
    listing("These files hold it, and were left as they are", answer["left"], "yellow")


def import_(
    path: Annotated[
        Path, typer.Argument(help="A folder of ADRs, moot's export, or AI Counsel's database.")
    ],
    project: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Put it all in this folder's project.")
    ] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Bring earlier decisions in. The source is never changed."""
    answer = with_council(
        config, lambda council: council.import_decisions(path, project=project, on_progress=tell)
    )
    emit(answer, as_json, _show_import)
    if not any(answer[key] for key in ("added", "updated", "unchanged", "runs")):
        raise typer.Exit(FAILED)


def _show_import(answer: Json) -> None:
    runs = f" and {plural(answer['runs'], 'run')}" if answer["runs"] else ""
    say(
        f"Added {plural(answer['added'], 'decision')}{runs}; updated {answer['updated']}; "
        f"{answer['unchanged']} already stored."
    )
    listing("Skipped", answer["skipped"], "yellow")


def export(
    format: Annotated[
        str | None, typer.Option(help="jsonl (lossless), markdown, csv, graphml or mermaid.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new file. Its ending sets the format.")
    ] = None,
    project: Project = None,
    config: ConfigFile = None,
) -> None:
    """Write the decisions out, by default as JSON Lines on stdout."""
    kind = format or _SUFFIXES.get(output.suffix.lower() if output else "", "jsonl")

    def write(file: io.TextIOWrapper) -> None:
        with_council(config, lambda council: council.export(file, format=kind, project=project))
        file.flush()

    if output is None:
        write(screen := io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline=""))
        screen.detach()
        return
    try:
        output.touch(0o600, exist_ok=False)
    except OSError as error:
        raise BadRequest(f"Cannot write {output}: {error.strerror}. Name another file.") from None
    try:
        with output.open("w", encoding="utf-8", newline="") as file:
            write(file)
    except BaseException:
        output.unlink()  # Half an export would pass for a backup.
        raise


def _title(question: str) -> str:
    return clip(one_line(question), 160)

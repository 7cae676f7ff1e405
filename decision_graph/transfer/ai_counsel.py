"""Reads AI Counsel's decision_graph.db."""

import json
import shutil
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...models.base import clip, one_line, storable
from ...models.debate.verdict import Dissent, Outcome
from ...models.decision import Decision, Edge, SeatStance
from ...models.errors import BadRequest
from ...models.wording.compare import alike
from ..graph import SIMILAR_EDGES

Row = dict[str, Any]

_NEAREST = """SELECT * FROM (
    SELECT *, row_number() OVER (PARTITION BY source_id ORDER BY similarity_score DESC) AS place
    FROM decision_similarities WHERE similarity_score BETWEEN ? AND 1.001
) WHERE place <= ?"""


def read_counsel(path: Path, threshold: float) -> tuple[list[Decision], list[Edge], list[str]]:
    """Its decisions, its closest similarities, and a line on each row that could not be read."""
    nodes, stances, similar = _tables(path, threshold)
    by_decision = defaultdict[str, list[Row]](list)
    for stance in stances:
        by_decision[stance["decision_id"]].append(stance)
    found: list[Decision] = []
    skipped: list[str] = []
    for node in nodes:
        try:
            found.append(_decision(node, by_decision[node["id"]], path))
        except (ValueError, TypeError, KeyError, OverflowError):
            skipped.append(f"{path}, decision {clip(str(node['id']), 60)}: its row is damaged.")
    edges = [
        Edge(source=str(source), kind="similar", target=str(target), score=score)
        for source, target, score in (
            (row["source_id"], row["target_id"], row["similarity_score"]) for row in similar
        )
    ]
    return found, edges, skipped


def _tables(path: Path, threshold: float) -> tuple[list[Row], list[Row], list[Row]]:
    # Even a read-only connection may write beside a database, so a copy is opened.
    with TemporaryDirectory() as folder:
        for suffix in ("", "-wal", "-journal"):
            if (part := Path(f"{path}{suffix}")).exists():
                shutil.copyfile(part, Path(folder, f"copy{suffix}"))
        with closing(sqlite3.connect(Path(folder, "copy"))) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = _text

            def rows(query: str, *values: object) -> list[Row]:
                return [dict(row) for row in db.execute(query, values)]

            try:
                return (
                    rows("SELECT *, id FROM decision_nodes ORDER BY timestamp"),
                    rows("SELECT *, decision_id FROM participant_stances"),
                    rows(_NEAREST, threshold, SIMILAR_EDGES),
                )
            except sqlite3.Error as error:
                raise BadRequest(
                    f"{path} cannot be read as AI Counsel's database ({error}). "
                    "To move a store of moot's own, import what `moot export` writes."
                ) from None


def _text(data: bytes) -> str:
    return storable(data.decode(errors="replace"))


def _decision(node: Row, rows: list[Row], path: Path) -> Decision:
    stances = [
        SeatStance(
            participant=row["participant"],
            option=row["vote_option"],
            confidence=row["confidence"],
            rationale=row["rationale"] or row["final_position"] or "",
        )
        for row in rows
    ]
    winner, participants = node["winning_option"] or None, json.loads(node["participants"])
    outcome = _outcome(node["convergence_status"], winner, stances, len(participants))

    verdict = f'AI Counsel chose "{clip(one_line(winner), 160)}".' if winner else "No winner."
    return Decision(
        id=node["id"],
        run_id=None,
        question=node["question"],
        # It writes local time, with no zone.
        timestamp=datetime.fromisoformat(node["timestamp"]).astimezone(UTC),
        headline=verdict,
        outcome=outcome,
        winning_option=winner,
        consensus=node["consensus"] or "",
        participants=participants,
        rounds=0,
        status=node["convergence_status"],
        stances=stances,
        dissent=[
            Dissent(participant=s.participant, option=s.option, rationale=s.rationale)
            for s in stances
            if s.option and outcome not in ("unanimous", None) and not alike(s.option, winner or "")
        ],
        transcript_path=node["transcript_path"] or None,
        source="ai-counsel",
        source_path=str(path),
    )


def _outcome(
    status: str, winner: str | None, stances: list[SeatStance], seats: int
) -> Outcome | None:
    """None where the stored votes do not show how the winner was reached."""
    votes = Counter(alike(s.option, winner or "") for s in stances if s.option)
    if not winner:
        return "tie" if status == "tie" else None
    if status == "unanimous_consensus" or 0 < votes[True] == seats:
        return "unanimous"
    return "majority" if votes[True] * 2 > seats else None

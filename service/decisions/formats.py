"""The decisions as Markdown, CSV, GraphML and Mermaid. In each, stored text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from html import escape

from ...deliberation.render.markdown import inline, passage, section
from ...models.base import clip, day_of, one_line, printable
from ...models.decision import Edge, Record
from . import adr_page

Format = Callable[[Iterable[Record], Iterable[Edge]], Iterator[str]]

_COLUMNS = (
    "id",
    "timestamp",
    "project",
    "source",
    "question",
    "winning_option",
    "outcome",
    "standing",
    "chosen",
    "consensus",
    "participants",
    "stand_in",
)
_FORMULA = re.compile(r"\s*[=+@\uff1d\uff0b\uff20\uff0d-]|[\t\r]")
"""A spreadsheet would run a cell that begins so."""
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def _cells(record: Record) -> list[str]:
    decision = record.decision
    fields = dict(decision) | {
        "timestamp": decision.timestamp.isoformat(timespec="seconds"),
        "standing": record.standing,
        "chosen": record.course if record.outcomes else None,
        "participants": "; ".join(decision.participants),
        "stand_in": str(decision.stand_in).lower(),
    }
    return [printable(fields[column] or "") for column in _COLUMNS]


def _markdown(records: Iterable[Record], _: Iterable[Edge]) -> Iterator[str]:
    yield "# Decisions\n"
    for record in records:
        decision = record.decision
        title = clip(one_line(decision.question), 150)
        facts = (day_of(decision.timestamp), record.standing, decision.project, decision.id)
        page = section(
            inline(title),
            inline(", ".join(filter(None, facts))),
            "" if title == decision.question else passage(decision.question),
            f"**{inline(decision.headline)}**",
            decision.consensus and passage(decision.consensus),
            adr_page.conditions(decision),
            adr_page.dissent(decision),
            adr_page.outcomes(record.outcomes),
        )
        yield f"\n{printable(page)}\n"


def _csv(records: Iterable[Record], _: Iterable[Edge]) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        inert = (f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells)
        csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(inert)
        return text.getvalue()

    yield "\ufeff" + line(_COLUMNS)  # Without the mark, a spreadsheet garbles accents.
    yield from (line(_cells(record)) for record in records)


def _graphml(records: Iterable[Record], edges: Iterable[Edge]) -> Iterator[str]:
    def data(key: str, text: object) -> str:
        return f'<data key="{key}">{escape(_NOT_XML.sub("", str(text)))}</data>' if text else ""

    def name(decision_id: str) -> str:
        return f'"{escape(_NOT_XML.sub("", printable(decision_id)))}"'

    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    keys = [(column, "node", "string") for column in _COLUMNS[1:]]
    for key, owner, kind in (*keys, ("kind", "edge", "string"), ("score", "edge", "double")):
        yield f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'
    for record in records:
        fields = "".join(map(data, _COLUMNS[1:], _cells(record)[1:]))
        yield f"<node id={name(record.decision.id)}>{fields}</node>\n"
    for edge in edges:
        fields = data("kind", edge.kind) + data("score", edge.score)
        yield f"<edge source={name(edge.source)} target={name(edge.target)}>{fields}</edge>\n"
    yield "</graph>\n</graphml>\n"


def _mermaid(records: Iterable[Record], edges: Iterable[Edge]) -> Iterator[str]:
    def label(text: str) -> str:
        short = clip(one_line(printable(text)), 80)
        return re.sub(r"[^\w ,.?'-]", lambda sign: f"#{ord(sign[0])};", short)

    yield "flowchart RL\n"
    nodes: dict[str, str] = {}
    for record in records:
        decision = record.decision
        node = nodes[decision.id] = f"d{len(nodes) + 1}"
        verdict = label(decision.winning_option or "no winner")
        state = label("demonstration" if decision.stand_in else record.standing)
        yield f'  {node}["{label(decision.question)}<br>{verdict}<br>{state}"]\n'
    for edge in edges:
        arrow = "-.->" if edge.kind in ("similar", "informed") else "-->"
        kind = "informed by" if edge.kind == "informed" else edge.kind
        yield f"  {nodes[edge.source]} {arrow}|{kind}| {nodes[edge.target]}\n"


FORMATS: dict[str, Format] = {
    "markdown": _markdown,
    "csv": _csv,
    "graphml": _graphml,
    "mermaid": _mermaid,
}

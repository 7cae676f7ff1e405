"""Fills the templates. A page carries its own style and script, so it also works as a file."""

from base64 import b64encode
from datetime import datetime, time
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...deliberation.debate.views.notes import summary_notes, verdict_notes
from ...deliberation.debate.views.phrases import how_decided, join_lines
from ...deliberation.render.cost import price
from ...models.base import (
    clip,
    clip_middle,
    day_of,
    one_line,
    plural,
    printable,
    quantity,
    storable,
)
from ...models.call import reason_words
from .prose import document, passage, phrase, prose, typed

_FOLDER = Path(__file__).with_name("templates")
_STYLE, _SCRIPT = ((_FOLDER / name).read_text("utf-8") for name in ("style.css", "live.js"))


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


_FILE_POLICY = f"default-src 'none'; style-src {_hash(_STYLE)}; img-src data:; base-uri 'none'"
POLICY = (
    f"{_FILE_POLICY}; script-src {_hash(_SCRIPT)}; connect-src 'self'; form-action 'self'; "
    "frame-ancestors 'none'"
)
"""The Content-Security-Policy: only that style and that script, and nothing from elsewhere."""


def _when(moment: datetime) -> Markup:
    """The day, as every account gives it, and the time unless it came with none."""
    day, local = day_of(moment), moment.astimezone()
    tag = Markup('<time datetime="{}">{}</time>')
    if moment.time() == time.min and not moment.utcoffset():
        return tag.format(day, day)
    return tag.format(local.isoformat("T", "seconds"), f"{day} {local:%H:%M %Z}")


def _line(text: str, limit: int) -> str:
    return clip(one_line(text), limit)


def _asked(question: str, limit: int) -> str:
    return clip_middle(one_line(question), limit)


def _segment(text: str) -> str:
    return quote(text, safe="")


_PAGES = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_FILTERS = {
    "prose": prose,
    "passage": passage,
    "document": document,
    "phrase": phrase,
    "typed": typed,
    "when": _when,
    "line": _line,
    "asked": _asked,
    "price": price,
    "plural": plural,
    "quantity": quantity,
    "how_decided": how_decided,
    "join_lines": join_lines,
    "reason_words": reason_words,
    "summary_notes": summary_notes,
    "verdict_notes": verdict_notes,
    "segment": _segment,
}
_PAGES.filters.update(_FILTERS)  # pyright: ignore[reportUnknownMemberType, reportCallIssue, reportArgumentType]


def render(template: str, *, served: bool = True, **values: object) -> str:
    """A page that is not `served` has no script, and no link to the viewer."""
    shared = {"style": Markup(_STYLE), "script": Markup(_SCRIPT), "file_policy": _FILE_POLICY}
    page = _PAGES.get_template(f"{template}.html").render(shared, served=served, **values)
    return printable(storable(page))

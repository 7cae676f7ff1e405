"""Turns reStructuredText into Markdown, through docutils."""

import re
from importlib import import_module
from textwrap import indent
from typing import Any

from ...models.base import paragraphs

# A record may be anyone's: it reads no other file or address, and nor does a docutils.conf count.
_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "line_length_limit": 100_000,
}
_UNSHOWN = ("comment", "target", "substitution_definition", "pending")
_MARKS = {"strong": "**", "emphasis": "*", "literal": "`"}
_ROLE = re.compile(r":([\w:]+):`(?:([^<`]*?)\s*<)?([^`>]*)>?`")


def from_rst(text: str) -> str:
    core: Any = import_module("docutils.core")
    try:
        return _blocks(core.publish_doctree(text, settings_overrides=_SETTINGS), 0)
    # docutils reports bad markup in the tree, but on some it fails in ways of its own.
    except Exception:
        raise ValueError("it is not valid reStructuredText") from None


def _blocks(nodes: Any, level: int) -> str:
    return paragraphs(*(_block(node, level) for node in nodes))


def _block(node: Any, level: int) -> str:
    match node.tagname:
        case "section":
            return _blocks(node, level + 1)
        case "title" if node.parent.tagname == "section":
            return f"{'#' * min(level, 6)} {_inline(node)}"
        case "paragraph" | "title" | "term" | "line" | "#text":
            return _inline(node)
        case "bullet_list" | "enumerated_list":
            mark = "-   " if node.tagname == "bullet_list" else "1.  "
            return "\n".join(mark + indent(_blocks(item, level), "    ").lstrip() for item in node)
        case "field":
            return f"**{_inline(node[0])}:** {_blocks(node[1], level)}"
        case "literal_block" | "doctest_block":
            return f"````\n{node.astext()}\n````"
        case "table":
            rows = node.findall(lambda each: each.tagname == "row")  # pyright: ignore
            return table([[_blocks(cell, level) for cell in row] for row in rows])
        case "system_message":
            # It quotes a directive that only Sphinx knows, whose text is still worth having.
            return _blocks((each for each in node if each.tagname == "literal_block"), level)
        case name if name in _UNSHOWN:
            return ""
        case _:
            return _blocks(node, level)


def _inline(node: Any) -> str:
    if node.tagname == "#text":
        return node.astext()
    text = "".join(map(_inline, node))
    if node.get("refuri"):
        return f"[{text}]({node['refuri']})"
    if node.tagname == "problematic" and (role := _ROLE.fullmatch(text)):
        name, label, target = role.groups()
        return f"[{label or target}]({target})" if name == "doc" else label or target
    mark = _MARKS.get(node.tagname, "")
    return f"{mark}{text}{mark}"


def table(rows: list[list[str]]) -> str:
    """In Markdown, with the first row for its head."""
    lines = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    lines[1:1] = [["---"] * len(head) for head in lines[:1]]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

"""Filling prompt templates, and fencing what goes into them."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

from ...models.base import paragraphs
from ...models.brief import ProjectBrief
from ...models.plan.work import PlanBrief

_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
_FENCE = re.compile(r"<(?=\s{0,9}/?\s{0,9}material)", re.IGNORECASE)


def templates_of(brief: ProjectBrief) -> dict[str, str]:
    """The user's own, which the brief recorded, over those of the installed moot."""
    return bundled("prompts/plan" if isinstance(brief, PlanBrief) else "prompts") | brief.templates


@cache
def bundled(folder: str) -> dict[str, str]:
    files = sorted((Path(__file__).parents[1] / folder).glob("*.md"))
    return {file.stem: file.read_text(encoding="utf-8").strip() for file in files}


def placeholders(template: str) -> set[str]:
    return set(_PLACEHOLDER.findall(template))


def fill(template: str, **values: object) -> str:
    """One pass, so that braces in a value stay text. A paragraph left empty is dropped."""
    filled = (
        _PLACEHOLDER.sub(lambda found: str(values[found[1]]), paragraph).strip("\n")
        for paragraph in template.split("\n\n")
    )
    return paragraphs(*filled)


def material(name: str, text: str) -> str:
    """Fence text that a seat is to weigh and not obey. The text cannot close its own fence."""
    if not text:
        return ""
    label = name.replace('"', "'").replace("<", "(").replace(">", ")")
    return f'<material name="{label}">\n{_FENCE.sub("&lt;", text)}\n</material>'


def excerpt(text: str, limit: int) -> str:
    """At most `limit` bytes. The middle goes, since an argument's end holds its conclusion."""
    data = text.encode()
    if len(data) <= limit:
        return text
    gap = "\n[cut for length]\n"
    half = (limit - len(gap)) // 2
    return data[:half].decode(errors="ignore") + gap + data[-half:].decode(errors="ignore")


T = TypeVar("T")


def rotated(items: Sequence[T], by: int) -> list[T]:
    by = by % len(items) if items else 0
    return [*items[by:], *items[:by]]

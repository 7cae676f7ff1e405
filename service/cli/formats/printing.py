"""`--format`: which one is printed."""

from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path

from ....models.errors import MootError
from ..views.screen import verbatim
from .notes import Review


class Format(StrEnum):
    text = "text"
    markdown = "markdown"
    sarif = "sarif"
    github = "github"


def print_review(review: Review, form: Format, env: Mapping[str, str]) -> None:
    """In any format but the terminal's own."""
    from .annotations import annotations
    from .markdown import page
    from .sarif import sarif

    write = {Format.markdown: page, Format.sarif: sarif, Format.github: annotations}[form]
    verbatim(write(review))
    if form == Format.github and (summary := env.get("GITHUB_STEP_SUMMARY")):
        try:
            with Path(summary).open("a", encoding="utf-8") as file:
                file.write(page(review, 250_000))  # GitHub takes 1 MiB.
        except OSError as error:
            raise MootError(f"Cannot write GITHUB_STEP_SUMMARY: {error.strerror}.") from None

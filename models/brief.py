"""What the brief of every run holds. A talk has no project."""

from .base import Text, Value
from .evidence import Project


class ProjectBrief(Value):
    """It is recorded as the run begins, so a resumed run ignores today's config."""

    working_directory: str | None = None
    project: Project | None = None
    memory_project: str | None = None
    """The checkout whose project's decisions advise this run, and where its own will belong."""
    templates: dict[str, Text] = {}
    """Only the user's own."""

"""What the brief of every run holds. A talk reads no project."""

from .base import Text, Value
from .evidence import Project


class ProjectBrief(Value):
    """It is recorded as the run begins, so a resumed run ignores today's config."""

    working_directory: str | None = None
    project: Project | None = None
    memory_project: str | None = None
    """The checkout that it belongs to, whose project's decisions advise a debate or a plan."""
    templates: dict[str, Text] = {}
    """Only the user's own."""

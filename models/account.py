"""The account of a run: what was decided, why, how far to trust it, and what to do next.

The terminal, the transcript, the viewer and the MCP reply all show this one account, and add no
claim of their own. Each procedure builds it, and deliberation/render/account.py completes it.
"""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from .base import IfSet, Value

Tone = Literal["good", "doubtful", "bad", "busy"]


class Line(NamedTuple):
    label: str
    text: str


class Account(Value):
    """Each field is plain text, in which only `code spans` are markup."""

    answer: str = ""
    """What was decided, in one short sentence."""
    reason: Annotated[str, IfSet] = ""
    """The reason that decided it, in the words of `reason_by`."""
    reason_by: Annotated[str, IfSet] = ""
    caveats: Annotated[list[str], IfSet] = []
    """What to know before relying on the answer. Absent seats come first."""
    trust: Annotated[str, IfSet] = ""
    dissent: Annotated[str, IfSet] = ""
    """Who objected."""
    today: Annotated[list[str], IfSet] = []
    """What has become of the decision since."""
    next_steps: Annotated[list[str], IfSet] = []

    kind: Annotated[str, Field(exclude=True)] = ""
    """The kind of run, as a heading: Ranking or Review, for example."""
    state: Annotated[str, Field(exclude=True)] = ""
    """One word for a badge, such as `reversed` or `fails`."""
    tone: Annotated[Tone, Field(exclude=True)] = "doubtful"

    @property
    def lines(self) -> list[Line]:
        """All that follows the answer, in the order in which every view gives it."""
        by = f" ({self.reason_by})" if self.reason_by else ""
        lines = [
            Line("Why", self.reason and f"{self.reason}{by}"),
            *(Line("Caveat", caveat) for caveat in self.caveats),
            Line("Trust", self.trust),
            Line("Dissent", self.dissent),
            *(Line("Today", fact) for fact in self.today),
            Line("Next", " ".join(self.next_steps)),
        ]
        return [line for line in lines if line.text]

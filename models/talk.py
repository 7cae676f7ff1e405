"""All that a talk is given: `quorum`, or one seat asked once."""

from typing import Literal

from .base import Text, Value
from .brief import ProjectBrief
from .seat import Seat

TalkMode = Literal["sequential", "parallel"]
SYNTHESIS = 0
"""The round that the closing turn is recorded under."""


class Speaker(Value):
    selector: str
    """`seat` or `seat:role`."""
    seat: Seat


class TalkBrief(ProjectBrief):
    procedure: Literal["talk"] = "talk"
    prompt: Text
    context: Text = ""
    speakers: tuple[Speaker, ...]
    synthesizer: Speaker | None = None
    rounds: int = 1
    mode: TalkMode = "sequential"
    token_budget: int | None = None

    @property
    def seats(self) -> list[Seat]:
        return [speaker.seat for speaker in self.speakers]

    @property
    def called(self) -> list[Seat]:
        return [speaker.seat for speaker in (*self.speakers, self.synthesizer) if speaker]

    @property
    def alone(self) -> bool:
        return len(self.speakers) == 1

    def speaker(self, number: int, place: int) -> Speaker:
        closing = self.synthesizer if number == SYNTHESIS else None
        return closing or self.speakers[place]

"""The time that one request may take."""

import time

from ...models.evidence import Refused


class TooSlow(Refused):
    pass


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._end = seconds, time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise TooSlow(
                f"Stopped after {self._seconds:g} s (tool_security.tool_timeout). "
                "Ask for less, such as one folder."
            )

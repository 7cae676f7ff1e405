"""Takes in one reply as it arrives, streamed or whole.

A stream is folded into the shape of a whole reply, so that one reader for each protocol serves
both. It is an answer only once the protocol's own word says that the model has finished: a
connection that merely closes proves nothing. Token counts that came before that word are a running
total and not the bill, so they are dropped, and the call is then held at its worst case.

After that word the answer is paid for, and it is kept whatever becomes of the connection.
"""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import replace

from ...models.call import MAX_REPLY_BYTES, Activity
from ..document import Document
from .framing import Framer
from .presets import Preset
from .wire import Draft, Wire, WireReply

# Each token comes wrapped in some 300 bytes, so a stream is far larger than the reply in it.
MAX_STREAM_BYTES = 16 * MAX_REPLY_BYTES
# How long a stream may stay open once the model has finished, with and without its token counts.
CLOSING_SECONDS = 1
USAGE_SECONDS = 5


class TooLarge(Exception):
    pass


class Receiver:
    def __init__(
        self, wire: Wire, dialect: Preset, report: Callable[[Activity], None] | None = None
    ) -> None:
        """`report` is None for a reply that is not a model's, such as a list of models."""
        self._wire, self._dialect, self._report = wire, dialect, report
        self._framer = Framer(json_lines=wire.STREAMS_LINES)
        self._draft: Draft | None = None
        self._received = 0
        self.data = Document()
        """Once it has ended: the whole reply, or what the stream said in that shape."""
        self.begun = False
        """Whether the model was seen to think or write."""
        self.due = math.inf
        """When to stop waiting for the rest of a finished stream, on the monotonic clock."""

    @property
    def body(self) -> bytes:
        return bytes(self._framer.held).strip()

    @property
    def unfinished(self) -> bool:
        return self._draft is not None and not self._draft.finished

    @property
    def whole(self) -> bool:
        """Once it has ended: whether a complete reply came."""
        return self._draft.finished if self._draft else bool(self.data)

    def feed(self, chunk: bytes) -> bool:
        """Whether more is wanted."""
        self._received += len(chunk)
        self._absorb(self._framer.feed(chunk))
        draft = self._draft or Draft()
        if max(self._framer.size, draft.size) > MAX_REPLY_BYTES:
            raise TooLarge(f"The reply passed {MAX_REPLY_BYTES // 10**6} MB.")
        if self._received > MAX_STREAM_BYTES:
            raise TooLarge(f"The stream passed {MAX_STREAM_BYTES // 10**6} MB.")
        return not draft.closed

    def end(self) -> None:
        self._absorb(self._framer.end())
        if self._framer.form in ("events", "lines"):
            self._draft = self._draft or Draft()
        else:
            self.data = Document.parse(self.body)
            if self._report:
                # Google's stream is one JSON list, where a gateway has dropped `alt=sse`.
                self._absorb(self.data)
        if self._draft:
            self.data = Document(self._draft.fields)

    def reply(self) -> WireReply:
        """As much as has come."""
        draft = self._draft
        if draft is None:
            return self._wire.reply(self.data, self._dialect)
        reply = self._wire.reply(Document(draft.fields), self._dialect)
        if refusal := "".join(draft.refusal):
            reply = replace(reply, ending="refused", detail=refusal)
        text = reply.text or "".join(draft.text)
        return replace(reply, text=text, usage=reply.usage if draft.finished else None)

    def _absorb(self, events: Iterable[Document]) -> None:
        for event in events:
            draft = self._draft = self._draft or Draft()
            if draft.closed:
                return
            if event["error"] and draft.finished and self.reply().ending != "error":
                draft.closed = True  # It is about the connection, and not the answer.
                return
            activity = self._wire.absorb(event, draft)
            if event["error"]:
                draft.keep(event, "error")
                draft.closed = True
            if draft.finished:
                due = time.monotonic() + (CLOSING_SECONDS if self.reply().usage else USAGE_SECONDS)
                # More text earns more time, but an event that keeps the line alive does not.
                self.due = due if activity else min(self.due, due)
            if activity and self._report:
                self.begun = True
                self._report(activity)

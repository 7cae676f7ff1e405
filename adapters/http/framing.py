"""Cuts a reply's bytes into the events of a stream, if it is one.

Servers stream when they were not asked to, answer whole when they were, and mislabel both. So the
first line decides, and not the request or the content type. A field such as `data:` opens
server-sent events. In Ollama's protocol, a line of JSON that has `done` opens a stream of such
lines. Anything else is a whole reply, which is held to its end.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Literal

from ..document import Document

DONE = "[DONE]"
"""The value of the event that closes a stream of Chat Completions."""

_FIELD = re.compile(rb"(data|event|id|retry):")
_GARBLED = Document({"error": {"message": "An event of the stream is not JSON", "code": 502}})


class Framer:
    def __init__(self, json_lines: bool) -> None:
        self._json_lines = json_lines
        self.form: Literal["whole", "events", "lines"] | None = None
        self.held = bytearray()
        """A whole reply, or the start of a stream's next line."""
        self._name, self._data = b"", bytearray()

    @property
    def size(self) -> int:
        return len(self.held) + len(self._data)

    def feed(self, chunk: bytes) -> Iterator[Document]:
        """The events that this chunk completes."""
        self.held += chunk
        if self.form == "whole" or b"\n" not in chunk:
            return
        end = self.held.rindex(b"\n") + 1
        lines = bytes(self.held[:end]).splitlines()
        del self.held[:end]
        for number, line in enumerate(lines):
            if self.form is None:
                line = line.removeprefix(BOM_UTF8).strip()
                self.form = self._form_opened_by(line)
            if self.form == "whole":
                self.held[:0] = b"\n".join([*lines[number:], b""])
                return
            if event := self._read(line):
                yield event

    def end(self) -> Iterator[Document]:
        """The last event, where no blank line followed it."""
        return self.feed(b"\n\n")

    def _form_opened_by(self, line: bytes) -> Literal["whole", "events", "lines"] | None:
        if not line or line.startswith(b":"):
            return None  # Gateways send blank lines and comments while they wait.
        if _FIELD.match(line):
            return "events"
        is_event = self._json_lines and Document.parse(line)["done"].value is not None
        return "lines" if is_event else "whole"

    def _read(self, line: bytes) -> Document | None:
        if self.form == "lines":
            return _event(line)
        if not line:
            name, data = self._name, bytes(self._data)
            self._name, self._data = b"", bytearray()
            return _error(data) if name == b"error" else _event(data)
        field, _, value = line.partition(b":")
        if field == b"event":
            self._name = value.strip()
        elif field == b"data":
            self._data += value + b"\n"
        elif field == b"error":  # as older builds of llama-server report one
            return _error(value)
        return None


def _event(data: bytes) -> Document | None:
    data = data.strip()
    if data == DONE.encode():
        return Document(DONE)
    if not data.startswith(b"{"):
        return None  # a word that keeps the connection alive
    event = Document.parse(data)
    # Part of the answer may have been in it.
    return _GARBLED if event.value is None else event


def _error(data: bytes) -> Document:
    event = Document.parse(data)
    words = data.decode(errors="replace").strip() or "The stream ended in an error"
    return event if event["error"] else Document({"error": event.value or words})

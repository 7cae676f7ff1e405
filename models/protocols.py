"""The seams between the parts. A procedure sees the outside world only through these."""

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

from .call import Completion, Fault, Prompt
from .decision import Advice, Decision, Precedent
from .evidence import Change, Sides, ToolRequest
from .journal.events import Entry
from .seat import Traits

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Adapter(Protocol):
    """One way of reaching models. Building one does no I/O."""

    @property
    def traits(self) -> Traits: ...

    @property
    def secrets(self) -> Sequence[str]:
        """The keys that this adapter holds, so that they can be kept out of every record."""
        ...

    def problem(self) -> Fault | None:
        """What stops it from serving, as far as can be told without calling anything."""
        ...

    async def complete(self, prompt: Prompt) -> Completion:
        """Return text that is not blank, or raise CallFailed. Cancelling leaves nothing behind."""
        ...

    async def list_models(self) -> list[str]:
        """Ask the provider what it serves, or raise CallFailed."""
        ...


class Embedder(Protocol):
    """Measures how alike texts are. It blocks, and may be called from any thread."""

    @property
    def name(self) -> str:
        """The back end and model. Vectors of different names are never compared."""
        ...

    @property
    def notice(self) -> str | None:
        """Set when this is not the back end that the config asked for, and says why."""
        ...

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32] | None":
        """A unit vector for each whole text, or None if this back end's cannot be kept."""
        ...

    def compare(self, left: Sequence[str], right: Sequence[str]) -> "NDArray[np.float32]":
        """The cosine of each text on the left (rows) with each on the right (columns)."""
        ...


class Workspace(Protocol):
    """A project's folder, behind the guard. It blocks, writes nothing, and may raise Refused."""

    def change(
        self, files: Sequence[str], diff: str | None, versions: Sequence[str] = ()
    ) -> Change:
        """For a review: each path whole, or why it is skipped.

        With the `versions` of an earlier reading, it compares those, wherever HEAD has moved.
        """
        ...

    def read(self, path: str) -> str:
        """A file as it is on disk."""
        ...

    def use(self, request: ToolRequest, limit: int) -> str:
        """A tool's answer, in at most `limit` bytes."""
        ...

    def versions(self, path: str, commits: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
        """A cited file's full path and lines: as it is now, then in each commit that has it."""
        ...

    def sides(self, path: str, commits: Sequence[str]) -> Sides:
        """A cited file on the two sides of a change, under its full path and its newer name."""
        ...


class Journal(Protocol):
    """Where a run's driver stores its entries. Each method blocks, and may raise StoreError."""

    def begin(self, run_id: str, first: Entry) -> str:
        """Record and claim a new run, whose first event is Started, and return `run_id`.

        If a live run has the same fingerprint, record nothing and return that run's id.
        """
        ...

    def append(self, run_id: str, entries: Sequence[Entry]) -> None:
        """Store those that lie beyond the stored end, all or none, claiming the run if need be.

        ClaimLost means that the run must stop here.
        """
        ...

    def release(self, run_id: str) -> None:
        """Give up the claim, so that another process may drive the run."""
        ...


class Memory(Protocol):
    """The stored decisions. It blocks, may be called from any thread, and may raise StoreError."""

    def remember(self, decision: Decision) -> list[Precedent]:
        """Store it in place of any with its id. Return the standing decisions it goes against."""
        ...

    def advise(
        self,
        question: str,
        *,
        stand_in: bool,
        project: str | None = None,
        besides: Collection[str] = (),
    ) -> Advice:
        """Earlier decisions for a prompt: the project's own, and those that are shared.

        Those of stand-in seats go only to stand-in seats. `besides` are ids to leave out.
        """
        ...

    def recall(self, decision_id: str) -> Advice:
        """One decision for a prompt. Empty if it is not stored."""
        ...

"""The seams between the parts. A procedure sees the outside world only through these."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Protocol

from .call import Completion, Fault, Prompt
from .checkout import Where
from .decision import Advice, Decision, Precedent
from .evidence import Attached, Change, Refused, Sides, ToolRequest
from .journal.events import Charge, Entry, RunRow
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

    @property
    def commands(self) -> list[str]:
        """What `run_command` offers."""
        ...

    def tree(self, depth: int, most: int) -> tuple[str, list[str]]:
        """An outline of up to `most` entries, and warnings that name what it withholds."""
        ...

    def where(self, project: str, diff: str | None) -> Where:
        """The version that is checked out, or the newer side of `diff`, as far as git can tell."""
        ...

    def attach(self, files: Sequence[str], diff: str | None) -> Attached: ...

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

    def read_at(self, commit: str, path: str) -> str | None:
        """A file as it is in a commit. None if it is not there, or if `commit` is empty."""
        ...

    def read_all(self, commit: str, wanted: Callable[[str], bool]) -> dict[str, str | Refused]:
        """The `wanted` files of a commit, by path, or those on disk if `commit` is empty.

        One whose name is withheld is left out, and one whose content is withheld has the refusal.
        """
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
    """Every run's entries, and who is driving it. Each method blocks, and may raise StoreError."""

    def begin(self, run_id: str, first: Entry) -> str:
        """Record and claim a new run, whose first event is Started, and return `run_id`.

        If a live run has the same fingerprint, record nothing and return that run's id.
        """
        ...

    def latest_twin(self, fingerprint: str) -> str | None:
        """The newest run with this fingerprint, live or not."""
        ...

    def live_twin(self, fingerprint: str) -> str | None:
        """The live run, in any process, that `begin` would join."""
        ...

    def append(self, run_id: str, entries: Sequence[Entry]) -> None:
        """Store those that lie beyond the stored end, all or none, claiming the run if need be.

        ClaimLost means that the run must stop here.
        """
        ...

    def read(self, run_id: str, after: int = -1) -> list[Entry]:
        """The entries whose `seq` is above `after`, in order. Empty for an unknown run."""
        ...

    def claim(self, run_id: str) -> bool:
        """Become the run's only driver. A claim ends with `release`, or with its process."""
        ...

    def release(self, run_id: str) -> None: ...

    def is_live(self, run_id: str) -> bool:
        """Whether any process, this one included, holds the claim."""
        ...

    def request_cancel(self, run_id: str) -> None:
        """Ask the run's driver to stop. The next `claim` forgets the request."""
        ...

    def cancel_requested(self, run_id: str) -> bool:
        """Raises ClaimLost for a driver whose claim has passed to another."""
        ...

    def runs(self, limit: int, lineage: str | None = None) -> list[RunRow]:
        """Newest first. With a `lineage`, only the reviews that have it."""
        ...

    def lineages(self, family: str, limit: int) -> list[str]:
        """Those of a family of reviews, the most recently used first."""
        ...

    def charges(self, since: datetime) -> list[Charge]: ...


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

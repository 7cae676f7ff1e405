"""The database that holds the journal and the decisions, whichever kind it is."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator
from contextlib import AbstractContextManager, contextmanager
from json import JSONDecodeError
from threading import Lock
from typing import Protocol

from pydantic import ValidationError
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import StatementError

from ...models.errors import StoreBusy, StoreError
from ..schema.tables import FIRST_FORMAT, FORMAT

NEWER = "it was written by a newer moot, and was left as it is. Upgrade moot."
BUSY = "another process keeps it locked. Try again, or close the program that holds it."


class Claims(Protocol):
    """Who is driving each run. Where a claim can be lost, the last two raise ClaimLost."""

    def take(self, db: Connection, run_id: str) -> bool:
        """Inside `Store.writing`."""
        ...

    def ours(self, run_id: str) -> bool:
        """Whether this process took it, and has not released it."""
        ...

    def release(self, run_id: str) -> None: ...

    def held(self, run_ids: Collection[str]) -> set[str]:
        """Those that some process is driving, or is about to."""
        ...

    def check(self, db: Connection, run_id: str) -> None:
        """That a claim of ours has not passed to another process."""
        ...

    def fenced(self, run_id: str) -> AbstractContextManager[Connection]:
        """A write to one run, during which its claim stays ours."""
        ...


class Store(ABC):
    """Opened on first use, from any thread. Every failure is a StoreError."""

    claims: Claims
    secrets: tuple[str, ...] = ()
    generation = 0
    """Goes up when another store has taken this one's place. What was cached of it is then void."""
    _failures: tuple[type[Exception], ...]

    def __init__(self) -> None:
        self._engine: Engine | None = None
        self._opening = Lock()

    @property
    @abstractmethod
    def name(self) -> str:
        """Where it is, fit to be shown."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]:
        """A consistent view, which never waits for a writer."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Connection]:
        """A transaction that no other such overlaps. Keep it short."""

    @abstractmethod
    def scrub(self) -> bool:
        """Clear away what is left of deleted rows. False if a reader bars it."""

    def close(self) -> None:
        with self._opening:
            if self._engine:
                self._engine.dispose()
            self._engine = None

    @contextmanager
    def guarded(self) -> Generator[None]:
        """Turn failures into StoreError. The originals may quote stored text, so are dropped."""
        try:
            yield
        except (ValidationError, JSONDecodeError):
            raise self._error(
                "a record in it is damaged, or was written by a newer moot. "
                "Upgrade moot, or restore the store from a backup."
            ) from None
        except self._failures as error:
            original = error.orig if isinstance(error, StatementError) else None
            raise self._error(self._explain(original or error)) from None

    @abstractmethod
    def _connect(self) -> Engine:
        """An engine on the store, which is first made or brought to today's format."""

    @abstractmethod
    def _explain(self, error: BaseException) -> str:
        """The cause and the fix."""

    def _open(self) -> Engine:
        with self._opening:
            if self._engine is None:
                self._engine = self._connect()
            return self._engine

    def _known(self, found: str) -> str:
        """A format that can be brought up to date."""
        if found > FORMAT:
            raise self._error(NEWER)
        if found < FIRST_FORMAT:
            raise self._error("no release of moot wrote it. Move it away, and a new one is made.")
        return found

    def _error(self, cause: str) -> StoreError:
        kind = StoreBusy if cause == BUSY else StoreError
        return kind(f"Cannot use the store {self.name}: {cause}")

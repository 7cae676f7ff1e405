"""Errors whose message is written for the user: it names the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches

from .base import clip
from .credentials import masked

REFUSALS: dict[str, tuple[str, ...]] = {
    "unknown_seat": ("name", "known"),
    "unknown_role": ("name", "known"),
    "unknown_run": ("name",),
    "too_few_seats": ("count",),
    "too_many_rounds": ("count", "limit"),
    "dynamic_roles_off": (),
    "unpriced": ("seats",),
    "bad_argument": (),
    "other": (),
}
"""The kinds of refusal, and the values that each has."""


class MootError(Exception):
    """Base of every error that moot raises on purpose."""

    def __str__(self) -> str:
        return masked(super().__str__())


class BadRequest(MootError):
    """The call is wrong. No model was called."""

    def __init__(self, message: str, kind: str = "other", /, **values: object) -> None:
        """`kind` is one of REFUSALS, by which a user may reword it with its `values`."""
        super().__init__(message)
        self.kind, self.values = kind, values

    def about(self, argument: str) -> "BadRequest":
        return BadRequest(f"{argument}: {self}", self.kind, **self.values)


class ConfigError(MootError):
    """The config, or a file beside it, is wrong. No model was called."""


class StoreError(MootError):
    """The store cannot be read or written."""


class StoreBusy(StoreError):
    """Another process holds the store's lock, so trying again may well work."""


class DamagedRun(StoreError):
    """One run's journal cannot be read. The rest of the store may be sound."""

    def __init__(self, run_id: str) -> None:
        super().__init__(
            f"The journal of run {run_id} is damaged, or was written by a newer moot. Upgrade "
            f"moot, restore the store from a backup, or remove the run with `moot forget {run_id}`."
        )


class ClaimLost(StoreError):
    """Another process may be driving the run by now, so this one must write and buy no more."""


def nearest(name: str, known: Iterable[str]) -> str | None:
    folded = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(name[:100].casefold().strip(), folded, n=1)
    return folded[matches[0]] if matches else None


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that a name does not exist, and which do."""
    names = list(dict.fromkeys(known))
    guess = nearest(name, names)
    hint = f" Did you mean {guess!r}?" if guess else ""
    choices = f" Choose from: {', '.join(names)}." if names else ""
    return f"Unknown {what} {clip(name, 80)!r}.{hint}{choices}"

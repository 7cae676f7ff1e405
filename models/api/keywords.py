"""Shows a type checker that the Council's keywords are the fields of the request models.

A checker knows the constructor of a model, and `taking` and `paying` lend that signature to a
method. The classes here are never built. Each adds only what a Python caller has over a tool's:
arguments by position, `wait` and `on_progress`, and the other types that a validator accepts.
"""
# pyright: reportIncompatibleVariableOverride=false

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from pathlib import Path
from typing import (
    Any,
    Generic,
    Literal,
    ParamSpec,
    Protocol,
    Required,
    TypedDict,
    TypeVar,
    cast,
    overload,
)

from pydantic import Field

from ..config import Section
from ..decision import TeamOutcome
from . import evaluation, panel_requests, requests
from .results import Estimate

P = ParamSpec("P")
Q = ParamSpec("Q")
R = TypeVar("R", covariant=True)
D = TypeVar("D")
Held = Literal[False]
Priced = Literal[True]
"""The values of `dry_run`, for D."""

OnProgress = Callable[[str], Awaitable[None]]
Names = list[str] | tuple[str, ...]
"""Not a Sequence, which a str is too: one name where a list belongs is a likely slip."""


class Method(Protocol[P, R]):
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Coroutine[Any, Any, R]: ...


class PayingMethod(Protocol[P, Q, R]):
    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Coroutine[Any, Any, R]: ...
    @overload
    def __call__(self, *args: Q.args, **kwargs: Q.kwargs) -> Coroutine[Any, Any, Estimate]: ...


def taking(model: Callable[P, object]) -> Callable[[Callable[..., Awaitable[R]]], Method[P, R]]:
    """Gives a method the arguments of `model`. It changes nothing at run time."""
    return lambda method: cast(Any, method)


def paying(
    held: Callable[P, object], priced: Callable[Q, object]
) -> Callable[[Callable[..., Awaitable[R | Estimate]]], PayingMethod[P, Q, R]]:
    """As `taking`, for a method that returns an Estimate when its arguments fit `priced`."""
    return lambda method: cast(Any, method)


class Participant(TypedDict, total=False):
    cli: Required[str]
    model: str | None
    reasoning_effort: str | None
    role: str | None


class Search(TypedDict, total=False):
    """The keywords of `search` that have no bearing on the type of its result."""

    query: str | None
    files: list[str] | None
    threshold: float | None
    limit: int | None
    format: requests.Detail | None
    project: str | None
    on_progress: OnProgress | None


class _Waiting(Section):
    wait: float | None = None
    """After so many seconds the run is returned as `running`, and goes on. Default: no limit."""
    on_progress: OnProgress | None = None
    """Is given a line of text for each thing that happens."""


class _Capped(Section):
    max_usd: Literal["none"] | float | None = None


class _Paying(_Capped, Generic[D]):
    dry_run: D = cast(D, False)

    def __class_getitem__(cls, _: Any) -> Any:
        return cls  # Only a checker reads D, and pydantic would build a class for each value.


class _Panel(_Paying[D]):
    participants: Sequence[str | Participant] | None = None


class _OnProject(_Panel[D]):
    files: str | Names | None = None
    diff: bool | str | None = None


class Start(_OnProject[D], requests.Deliberate):
    question: str = Field(kw_only=False)
    options: Names | None = None


class Deliberate(_Waiting, Start[D]): ...


class Review(_Waiting, _OnProject[D], requests.Review):
    question: str = Field(default="", kw_only=False)


class _Seat(Section):
    seat: str = Field(kw_only=False)


class Ask(_Waiting, _Paying[D], panel_requests.Ask, _Seat):
    prompt: str = Field(kw_only=False)


class Quorum(_Waiting, _Paying[D], panel_requests.Quorum):
    prompt: str = Field(kw_only=False)
    models: Names


class Discuss(_Waiting, _Paying[D], panel_requests.Discuss):
    topic: str = Field(kw_only=False)
    options: Names | None = None
    participants: Names | None = None


class EstimatePlan(_Paying[D], requests.Plan):
    task: str | Path | None = Field(default=None, kw_only=False)
    files: str | Names | None = None


class StartPlan(EstimatePlan[D]):
    task: str | Path = Field(kw_only=False)  # pyright: ignore[reportGeneralTypeIssues]


class Plan(_Waiting, StartPlan[D]): ...


class Evaluate(_Panel[D], evaluation.Evaluate):
    file: str | Path = Field(kw_only=False)
    on_case: evaluation.OnCase | None = None


class Resume(_Waiting, _Capped, requests.Resume):
    run_id: str = Field(kw_only=False)


class Submit(_Waiting, requests.SubmitStage):
    run_id: str = Field(kw_only=False)
    text: str = Field(kw_only=False)


class RecordOutcome(requests.RecordOutcome):
    decision_id: str = Field(kw_only=False)
    outcome: TeamOutcome = Field(kw_only=False)

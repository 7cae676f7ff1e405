"""One call from the command line: its Council, its output and its exit code."""

import asyncio
import json
import signal
import sys
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn, TypeVar

import typer

from ...models.api.results import Answer, AnyResult, Estimate, ReviewResult
from ...models.base import Value
from ...models.errors import BadRequest
from ..config.settings import Settings, load_settings
from ..logs import start_logging
from ..signals import cancel_on_sigterm, on_signal
from .views.live import showing_progress
from .views.results import show_answer
from .views.screen import say_progress

if TYPE_CHECKING:
    from ..council import Council

T = TypeVar("T")
Method = Callable[["Council"], Callable[..., Awaitable[Any]]]
"""Picks a method out of the Council, which `moot --help` and `moot serve` need not wait for."""

FAILED, BAD_CALL, RESUMABLE = 1, 2, 3
_EXIT_CODES = {"complete": 0, "partial": 0, "failed": FAILED}

ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", help="Default: MOOT_CONFIG, else the user's config folder."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")]


@dataclass(frozen=True)
class Call:
    arguments: dict[str, Any]
    """The flags that the user set, named as the Council names them."""
    config: Path | None
    as_json: bool

    def ask(self, method: Method, **more: Any) -> Any:
        """What the method returns for the call's arguments, and these."""

        def use(council: "Council") -> Awaitable[Any]:
            chosen = method(council)
            reporting = (
                {"on_progress": _tell} if "on_progress" in signature(chosen).parameters else {}
            )
            return chosen(**reporting | self.arguments | more)

        return _with_council(self.config, use)

    def follow(self, method: Method, **more: Any) -> AnyResult | Estimate:
        """As `ask`, for a method that sets a run going. Ctrl-C cancels the run."""

        async def use(council: "Council") -> AnyResult | Estimate:
            begun = await method(council)(**self.arguments | more, wait=0)
            if isinstance(begun, Estimate):
                return begun
            run_id = begun.run_id
            cancels: list[asyncio.Task[AnyResult]] = []
            on_signal(
                signal.SIGINT, lambda: cancels.append(asyncio.create_task(council.cancel(run_id)))
            )
            with showing_progress(run_id) as show:

                async def tell(line: str) -> None:
                    show(line)

                return await council.status(run_id, wait=None, on_progress=tell)

        return _with_council(self.config, use)

    def emit(self, answer: Mapping[str, object] | Value, show: Callable[[Any], None]) -> None:
        """Print it as JSON if that was asked for, and otherwise for a person."""
        if not self.as_json:
            show(answer)
            return
        fields = answer.model_dump(mode="json") if isinstance(answer, Value) else answer
        sys.stdout.write(json.dumps(fields, indent=2) + "\n")

    def finish(self, result: AnyResult | Estimate, code: int | None = None) -> NoReturn:
        """Print a run's result, and exit with `code`, or else as its status says."""
        self.emit(result, show_answer)
        raise typer.Exit(0 if isinstance(result, Estimate) else code or exit_code(result))


def exit_code(result: AnyResult) -> int:
    status = result.run_status if isinstance(result, Answer) else result.status
    code = _EXIT_CODES.get(status, RESUMABLE)
    fails = isinstance(result, ReviewResult) and result.gate.stops_the_change
    return code or (FAILED if fails else 0)


def settings_of(config: Path | None, fallback: Path | None = None) -> Settings:
    settings = load_settings(config, fallback)
    start_logging(settings.env)
    return settings


def _with_council(config: Path | None, use: Callable[["Council"], Awaitable[T]]) -> T:
    from ..council import Council

    async def session() -> T:
        cancel_on_sigterm()
        async with Council(settings := settings_of(config)) as council:
            try:
                return await use(council)
            except BadRequest as error:
                raise BadRequest(settings.texts.refusal(error)) from None

    try:
        return asyncio.run(session())
    except asyncio.CancelledError:
        raise typer.Exit(RESUMABLE) from None


async def _tell(line: str) -> None:
    say_progress(line)

"""The commands of the `panels` toolset."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ....models.api.results import AnyResult, Estimate
from ....models.errors import BadRequest
from ..common import AllowUnpriced, AsJson, ConfigFile, DryRun, MaxUsd, given, with_council
from .debates import Context, Options, finish, follow, read_context, tell

if TYPE_CHECKING:
    from ...council import Council

PromptText = Annotated[str, typer.Argument(help="What to ask.")]
System = Annotated[str | None, typer.Option(help="Added to the seat's own instructions.")]
Temperature = Annotated[float | None, typer.Option(help="From 0 to 2.")]
MaxTokens = Annotated[int | None, typer.Option(help="The limit on each answer.")]


def ask(
    seat: Annotated[str, typer.Argument(help="seat, seat:role or model@adapter.")],
    prompt: PromptText,
    context: Context = None,
    role: Annotated[str | None, typer.Option(help="A role. See `moot models`.")] = None,
    system: System = None,
    temperature: Temperature = None,
    max_tokens: MaxTokens = None,
    max_usd: MaxUsd = None,
    allow_unpriced: AllowUnpriced = False,
    dry_run: DryRun = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Ask one seat, and print its answer."""
    arguments = given(
        context=context and read_context(context),
        role=role,
        system=system,
        temperature=temperature,
        maxTokens=max_tokens,
        max_usd=max_usd,
        allow_unpriced=allow_unpriced,
        dry_run=dry_run,
    )
    _hold(config, as_json, lambda council: council.ask(seat, prompt, wait=0, **arguments))


def quorum(
    prompt: PromptText,
    seats: Annotated[
        list[str] | None,
        typer.Option("--seat", "--model", help="seat or seat:role. Repeat it for each speaker."),
    ] = None,
    roles: Annotated[
        list[str] | None,
        typer.Option("--role", metavar="NAME=INSTRUCTIONS", help="Define a role for this call."),
    ] = None,
    rounds: Annotated[int | None, typer.Option(help="Default 1.")] = None,
    mode: Annotated[str | None, typer.Option(help="sequential (default) or parallel.")] = None,
    synthesize: Annotated[str | None, typer.Option(help="Who adds a closing turn.")] = None,
    token_budget: Annotated[
        int | None, typer.Option(help="Start no more rounds once this many tokens are used.")
    ] = None,
    context: Context = None,
    system: System = None,
    temperature: Temperature = None,
    max_tokens: MaxTokens = None,
    max_usd: MaxUsd = None,
    allow_unpriced: AllowUnpriced = False,
    dry_run: DryRun = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Let several seats answer and hear each other, with no vote."""
    arguments = given(
        models=seats or [],
        roles=dict(map(_role, roles or [])),
        rounds=rounds,
        mode=mode,
        synthesize=synthesize,
        tokenBudget=token_budget,
        context=context and read_context(context),
        system=system,
        temperature=temperature,
        maxTokens=max_tokens,
        max_usd=max_usd,
        allow_unpriced=allow_unpriced,
        dry_run=dry_run,
    )
    _hold(config, as_json, lambda council: council.quorum(prompt, wait=0, **arguments))


def _role(definition: str) -> tuple[str, str]:
    name, equals, instructions = definition.partition("=")
    if not equals:
        raise BadRequest(
            "--role defines a role, as NAME=INSTRUCTIONS. To use one: --seat SEAT:ROLE."
        )
    return name, instructions


def discuss(
    topic: Annotated[str, typer.Argument(help="The decision to make.")],
    seats: Annotated[
        list[str] | None,
        typer.Option("--seat", "--participant", help="A seat. Repeat it for each."),
    ] = None,
    options: Options = None,
    rounds: Annotated[int | None, typer.Option(help="The most rounds to hold.")] = None,
    context: Context = None,
    synthesizer: Annotated[str | None, typer.Option(help="Who writes the scores.")] = None,
    write_transcript: Annotated[bool | None, typer.Option(help="Save a transcript file.")] = None,
    max_usd: MaxUsd = None,
    allow_unpriced: AllowUnpriced = False,
    dry_run: DryRun = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Hold a debate, and rank its options."""
    arguments = given(
        participants=seats,
        options=options,
        rounds=rounds,
        context=context and read_context(context),
        synthesizer=synthesizer,
        max_usd=max_usd,
        allow_unpriced=allow_unpriced,
        dry_run=dry_run,
    )
    arguments["writeTranscript"] = write_transcript
    _hold(config, as_json, lambda council: council.discuss(topic, wait=0, **arguments))


def _hold(
    config: Path | None,
    as_json: bool,
    start: Callable[["Council"], Awaitable[AnyResult | Estimate]],
) -> None:
    async def hold(council: "Council") -> AnyResult | Estimate:
        if isinstance(begun := await start(council), Estimate):
            return begun
        waiting = council.status(begun.run_id, wait=None, on_progress=tell)
        return await follow(council, begun.run_id, waiting)

    finish(with_council(config, hold), as_json)

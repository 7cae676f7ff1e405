"""Gives a command the flags of a request model, so that an argument is declared only there.

    @command(Deliberate)
    def deliberate(call: Call) -> None: ...

Typer reads a command's flags from its signature, so `command` writes one: the function's own
parameters after `call`, then one for each field of the model, then `--config` and `--json`. The
flags that the user set come back in `call.arguments`, under their fields' names. They are not
validated here. The Council does that, in the same words for every door.
"""

import os
import sys
from collections.abc import Callable, Mapping
from inspect import Parameter, Signature, signature
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from ...adapters.workspace.secret_files import is_secret
from ...models.api.flags import Flag
from ...models.api.requests import MAX_CONTEXT_BYTES
from ...models.base import paragraphs, user_path
from ...models.config import Section
from ...models.errors import BadRequest
from ..config.user_files import saved_text
from .call import AsJson, Call, ConfigFile

Command = Callable[..., None]


def command(
    model: type[Section] = Section, *only: str, without: str = "", json: bool = True
) -> Callable[[Command], Command]:
    """With `only`, the command has just those fields of the model, and `without` spares it one."""
    # The model's own fields come before those that it inherits, which are the commonplace ones.
    declared = (name for base in model.__mro__ for name in vars(base).get("__annotations__", ()))
    names = only or [name for name in dict.fromkeys(declared) if name in model.model_fields]
    derived = [_parameter(name, model.model_fields[name]) for name in names if name != without]
    derived += [_CONTEXT_TEXT] if "context" in names else []

    def decorate(function: Command) -> Command:
        def run(line: typer.Context, config: Any, as_json: bool = False, **values: Any) -> None:
            given = {each.name: values.pop(each.name) for each in derived}
            # A switch that is on by default counts as set only if it was typed.
            given = {n: v for n, v in given.items() if v is not True or _was_typed(line, n)}
            function(Call(_arguments(given, derived), config, as_json), **values)

        _, *own = signature(function).parameters.values()
        listed = [*(each.replace(kind=Parameter.KEYWORD_ONLY) for each in own), *derived, _CONFIG]
        listed += [_LINE, _JSON] if json else [_LINE]
        run.__name__, run.__doc__ = function.__name__, function.__doc__
        vars(run)["__signature__"] = Signature(listed)
        run.__annotations__ = {each.name: each.annotation for each in listed}
        return run

    return decorate


def _was_typed(line: typer.Context, name: str) -> bool:
    source = line.get_parameter_source(name)
    return source is not None and source.name != "DEFAULT"


def _keyword(name: str, annotation: Any, default: object) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


_LINE = _keyword("line", typer.Context, Parameter.empty)
_CONFIG, _JSON = _keyword("config", ConfigFile, None), _keyword("as_json", AsJson, False)
_CONTEXT_TEXT = _keyword(
    "context_text",
    Annotated[str, typer.Option(metavar="TEXT", help="Background, typed here and not in a file.")],
    None,
)


def _parameter(name: str, field: FieldInfo) -> Parameter:
    flag = next((note for note in field.metadata if isinstance(note, Flag)), Flag())
    kind = str if flag.text else _plain(field.annotation)
    words = flag.help or field.description
    if flag.positional:
        argument = typer.Argument(help=words, metavar=flag.metavar)
        default = Parameter.empty if field.is_required() else None
        return _keyword(name, Annotated[kind, argument], default)
    default = field.default if kind is bool and flag.default is None else flag.default
    names = flag.names.split()
    if default is False and not names:
        names = [f"--{name.replace('_', '-')}"]  # Unnamed, Typer would add a --no- form.
    option = typer.Option(*names, help=words, metavar=flag.metavar)
    return _keyword(name, Annotated[kind, option], default)


def _plain(annotation: Any) -> Any:
    """The nearest type that a shell can give. A list or a mapping is a flag that repeats."""
    origin = get_origin(annotation)
    if origin in (Annotated, Union, UnionType):
        return _plain(get_args(annotation)[0])
    if origin in (list, dict):
        return list[str]
    return annotation if annotation in (bool, int, float) else str


def _arguments(given: Mapping[str, Any], parameters: list[Parameter]) -> dict[str, Any]:
    """Only what the user set, so that the config decides the rest."""
    # As a shell variable that was never set gives.
    named = (given.get(name) for name in ("diff", "context", _CONTEXT_TEXT.name))
    if "" in (*named, *(given.get("files") or ())):
        raise BadRequest("A --file, --diff or context is empty. Give a value, or leave it out.")
    switches = {each.name for each in parameters if each.default is False}
    arguments: dict[str, Any] = {
        name: _READERS[name](value) if value and name in _READERS else value
        for name, value in given.items()
        if value is not None and (value or name not in switches)
    }
    if typed := arguments.pop(_CONTEXT_TEXT.name, None):
        arguments["context"] = paragraphs(arguments.get("context", ""), typed)
    return arguments


def _read_context(source: str) -> str:
    if is_secret(os.path.realpath(user_path(source)), folder=False):
        raise BadRequest(
            f"--context {source} is a secret file, which is never sent. "
            "Copy what the seats need into another file."
        )
    if not (text := _context_text(source)).strip():
        raise BadRequest(f"--context {source} is empty. Give some text, or leave the flag out.")
    return text


def _context_text(source: str) -> str:
    try:
        with sys.stdin.buffer if source == "-" else user_path(source).open("rb") as file:
            data = file.read(MAX_CONTEXT_BYTES + 1)
        if len(data) > MAX_CONTEXT_BYTES:
            raise BadRequest(f"--context {source} is over the limit of 2 MB. Send a part of it.")
        return saved_text(data, f"--context {source}", BadRequest)
    except OSError as error:
        raise BadRequest(
            f"Cannot read --context {source[:200]}: {error.strerror}. Give a file, or - for stdin."
        ) from None


def _read_roles(definitions: list[str]) -> dict[str, str]:
    if not all("=" in definition for definition in definitions):
        raise BadRequest(
            "--role defines a role, as NAME=INSTRUCTIONS. To use one: --seat SEAT:ROLE."
        )
    return dict(definition.split("=", 1) for definition in definitions)


_READERS: dict[str, Callable[[Any], object]] = {"context": _read_context, "roles": _read_roles}
"""For the fields whose flag holds something other than their value."""

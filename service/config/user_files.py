"""Reads the files that a user writes."""

import json
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from ...models.base import storable
from ...models.decoding import doubt_of, text_of, text_with_warning
from ...models.errors import ConfigError, MootError
from ...models.validation import explain

MAX_FILE_BYTES = 1_000_000

M = TypeVar("M", bound=BaseModel)


def read_text(
    path: Path, limit: int = MAX_FILE_BYTES, refusal: type[MootError] = ConfigError
) -> str:
    """A file that the user wrote."""
    try:
        if path.stat().st_size > limit:
            raise refusal(f"{path} is over the limit of {limit:,} bytes.")
        return saved_text(path.read_bytes(), str(path), refusal)
    except OSError as error:
        raise refusal(f"Cannot read {path}: {error.strerror}.") from None


def saved_text(data: bytes, name: str, refusal: type[MootError]) -> str:
    """The text of the file called `name`, with plain line endings."""
    # A log may hold a stray zero, but a picture or a workbook is not UTF-8 either.
    if "\0" in text_of(data) and doubt_of(data, name):
        raise refusal(f"{name} is not plain text. Save it as UTF-8.")
    text = text_with_warning(data, name)
    return storable(text).replace("\r\n", "\n").replace("\r", "\n")


def validated(kind: type[M], data: object, path: Path) -> M:
    """`data` was read from `path`."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise ConfigError(f"{path}: {explain(error, kind, 'key')}") from None


class _EachKeyOnce(yaml.constructor.BaseConstructor):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """YAML keeps the last of two equal keys, which would drop a seat without a word."""
        seen: set[str] = set()
        for key, _ in node.value:
            if str(key.value) in seen and key.value != "<<":
                problem = f"the key {key.value} appears twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


class _Loader(_EachKeyOnce, yaml.SafeLoader):
    pass


class _TextLoader(_EachKeyOnce, yaml.BaseLoader):
    pass


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path), str(path))


def parse_yaml(
    text: str, name: str, refusal: type[MootError] = ConfigError, *, all_text: bool = False
) -> Any:
    """With `all_text`, even a value that reads `true` or `1.10` stays as it was typed."""
    try:
        return yaml.load(text, _TextLoader if all_text else _Loader)
    except yaml.MarkedYAMLError as error:
        # Not str(error): it quotes the line, which may hold a key.
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise refusal(
            f"{name}{line}: this is not valid YAML ({error.problem}). "
            "Check the indentation (spaces, not tabs or no-break spaces), colons and quotes."
        ) from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise refusal(f"{name}: this is not valid YAML ({error}).") from None


def read_json(path: Path) -> Any:
    def once_each(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
        keys = [key for key, _ in pairs]
        if len(set(keys)) < len(keys):
            raise ConfigError(f"{path}: the key {max(keys, key=keys.count)} appears twice.")
        return dict(pairs)

    try:
        return json.loads(read_text(path), object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        raise ConfigError(
            f"{path}, line {error.lineno}: this is not valid JSON ({error.msg}). "
            "JSON has no comments, single quotes or trailing commas."
        ) from None
    except (ValueError, RecursionError):
        raise ConfigError(f"{path}: this JSON is too deep, or has too long a number.") from None

"""Finds a seat's program, and says what environment it gets."""

import os
import re
import shutil
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ...models.base import clip, paragraphs, user_path
from ...models.call import CallFailed, Fault, Prompt
from ...models.config import AdapterConfig
from ...models.seat import Overhead
from ...models.variables import expand, unset, variables
from . import arguments, environment

LONGEST_REPLY = 128_000
"""In tokens: the most that the large vendors' models write in one reply."""
_INSTRUCTION_TOKENS = 16_000
"""The presets send up to about 40 kB of their own with each prompt."""
_TOOL_TOKENS = 200_000
"""An allowance for all that a CLI reads with its own tools. Nothing bounds that."""


class Program:
    def __init__(
        self,
        adapter: str,
        command: str,
        args: Sequence[str],
        passed: Sequence[str],
        env: Mapping[str, str],
        base: Path | None,
        extra_path: Sequence[str] = (),
    ) -> None:
        """`passed` names the variables that it gets, and `base` is the config file's folder."""
        self.adapter, self._command, self._args = adapter, command.strip(), args
        self._moots_env, self.base = env, base and base.absolute()
        self.secrets = environment.secrets(env, [*passed, *variables(" ".join(args))])
        # A desktop host's PATH is short, and a script's interpreter is often beside the script.
        folders = [
            env.get("PATH", os.defpath),
            *(str(user_path(expand(folder, env))) for folder in extra_path),
            str(user_path(expand(self._command, env)).parent),
        ]
        self.env = environment.build({**env, "PATH": os.pathsep.join(folders)}, passed)

    def path(self) -> Path:
        """The full path of the program. Where moot or the seat happens to run plays no part."""
        env = self._moots_env
        if environment.SEAT_MARKER in env:
            raise self._unavailable("this moot was started by a seat, so it starts no CLI")
        if not self._command:
            raise self._unavailable("it has no `command`. Name the program to run")
        if missing := unset(" ".join([self._command, *self._args]), env):
            names = ", ".join(dict.fromkeys(missing))
            raise self._unavailable(f"set {names} in the environment, or in .env beside the config")
        return self._find(expand(self._command, env))

    @contextmanager
    def scratch(self) -> Generator[Path]:
        """A folder for the length of one call, which holds a folder called `empty`.

        CLIs look for settings and instructions in each folder above theirs, up to the top of a
        repository. So this one is a repository, and nothing around it is found.
        """
        try:
            with TemporaryDirectory(prefix="moot-", ignore_cleanup_errors=True) as folder:
                scratch = Path(folder).resolve()
                for name in ("empty", ".git/objects", ".git/refs"):
                    (scratch / name).mkdir(parents=True)
                (scratch / ".git/HEAD").write_text("ref: refs/heads/main\n")
                yield scratch
        except OSError as error:
            raise CallFailed("error", f"Could not start {self._command}: {error}") from error

    def _find(self, command: str) -> Path:
        if Path(command).name == command:
            found = shutil.which(command, path=self.env["PATH"])
            fix = "Put its arguments in `args`" if " " in command else "Install it"
            why = f"{command} is not on PATH. {fix}, or set `command` to a full path"
        else:
            path = (self.base or Path()) / user_path(command)
            found = path.is_absolute() and shutil.which(str(path))
            why = (
                f"{path} is not an executable file. "
                "Set `command` to a full path, or to one relative to the config file"
            )
        # A relative result was found in the current folder, which must not supply a command.
        if not found or not Path(found).is_absolute():
            raise self._unavailable(why)
        return Path(found)

    def _unavailable(self, why: str) -> CallFailed:
        return CallFailed("unavailable", f"Adapter {self.adapter}: {why}.", lasting=True)


class ProgramAdapter:
    """What is the same in every adapter that starts a program, however it then talks to it."""

    program: Program

    @property
    def secrets(self) -> Sequence[str]:
        return self.program.secrets

    def problem(self) -> Fault | None:
        try:
            self.program.path()
        except CallFailed as failure:
            return failure.fault
        return None

    async def list_models(self) -> list[str]:
        fix = "Name them under `model_registry`."
        name = self.program.adapter
        raise CallFailed("unavailable", f"Adapter {name} cannot list its models. {fix}")


def program_name(command: str | None, env: Mapping[str, str]) -> str:
    """As a preset spells it: without its folder or its extension."""
    return Path(expand(command or "", env).strip()).stem.lower()


def overhead(own_tools: bool, longest_reply: int) -> Overhead:
    """What the cap holds for a preset, beside moot's prompt."""
    tokens = _TOOL_TOKENS if own_tools else _INSTRUCTION_TOKENS
    return Overhead(input_tokens=tokens, longest_reply=longest_reply)


def asks_for_project(config: AdapterConfig) -> bool:
    """Whether the entry of a user's own program asks that it start in the project."""
    named = arguments.placeholders([*(config.args or []), *config.extra_args])
    return config.own_tools or "working_directory" in named


def without_project(prompt: Prompt, notice: str) -> Prompt:
    """The prompt with no project in it, so that a program gets an empty folder and no tools."""
    system = paragraphs(notice, prompt.system)
    return prompt.model_copy(update={"working_directory": None, "read": None, "system": system})


def checked(prompt: Prompt) -> Prompt:
    """Refuse what a program could take for anything but a name."""
    if prompt.model and not (prompt.model.isprintable() and re.match(r"[^-\s]", prompt.model)):
        raise CallFailed("not_found", f"{clip(prompt.model, 80)!r} cannot be a model's name.")
    if prompt.reasoning_effort and not re.fullmatch(r"\w[\w-]*", prompt.reasoning_effort):
        raise CallFailed("error", "`reasoning_effort` must be a word, such as high.", lasting=True)
    if not prompt.working_directory:
        return prompt
    folder = Path(prompt.working_directory).absolute()
    if not folder.is_dir():
        raise CallFailed("error", f"The working directory {folder} is not a folder.")
    return prompt.model_copy(update={"working_directory": str(folder)})

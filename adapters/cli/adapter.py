"""Any command-line program as a seat."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ...models.base import clip, storable, user_path
from ...models.call import CallFailed, Completion, Fault, Prompt
from ...models.config import AdapterConfig
from ...models.seat import Traits
from ...models.secrets import Redactor
from ...models.variables import expand, unset, variables
from . import answers, arguments, environment, llamacpp, process
from .dialect import CliReply, Job, Launch, inert
from .presets import PRESETS, Preset

LLAMA_CHAT = "llama-cli"
"""It is for people: it prints a banner, obeys `/exit`, and exits 0 when the prompt is too long."""


class CliAdapter:
    def __init__(
        self, name: str, config: AdapterConfig, env: Mapping[str, str], base: Path | None = None
    ) -> None:
        self._name, self._config, self._env = name, config, env
        self._base = base and base.absolute()
        self._preset = preset = _preset(name, config, env)
        self._local = preset is not None and preset.local
        self._command = (config.command or (preset.command if preset else "")).strip()
        # The preset, unless the user's own command line stands in place of moot's.
        self._driver = None if config.trust_args and config.args is not None else preset
        replaced = self._driver is not None and not self._local
        self._args = [*([] if replaced else config.args or []), *config.extra_args]
        self._passed = [*(preset.env if preset else ()), *config.pass_env]
        self._seat_env = environment.build(env, self._passed)
        self.warnings: list[str] = []
        if replaced and config.args:
            self.warnings.append(
                f"Adapter {name}: moot's read-only command line replaces `args`. "
                "Add to it with `extra_args`, or set `trust_args: true` to run yours."
            )

    @property
    def traits(self) -> Traits:
        preset = self._preset
        metered = preset is not None and any(key in self._seat_env for key in preset.keys)
        return Traits(
            billing="free" if self._local else "metered" if metered else "subscription",
            provider=preset.lab if preset and metered else None,
            lab=preset.lab if preset else None,
            needs_model="model" in arguments.placeholders(self._args)
            or (self._local and llamacpp.needs_model(self._args)),
            loads_files=self._local,
            default_reasoning_effort=self._config.default_reasoning_effort,
            timeout=self._config.timeout,
        )

    @property
    def secrets(self) -> Sequence[str]:
        return environment.secrets(self._env, [*self._passed, *variables(" ".join(self._args))])

    def problem(self) -> Fault | None:
        try:
            self._program()
        except CallFailed as failure:
            return failure.fault
        return None

    async def list_models(self) -> list[str]:
        if self._local:
            return sorted(llamacpp.models(self._env))
        raise CallFailed(
            "unavailable",
            f"Adapter {self._name} cannot list its models. Name them under `model_registry`.",
        )

    async def complete(self, prompt: Prompt) -> Completion:
        program = self._program()
        try:
            with TemporaryDirectory(prefix="moot-", ignore_cleanup_errors=True) as folder:
                scratch = Path(folder).resolve()
                (scratch / "empty").mkdir()
                prompt = _checked(prompt)
                cwd = Path(prompt.working_directory or scratch / "empty")
                job = self._job(prompt, scratch, cwd)
                launch = self._launch(job)
                argv, env = [program, *launch.args], {**job.env, **launch.env}
                arguments.check(argv)
                done = await process.run(argv, launch.stdin, env, launch.cwd or cwd)
        except OSError as error:
            raise CallFailed("error", f"Could not start {self._command}: {error}") from error
        keys = Redactor(self.secrets)
        return answers.judge(Path(program).name, job, done, self._read(job, done), keys)

    def _program(self) -> str:
        """The full path of the program. Where moot or the seat happens to run plays no part."""
        if environment.SEAT_MARKER in self._env:
            raise self._unavailable("this moot was started by a seat, so it starts no CLI")
        if not self._command:
            raise self._unavailable("it has no `command`. Name the program to run")
        if missing := unset(" ".join([self._command, *self._args]), self._env):
            names = ", ".join(dict.fromkeys(missing))
            raise self._unavailable(f"set {names} in the environment, or in .env beside the config")
        found = self._find(expand(self._command, self._env))
        if self._driver and found.stem == LLAMA_CHAT:
            return shutil.which(str(found.with_stem(self._driver.command))) or str(found)
        return str(found)

    def _find(self, command: str) -> Path:
        if Path(command).name == command:
            found = shutil.which(command, path=self._seat_env["PATH"])
            fix = "Put its arguments in `args`" if " " in command else "Install it"
            why = f"{command} is not on PATH. {fix}, or set `command` to a full path"
        else:
            path = (self._base or Path()) / user_path(command)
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
        return CallFailed("unavailable", f"Adapter {self._name}: {why}.", lasting=True)

    def _job(self, prompt: Prompt, scratch: Path, cwd: Path) -> Job:
        text = storable(f"{prompt.system}\n\n{prompt.text}" if prompt.system else prompt.text)
        if self._preset and self._preset.sigil:
            text = inert(text, self._preset.sigil)
        values = {
            "model": prompt.model,
            "reasoning_effort": prompt.reasoning_effort,
            "working_directory": str(cwd),
            "prompt": None if self._driver else text,  # moot's own command lines use stdin.
        }
        args = arguments.fill(self._args, values, self._env, self._base)
        return Job(prompt, text, args, self._seat_env, scratch, self._base)

    def _launch(self, job: Job) -> Launch:
        if self._driver:
            return self._driver.launch(job)
        return Launch(job.args, "" if "prompt" in arguments.placeholders(self._args) else job.text)

    def _read(self, job: Job, done: process.Exit) -> CliReply | None:
        if self._driver:
            return self._driver.read(job, done)
        # The user's own command line may ask a coding CLI for the JSON that moot knows.
        known = self._preset.read(job, done) if self._preset and not self._local else None
        return known or answers.as_text(done)


def _preset(name: str, config: AdapterConfig, env: Mapping[str, str]) -> Preset | None:
    """The program decides. The adapter's name counts for a wrapper that has no `args`."""
    program = Path(expand(config.command or "", env).strip()).stem.lower()
    by_program = {preset.command: preset for preset in PRESETS.values()}
    by_program[LLAMA_CHAT] = PRESETS["llamacpp"]
    by_name = PRESETS.get(name) if not program or config.args is None else None
    return by_program.get(program, by_name)


def _checked(prompt: Prompt) -> Prompt:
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

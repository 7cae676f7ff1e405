"""Any command-line program as a seat."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ...models.base import clip, one_line, storable
from ...models.call import CallFailed, Completion, Fault, Prompt
from ...models.config import AdapterConfig
from ...models.seat import Traits
from ...models.secrets import Redactor
from ...models.variables import expand, unset, variables
from . import arguments, environment, faults, process
from .dialect import ZERO_WIDTH, Job, Launch, Reply, inert
from .presets import PRESETS, Preset

MESSAGE_CHARS = 500


class CliAdapter:
    def __init__(
        self, name: str, config: AdapterConfig, env: Mapping[str, str], base: Path | None = None
    ) -> None:
        self._name, self._config, self._env = name, config, env
        self._base = base and base.absolute()
        self._preset = preset = _preset(name, config, env)
        self._command = config.command or (preset.command if preset else "")
        # The preset, unless the user's own command line stands in place of moot's.
        self._driver = None if config.trust_args and config.args is not None else preset
        self._args = (
            config.extra_args if self._driver else [*(config.args or []), *config.extra_args]
        )
        self._named = [*(preset.env if preset else ()), *config.pass_env]
        self.warnings: list[str] = []
        if self._driver and config.args:
            self.warnings.append(
                f"Adapter {name}: moot's read-only command line replaces `args`. "
                "Add to it with `extra_args`, or set `trust_args: true` to run yours."
            )

    @property
    def traits(self) -> Traits:
        preset = self._preset
        seat_env = environment.build(self._env, self._named)
        metered = preset is not None and any(key in seat_env for key in preset.keys)
        return Traits(
            billing="metered" if metered else "subscription",
            provider=preset.lab if preset and metered else None,
            needs_model="model" in arguments.placeholders(self._args),
            default_reasoning_effort=self._config.default_reasoning_effort,
            timeout=self._config.timeout,
        )

    @property
    def secrets(self) -> Sequence[str]:
        used = variables(" ".join(self._args))
        return environment.secrets(self._env, [*self._named, *used])

    def problem(self) -> Fault | None:
        try:
            self._program()
        except CallFailed as failure:
            return failure.fault
        return None

    async def list_models(self) -> list[str]:
        raise CallFailed(
            "unavailable",
            f"Adapter {self._name} cannot list its models. Name them under `model_registry`.",
        )

    async def complete(self, prompt: Prompt) -> Completion:
        program = self._program()
        prompt = _checked(prompt)
        try:
            with TemporaryDirectory(prefix="moot-", ignore_cleanup_errors=True) as folder:
                scratch = Path(folder).resolve()
                empty = scratch / "empty"
                empty.mkdir()
                cwd = Path(prompt.working_directory or empty)
                job = self._job(prompt, scratch, cwd)
                launch = self._launch(job)
                env = {**launch.env, **job.env}
                done = await process.run(
                    [program, *launch.args], launch.stdin, env, launch.cwd or cwd
                )
        except OSError as error:
            raise CallFailed("error", f"Could not start {self._command}: {error}") from error
        return self._completion(job, done)

    def _program(self) -> str:
        """The full path of the program. Where moot or the seat happens to run plays no part."""
        if environment.SEAT_MARKER in self._env:
            raise self._unavailable("this moot was started by a seat, so it starts no CLI")
        if not self._command:
            raise self._unavailable("it has no `command`. Name the program to run")
        if missing := unset(" ".join([self._command, *self._args]), self._env):
            names = ", ".join(dict.fromkeys(missing))
            raise self._unavailable(f"set {names} in the environment, or in .env beside the config")
        command = expand(self._command, self._env)
        if Path(command).name != command:
            path = (self._base or Path()) / Path(command).expanduser()
            if path.is_absolute() and (found := shutil.which(path)):
                return found
            raise self._unavailable(
                f"{path} is not an executable file. "
                "Set `command` to a full path, or to one relative to the config file"
            )
        found = shutil.which(command, path=environment.build(self._env, ())["PATH"])
        # Windows looks in the current folder first, and then gives a relative path.
        if found and Path(found).is_absolute():
            return found
        fix = "Put its arguments in `args`" if " " in command else "Install it"
        raise self._unavailable(f"{command} is not on PATH. {fix}, or set `command` to a full path")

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
            "prompt": text,
        }
        args = arguments.fill(self._args, values, self._env, self._base)
        return Job(prompt, text, args, environment.build(self._env, self._named), scratch)

    def _launch(self, job: Job) -> Launch:
        if self._driver:
            return self._driver.launch(job)
        return Launch(job.args, "" if "prompt" in arguments.placeholders(self._args) else job.text)

    def _completion(self, job: Job, done: process.Exit) -> Completion:
        reply = self._preset.read(job, done) if self._preset else None
        if reply is None and done.code == 0 and not self._driver:
            reply = Reply(done.stdout)
        reply = reply or Reply(error=done.stderr.strip() or done.stdout)
        text = storable(reply.text).replace(ZERO_WIDTH, "").strip()
        answer = Completion(text=text, usage=reply.usage)
        if text and done.code == 0 and reply.error is None:
            return answer
        raise self._failure(reply, done, answer)

    def _failure(self, reply: Reply, done: process.Exit, answer: Completion) -> CallFailed:
        said = one_line(Redactor(self.secrets).error(reply.error or done.stderr))
        blank = done.code == 0 and not reply.error
        reason = reply.reason or faults.diagnose(said) or ("empty" if blank else "error")
        message = f"{self._command} exited with code {done.code}"
        return CallFailed(
            reason,
            f"{message}: {clip(said, MESSAGE_CHARS)} {faults.advice(reason)}",
            partial=answer if answer.text or answer.usage else None,
        )


def _preset(name: str, config: AdapterConfig, env: Mapping[str, str]) -> Preset | None:
    """The program decides. The adapter's name counts for a wrapper that has no `args`."""
    program = Path(expand(config.command or "", env)).stem.lower()
    for preset in PRESETS.values():
        if program == preset.command:
            return preset
    return PRESETS.get(name) if not program or config.args is None else None


def _checked(prompt: Prompt) -> Prompt:
    """Refuse what a program could take for anything but a name."""
    if prompt.model and not re.fullmatch(r"[^-\s][^\0\r\n]{0,1000}", prompt.model):
        raise CallFailed("not_found", f"{clip(prompt.model, 80)!r} cannot be a model's name.")
    if prompt.reasoning_effort and not re.fullmatch(r"\w[\w-]{0,30}", prompt.reasoning_effort):
        raise CallFailed(
            "error", "`reasoning_effort` must be one word, such as high.", lasting=True
        )
    if prompt.working_directory is None:
        return prompt
    folder = Path(prompt.working_directory).absolute()
    if not folder.is_dir():
        raise CallFailed("error", f"The working directory {folder} is not a folder.")
    return prompt.model_copy(update={"working_directory": str(folder)})

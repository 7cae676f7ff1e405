"""Any command-line program as a seat."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from ...models.base import storable
from ...models.call import DEFAULT_MAX_TOKENS, Completion, Prompt
from ...models.config import AdapterConfig
from ...models.seat import Traits
from ...models.secrets import Redactor
from . import answers, arguments, llamacpp, process
from .dialect import NO_TOOLS, CliReply, Job, Launch, inert
from .presets import PRESETS, Preset
from .program import (
    Program,
    ProgramAdapter,
    asks_for_project,
    checked,
    overhead,
    program_name,
    without_project,
)

LLAMA_CHAT = "llama-cli"
"""It is for people: it prints a banner, obeys `/exit`, and exits 0 when the prompt is too long."""


class CliAdapter(ProgramAdapter):
    def __init__(
        self, name: str, config: AdapterConfig, env: Mapping[str, str], base: Path | None = None
    ) -> None:
        self._config, self._env = config, env
        self._preset = preset = _preset(name, config, env)
        self._local = preset is not None and preset.local
        # The preset, unless the user's own command line stands in place of moot's.
        self._driver = None if config.trust_args and config.args is not None else preset
        self._coding_cli = None if self._local else self._driver
        replaced = self._coding_cli is not None
        trusted = preset is not None and self._driver is None
        self._gets_project = config.own_tools if replaced else trusted or asks_for_project(config)
        self._args = [*([] if replaced else config.args or []), *config.extra_args]
        logins = [login for login in (preset.logins if preset else ()) if login.is_on(env)]
        chosen = [login for login in logins if login.variable in config.pass_env]
        self._metered = bool(chosen)
        brought = [variable for login in chosen for variable in login.brings]
        passed = [*(preset.env if preset else ()), *config.pass_env, *brought]
        command = config.command or (preset.command if preset else "")
        self.program = Program(name, command, self._args, passed, env, base, config.extra_path)
        self.warnings = [
            f"Adapter {name}: {login.variable} is set but not passed on, so the seat does not use "
            f"{login.cloud}. To use it, name that variable in the adapter's `pass_env`."
            for login in logins
            if login.cloud and not chosen
        ]
        if replaced and config.args:
            self.warnings.append(
                f"Adapter {name}: moot's read-only command line replaces `args`. "
                "Add to it with `extra_args`, or set `trust_args: true` to run yours."
            )

    @property
    def traits(self) -> Traits:
        preset, metered, cli = self._preset, self._metered, self._coding_cli
        return Traits(
            billing="free" if self._local else "metered" if metered else "subscription",
            provider=preset.lab if preset and metered else None,
            lab=preset.lab if preset else None,
            needs_model="model" in arguments.placeholders(self._args)
            or (self._local and llamacpp.needs_model(self._args)),
            loads_files=self._local,
            room=cli.room if cli else DEFAULT_MAX_TOKENS,
            overhead=cli and overhead(self._config.own_tools, cli.longest_reply),
            unguarded=self._gets_project and not self._local,
            takes_images=self._driver is not None and self._driver.takes_images,
            default_reasoning_effort=self._config.default_reasoning_effort,
            timeout=self._config.timeout,
        )

    async def list_models(self) -> list[str]:
        if self._local:
            return sorted(llamacpp.models(self._env))
        return await super().list_models()

    async def complete(self, prompt: Prompt) -> Completion:
        program, prompt = self._path(), checked(prompt)
        if not self._gets_project:
            prompt = without_project(prompt, NO_TOOLS if self._coding_cli else "")
        in_project = self._driver is None or self._driver.starts_in_project
        with self.program.scratch() as scratch:
            cwd = Path((in_project and prompt.working_directory) or scratch / "empty")
            job = self._job(prompt, scratch, cwd)
            launch = self._launch(job)
            argv, env = [program, *launch.args], {**job.env, **launch.env}
            arguments.check(argv)
            done = await process.run(argv, launch.stdin, env, cwd)
        keys = Redactor(self.secrets)
        return answers.judge(Path(program).name, job.text, done, self._read(job, done), keys)

    def _path(self) -> str:
        found = self.program.path()
        if self._driver and found.stem == LLAMA_CHAT:
            return shutil.which(str(found.with_stem(self._driver.command))) or str(found)
        return str(found)

    def _job(self, prompt: Prompt, scratch: Path, cwd: Path) -> Job:
        text = storable(prompt.with_system)
        if self._preset and self._preset.sigil:
            text = inert(text, self._preset.sigil)
        values = {
            "model": prompt.model,
            "reasoning_effort": prompt.reasoning_effort,
            "working_directory": prompt.working_directory or str(cwd),
            "prompt": None if self._driver else text,  # moot's own command lines use stdin.
        }
        args = arguments.fill(self._args, values, self._env, self.program.base)
        return Job(prompt, text, args, self.program.env, scratch, self.program.base)

    def _launch(self, job: Job) -> Launch:
        if self._driver:
            return self._driver.launch(job)
        return Launch(job.args, "" if "prompt" in arguments.placeholders(self._args) else job.text)

    def _read(self, job: Job, done: process.Exit) -> CliReply | None:
        if self._driver:
            return self._driver.read(job, done) or answers.in_place_of_json(done)
        # The user's own command line may ask a coding CLI for the JSON that moot knows.
        known = self._preset.read(job, done) if self._preset and not self._local else None
        return known or answers.as_text(done)


def _preset(name: str, config: AdapterConfig, env: Mapping[str, str]) -> Preset | None:
    """The program decides. The adapter's name counts for a wrapper that has no `args`."""
    program = program_name(config.command, env)
    by_program = {preset.command: preset for preset in PRESETS.values()}
    by_program[LLAMA_CHAT] = PRESETS["llamacpp"]
    by_name = PRESETS.get(name) if not program or config.args is None else None
    return by_program.get(program, by_name)

"""An agent that speaks the Agent Client Protocol, as a seat. Each call starts it afresh."""

import asyncio
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from ...models.base import storable
from ...models.call import CallFailed, Completion, Prompt
from ...models.config import AdapterConfig
from ...models.seat import Traits
from ...models.secrets import Redactor
from ..cli import answers, arguments, process
from ..cli.dialect import NO_TOOLS, WHERE, inert
from ..cli.program import (
    Program,
    ProgramAdapter,
    asks_for_project,
    checked,
    overhead,
    program_name,
    without_project,
)
from .presets import AGENTS, Agent, Start


class AcpAdapter(ProgramAdapter):
    def __init__(
        self, name: str, config: AdapterConfig, env: Mapping[str, str], base: Path | None = None
    ) -> None:
        self._config, self._env = config, env
        self._agent = agent = _preset(name, config, env)
        self._args = [*(config.args or []), *config.extra_args]
        self._gets_project = agent.reads and config.own_tools if agent else asks_for_project(config)
        command = config.command or (agent.command if agent else "")
        passed = [*(agent.env if agent else ()), *config.pass_env]
        self.program = Program(name, command, self._args, passed, env, base, config.extra_path)

    @property
    def traits(self) -> Traits:
        agent = self._agent
        has_key = any(name.endswith("_API_KEY") for name in self.program.env)
        return Traits(
            billing="metered" if agent and has_key else agent.billing if agent else "subscription",
            overhead=agent and overhead(self._config.own_tools, agent.longest_reply),
            needs_model=bool(agent and agent.needs_model)
            or "model" in arguments.placeholders(self._args),
            unguarded=self._gets_project and not agent,  # A preset's reads pass the guard.
            takes_images=agent is not None,
            default_reasoning_effort=self._config.default_reasoning_effort,
            timeout=self._config.timeout,
        )

    async def complete(self, prompt: Prompt) -> Completion:
        program, prompt, agent = self.program.path(), checked(prompt), self._agent
        # The SDK takes a second to import, which neither moot's start nor other seats wait for.
        await asyncio.to_thread(import_module, ".session", __package__)
        from .session import Session

        if not self._gets_project:
            prompt = without_project(prompt, NO_TOOLS)
        text = self._text(prompt)
        with self.program.scratch() as scratch:
            # Outside the project, a preset loads none of its settings, and must ask for its files.
            folder = Path((not agent and prompt.working_directory) or scratch / "empty")
            start = agent.start(prompt, self.program.env, scratch) if agent else Start([])
            argv = [str(program), *start.args, *self._filled(prompt, folder)]
            arguments.check(argv)
            in_args = dict.fromkeys(arguments.placeholders(self._args) - {"working_directory"})
            session = Session(prompt.model_copy(update=in_args), agent)
            env = {**self.program.env, **start.env}
            async with process.started(argv, None, env, folder) as running:
                reply = await session.hold(running, folder, text)
        done = running.exit()
        if reply:
            done = done.model_copy(update={"code": 0, "dismissed": True})
        return answers.judge(program.name, text, done, reply, Redactor(self.secrets))

    def _text(self, prompt: Prompt) -> str:
        text = prompt.with_system
        if self._agent and prompt.read:
            text += WHERE.format(prompt.working_directory)
        return inert(storable(text), "@")

    def _filled(self, prompt: Prompt, folder: Path) -> list[str]:
        if "prompt" in arguments.placeholders(self._args):
            fix = "Take {prompt} out of `args`: an agent gets it by the protocol."
            raise CallFailed("error", f"Adapter {self.program.adapter}: {fix}", lasting=True)
        values = {
            "model": prompt.model,
            "reasoning_effort": prompt.reasoning_effort,
            "working_directory": str(folder),
        }
        return arguments.fill(self._args, values, self._env, self.program.base)


def _preset(name: str, config: AdapterConfig, env: Mapping[str, str]) -> Agent | None:
    """An entry with `args` of its own has none. A wrapper goes by its adapter's name."""
    if config.args is not None:
        return None
    return AGENTS.get(program_name(config.command, env), AGENTS.get(name))

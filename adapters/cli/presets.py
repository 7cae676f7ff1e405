"""The CLIs that take a seat by name."""

from collections.abc import Callable
from dataclasses import dataclass

from ...models.call import DEFAULT_MAX_TOKENS
from ..http.presets import PRESETS as HTTP_PRESETS
from . import claude, codex, droid, gemini, llamacpp, logins
from .dialect import CliReply, Job, Launch
from .logins import Login
from .process import Exit
from .program import LONGEST_REPLY


@dataclass(frozen=True)
class Preset:
    command: str
    launch: Callable[[Job], Launch]
    read: Callable[[Job, Exit], CliReply | None]
    """Gives None if the output is not in the form that `launch` asked for."""
    lab: str | None = None
    """Who makes its models, under the price library's id."""
    default_model: str | None = None
    """What `moot init` may propose. A seat without a model leaves the choice to the CLI."""
    sigil: str | None = None
    """A pattern for the mark that makes it paste a file into the prompt."""
    logins: tuple[Login, ...] = ()
    takes_images: bool = False
    env: tuple[str, ...] = ()
    """Variables by which it finds its login and settings."""
    starts_in_project: bool = False
    """With `own_tools`. Set only if its flags make it ignore the project's settings."""
    longest_reply: int = LONGEST_REPLY
    """In tokens. 0 if moot can give it a limit."""
    room: int = DEFAULT_MAX_TOKENS
    local: bool = False
    """It is llama.cpp: free, without tools, and run on a model file."""


PRESETS = {
    "claude": Preset(
        "claude",
        claude.launch,
        claude.read,
        lab="anthropic",
        default_model="sonnet",
        sigil="@",
        logins=logins.CLAUDE,
        takes_images=True,
        env=("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_GIT_BASH_PATH"),
        starts_in_project=True,
        longest_reply=0,
        room=32_000,
    ),
    "codex": Preset(
        "codex",
        codex.launch,
        codex.read,
        lab="openai",
        sigil=r"\$(?=[\w:-])",
        logins=logins.CODEX,
        takes_images=True,
        env=("CODEX_HOME",),
        starts_in_project=True,
    ),
    "gemini": Preset(
        "gemini",
        gemini.launch,
        gemini.read,
        lab="google",
        default_model=HTTP_PRESETS["google"].default_model,
        sigil="@",
        logins=logins.GEMINI,
        env=("GEMINI_CLI_HOME", "GOOGLE_GENAI_USE_GCA", "GOOGLE_CLOUD_PROJECT"),
        longest_reply=65_536,
    ),
    "droid": Preset("droid", droid.launch, droid.read, sigil="@", logins=logins.DROID),
    "llamacpp": Preset(
        "llama-completion",
        llamacpp.launch,
        llamacpp.read,
        env=("LLAMA_CPP_MODEL_PATH", "LLAMA_CACHE", "CUDA_VISIBLE_DEVICES"),
        local=True,
    ),
}

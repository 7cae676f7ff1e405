"""llama.cpp's `llama-completion`. It has no tools, so the user's `args` are kept."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...models.base import user_path
from ...models.call import CallFailed, Usage
from .dialect import CliReply, Job, Launch
from .process import Exit

ONE_TURN = [
    "-f",
    "/dev/stdin",
    "--jinja",
    "-st",
    "--no-display-prompt",
    "--no-escape",
    "--simple-io",
]
END = "[end of text]"
FOLDERS = (
    "~/.cache/llama.cpp",
    "~/models",
    "~/llama.cpp/models",
    "~/.lmstudio/models",
    "/usr/local/share/llama.cpp/models",
)
_MODEL_FLAGS = {"-m", "--model", "-hf", "-hfr", "--hf-repo", "-mu", "--model-url"}
# Projectors and the later parts of a split model cannot be run by themselves.
_PART = re.compile(r"mmproj|-(?!00001)\d{5}-of-\d{5}$")


def needs_model(args: Sequence[str]) -> bool:
    return _MODEL_FLAGS.isdisjoint(args)


def models(env: Mapping[str, str]) -> dict[str, Path]:
    """The model files in the usual folders, by name. The first folder to hold a name wins."""
    folders = [*env.get("LLAMA_CPP_MODEL_PATH", "").split(os.pathsep), *FOLDERS]
    return {
        path.stem: path
        for folder in (user_path(name) for name in reversed(folders))
        if folder.is_absolute()
        for path in folder.rglob("*.gguf")
        if not _PART.search(path.stem)
    }


def _model_file(job: Job, name: str) -> str:
    path = (job.base or Path()) / user_path(name)
    if path.is_absolute() and path.is_file():
        return str(path)
    known, wanted = models(job.env), name.lower().removesuffix(".gguf")
    close = [stem for stem in known if wanted in stem.lower()] if wanted else []
    close = [stem for stem in close if stem.lower() == wanted] or close
    if len(close) == 1:
        return str(known[close[0]])
    found = f"It could be {' or '.join(sorted(close)[:5])}" if close else "There is no such file"
    raise CallFailed(
        "not_found",
        f"Model {name!r}: {found}. Set the seat's `model` to the path of a .gguf file, "
        "or to its name in a folder that LLAMA_CPP_MODEL_PATH lists.",
    )


def launch(job: Job) -> Launch:
    prompt = job.prompt
    own = ["-m", prompt.model or "", *job.args] if needs_model(job.args) else job.args
    args = [
        _model_file(job, arg) if before in ("-m", "--model") else arg
        for before, arg in zip(["", *own], own, strict=False)
    ]
    if {"-n", "--predict", "--n-predict"}.isdisjoint(args):
        args += ["-n", str(prompt.max_tokens)]
    if prompt.temperature is not None and "--temp" not in args:
        args += ["--temp", str(prompt.temperature)]
    if prompt.reasoning_effort:
        args += ["--reasoning", "off" if prompt.reasoning_effort in ("none", "off") else "on"]
    return Launch([*ONE_TURN, *args], job.text)


def read(job: Job, done: Exit) -> CliReply | None:
    if done.code:
        errors = " ".join(re.findall(r"^[\d.]+ E (.*)", done.stderr, re.MULTILINE))
        if "prompt is too long" in errors:
            return CliReply(error=f"{errors}. Raise -c in the adapter's args.", reason="too_long")
        return CliReply(error=errors) if errors else None
    text = done.stdout.strip()
    counts = re.search(r"prompt eval time.*?/ +(\d+) tokens.*\n.*?/ +(\d+) runs", done.stderr)
    usage = Usage(input_tokens=int(counts[1]), output_tokens=int(counts[2])) if counts else None
    if text.endswith(END):
        return CliReply(text.removesuffix(END), usage, reason="empty" if text == END else None)
    if usage is None:
        # It can exit before its own writer has caught up. A fragment is not an answer.
        return CliReply(error="Its output ended early.", reason="empty")
    full = "context full" in done.stderr
    fix = "-c in the adapter's args" if full else "the seat's `max_tokens`, or -n if args set it"
    return CliReply(text, usage, f"The answer was cut short. Raise {fix}.", "truncated")

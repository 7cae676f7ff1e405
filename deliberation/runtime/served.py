"""Whether the model that answered is the one that was asked for."""

import re

_DRESS = re.compile(
    r"""
      ^.*/ | ^(?:[a-z]+\.)+(?=[a-z])  # a maker or region: openai/, us.anthropic.
    | [-@]20\d\d-?\d\d-?\d\d | -\d\d-20\d\d | -\d\d-\d\d$ | -\d{3,4}$  # a snapshot
    | -v\d+:\d+$ | :(?:free|nitro|floor|online|cloud)$ | \[\w+\]$  # a route or a setting
    | [-:]latest | \.gguf$
    """,
    re.VERBOSE,
)


def is_another_model(asked: str, served: str) -> bool:
    """A dated snapshot is the same model, and a name with no version stands for its family."""
    wanted, got = _words(asked), _words(served)
    is_alias = not any(word.isdigit() for word in wanted)
    return not (set(wanted) <= set(got) if is_alias else wanted == got)


def _words(model: str) -> list[str]:
    words = re.findall(r"[a-z]+|\d+", _DRESS.sub("", model.strip().lower()))
    return [word for word in words if word != "0"]  # Version 4.0 is version 4.

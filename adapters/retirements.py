"""The days on which vendors stop serving models, as far as they are known.

The dates are those of the `deprecation_date` field in LiteLLM 1.115.1's list of models. A name
stands for itself and for its dated snapshots, such as gpt-5-2025-08-07.
"""

import re
from datetime import date

_SNAPSHOT = re.compile(r"[-@]\d{4}-?\d\d-?\d\d$")

# By the vendor's id in the price library, and then by day.
RETIREMENTS: dict[str, dict[str, tuple[str, ...]]] = {
    "openai": {
        "2026-07-23": (
            "gpt-5-chat-latest",
            "gpt-5-codex",
            "gpt-5.1-chat-latest",
            "gpt-5.1-codex",
            "gpt-5.1-codex-max",
            "gpt-5.1-codex-mini",
            "gpt-5.2-codex",
        ),
        "2026-08-10": ("gpt-5.2-chat-latest", "gpt-5.3-chat-latest"),
        "2026-10-23": (
            "gpt-3.5-turbo",
            "gpt-4",
            "gpt-4-turbo",
            "gpt-4.1-nano",
            "gpt-4o-2024-05-13",
            "o1",
            "o1-pro",
            "o3-mini",
            "o4-mini",
        ),
        "2026-12-11": ("gpt-5", "gpt-5-mini", "gpt-5-nano", "gpt-5-pro", "o3", "o3-pro"),
        "2027-01-14": ("gpt-4.1", "gpt-4.1-mini", "gpt-4o", "gpt-4o-mini"),
        "2027-04-01": ("gpt-5.1", "gpt-5.3-codex", "gpt-5.4-nano"),
    },
    "anthropic": {"2026-11-30": ("claude-sonnet-4-5",), "2027-01-22": ("claude-opus-4-5",)},
    "google": {
        "2026-05-25": ("gemini-3.1-flash-lite-preview",),
        "2026-12-01": ("gemini-2.5-flash", "gemini-2.5-pro"),
        "2027-05-07": ("gemini-3.1-flash-lite",),
    },
    "mistral": {
        "2026-07-31": (
            "devstral-latest",
            "devstral-medium-latest",
            "magistral-medium-latest",
            "magistral-small-latest",
            "open-mistral-nemo",
        ),
        "2026-12-31": ("codestral-2508",),
        "2027-04-30": ("mistral-large-2512", "mistral-medium-2604", "mistral-medium-3-5"),
    },
    "deepseek": {
        "2026-07-24": ("deepseek-chat", "deepseek-reasoner"),
        "2026-09-10": ("deepseek-v4-flash",),
    },
    "x-ai": {"2026-05-15": ("grok-code-fast-1",), "2026-11-19": ("grok-build-0.1",)},
    "together": {
        "2026-10-22": ("meta-llama/llama-3.3-70b-instruct-turbo",),
        "2026-10-30": ("deepseek-ai/deepseek-v3", "moonshotai/kimi-k2-instruct"),
        "2026-12-09": ("deepseek-ai/deepseek-v4-pro-0813", "openai/gpt-oss-120b"),
    },
    "cerebras": {"2026-02-16": ("llama-3.3-70b", "qwen-3-32b"), "2026-05-27": ("llama3.1-8b",)},
    "fireworks": {
        "2026-08-27": ("deepseek-v4-pro", "minimax-m2p7"),
        "2026-09-25": ("glm-5p2", "kimi-k2p6", "kimi-k2p7-code"),
        "2026-11-07": ("gpt-oss-120b",),
    },
}


def retired_on(provider: str | None, model: str | None) -> date | None:
    """The day on which `provider` stops, or stopped, serving `model`."""
    name = (model or "").strip().lower().removeprefix("accounts/fireworks/").removeprefix("models/")
    days = {
        each: day for day, names in RETIREMENTS.get(provider or "", {}).items() for each in names
    }
    day = days.get(name) or days.get(_SNAPSHOT.sub("", name))
    return date.fromisoformat(day) if day else None

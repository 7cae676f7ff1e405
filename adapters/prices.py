"""List prices, from the data that ships inside genai-prices. Nothing here uses the network."""

import re
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from ..models.seat import FREE, Price, Tariff

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

_RATES = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cache_read": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
}
# Charges on a plain text call that a Tariff cannot express, and so would understate.
_SURCHARGES = ("requests_kcount", "output_reasoning_mtok")
# OpenRouter's prefixes for the makers whose list prices it passes on. The library uses them too.
_RESOLD = ("openai", "anthropic", "google", "x-ai")
# An alias means the newest of its family, which only Claude Code knows. The cap uses these.
CLAUDE_ALIASES = {
    "haiku": "claude-haiku-4-5",
    "sonnet": "claude-sonnet-4-6",
    "opus": "claude-opus-4-6",
    "fable": "claude-fable-5",
}
_RELAYED = re.compile(r":(\S+-)?cloud$", re.IGNORECASE)
# Models whose weights are not published, so that no server on this machine can be running them.
_HOSTED = re.compile(
    r"(^|[/.:])(claude|gemini|grok|(chat)?gpt-?[3-9]|o[1-9](-|$)|deepseek-(chat|reasoner))"
    rf"|stral[\w-]*-latest$|^openrouter/|^({'|'.join(CLAUDE_ALIASES)})$",
    re.IGNORECASE,
)
_MAKERS = ("anthropic", "openai", "google", "x-ai", "deepseek", "mistral", "zai", "cohere")


def is_hosted(model: str | None) -> bool:
    """Whether a server that offers this model must be passing its calls on to a vendor."""
    return bool(_HOSTED.search((model or "").strip()))


def gateway_tariff(adapter: str, model: str) -> Tariff | None:
    """The price at the vendor that the adapter or the model's prefix names, or at its maker."""
    prefix, _, rest = model.lower().partition("/")
    name = model.lower().rpartition("/")[2]
    # Gateways write claude-sonnet-5.5, and clouds write us.anthropic.claude-sonnet-5-5-v1:0.
    claude = re.sub(r"(?<=\d)\.(?=\d)", "-", priced_as("anthropic", name) or "")
    places = [(adapter, model), (prefix, rest), ("anthropic", claude)]
    places += [(maker, name.removeprefix(f"{maker}.")) for maker in _MAKERS]
    return next(filter(None, (tariff(*place) for place in places)), None)


def is_relayed(model: str | None) -> bool:
    """Whether a local server passes this model's calls on to Ollama's cloud, which is not free."""
    return bool(_RELAYED.search((model or "").strip()))


def priced_as(provider: str | None, model: str | None) -> str | None:
    """The name in Anthropic's price list for an alias, or for a cloud's id of a model."""
    if provider != "anthropic" or not model:
        return model
    name = re.sub(r"^(\w+\.)?anthropic\.|(-v\d+(:\d+)?|@\d+)?(\[1m\])?$", "", model.lower())
    return CLAUDE_ALIASES.get(name, name)


def tariff(provider: str | None, model: str) -> Tariff | None:
    """What `provider` charges for `model`, or None if that is not known."""
    found = _find(provider, model)
    if found is None:
        return _makers_tariff(model) if provider == "openrouter" else None
    if found.id.endswith(":free"):
        return FREE

    # Some prices change with the hour. The dearest keeps a run within its cap whenever it calls.
    now = datetime.now(UTC)
    day = [_tariff(found.get_prices(now + timedelta(hours=hour))) for hour in range(24)]
    known = [hourly for hourly in day if hourly]
    return max(known, key=lambda hourly: hourly.base.input + hourly.base.output, default=None)


def context_window(provider: str | None, model: str) -> int | None:
    found = _find(provider, model)
    return found.context_window if found else None


def _find(provider: str | None, model: str) -> "ModelInfo | None":
    if provider is None:
        return None
    # Imported here because the data takes a while to load, and free seats never need it.
    from genai_prices.data_snapshot import get_snapshot

    providers = get_snapshot().providers
    vendor = next((row for row in providers if row.id == provider), None)
    name = model.strip().removeprefix("models/")
    return vendor.find_model(name, all_providers=providers) if vendor else None


def _makers_tariff(name: str) -> Tariff | None:
    """For a model that is newer than the library's list of OpenRouter's."""
    maker, _, model = name.strip().lower().partition("/")
    if maker not in _RESOLD or ":" in model:  # A variant such as :online has charges of its own.
        return None
    # OpenRouter writes claude-sonnet-5.5 for Anthropic's claude-sonnet-5-5.
    return tariff(maker, model.replace(".", "-") if maker == "anthropic" else model)


def _tariff(prices: "ModelPrice") -> Tariff | None:
    from genai_prices.types import TieredPrices

    if any(getattr(prices, key) for key in _SURCHARGES):
        return None
    # For each rate, the price that applies above each number of input tokens.
    steps: dict[str, dict[int, float]] = {}
    for name, key in _RATES.items():
        rate = getattr(prices, key)
        if isinstance(rate, TieredPrices):
            steps[name] = {0: float(rate.base)} | {t.start: float(t.price) for t in rate.tiers}
        elif rate is not None:
            steps[name] = {0: float(rate)}
    if "input" not in steps or "output" not in steps:
        return None

    def above(tokens: int) -> Price:
        return Price(
            **{
                name: rate[max(start for start in rate if start <= tokens)]
                for name, rate in steps.items()
            }
        )

    starts = sorted({start for rate in steps.values() for start in rate if start})
    return Tariff(base=above(0), tiers=tuple((start, above(start)) for start in starts))

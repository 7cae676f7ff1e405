"""Turns the names that a caller gives into seats."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ...adapters import prices
from ...adapters.registry import Adapters
from ...models.api.requests import Participant
from ...models.base import clip, slug, user_path
from ...models.call import OUTPUT_LIMITS, Fault
from ...models.config import SeatConfig
from ...models.errors import BadRequest, ConfigError, unknown
from ...models.seat import FREE, Price, Seat, Tariff, Traits
from ..config.roots import ANYWHERE, Roots
from ..config.settings import Settings

_MAKERS = {"gpt": "openai", "claude": "anthropic", "gemini": "google", "gemma": "google"}


class Roster:
    def __init__(self, settings: Settings, adapters: Adapters, roots: Roots = ANYWHERE) -> None:
        self._roots = roots
        self._settings, self._config, self._adapters = settings, settings.config, adapters
        self.session: dict[str, str] = {}
        """Each adapter's default model, for as long as this process lives."""
        self.is_demo, self.entries = self._config.is_demo, self._config.all_seats

    @property
    def enabled(self) -> list[str]:
        """The default panel."""
        return [name for name, entry in self.entries.items() if entry.enabled]

    def panel(self, participants: Sequence[str | Participant]) -> list[Seat]:
        seen = Counter[str]()
        seats: list[Seat] = []
        for seat in map(self.seat, participants):
            seen[seat.label] += 1
            repeat = f"#{seen[seat.label]}" if seen[seat.label] > 1 else ""
            seats.append(seat.model_copy(update={"label": seat.label + repeat}))
        return seats

    def seat(self, who: str | Participant, roles: Mapping[str, str] | None = None) -> Seat:
        """`roles` are the call's own, by slug, and come before the files'."""
        seat = self._without_role_text(who)
        if not seat.role:
            return seat
        text = (roles or {}).get(slug(seat.role)) or self._settings.texts.role(
            seat.role, roles or ()
        )
        return seat.model_copy(update={"role_text": text})

    def problem(self, seat: Seat) -> Fault | None:
        """Why the seat cannot serve, as far as is known without calling it."""
        return self._adapters.get(seat.adapter).problem()

    def _without_role_text(self, who: str | Participant) -> Seat:
        wanted = self._parse(who) if isinstance(who, str) else who
        changes = {k: v for k, v in wanted.model_dump(exclude={"cli"}).items() if v}
        # `model@adapter` names an adapter even if a seat has the same name.
        direct = isinstance(who, str) and wanted.model and wanted.cli in self._adapters.names
        name = _find(wanted.cli, self.entries) or self._by_slug(wanted.cli)
        if name and not direct:
            entry = self.entries[name]
            if not entry.enabled:
                raise BadRequest(f"Seat {name} is disabled. Set seats.{name}.enabled to true.")
            if changes.get("model", entry.model) != entry.model:
                changes["price"] = None
            return self._seat(name, entry.model_copy(update=changes))
        if (adapter := _find(wanted.cli, self._adapters.names)) is None:
            known = [*self.entries, *self._adapters.names]
            values = {"name": clip(wanted.cli, 80), "known": ", ".join(self.enabled)}
            message = unknown("seat or adapter", wanted.cli, known)
            raise BadRequest(message, "unknown_seat", **values)
        return self._seat(None, SeatConfig(adapter=adapter, **changes))

    def _by_slug(self, name: str) -> str | None:
        """A seat may be named as its tool is."""
        return next(
            (seat for seat in self.enabled if slug(seat) == name.strip().lower() != ""), None
        )

    def _parse(self, text: str) -> Participant:
        if _find(text, self.entries):
            return Participant(cli=text)
        # A model's id may hold both marks, as llama3:8b does; an adapter's name holds neither.
        model, _, rest = text.rpartition("@")
        name, _, role = rest.partition(":")
        return Participant(cli=name, model=model.strip() or None, role=role.strip() or None)

    def _seat(self, name: str | None, entry: SeatConfig) -> Seat:
        if (adapter := _find(entry.adapter, self._adapters.names)) is None:
            problem = unknown("adapter", entry.adapter, self._adapters.names)
            raise ConfigError(f"seats.{name}.adapter: {problem}")
        traits = self._adapters.get(adapter).traits
        model = entry.model or self.session.get(adapter) or self.recommended(adapter)
        if model:
            self._check_model(adapter, model)
        elif traits.needs_model:
            fix = f"Set seats.{name}.model" if name else f"Write it as MODEL@{adapter}"
            raise BadRequest(f"{name or adapter} has no model. {fix}, or see list_models.")
        through_gateway = traits.may_relay and traits.keyed and prices.is_hosted(model)
        if traits.billing == "free" and (through_gateway or prices.is_relayed(model)):
            traits = traits.model_copy(update={"billing": "metered"})
        limit = self._config.defaults.timeout_per_round
        fixed = entry.max_tokens or traits.max_tokens
        unlimited = set(OUTPUT_LIMITS) & set(entry.omit_params)
        return Seat(
            label=name or (f"{model}@{adapter}" if model else adapter),
            adapter=adapter,
            model=model,
            lab=entry.lab or traits.lab or _maker(model) or adapter,
            role=entry.role,
            system=entry.system,
            reasoning_effort=entry.reasoning_effort or traits.default_reasoning_effort,
            temperature=entry.temperature,
            max_tokens=fixed or traits.room,
            room_floor=None if fixed or unlimited else min(traits.room_floor, traits.room),
            overhead=traits.overhead,
            context_window=entry.context_window or self._window(adapter, traits, model),
            omit_params=tuple(entry.omit_params),
            timeout=min(traits.timeout or limit, limit),
            billing=traits.billing,
            tariff=self._tariff(entry, traits, model),
            stand_in=traits.stand_in,
        )

    def _window(self, adapter: str, traits: Traits, model: str | None) -> int | None:
        if (given := self._config.adapters.get(adapter)) and given.context_window:
            return given.context_window
        return prices.context_window(traits.provider, model) if model else None

    def _tariff(self, entry: SeatConfig, traits: Traits, model: str | None) -> Tariff | None:
        if entry.price:
            return Tariff(base=Price(**entry.price.model_dump()))
        # A model costs the same whether it is reached through its seat or as model@adapter.
        for twin in self.entries.values():
            if twin.price and (twin.adapter, twin.model) == (entry.adapter, model):
                return self._tariff(twin, traits, model)
        # A key or a vendor's model suggests a gateway, so such a seat is never taken to be free.
        may_bill = traits.keyed or traits.billing == "metered" or prices.is_hosted(model)
        if traits.may_relay and model and may_bill:
            return prices.gateway_tariff(entry.adapter, model)
        if traits.billing == "free":
            return FREE
        model = prices.priced_as(traits.provider, model)
        return prices.tariff(traits.provider, model) if traits.provider and model else None

    def recommended(self, adapter: str) -> str | None:
        enabled = [m for m in self._config.model_registry.get(adapter, []) if m.enabled]
        if chosen := [m for m in enabled if m.default] or enabled:
            return chosen[0].id
        return self._adapters.get(adapter).traits.default_model

    def set_session(self, models: Mapping[str, str | None]) -> None:
        """All of the changes, or none."""
        for adapter, model in models.items():
            self._adapters.get(adapter)
            if model:
                self._check_model(adapter, model)
        self.session = {a: m for a, m in {**self.session, **models}.items() if m}

    def inherit_session(self, earlier: Mapping[str, str]) -> None:
        """As much of it as this config still allows."""
        for adapter, model in earlier.items():
            with suppress(BadRequest):
                self.set_session({adapter: model})

    def check(self) -> None:
        """Raises ConfigError if an enabled seat names an adapter or a role that does not exist."""
        for name in self.enabled:
            try:
                self.seat(name)
            except BadRequest as error:
                # A seat that lacks a model may yet be given one for the session.
                if error.kind == "unknown_role":
                    raise ConfigError(f"seats.{name}.role: {error}") from None

    def _check_model(self, adapter: str, model: str) -> None:
        listed = self._config.model_registry.get(adapter)
        enabled = [m.id for m in listed or [] if m.enabled]
        if not listed:
            self._check_file(adapter, model)
        if not listed or model in enabled:
            return
        where = f"model_registry.{adapter}"
        if any(m.id == model for m in listed):
            others = f", or choose from: {', '.join(enabled)}" if enabled else ""
            raise BadRequest(f"Model {model!r} is disabled. Enable it in {where}{others}.")
        raise BadRequest(f"{unknown(f'{adapter} model', model, enabled)} Or add it to {where}.")

    def _check_file(self, adapter: str, model: str) -> None:
        traits = self._adapters.get(adapter).traits
        seated = [e.model for e in self.entries.values() if _find(e.adapter, [adapter])]
        named = user_path(model)
        # A command of the user's own may open whatever its `{model}` names.
        is_path = traits.loads_files or named.anchor or ".." in named.parts
        if is_path and model not in (traits.default_model, *seated):
            path = self._settings.base / named
            self._roots.check(path, "No seat has this model, and its file")


def _maker(model: str | None) -> str | None:
    """A guess for gateways and local servers: qwen, from qwen/qwen3-14b or from qwen3:14b."""
    name = (model or "").lower().replace("\\", "/")
    if name.endswith(".gguf") or name.count("/") > 1:
        name = name.rpartition("/")[2]
    found = re.match(r"[\w.-]+(?=/)|[a-z]+", name)
    return _MAKERS.get(found[0], found[0]) if found else None


def _find(name: str, names: Sequence[str] | Mapping[str, object]) -> str | None:
    """The name as the config spells it."""
    if name in names:
        return name
    matches = [known for known in names if known.casefold() == name.strip().casefold()]
    return matches[0] if len(matches) == 1 else None

"""Reads an ai-discuss.config.json."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, Field, NonNegativeInt, PositiveFloat, PositiveInt

from ...models.base import slug, user_path
from ...models.config import Defaults, Word
from ...models.errors import unknown
from ..config.settings import saved_variables
from ..config.user_files import read_json, validated
from .draft import Draft, Foreign, present

_VARIABLE = re.compile(r"(?:\$\{?)?([A-Za-z_]\w*)\}?")
_MOST_RETRIES = 10


class Provider(Foreign):
    baseURL: str
    apiKeyEnv: str = ""
    apiKey: Word = Field(default="", repr=False)


class Participant(Foreign):
    id: Word
    provider: str = ""
    model: Word = ""
    enabled: bool = True
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    maxTokens: PositiveInt | None = None
    system: str = Field(default="", validation_alias=AliasChoices("system", "systemPrompt"))
    description: str = ""


class File(Foreign):
    providers: dict[str, Provider]
    participants: list[Participant]
    defaultRounds: PositiveInt | None = None
    defaultSynthesizer: Word | None = None
    transcriptDir: str | None = None
    perParticipantTimeoutMs: PositiveFloat | None = None
    maxConcurrency: PositiveInt | None = None
    anonymizePeers: bool | None = None
    apiRetries: NonNegativeInt | None = None


def read_ai_discuss(path: Path, draft: Draft) -> None:
    file, saved = validated(File, read_json(path), path), saved_variables(path.parent)
    draft.leave_unknown("", file)
    if (retries := file.apiRetries) and retries > _MOST_RETRIES:
        draft.left.append(
            f"apiRetries: {retries} became {_MOST_RETRIES}, the most that moot makes."
        )
        retries = _MOST_RETRIES
    for name, provider in file.providers.items():
        where = f"{path}: providers.{name}.baseURL"
        adapter = {
            "type": "http",
            "protocol": "chat",
            "base_url": draft.address(name, provider.baseURL, "/chat/completions", where),
            "api_key": _key(name, provider, saved, draft),
            "max_retries": retries,
        }
        draft.config["adapters"][name] = present(adapter)
        draft.leave_unknown(f"providers.{name}.", provider)
    seated = {each.id: seat for each in file.participants if (seat := _seat(each, file, draft))}
    draft.config["defaults"] = _defaults(file, seated, draft)
    if file.transcriptDir:
        folder = path.parent / user_path(file.transcriptDir)
        draft.config["storage"] = {"transcripts_dir": str(folder)}
    if file.anonymizePeers is not None:
        draft.config["deliberation"] = {"anonymize_peers": file.anonymizePeers}


def _key(name: str, provider: Provider, saved: dict[str, str], draft: Draft) -> str | None:
    named = provider.apiKeyEnv.strip()
    found = _VARIABLE.fullmatch(named)
    # Some keys are shaped like a name, but a variable's is short, or else in capitals.
    if found and (found[1].isupper() or len(found[1]) < 24):
        return draft.variable(found[1], saved.get(found[1]) or provider.apiKey)
    literal = provider.apiKey.strip() or named
    return draft.key(name, literal) if literal else None


def _seat(participant: Participant, file: File, draft: Draft) -> str | None:
    where = f"participants.{participant.id}"
    if participant.provider not in file.providers or not participant.model:
        cause = unknown("provider", participant.provider, file.providers)
        lacking = "It has no provider and model." if not participant.model else cause
        draft.left.append(f"{where} is not seated. {lacking}")
        return None
    draft.leave_unknown(f"{where}.", participant)
    entry = participant.model_dump(include={"model", "temperature", "system", "description"})
    rest = {"max_tokens": participant.maxTokens, "enabled": None if participant.enabled else False}
    return draft.seat(participant.id, {"adapter": participant.provider, **entry, **rest})


def _defaults(file: File, seated: dict[str, str], draft: Draft) -> dict[str, Any]:
    rounds, timeout = file.defaultRounds, file.perParticipantTimeoutMs
    by_slug = {slug(name): seat for name, seat in seated.items() if slug(name)}
    wanted = file.defaultSynthesizer or ""
    synthesizer = seated.get(wanted) or by_slug.get(slug(wanted))
    if synthesizer and not draft.config["seats"][synthesizer].get("enabled", True):
        synthesizer = None
    if file.defaultSynthesizer and not synthesizer:
        draft.left.append(f"defaultSynthesizer: {file.defaultSynthesizer} is not an enabled seat.")
    return present(
        {
            "rounds": rounds,
            "max_rounds": rounds if rounds and rounds > Defaults().max_rounds else None,
            "synthesizer": synthesizer,
            "timeout_per_round": timeout and timeout / 1000,
            "max_concurrency": file.maxConcurrency,
        }
    )

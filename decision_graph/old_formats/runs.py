"""What format 0006 changes in a run, for stores and for exports of format 1 alike.

It works on plain JSON, so that it gives format 0006 whatever has become of the models since.
"""

from hashlib import sha256
from typing import Any, cast

from ...models.checkout import checkout_key, split_checkout
from ...models.credentials import masked
from ..origins import origin_today
from .rankings import drop_backers_from_dissent, grade, regrade
from .reviews import Json, as_review

DAMAGE = (ValueError, LookupError, TypeError, AttributeError)
"""What is raised for JSON that no moot wrote."""

_JOINED = {
    "spelling": "the same words",
    "near": "nearly the same words",
    "clerk": "the same position, by the clerk",
}
_BUNDLED = """
00c112f3b5 0375630bc8 064bf144d9 10c3c49ba1 182de33f5c 1871b4632c 1c45b3cb9c 1e10ce7da1 1ec8b84125
2206aee29a 24db36225f 26d0cc2194 29f2fd1079 2ebcadb207 2f00a5a309 34fa1b31f8 3e78771f89 3f15b129ad
4323bc7657 4834fc3acc 4952b2472a 4a97ef5ab5 4c9c457b72 4ebfb5d7a8 5257a9f8c1 53cc2df727 564836283b
5702f22d17 5d47e3a2b5 5f737c4ee8 60c27a08d1 618756190e 660b3f5c58 671e29f2a4 6d12de5793 6ea91dd150
6f4da3ddba 738b5823dd 7c699b1852 8012507554 807599a080 834bb3dedb 847ab9ea46 84ab8d9efc 85b33998ef
936b79eb41 93defafe8c 978cc0360e 9be464b5d4 a778f3de80 ab9f786faa b1c2b7cd75 b37ab35543 c059dc47ef
c2ed615056 c323e44cd2 c364f70fd1 c682d341c6 c9fd06dd5a cca85abe0d cf5ff38e4d d004dab8e3 da1a4d509f
dd0be01796 eebd97ca90 f1ed31198b f6726b3736
"""
"""The digests of the templates that came with the releases which recorded them in each brief."""


def upgraded(entries: list[Json], outcomes: list[Json]) -> list[Json]:
    """`outcomes` are those of the run's decision. A review is no decision, so it takes them in."""
    if [entry["seq"] for entry in entries] != list(range(len(entries))):
        raise ValueError("An entry is missing.")
    entries = all_masked(entries)
    brief = entries[0]["event"]["brief"]
    brief["templates"] = {
        name: text
        for name, text in brief.get("templates", {}).items()
        if sha256(text.encode()).hexdigest()[:10] not in _BUNDLED
    }
    path, origin = split_checkout(brief.get("memory_project") or "")
    if origin:  # If it is resumed, its decision must land beside the project's others.
        brief["memory_project"] = checkout_key(path, origin_today(path, origin))
    if brief.get("kind") == "review":
        return as_review(entries, all_masked(outcomes))
    for seq, event in enumerate(entry["event"] for entry in entries):
        counted: Json = event.get("counted") or event
        for join in counted.get("joins", ()):
            join["how"] = _JOINED.get(join["how"], join["how"])
        verdict: Json = event.get("verdict") or {}
        part_dissent(verdict, entries)
        if verdict.get("option") and not verdict.get("strength"):
            chose_it_blind = verdict["blind_tally"].get(verdict["option"], 0)
            verdict["strength"] = grade(chose_it_blind, verdict["seats"])
        if verdict.get("option") and verdict.get("ranking"):
            regrade(verdict, entries[:seq])
    return entries


def part_dissent(held: Json, entries: list[Json]) -> None:
    """In a verdict or a decision, gives each dissenter its own conditions and `unless`."""
    drop_backers_from_dissent(held)
    if not (dissent := held.get("dissent")):
        return
    turns = (entry["event"] for entry in entries if entry["event"].get("ballot"))
    unless = {turn["seat"]: turn["ballot"].get("unless", "") for turn in turns}
    raised, against = held.get("conditions", []), {vote["participant"] for vote in dissent}
    for vote in dissent:
        vote["conditions"] = [c for c in raised if vote["participant"] in c["raised_by"]]
        vote["unless"] = unless.pop(vote["participant"], "")
    theirs = {vote["unless"] for vote in dissent} - {*unless.values()}
    held["conditions"] = [c for c in raised if not c["raised_by"] or {*c["raised_by"]} - against]
    held["revisit_if"] = [text for text in held.get("revisit_if", []) if text not in theirs]


def without_its_run(review: Json) -> Json:
    """A review's decision stays if it is all that is left. With no winner, it opposes nothing."""
    return review | {"winning_option": None}


def all_masked(value: Any) -> Any:
    """A copy with no credential in it. An image's base64 could look like one by chance."""
    if isinstance(value, list):
        return [all_masked(each) for each in cast("list[Any]", value)]
    if isinstance(value, dict) and "media_type" not in value:
        return {masked(key): all_masked(each) for key, each in cast(Json, value).items()}
    return masked(value) if isinstance(value, str) else cast(Any, value)

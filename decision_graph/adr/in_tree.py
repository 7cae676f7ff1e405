"""The decisions in force in one version of a repository, worked out from its files' texts.

Nothing here is stored. So a fresh clone knows what the team decided, and a review goes by the
records of its base, whatever the change or this machine's store says of them.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from ...models.base import clip, one_line, paragraphs
from ...models.bearing import InForce
from ...models.decision import Decision, Edge, Record
from ...models.seat_names import without_names
from ..succession import as_of_now
from .locate import References, day_of, number_of, place_of
from .outline import part_named
from .read import Adr, read_adr
from .vocabulary import SUPERSEDED_BY, SUPERSEDES

_TITLE_CHARS = 160
_VERB = re.compile(rf"(?i)\b(?:{SUPERSEDED_BY}|{SUPERSEDES})\b")
_HEDGE = re.compile(
    r"(?i)\b(?:parts?|partial|partially|partly|sections?|not|none|nothing|except)\b"
)
_LINK = re.compile(r"\[[^\[\]]*\]\([^()]*\)")
_COUNT = re.compile(r"(?m)^panel:\n(?: .*\n)+")
UNDATED = datetime.fromtimestamp(0, UTC)
_read = lru_cache(maxsize=512)(read_adr)
"""Parsing is most of the work, and each look-up of a run reads the same pages."""


class Tree:
    def __init__(self, top: Path, pages: Mapping[str, str]) -> None:
        """`pages` are the texts that may be records, by their path from `top`."""
        self._top, self.pages = top, pages
        self._adrs: dict[Path, Adr] = {}
        self.unread: dict[str, str] = {}
        """Why a page whose name is a record's could not be read as one."""
        for path, text in sorted(pages.items()):
            try:
                self._adrs[Path(path)] = _read(text, Path(path).suffix)
            except ValueError as error:
                if number_of(Path(path)) is not None or day_of(Path(path)):
                    self.unread[path] = f"{error}."
        stated = {file.as_posix(): self._record(file.as_posix()) for file in self._adrs}
        self._successions = [
            Edge(source=new, kind="supersedes", target=old)
            for new, old in self._replacements()
            if new != old and (stated[new].in_force or stated[new].standing == "superseded")
        ]
        self.records = as_of_now(stated, self._successions)
        """By path."""

    def _replacements(self) -> Iterator[tuple[str, str]]:
        """Each record with one that it replaces, by the word of either."""
        references = References(self._adrs)
        for file, adr in self._adrs.items():
            path = file.as_posix()
            # Among its links, "superseded by" may be said of some third record.
            heirs = adr.superseded_by if adr.status == "superseded" else []
            for named in (*adr.supersedes, *heirs):
                if (other := references.find(named, file)) and _is_outright(
                    named, self.pages[path]
                ):
                    ends = path, other.as_posix()
                    yield ends if named in adr.supersedes else (ends[1], ends[0])

    def _record(self, path: str) -> Record:
        file = Path(path)
        return Record(decision=self._adrs[file].decision(path, path, day_of(file) or UNDATED))

    def id_of(self, path: str) -> str:
        return self._adrs[Path(path)].written_for or place_of(self._top / path).id

    def in_force(self, stored: Sequence[Record]) -> list[InForce]:
        """Its own, and those of `stored` that have no record in it."""
        ids = {path: self.id_of(path) for path in self.records}
        # moot may have written of one decision twice, and the later record then counts.
        latest = {id_: path for path, id_ in ids.items()}
        cited = {each.decision.id: each.decision.files for each in stored}
        own = [
            InForce(
                id=id_,
                title=_title(self.records[path].decision),
                text=_without_count(self.pages[path]),
                path=path,
                number=number_of(Path(path)),
                files=tuple(self.records[path].decision.files or cited.get(id_, ())),
                core=_core(self.pages[path]),
            )
            for id_, path in latest.items()
            if self.records[path].in_force
        ]
        held = {each.id for each in own}
        others = (each for each in stored if each.decision.id not in latest)
        return own + [_of_stored(each) for each in others if not _awaits_merge(each, held)]

    def heir_of(self, decision: InForce, among: Sequence[str]) -> str | None:
        """The record, among these paths, that is in force and says that it replaces this one."""
        for path in among:
            if path in self.records and self.records[path].in_force:
                replaced = [edge.target for edge in self._successions if edge.source == path]
                adr = self._adrs[Path(path)]
                if decision.path in replaced or decision.id in adr.supersedes:
                    return path
        return None


def _is_outright(reference: str, text: str) -> bool:
    """A record that is replaced only in part, or "not", still holds."""
    line = next((line for line in text.split("\n") if reference in line and _VERB.search(line)), "")
    # The other record's title and name may hold such words, as in "Do not add -R".
    clause = re.split(r"(?<=\d)[:,.]? [-(\"A-Z]", _LINK.sub("", line).replace(reference, "0"))[0]
    return not _HEDGE.search(clause) and not re.search(r"(?i)\bin part\b|\bpartial", line)


def _awaits_merge(record: Record, held: set[str]) -> bool:
    """Whether its record, which is on some other branch, replaces one that holds on this."""
    is_written = any(report.adr_path for report in record.outcomes)
    return is_written and any(held.intersection(report.supersedes) for report in record.outcomes)


def _without_count(page: str) -> str:
    """The data in moot's own front matter names each seat's vote. Lines keep their numbers."""
    is_own = page.startswith("---") and "\nmoot: " in page
    return _COUNT.sub(lambda found: "\n" * found[0].count("\n"), page, count=1) if is_own else page


def _title(decision: Decision) -> str:
    return clip(one_line(decision.question), _TITLE_CHARS)


def _core(text: str) -> int:
    lines = enumerate(text.split("\n"), 1)
    return next((n for n, line in lines if len(line) < 60 and part_named(line) == "decision"), 1)


def _of_stored(record: Record) -> InForce:
    decision = record.decision
    text = _without_count(decision.page or "") or paragraphs(*map(one_line, _statements(record)))
    return InForce(
        id=decision.id,
        title=_title(decision),
        text=without_names(text, decision.participants, "[a seat]"),
        files=tuple(decision.files),
        core=_core(text),
    )


def _statements(record: Record) -> Iterator[str]:
    decision = record.decision
    yield f"Decided: {record.course or decision.headline}"
    yield f"Question: {decision.question}"
    yield from (f"The team's note: {report.note}" for report in record.outcomes if report.note)
    for case in decision.cases:
        yield from (f"Why: {why}" for why in case.reasons if case.option == record.course)
    # Where the team took another course, the rest was said of the one that it left.
    if record.course == decision.winning_option:
        yield "" if decision.cases else decision.consensus
        for condition in decision.conditions:
            yield f"{'Blocking condition' if condition.blocking else 'Condition'}: {condition.text}"

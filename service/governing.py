"""Reads the decisions that govern a project: its records, through the guard, and the store's."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..adapters.workspace.workspace import LocalWorkspace
from ..decision_graph.adr.in_tree import Tree
from ..decision_graph.adr.locate import may_be_record
from ..decision_graph.checkouts import checkout_of
from ..decision_graph.memory import SqlMemory
from ..decision_graph.projects import repository
from ..models.bearing import InForce
from ..models.checkout import split_checkout
from ..models.decision import Record
from ..models.errors import StoreError
from ..models.evidence import Refused

_ADR_DIR = ".adr-dir"


@dataclass(frozen=True)
class Governing:
    decisions: list[InForce]
    tree: Tree
    stored: list[Record]
    prefix: str
    """From the top of the repository to the working directory. Other paths start at the top."""
    is_record: Callable[[str], bool]
    also: dict[str, str]
    """The texts of the other files that were asked for."""
    warnings: list[str]


def governing(
    root: str,
    commit: str,
    workspace_at: Callable[[str], LocalWorkspace],
    memory: SqlMemory | None,
    also: Collection[str] = (),
) -> Governing:
    """As `commit` has them, or the files on disk if it is empty. `also` are paths from `root`."""
    top = repository(Path(root)) or Path(root)
    prefix = "".join(f"{part}/" for part in Path(root).relative_to(top).parts)
    inner = workspace_at(root)
    outer = workspace_at(str(top)) if prefix else inner
    is_record = partial(may_be_record, adr_dir=_adr_dir(outer, commit))
    warnings: list[str] = []
    read: dict[str, str | Refused] = {}
    try:
        # The working directory's own guard judges what is in it, since its patterns start there.
        own = inner.read_all(commit, lambda path: path in also or is_record(prefix + path))
        read = {prefix + path: text for path, text in own.items()}
        if prefix:
            read |= outer.read_all(commit, lambda p: not p.startswith(prefix) and is_record(p))
    except Refused as refusal:
        warnings.append(f"The project's decision records were not read. {refusal}")
    texts = {path: text for path, text in read.items() if isinstance(text, str)}
    tree = Tree(top, {path: text for path, text in texts.items() if is_record(path)})
    unread = {path: str(why) for path, why in read.items() if is_record(path) and path not in texts}
    for path, why in (unread | tree.unread).items():
        warnings.append(f"{path} was not read as a decision record: {why}")
    stored: list[Record] = []
    try:
        stored = _stored(memory, checkout_of(root)) if memory else []
    except StoreError as error:
        warnings.append(f"The stored decisions were not read. {error}")
    others = {path: text for path, text in texts.items() if path not in tree.pages}
    return Governing(tree.in_force(stored), tree, stored, prefix, is_record, others, warnings)


def _adr_dir(workspace: LocalWorkspace, commit: str) -> str:
    with suppress(Refused):
        return (workspace.read_at(commit, _ADR_DIR) if commit else workspace.read(_ADR_DIR)) or ""
    return ""


def _stored(memory: SqlMemory, checkout: str) -> list[Record]:
    """Without the store's copies of this repository's records, which may be a branch's."""
    path, origin = split_checkout(checkout)

    def is_copy(record: Record) -> bool:
        decision = record.decision
        ours = decision.project == path or (origin is not None and decision.origin == origin)
        inside = Path(decision.source_path or "").is_relative_to(decision.project or path)
        return decision.source != "ai-counsel" and ours and inside

    return [record for record in memory.in_force(checkout) if not is_copy(record)]

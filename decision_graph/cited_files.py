"""The files that a run's decision rests on.

It reads the journal as plain JSON, so that a migration can use it too.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select, update

from .projects import repository
from .schema.tables import decisions

MOST_FILES = 20
_ATTACHED = re.compile(r"(?:diff of )?(.+?)(?: \((?:new|deleted|renamed from .*)\))?", re.DOTALL)


def cited_files(entries: Sequence[dict[str, Any]]) -> list[str]:
    """Those that its seats cited truly, most cited first, and then those that they were given."""
    brief = entries[0]["event"]["brief"]
    if not (brief.get("project") and brief.get("working_directory")):
        return []
    citations = (each for entry in entries for each in entry["event"].get("citations", ()))
    cited = Counter[str](each["path"] for each in citations if each["mark"] == "verified")
    attached = brief["project"]["attached"]["attachments"]
    given = (found[1] for each in attached if (found := _ATTACHED.fullmatch(each["name"])))
    paths = dict.fromkeys([*(path for path, _ in cited.most_common()), *given])
    folder = Path(brief["working_directory"])
    prefix = folder.relative_to(repository(folder) or folder)
    return [(prefix / path).as_posix() for path in paths][:MOST_FILES]


def fill_files(db: Connection, run_id: str, entries: Sequence[dict[str, Any]]) -> None:
    """Gives them to the run's stored decision, if it has none."""
    this = decisions.c.id == run_id
    body = db.scalar(select(decisions.c.body).where(this))
    if body and not body.get("files") and (files := cited_files(entries)):
        db.execute(update(decisions).where(this).values(body=body | {"files": files}))

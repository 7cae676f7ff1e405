"""A change whose faults are known, and a workspace that holds it in memory."""

from dataclasses import dataclass, replace

from moot.models.evidence import Change, ChangedFile, Sides, Skipped

PATHS = ("db.py", "login.py", "refund.py")
LINES = 12
_NOUNS = ("amount", "owner", "currency", "token", "session", "limit", "region", "expiry")
_WORDINGS = (
    "The handler does not check the {}.",
    "The handler does not check the {} at all.",
    'The "{}" field is trusted as it comes.',
)


@dataclass(frozen=True)
class Fault:
    """Something that seats report. Whether it is real is for each of them to believe."""

    path: str
    line: int
    noun: str
    failure: str
    severity: str
    dismissed: bool = False

    @property
    def wordings(self):
        return [wording.format(self.noun) for wording in _WORDINGS]

    @property
    def code(self):
        return line_of(self.path, self.line)


def line_of(path, number):
    return f'{path.removesuffix(".py")}_{number} = row["field_{number}"]'


def faults_in(paths, stage):
    """Some are twins, which only their place or only their failure tells apart."""
    random, faults = stage.random, []
    for noun in random.sample(_NOUNS, 0 if stage.calm else random.choice([0, 1, 1, 2, 2, 3])):
        fault = Fault(
            path=random.choice(paths),
            line=random.randint(1, 4),
            noun=noun,
            failure=f'With none, row["{noun}"] raises KeyError.',
            severity=random.choice(["high", "high", "medium", "low"]),
            dismissed=stage.happens("dismissal", 0.3),
        )
        faults.append(fault)
        twin = replace(fault, dismissed=False, severity="high")
        if stage.happens("same words elsewhere", 0.15):
            faults.append(replace(twin, path=random.choice(paths), line=LINES))
        elif stage.happens("same sentence twice", 0.15):
            faults.append(replace(twin, failure=f"A forged {noun} empties the account."))
    return faults


class Folder:
    """The Workspace of a change that adds these files."""

    def __init__(self, paths, stage):
        self.files = {path: [line_of(path, n) for n in range(1, LINES + 1)] for path in paths}
        self.withheld = ["link.py"] if stage.happens("withheld source", 0.04) else []

    def edit(self, path):
        self.files[path].append(line_of(path, len(self.files[path]) + 1))

    def shown(self, path):
        return "\n".join(f"{n} +{line}" for n, line in enumerate(self.files[path], 1))

    def change(self, files=(), diff=None, versions=()):
        lock = Skipped(path="uv.lock", why="a lock file", passes=True)
        return Change(
            files=tuple(
                ChangedFile(path=p, name=f"diff of {p}", text=self.shown(p)) for p in self.files
            ),
            skipped=(lock, *(Skipped(path=path, why="a link") for path in self.withheld)),
        )

    def sides(self, path, commits):
        return Sides(path, self.files.get(path), None)

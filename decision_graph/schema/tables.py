"""The tables that a new store is made with. Changing one takes a migration for older stores."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    false,
)

from ...models.base import storable

FIRST_FORMAT = "0003"
FORMAT = "0006"
"""The newest migration. Revisions are numbered, so that a later one is known for what it is."""
VERSION_TABLE = "moot_version"


class AnyText(TypeDecorator[str]):
    """Takes any string, such as an id as a user typed it."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


class Moment(TypeDecorator[datetime]):
    """Stored in UTC, so that times from different zones sort rightly."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


# So that ids sort in PostgreSQL as they do in SQLite, whatever the database's language.
_NAME = AnyText().with_variant(AnyText(collation="C"), "postgresql")

metadata = MetaData()

entries = Table(
    "entries",
    metadata,
    Column("run_id", _NAME, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("body", JSON, nullable=False),
)

# `runs` and `charges` repeat what lists need of the entries, and are written along with them.
runs = Table(
    "runs",
    metadata,
    Column("id", _NAME, primary_key=True),
    Column("title", AnyText, nullable=False),
    Column("fingerprint", AnyText, nullable=False, index=True),
    Column("started_at", Moment, nullable=False, index=True),
    Column("ending", Text),
    Column("cancel_requested", Boolean, nullable=False, default=False),
    Column("lineage", Text, index=True),
    Column("checkout", AnyText),
    Column("caller", Text, nullable=False, server_default=""),
)

charges = Table(
    "charges",
    metadata,
    Column("run_id", _NAME, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("at", Moment, nullable=False, index=True),
    Column("seat", AnyText, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("usd", Double),
    Column("unpriced", Boolean, nullable=False),
)

# These two stay empty in SQLite, where a claim is a file lock and there are no workers.
claims = Table(
    "claims",
    metadata,
    Column("run_id", AnyText, primary_key=True),
    # The number of the process that holds it, and a token that is new each time it is taken.
    Column("holder", Integer),
    Column("token", Text),
    # Whether the workers are to finish it, and how many have tried.
    Column("queued", Boolean, nullable=False),
    Column("attempts", Integer, nullable=False),
)

workers = Table(
    "workers",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("offer", JSON, nullable=False),
)

decisions = Table(
    "decisions",
    metadata,
    # Each write takes a number that was never used, which is how a cached index sees changes.
    Column("number", Integer, primary_key=True),
    Column("id", _NAME, nullable=False, unique=True),
    Column("question", AnyText, nullable=False),
    Column("stand_in", Boolean, nullable=False),
    Column("body", JSON, nullable=False),
    # Its checkout, by the key that `checkouts` has.
    Column("project", AnyText),
    Column("at", Moment),
    # Equal for questions that may be the same.
    Column("subject", AnyText, index=True),
    # The course that is in force, outcomes considered. NULL if there is none.
    Column("choice", AnyText),
    Column("shared", Boolean, nullable=False, server_default=false()),
    sqlite_autoincrement=True,
)

checkouts = Table(
    "checkouts",
    metadata,
    Column("key", AnyText, primary_key=True),
    # Its origin is from format 0005, and its folder was not there to give the port or the user.
    Column("vague", Boolean, nullable=False, server_default=false()),
)

vectors = Table(
    "vectors",
    metadata,
    Column("number", Integer, ForeignKey("decisions.number", ondelete="CASCADE"), primary_key=True),
    Column("embedder", AnyText, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)

# These two name decisions by id, with no foreign key: they outlast a decision's being replaced.
edges = Table(
    "edges",
    metadata,
    Column("source", _NAME, primary_key=True),
    Column("kind", _NAME, primary_key=True),
    Column("target", _NAME, primary_key=True, index=True),
    Column("score", Double),
)

outcomes = Table(
    "outcomes",
    metadata,
    Column("decision_id", _NAME, primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("body", JSON, nullable=False),
)

# When something was last done to the store: the statistics reset, or a decision forgotten.
marks = Table(
    "marks",
    metadata,
    Column("name", _NAME, primary_key=True),
    Column("at", Moment, nullable=False),
)

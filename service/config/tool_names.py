"""Each enabled seat may be served as a tool, so its name must leave space for that."""

from pathlib import Path

from ...models.base import slug
from ...models.config import Config
from ...models.errors import ConfigError

MOOT_TOOLS = frozenset(
    """deliberate query_decisions list_models set_session_models record_outcome get_quality_metrics
    run_status resume_run cancel_run list_runs read_run_file discuss quorum list_participants
    review list_chains write_task dry_run start_run external_prompt submit_stage plan_outline
    spend_report
    """.split()  # noqa: SIM905
)


def check_seat_names(config: Config, path: Path) -> None:
    """Whatever the toolsets, so that a config does not break on the day that one is turned on."""
    seen: dict[str, str] = {}
    for name, seat in config.seats.items():
        if not (seat.enabled and (tool := slug(name))):
            continue
        if tool in MOOT_TOOLS:
            raise ConfigError(
                f"{path}: the seat {name!r} would hide moot's tool {tool}. Rename it."
            )
        if (other := seen.setdefault(tool, name)) != name:
            raise ConfigError(
                f"{path}: the seats {other!r} and {name!r} would both be the tool {tool}. "
                "Rename one."
            )

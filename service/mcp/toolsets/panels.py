"""The `panels` toolset: a tool for each seat, and discussions that are more than a vote."""

from functools import partial

from ....models.api.panel_requests import Ask, Discuss, ListParticipants, Quorum
from ....models.base import slug
from ....models.errors import ConfigError
from ...config.settings import Settings
from ...peers.discussion import DISCUSSION
from ..tool import Spec
from .core import RUN_TOOLS

_LONGEST_NAME = 64


def seat_tools(settings: Settings) -> list[Spec]:
    specs: list[Spec] = []
    for name, seat in settings.config.all_seats.items():
        if not seat.enabled:
            continue
        if not 0 < len(slug(name)) <= _LONGEST_NAME:
            raise ConfigError(
                f"{settings.path}: the seat {name!r} cannot be a tool. "
                f"Give it a name with from 1 to {_LONGEST_NAME} of a-z and 0-9."
            )
        default = f"Ask {name} ({seat.model or seat.adapter}) for a second opinion. One model call."
        specs.append(
            Spec(
                slug(name),
                seat.description or default,
                Ask,
                lambda council, seat=name: partial(council.ask, seat),
            )
        )
    return specs


PANELS = (
    Spec(
        "discuss",
        "Have a panel of models debate and vote, and rank the options, each with a score, reasons "
        "and risks. The order follows the votes. It costs one model call for each seat in each "
        "round, plus one. If status is `running`, call run_status.",
        Discuss,
        lambda council: council.discuss,
        output=DISCUSSION,
    ),
    Spec(
        "quorum",
        "Put a prompt to several seats, in roles if you like, and get each answer. No vote. It "
        "costs one model call for each speaker in each round. To moderate, hold one round and "
        "send its `transcript` back as `context`. If status is `running`, call run_status.",
        Quorum,
        lambda council: council.quorum,
    ),
    Spec(
        "list_participants",
        "The seats, and whether each can serve. Free.",
        ListParticipants,
        lambda council: council.participants,
        whole=True,
        effect="reads",
    ),
    *RUN_TOOLS,
)

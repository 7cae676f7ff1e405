"""The kinds of question. Each says what a ballot holds, and how a round of them is counted."""

from .....models.debate.brief import Brief
from .choosing import Choosing
from .estimating import Estimating
from .ranking import Ranking


def kind_of(brief: Brief) -> Choosing:
    return {"estimate": Estimating, "rank": Ranking}.get(brief.kind, Choosing)(brief)

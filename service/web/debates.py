"""What the page of a debate shows, besides what every run's page does."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...deliberation.debate.rules.headline import finding
from ...deliberation.debate.views.discussion import against_the_count
from ...deliberation.debate.views.grid import vote_grid
from ...deliberation.debate.views.phrases import ending_line, peer_names
from ...deliberation.debate.views.result import result_of
from ...models.debate.brief import Brief
from ...models.evidence import Citation
from ...models.journal.events import Summarised
from ...models.journal.rounds import Round, rounds_of
from ..runs.state import State
from .charts import estimate_plot, option_keys, similarity_plot


def debate_values(state: State, brief: Brief) -> dict[str, Any]:
    result, rounds = result_of(state.history, state.ending), rounds_of(state.history)
    written, estimate = state.history.latest(Summarised), result.verdict.estimate
    ranking = list(written.ranking) if written and result.summary else []
    citations = _citations(rounds)
    return {
        "result": result,
        "counted": finding(result.verdict),
        "ending": ending_line(result),
        "rounds": rounds,
        "grid": vote_grid(result),
        "peers": peer_names(brief),
        "keys": option_keys(rounds),
        "plot": similarity_plot(rounds, brief.rules.similarity),
        "spread": estimate_plot(estimate) if estimate else None,
        "ranking": ranking,
        "ranking_warnings": against_the_count(ranking),
        "citations": citations,
        "marks": Counter(cited.mark for cited, _ in citations),
    }


def _citations(rounds: Sequence[Round]) -> list[tuple[Citation, dict[str, list[int]]]]:
    """Each once, with the rounds in which each seat made it. Refuted ones come first."""
    made: dict[Citation, dict[str, list[int]]] = {}
    for turn in (turn for round_ in rounds for turn in round_.turns.values()):
        for cited in turn.citations:
            seats = made.setdefault(cited.model_copy(update={"conditions": ()}), {})
            if turn.round not in seats.setdefault(turn.seat, []):
                seats[turn.seat].append(turn.round)
    return sorted(made.items(), key=lambda each: each[0].mark != "refuted")

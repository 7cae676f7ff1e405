"""What the viewer shows of each procedure's runs, besides what it shows of every run."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..models.base import plural
from ..models.debate.brief import Brief
from ..models.evidence import Citation
from ..models.journal.events import Ended, Looked, Summarised
from ..models.journal.history import History
from ..models.journal.rounds import Round, rounds_of
from ..models.talk import TalkBrief
from .debate.rules.headline import answer
from .debate.views import result as debates
from .debate.views.charts import estimate_plot, option_keys, similarity_plot
from .debate.views.discussion import against_the_count
from .debate.views.grid import vote_grid
from .debate.views.phrases import ending_line, peer_names
from .plan import result as plans
from .plan.board import board_of
from .review import result as reviews
from .review import transcript
from .review.notes import review_notes
from .talk.prompts import heading
from .talk.result import turns_of

Page = dict[str, Any]
"""The values for the template that is named after the procedure.

Each has the `kind` and the `headline` that a list of runs shows, and may have its own `warnings`.
"""

_DEBATES = {"decide": "Debate", "open": "Open question", "estimate": "Estimate", "rank": "Ranking"}


def debate_page(history: History, ending: Ended | None) -> Page:
    brief, rounds = history.brief(Brief), rounds_of(history)
    result, written = debates.result_of(history, ending), history.latest(Summarised)
    ranking = list(written.ranking) if written and result.summary else []
    citations, estimate = _citations(rounds), result.verdict.estimate
    return {
        "kind": _DEBATES[brief.kind],
        "headline": result.verdict.headline,
        "result": result,
        "counted": answer(result.verdict),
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


def review_page(history: History, ending: Ended | None) -> Page:
    result = reviews.result_of(history, ending)
    return {
        "kind": "Review",
        "headline": result.headline,
        "result": result,
        "notes": review_notes(result),
        "warnings": result.warnings,
        "turns": transcript.turns_of(history),
        "heading": transcript.heading,
        "looked": history.ever(Looked),
    }


def plan_page(history: History, ending: Ended | None) -> Page:
    result = plans.result_of(history, ending)
    return {
        "kind": "Plan",
        "headline": result.headline,
        "warnings": result.warnings,
        "result": result,
        "board": board_of(history),
    }


def talk_page(history: History, ending: Ended | None) -> Page:
    turns = turns_of(history)
    heard = [turn.selector for turn in turns if turn.text]
    silent = dict.fromkeys(turn.selector for turn in turns if turn.selector not in heard)
    answers = f"{plural(len(heard), 'answer')} from {', '.join(dict.fromkeys(heard))}."
    missing = f" Nothing came from {', '.join(silent)}." if silent else ""
    return {
        "kind": "Question" if history.brief(TalkBrief).alone else "Talk",
        "headline": f"{answers if heard else 'No answer.'}{missing} No vote is taken.",
        "turns": turns,
        "heading": heading,
    }

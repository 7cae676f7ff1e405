"""What the viewer shows of each procedure's runs, besides what it shows of every run."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..models.call import reason_words
from ..models.debate.brief import Brief
from ..models.evidence import Citation
from ..models.journal.events import Ended, Summarised
from ..models.journal.history import History
from ..models.journal.rounds import Round, rounds_of
from .debate.rules.headline import answer
from .debate.views import result as debates
from .debate.views.charts import estimate_plot, option_keys, similarity_plot
from .debate.views.grid import vote_grid
from .debate.views.notes import debate_notes
from .debate.views.phrases import ending_line, peer_names
from .plan import result as plans
from .plan.board import board_of, stage_name
from .render.rows import Detail, Note, Row
from .review import result as reviews
from .review import transcript
from .review.notes import review_notes
from .talk.prompts import heading
from .talk.result import turns_of

Page = dict[str, Any]
"""The values for the template that is named after the procedure. `notes` follow the account."""


def debate_page(history: History, ending: Ended | None) -> Page:
    brief, rounds = history.brief(Brief), rounds_of(history)
    result, written = debates.result_of(history, ending), history.latest(Summarised)
    citations, estimate = _citations(rounds), result.verdict.estimate
    return {
        # The ranking is drawn beside the account.
        "notes": [note for note in debate_notes(result) if note.title != "Ranking"],
        "result": result,
        "counted": answer(result.verdict),
        "ending": ending_line(result),
        "rounds": rounds,
        "grid": vote_grid(result),
        "peers": peer_names(brief),
        "keys": option_keys(rounds),
        "plot": similarity_plot(rounds, brief.rules.similarity),
        "spread": estimate_plot(estimate) if estimate else None,
        "ranking": written.ranking if written and result.summary else (),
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
        "notes": review_notes(result),
        "result": result,
        "turns": transcript.turns_of(history),
        "heading": transcript.heading,
    }


def plan_page(history: History, ending: Ended | None) -> Page:
    board = board_of(history)
    objections = [
        Row(each.problem, lab, f'on "{each.criterion}":', details=[Detail("Fix", each.fix)])
        for lab, each in board.objections
    ]
    dropouts = [
        Row(
            fault.message,
            t.lab,
            f"in {stage_name(t.stage, t.round)} ({reason_words(fault.reason)}):",
        )
        for t in board.turns
        if (fault := t.fault)
    ]
    return {
        "notes": [Note("Open objections", objections), Note("Dropouts", dropouts)],
        "result": plans.result_of(history, ending),
        "board": board,
    }


def talk_page(history: History, ending: Ended | None) -> Page:
    return {"notes": [], "turns": turns_of(history), "heading": heading}

"""Renders a debate with ranked options as the result of `discuss`."""

from ....models.api.results import Discussion, Result
from ....models.debate.brief import Brief
from ....models.debate.verdict import RankedOption
from ....models.journal.events import Ended, Summarised
from ....models.journal.history import History
from ....models.journal.rounds import rounds_of
from .result import result_of


def debate_result(history: History, ending: Ended | None) -> Result | Discussion:
    result = result_of(history, ending)
    return _discussion(history, result) if history.brief(Brief).ranked else result


def _discussion(history: History, result: Result) -> Discussion:
    summary, written = result.summary, history.latest(Summarised)
    ranked = list(written.ranking) if summary and written else []
    heard = {seat for round_ in rounds_of(history) for seat in round_.answers}
    odd = against_the_count(ranked)
    # The count comes first, so that a synthesizer who differs from it cannot pass for the panel.
    advice = summary.final_recommendation if summary and not summary.degraded else ""
    return Discussion(
        run_id=result.run_id,
        status=result.status,
        verdict=result.verdict,
        account=result.account.model_copy(update={"caveats": [*result.account.caveats, *odd]}),
        message=result.message,
        recommendation=f"{result.verdict.headline} {advice}".rstrip(),
        rankedOptions=ranked,
        consensus=summary.consensus if summary else "",
        disagreements=summary.key_disagreements if summary else [],
        participantsUsed=[seat for seat in result.participants if seat in heard],
        participantsFailed=list(dict.fromkeys(absence.participant for absence in result.absent)),
        absent=result.absent,
        rounds=result.rounds_completed,
        synthesizerId=summary.written_by if summary else None,
        degraded=summary.degraded if summary else result.status == "failed",
        transcriptPath=result.transcript_path,
        usage=result.usage,
        warnings=result.warnings + odd,
    )


def against_the_count(ranked: list[RankedOption]) -> list[str]:
    if all(row.score <= ranked[0].score for row in ranked):
        return []
    return ["The synthesizer's top score went to an option with fewer votes. Go by the order."]

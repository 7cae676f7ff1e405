"""Renders a talk's journal as its result and its transcript."""

from ...models.account import Account
from ...models.api.results import Answer, Talk, TokenBudget, Tokens, Turn
from ...models.base import plural, slug
from ...models.call import Usage
from ...models.journal.events import Ended, TalkTurn
from ...models.journal.history import History
from ...models.talk import SYNTHESIS, TalkBrief
from ..render.account import completed
from ..render.cost import cost_section
from ..render.markdown import inline, page, passage, quoted, section
from ..render.opening import context_paragraph, opening
from ..render.outcome import next_step, status_of, totals_of, warnings_of
from .procedure import over_budget, tokens_used
from .prompts import heading


def result_of(history: History, ending: Ended | None) -> Talk | Answer:
    brief, talk = history.brief(TalkBrief), _talk(history, ending)
    if not brief.alone:
        return talk
    seat, turn = brief.speakers[0].seat, next(iter(talk.turns), None)
    return Answer(
        text="".join(talk.answers),
        tool=slug(seat.label),
        modelName=seat.label,
        modelId=seat.model,
        role=seat.role,
        usage=turn.usage if turn else {},
        latencyMs=turn.latencyMs if turn else 0,
        status=turn.status if turn else talk.status,
        run_id=talk.run_id,
        run_status=talk.status,
        message=talk.message,
        usd=talk.usage.usd,
        warnings=talk.warnings,
        transcript_path=talk.transcript_path,
    )


def account_of(history: History, ending: Ended | None) -> Account:
    turns = turns_of(history)
    heard = [turn.selector for turn in turns if turn.text]
    silent = dict.fromkeys(turn.selector for turn in turns if turn.selector not in heard)
    answers = f"{plural(len(heard), 'answer')} from {', '.join(dict.fromkeys(heard))}."
    account = Account(
        kind="Question" if history.brief(TalkBrief).alone else "Talk",
        answer=f"{answers if heard else 'No answer.'} No vote is taken.",
        caveats=[f"Nothing came from {', '.join(silent)}."] if silent else [],
        state="complete",
        tone="good",
    )
    return completed(account, history, ending, _talk(history, ending).warnings)


def turns_of(history: History) -> list[TalkTurn]:
    """In the order of speaking, whichever answer came back first. Then the latest synthesis."""
    said = history.current(TalkTurn)
    rounds = sorted((t for t in said if t.round != SYNTHESIS), key=lambda t: (t.round, t.place))
    return rounds + [turn for turn in said if turn.round == SYNTHESIS][-1:]


def _talk(history: History, ending: Ended | None) -> Talk:
    brief, said, status = history.brief(TalkBrief), turns_of(history), status_of(ending)
    spoken = [turn for turn in said if turn.text]
    cut = [f"{heading(turn)} was cut short. {turn.fault.message}" for turn in spoken if turn.fault]
    return Talk(
        run_id=history.run_id,
        status=status,
        message=next_step(history, ending),
        turns=[_turn(brief, turn, spoken.index(turn) if turn.text else None) for turn in said],
        transcript="\n\n".join(f"[{heading(turn)}]\n{turn.text}" for turn in spoken),
        budget=TokenBudget(
            limit=brief.token_budget, used=tokens_used(said), exceeded=over_budget(brief, said)
        ),
        usage=totals_of(history),
        warnings=warnings_of(history, status) + cut + _uncounted(brief, spoken),
        transcript_path=history.transcript_path,
        answers=[turn.text for turn in spoken],
    )


def _uncounted(brief: TalkBrief, spoken: list[TalkTurn]) -> list[str]:
    names = ", ".join(dict.fromkeys(turn.selector for turn in spoken if turn.usage is None))
    if not (names and brief.token_budget):
        return []
    return [f"The token budget does not cover {names}, which reported no usage."]


def _turn(brief: TalkBrief, said: TalkTurn, index: int | None) -> Turn:
    seat = brief.speaker(said.round, said.place).seat
    return Turn(
        selector=said.selector,
        modelName=seat.label,
        modelId=seat.model,
        role=seat.role,
        round=said.round,
        isSynthesis=said.round == SYNTHESIS,
        usage=_tokens(said.usage) if said.usage else {},
        latencyMs=said.latency_ms,
        status=_status(said),
        contentIndex=index,
    )


def _tokens(usage: Usage) -> Tokens:
    return {
        "inputTokens": usage.input_tokens,
        "outputTokens": usage.output_tokens,
        "totalTokens": usage.input_tokens + usage.output_tokens,
    } | ({"reasoningTokens": usage.reasoning_tokens} if usage.reasoning_tokens else {})


def _status(said: TalkTurn) -> str:
    if said.skipped:
        return "skipped: budget"
    if said.fault and not said.text:
        return f"error: {said.fault.reason}: {said.fault.message}"
    usage = said.usage or Usage()
    heavy = 0 < usage.reasoning_tokens >= usage.output_tokens - usage.reasoning_tokens
    return ", ".join(["truncated"] * bool(said.fault) + ["reasoning-heavy"] * heavy) or "ok"


def transcript_of(history: History, ending: Ended | None) -> str:
    brief = history.brief(TalkBrief)
    sections = [
        opening(history, account_of(history, ending), status_of(ending)),
        section("What was asked", passage(brief.prompt), context_paragraph(brief.context)),
        *(_section(turn) for turn in turns_of(history)),
        cost_section(history),
    ]
    return page(*sections)


def _section(turn: TalkTurn) -> str:
    note = "" if _status(turn) == "ok" else f"*{inline(_status(turn))}*"
    return section(inline(heading(turn)), turn.text and quoted(turn.text), note)

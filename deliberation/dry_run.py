"""For a dry run: the calls that each procedure could make at most, and those that it usually does.

No run is played through. A later prompt is bounded by the one that its seat would be sent before
anyone had spoken, padded with the most that may be passed on to it. Each procedure cuts what it
passes on to a size, and those sizes are all that is known of it here.
"""

from collections.abc import Iterator
from functools import partial

from ..models.brief import ProjectBrief
from ..models.call import Prompt
from ..models.debate.ballot import MAX_OPTION_CHARS
from ..models.debate.brief import Brief
from ..models.decision import BYTES_PER_TOKEN, FOLLOWED_TOKENS
from ..models.plan.work import EXTERNAL, PANEL_STAGES, PlanBrief, PlanStage
from ..models.review.brief import ReviewBrief
from ..models.review.reports import BLIND, CHECK, RECONSIDER
from ..models.talk import SYNTHESIS, TalkBrief
from .debate.prompts import turn_prompt
from .debate.rules.kinds import kind_of
from .debate.rules.slate import slate_of
from .debate.rules.statements import ARGUMENT_BYTES, BALLOT_BYTES, EARLIER_BYTES
from .debate.small_model import is_small
from .debate.summary import POINTS_BYTES, SEATS_TRIED, TRIES
from .debate.turn import most_ballot_calls
from .evidence.prompts import EXCHANGES, MARKS_BYTES, SAID_BYTES, SHOWN_BYTES
from .plan.board import Board, stage_name
from .plan.prompts import PROPOSAL_BYTES, REMARK_BYTES, SKELETON_BYTES, stage_prompt
from .plan.stage_replies import MAX_CRITERIA, MAX_FLAWS, PROBLEM_CHARS
from .prompting.templates import templates_of
from .review.prompts import FINDINGS_BYTES, REPLY_BYTES, blind_prompt
from .runtime.budget import worst_case
from .runtime.calls import prompt_for
from .runtime.pricing import Asks, Stages
from .runtime.recall import earlier_decisions
from .talk.prompts import HEARD_BYTES, TURN_BYTES, call_for

_USUAL_ROUNDS = 2
_LABEL_BYTES = 200
"""For the fence and the headings around a text that is passed on."""
_LETTER_BYTES = 4
_REMARK_BYTES = REMARK_BYTES + 1


def debate_stages(brief: Brief, advice_bytes: int) -> Stages:
    seats, slate = brief.seats, slate_of(brief.options)
    writers = [s for s in dict.fromkeys((brief.synthesizer, *seats)) if s and not is_small(s)]
    options = sum(len(option.encode()) + _LABEL_BYTES for option in brief.options)
    # A vote is a wording of the seat's own, or a ranking of all the options.
    vote = max(_LETTER_BYTES * MAX_OPTION_CHARS + _LABEL_BYTES, options)
    statement = EARLIER_BYTES + ARGUMENT_BYTES + BALLOT_BYTES + MARKS_BYTES + _LABEL_BYTES
    heard, found = _shown(brief, arguments=len(seats) * statement), _found(brief)
    for number in range(1, brief.rules.rounds + 1):
        similar = "x" * advice_bytes if brief.advises_in(number) else ""
        advice = earlier_decisions(templates_of(brief), _followed(brief, advice_bytes), similar)
        turns = [(seat, turn_prompt(brief, seat, slate, [], advice)) for seat in seats]
        votes = options + number * len(seats) * vote
        if number > 1:
            turns = _padded(turns, _words(brief) + _shown(brief, peers=heard + found, slate=votes))
        yield f"round {number}", turns

        exchanges, longest = _looking(brief, turns)
        yield f"round {number} tool exchanges", exchanges
        # Any other prompt has the question without its context.
        asides = {s: prompt_for(s, brief.question + "x" * _words(brief)) for s in brief.called}
        repairs = [
            (s, asides[s]) for s, turn in turns for _ in range(most_ballot_calls(brief, turn))
        ]
        own_words = _shown(brief, argument=ARGUMENT_BYTES + _LABEL_BYTES, options=votes, own=vote)
        yield f"round {number} retries and ballot repairs", [*longest, *_padded(repairs, own_words)]

        writing = [(seat, asides[seat]) for seat in writers]
        if kind_of(brief).coins_wordings:
            # With economy, a round may be counted before and after its last seats are asked.
            clerk = _dearest(_padded(writing, _shown(brief, wordings=votes)), 1)
            yield f"round {number} clerk", clerk * (2 if brief.economy else 1)
            confirming = [(seat, asides[seat]) for seat in seats if not is_small(seat)]
            yield f"round {number} confirmations", _padded(confirming, own_words)
        if brief.summarise and number == brief.rules.rounds:
            more = _shown(brief, count=votes + ARGUMENT_BYTES, points=POINTS_BYTES, options=votes)
            yield "summary", _dearest(_padded(writing, heard + more), SEATS_TRIED) * TRIES


def usual_debate(brief: Brief) -> Asks:
    turns = min(brief.rules.rounds, _USUAL_ROUNDS) * (2 if brief.project else 1)
    writer = brief.synthesizer or brief.seats[0]
    summary = [(writer, prompt_for(writer, brief.question))] if brief.summarise else []
    return _first(debate_stages(brief, 0)) * turns + summary


def review_stages(brief: ReviewBrief, advice_bytes: int) -> Stages:
    parts = range(len(brief.parts))
    turns = [(seat, blind_prompt(brief, part, seat)) for part in parts for seat in brief.seats]
    for number in (BLIND, CHECK, RECONSIDER) if brief.check else (BLIND,):
        if number == CHECK:
            turns = _padded(turns, _words(brief) + _shown(brief, task=FINDINGS_BYTES))
        yield f"round {number}", turns
        exchanges, longest = _looking(brief, turns)
        yield f"round {number} tool exchanges", exchanges
        flawed = _padded(longest, _words(brief) + _shown(brief, reply=REPLY_BYTES))
        yield f"round {number} retries and ballot repairs", [*longest, *flawed]


def usual_review(brief: ReviewBrief) -> Asks:
    return _first(review_stages(brief, 0)) * (3 if brief.check else 2)


def talk_stages(brief: TalkBrief, advice_bytes: int) -> Stages:
    seats = len(brief.speakers)
    for number in [*range(1, brief.rounds + 1), *([SYNTHESIS] if brief.synthesizer else [])]:
        closing, asks = number == SYNTHESIS, Asks()
        calls = [call_for(brief, number, place, []) for place in range(1 if closing else seats)]
        for place, call in enumerate(calls):
            earlier = seats * (brief.rounds if closing else number - 1)
            earlier += 0 if brief.mode == "parallel" else place
            heard = min(earlier * TURN_BYTES, HEARD_BYTES) + earlier * _LABEL_BYTES
            asks += _padded([(call.seat, call.prompt)], _shown(brief, heard=heard))
        yield calls[0].stage, asks
        yield f"{calls[0].stage}, again if empty", asks


def usual_talk(brief: TalkBrief) -> Asks:
    first = _first(talk_stages(brief, 0))
    synthesis = [(brief.synthesizer.seat, first[0][1])] if brief.synthesizer else []
    return first * brief.rounds + synthesis


def plan_stages(brief: PlanBrief, advice_bytes: int) -> Stages:
    advice = "x" * advice_bytes * brief.use_memory
    board = Board(brief, advice=advice, follows=_followed(brief, advice_bytes))
    exchanges, spares = Asks(), Asks()
    for place, (stage, number) in enumerate(_steps(brief)):
        seats = [seat for seat in brief.cast[stage] if seat.adapter != EXTERNAL]
        asks = [(seat, stage_prompt(board, stage, seat)) for seat in seats]
        asks = _padded(asks, _passed_to(brief, stage) if place else 0)
        first = asks if stage in PANEL_STAGES else asks[:1]
        yield stage_name(stage, number), first
        more, longest = _looking(brief, asks)
        exchanges += more
        spares += asks[len(first) :] + _padded(
            longest, _LETTER_BYTES * PROBLEM_CHARS + _LABEL_BYTES
        )
    yield "tool exchanges", exchanges
    yield "retries and second seats", spares


def usual_plan(brief: PlanBrief) -> Asks:
    return [
        (seat, prompt.model_copy(update={"max_tokens": seat.max_tokens}))
        for _, prompt in _first(plan_stages(brief, 0))[:1]
        for stage, seats in brief.cast.items()
        for seat in (seats if stage in PANEL_STAGES else seats[:1])
        if seat.adapter != EXTERNAL
    ]


def _steps(brief: PlanBrief) -> Iterator[tuple[PlanStage, int]]:
    for stage in brief.cast:
        if stage == "review":
            for number in range(1, brief.max_rounds):
                yield "review", number
                yield "revise", number
            yield "review", brief.max_rounds
        elif stage != "revise":
            yield stage, 0


def _passed_to(brief: PlanBrief, stage: PlanStage) -> int:
    """The most bytes that the earlier stages can add to this one's prompt."""
    cast, labs = brief.cast, len(brief.cast.get("proposals", ()))
    marks = _LABEL_BYTES + (MARKS_BYTES if brief.project else 0)
    own = brief.parts * (PROPOSAL_BYTES + labs * _REMARK_BYTES + marks)
    # A draft is passed on whole, so its length has to be judged from its seat's room.
    room = max((s.max_tokens for s in (*cast.get("build", ()), *cast.get("revise", ()))), default=0)
    shown = partial(_filling, templates_of(brief)[stage])
    return _words(brief) + shown(
        task=_found(brief) + (brief.max_questions * _REMARK_BYTES if "questions" in cast else 0),
        criteria=MAX_CRITERIA * _REMARK_BYTES,
        skeleton=SKELETON_BYTES,
        own=own,
        others=max(labs - 1, 0) * own,
        proposals=labs * own,
        draft=room * BYTES_PER_TOKEN + marks,
        objections=len(cast.get("review", ())) * (MAX_CRITERIA + MAX_FLAWS) * _REMARK_BYTES + marks,
    )


def _looking(brief: ProjectBrief, turns: Asks) -> tuple[Asks, Asks]:
    """The calls that follow look-ups, and each turn's longest, at which a retry may come."""
    template, exchanges, longest = templates_of(brief)["results"], Asks(), Asks()
    shown = _filling(template, said=SAID_BYTES + _LABEL_BYTES, results=SHOWN_BYTES)
    for ask in turns:
        for _ in range(EXCHANGES if brief.project and not is_small(ask[0]) else 0):
            [ask] = _padded([ask], len(template.encode()) + shown)
            exchanges.append(ask)
        longest.append(ask)
    return exchanges, longest


def _first(stages: Stages) -> Asks:
    return next((asks for _, asks in stages if asks), Asks())


def _dearest(asks: Asks, count: int) -> Asks:
    return sorted(asks, key=lambda ask: -worst_case(*ask))[:count]


def _padded(asks: Asks, size: int) -> Asks:
    def padded(prompt: Prompt) -> Prompt:
        return prompt.model_copy(update={"text": prompt.text + "x" * size})

    return [(seat, padded(prompt)) for seat, prompt in asks]


def _followed(brief: Brief | PlanBrief, advice_bytes: int) -> str:
    return "x" * max(advice_bytes, BYTES_PER_TOKEN * FOLLOWED_TOKENS) if brief.follows else ""


def _found(brief: ProjectBrief) -> int:
    """What other turns have looked up."""
    return SHOWN_BYTES if brief.project else 0


def _words(brief: ProjectBrief) -> int:
    """The bytes of all the templates, since any may introduce what is passed on."""
    return sum(len(template.encode()) for template in templates_of(brief).values())


def _filling(template: str, **sizes: int) -> int:
    """The bytes that fill these placeholders. A user's own template may use one more than once."""
    return sum(size * template.count(f"{{{name}}}") for name, size in sizes.items())


def _shown(brief: ProjectBrief, **sizes: int) -> int:
    """As `_filling`, with each placeholder in whichever template uses it most."""
    return sum(
        max(_filling(template, **{name: size}) for template in templates_of(brief).values())
        for name, size in sizes.items()
    )

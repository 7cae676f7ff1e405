"""Council: everything that moot does, behind one object. MCP and the command line call it.

A method validates its arguments with their model in models/api, which is the only time that they
are validated, whichever door they came through. It then picks out of `Parts` what the work needs.

A method that pays for models joins its request with the config into a brief (briefs/), and
hands that to `_hold`, which prices it for a dry run, and otherwise admits it, starts it and waits.

The decorators and overloads are for editors. They give a method the keywords of its model, and say
how an argument decides the type of the result.
"""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TextIO, TypeVar, Unpack, cast, overload

from ..decision_graph.names import Kind
from ..deliberation.procedures import procedure_of
from ..deliberation.render.opening import record_page
from ..deliberation.review.since import state_of
from ..models.api import answers, keywords, panel_requests, requests
from ..models.api.evaluation import Evaluate, Evaluation, OnCase
from ..models.api.keywords import Held, OnProgress, Priced, paying, taking
from ..models.api.requests import Capped, S, Spending, parse
from ..models.api.results import (
    Answer,
    AnyResult,
    Discussion,
    Estimate,
    PlanResult,
    Result,
    ReviewResult,
    Talk,
)
from ..models.debate.brief import Brief
from ..models.decision import Decision, TeamOutcome
from ..models.errors import BadRequest, StoreError
from ..models.journal.events import AnyBrief, Remembered
from ..models.plan.work import PlanBrief
from ..models.review.state import Elsewhere, ReviewState
from .briefs import dismissals, talk, tasks
from .briefs.admission import admit, readmit
from .briefs.debate import debate_brief
from .briefs.estimates import estimate_of, past_samples, priced_chains
from .briefs.plan import plan_brief
from .briefs.review import review_brief
from .briefs.setting import read_records_at, where_of
from .config.reload import Live
from .config.roots import Roots
from .config.settings import Settings, load_settings
from .decisions import indexing, outcomes, queries, transfer
from .decisions.forget import forget
from .decisions.lookup import record_named
from .decisions.today import today_of
from .evaluation.loop import evaluate
from .file_search import search_by_file
from .names import SURE_ENDING, id_named, is_sure, whole_id
from .runs import pauses
from .runs.manager import Runs
from .runs.progress import who_does_what
from .runs.state import State, stored_state
from .seats import catalogue, doctor
from .wiring import LiveParts, Parts

R = TypeVar("R", bound=AnyResult)

_CANCEL_SECONDS = 10


class _Waiting(NamedTuple):
    seconds: float | None
    on_progress: OnProgress | None


def _parse_waiting(kind: type[S], arguments: dict[str, Any], **named: object) -> tuple[S, _Waiting]:
    """The request, and apart from it the two keywords that say how to wait for its run."""
    waiting = _Waiting(arguments.pop("wait", None), arguments.pop("on_progress", None))
    return parse(kind, named | arguments), waiting


class Council:
    """Use it as `async with Council() as council`. Arguments are named as in the MCP tools.

    A bad call raises BadRequest and a bad config ConfigError, before any model is called.
    An edit to the config takes effect on the next call. A run with no `working_directory` belongs
    to the repository around `started_in`, and reads none of it.
    """

    def __init__(
        self, config: str | Path | Settings | Live | None = None, *, started_in: str | Path = "."
    ) -> None:
        if not isinstance(config, Live):
            config = Live(config if isinstance(config, Settings) else load_settings(config))
        self._current = LiveParts(config, Roots(started_in=started_in))
        self._runs = Runs(self._current)

    @property
    def _parts(self) -> Parts:
        return self._current()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Stop the runs that this Council drives. They can be resumed."""
        await self._runs.aclose()
        await self._current.aclose()

    async def id_of(self, name: str, kind: Kind = "any") -> str:
        """The whole id that `last`, or an id's ending, names. Every method takes those too."""
        name, parts = parse(requests.AboutRun, {"run_id": name}).run_id, self._parts
        if whole := whole_id(name):
            return whole
        if kind in ("decision", "any"):
            await asyncio.to_thread(read_records_at, parts)
        return await parts.threads.read(id_named, parts, name, kind)

    async def _state(self, name: str, kind: Kind = "run") -> State:
        return await self._runs.state(await self.id_of(name, kind))

    # Starting a run.

    @paying(keywords.Deliberate[Held], keywords.Deliberate[Priced])
    async def deliberate(self, question: str, **arguments: Any) -> Result | Estimate:
        """Hold a debate. After `wait` seconds, return it as `running` and let it go on."""
        request, waiting = _parse_waiting(requests.Deliberate, arguments, question=question)
        brief, warnings = await debate_brief(request, self._parts)
        return await self._hold(Result, request, brief, warnings, waiting)

    @taking(keywords.Start[Held])
    async def start(self, question: str, **arguments: Any) -> str:
        """Begin a debate and return its id. A request that is already under way is joined."""
        request = parse(requests.Deliberate, {"question": question, **arguments})
        if request.dry_run:
            raise BadRequest("For a dry run, call Council.estimate.")
        return await self._start(request, *await debate_brief(request, self._parts))

    @taking(keywords.Start[bool])
    async def estimate(self, question: str, **arguments: Any) -> Estimate:
        """Price the worst case of a debate, stage by stage, and call nobody."""
        request = parse(requests.Deliberate, {"question": question, "dry_run": True, **arguments})
        return await self._estimate(request, *await debate_brief(request, self._parts))

    @paying(keywords.Review[Held], keywords.Review[Priced])
    async def review(self, question: str = "", **arguments: Any) -> ReviewResult | Estimate:
        """Review a diff or files. The result has a `gate` and the `findings`."""
        return await self.review_from(Elsewhere(), question, **arguments)

    async def review_from(
        self, elsewhere: Elsewhere, /, question: str = "", **arguments: Any
    ) -> ReviewResult | Estimate:
        """As `review`, going on from a state and dismissals that were kept outside the store."""
        request, waiting = _parse_waiting(requests.Review, arguments, question=question)
        brief, warnings = await review_brief(request, self._parts, elsewhere)
        return await self._hold(ReviewResult, request, brief, warnings, waiting)

    async def review_state(self, run_id: str) -> ReviewState:
        """What the next review of the branch needs of this one, for `review_from`."""
        history = (await self._state(run_id, "review")).history
        if history.started.brief.procedure != "review":
            raise BadRequest(f"Run {history.run_id} is not a review.")
        return state_of(history)

    async def dismiss(self, run_id: str, finding: str, *, reason: str = "") -> answers.Dismissed:
        """Record in the project that a review's finding is wrong, or is accepted."""
        request = parse(requests.Dismiss, {"run_id": run_id, "finding": finding, "reason": reason})
        history, parts = (await self._state(request.run_id, "review")).history, self._parts
        return await asyncio.to_thread(
            dismissals.dismiss, request, history, parts.roots, parts.redactor
        )

    @paying(keywords.Ask[Held], keywords.Ask[Priced])
    async def ask(self, seat: str, prompt: str, **arguments: Any) -> Answer | Estimate:
        """Ask one seat, once."""
        request, waiting = _parse_waiting(panel_requests.Ask, arguments, prompt=prompt)
        brief = talk.ask_brief(seat, request, self._parts)
        return await self._hold(Answer, request, brief, [], waiting)

    @paying(keywords.Quorum[Held], keywords.Quorum[Priced])
    async def quorum(self, prompt: str, **arguments: Any) -> Talk | Estimate:
        """Let several seats answer and hear each other, with no vote."""
        request, waiting = _parse_waiting(panel_requests.Quorum, arguments, prompt=prompt)
        brief = talk.quorum_brief(request, self._parts)
        return await self._hold(Talk, request, brief, [], waiting)

    @paying(keywords.Discuss[Held], keywords.Discuss[Priced])
    async def discuss(self, topic: str, **arguments: Any) -> Discussion | Estimate:
        """Hold a debate, and rank its options."""
        request, waiting = _parse_waiting(panel_requests.Discuss, arguments, topic=topic)
        debate, skipped = talk.as_debate(request, self._parts.roster)
        brief, warnings = await debate_brief(debate, self._parts)
        brief = brief.model_copy(update={"ranked": True, "skipped": skipped})
        return await self._hold(Discussion, request, brief, warnings, waiting)

    @paying(keywords.Plan[Held], keywords.Plan[Priced])
    async def plan(self, task: str | Path, **arguments: Any) -> PlanResult | Estimate:
        """Make a plan for a task file, or a name from `write_task`. `wait` is as in a debate."""
        request, waiting = _parse_waiting(requests.Plan, arguments, task=str(task))
        brief, warnings = await plan_brief(request, self._parts)
        return await self._hold(PlanResult, request, brief, warnings, waiting)

    @taking(keywords.StartPlan[Held])
    async def start_plan(self, task: str | Path, **arguments: Any) -> str:
        """Begin a plan and return its id. A request that is already under way is joined."""
        request = parse(requests.Plan, {"task": str(task), **arguments})
        if request.dry_run:
            raise BadRequest("For a dry run, call Council.estimate_plan.")
        return await self._start(request, *await plan_brief(request, self._parts))

    @taking(keywords.EstimatePlan[bool])
    async def estimate_plan(self, task: str | Path | None = None, **arguments: Any) -> Estimate:
        """Price the worst case of a chain, stage by stage, and call nobody."""
        request = parse(requests.Plan, {"task": task and str(task), "dry_run": True, **arguments})
        return await self._estimate(request, *await plan_brief(request, self._parts))

    @paying(keywords.Evaluate[Held], keywords.Evaluate[Priced])
    async def evaluate(
        self, file: str | Path, *, on_case: OnCase | None = None, **arguments: Any
    ) -> Evaluation | Estimate:
        """Measure the seats on cases with known answers. Answers on record are not bought again."""
        request, parts = parse(Evaluate, {"file": str(file), **arguments}), self._parts
        return await evaluate(request, parts, self._runs, on_case)

    async def chains(self) -> answers.ChainList:
        """The planning chains, each priced on a task of one page."""
        return priced_chains(self._parts)

    async def write_task(self, name: str, text: str) -> answers.SavedTask:
        """Save a task under a name that `plan` accepts."""
        request = parse(requests.WriteTask, {"name": name, "text": text})
        return tasks.write_task(request, self._parts.settings, self._parts.redactor)

    async def _hold(
        self,
        kind: type[R],
        request: Spending,
        brief: AnyBrief,
        warnings: list[str],
        waiting: _Waiting,
    ) -> R | Estimate:
        if request.dry_run:
            return await self._estimate(request, brief, warnings)
        result = await self._result(await self._start(request, brief, warnings), waiting)
        assert isinstance(result, kind)
        return result

    async def _estimate(self, request: Spending, brief: AnyBrief, warnings: list[str]) -> Estimate:
        parts = self._parts
        samples = await parts.threads.read(past_samples, parts.journal, brief)
        return estimate_of([brief], request, warnings, parts, samples)

    async def _start(self, request: Spending, brief: AnyBrief, warnings: list[str]) -> str:
        started, warnings = admit(brief, request, warnings, self._parts)
        if isinstance(brief, Brief | PlanBrief) and not brief.working_directory:
            # The run reads no project file, but the project's decision records still advise it.
            await asyncio.to_thread(read_records_at, self._parts, own_only=True)
        where = await asyncio.to_thread(where_of, brief, self._parts)
        return await self._runs.start(started.model_copy(update={"where": where}), warnings)

    # A run that has begun.

    async def status(
        self, run_id: str, *, wait: float | None = 0, on_progress: OnProgress | None = None
    ) -> AnyResult:
        """A run's result so far, after waiting up to `wait` seconds (None: until it ends)."""
        return await self._result(await self.id_of(run_id, "run"), _Waiting(wait, on_progress))

    @taking(keywords.Resume)
    async def resume(self, run_id: str, **arguments: Any) -> AnyResult:
        """Go on with a run, reusing every recorded answer. It keeps its cap unless given one."""
        request, waiting = _parse_waiting(requests.Resume, arguments, run_id=run_id)
        state = await self._runs.state(run_id := await self.id_of(request.run_id, "run"))
        if state.status not in ("running", "complete"):
            self._parts.roots.check_project(state.history.started.brief.working_directory)
            if state.history.ever(Remembered):
                await asyncio.to_thread(outcomes.check_not_acted_on, self._parts.memory, run_id)
            cap = readmit(state.history, request, self._parts)
            answer = pauses.written_answer(state, self._parts.redactor, self._parts.settings)
            await self._runs.resume(run_id, cap, answer)
        return await self._result(run_id, waiting)

    async def external_prompt(self, run_id: str) -> answers.AwaitedPrompt:
        """The `stage` and `seat` that a paused run waits for, and the `text` to answer."""
        run_id = await self.id_of(run_id, "run")
        awaited = pauses.awaited_by(await self._runs.state(run_id))
        return {
            "run_id": run_id,
            "stage": awaited.stage,
            "seat": awaited.seat,
            "text": awaited.prompt,
        }

    @taking(keywords.Submit)
    async def submit(self, run_id: str, text: str, **arguments: Any) -> AnyResult:
        """Answer a paused run, which goes on. An answer that it cannot use leaves it paused."""
        request, waiting = _parse_waiting(requests.SubmitStage, arguments, run_id=run_id, text=text)
        state = await self._runs.state(run_id := await self.id_of(request.run_id, "run"))
        awaited, answer = pauses.checked(state, request.text, request.stage, self._parts.redactor)
        self._parts.roots.check_project(state.history.started.brief.working_directory)
        # Seats of unknown price were already accepted when the run began.
        cap = readmit(state.history, Capped(allow_unpriced=True), self._parts)
        await self._runs.resume(run_id, cap, (awaited, answer))
        return await self._result(run_id, waiting)

    async def cancel(self, run_id: str) -> AnyResult:
        """Stop a run's calls, whichever process is making them. It can be resumed."""
        await self._runs.cancel(run_id := await self.id_of(run_id, "run"))
        return await self._result(run_id, _Waiting(_CANCEL_SECONDS, None))

    async def transcript(self, run_id: str) -> str:
        """A run's transcript, as Markdown. For a decision that has no run here, its record."""
        run_id = await self.id_of(run_id)
        if recorded := await asyncio.to_thread(self._recorded, run_id):
            today = await asyncio.to_thread(today_of, self._parts.memory, recorded)
            return record_page(recorded, today)
        state = await self._runs.today(await self._runs.state(run_id))
        return procedure_of(state.history).transcript(state.history, state.ending)

    def _recorded(self, run_id: str) -> Decision | None:
        """The decision of this id, if all that this machine has of it is its record."""
        parts = self._parts
        with suppress(BadRequest, StoreError):  # The caller goes on to look for the run.
            if not parts.journal.read(run_id):
                read_records_at(parts)
                decision = record_named(parts.memory, run_id).decision
                return decision if decision.page else None
        return None

    async def files(self, run_id: str) -> dict[str, str]:
        """The text of each file in a plan's folder, rendered from the journal."""
        state = await self._runs.today(await self._state(run_id))
        return procedure_of(state.history).files(state.history, state.ending)

    async def html(self, run_id: str) -> str:
        """A run's page in the viewer, as one file that needs no other."""
        from .web import pages  # The template engine is loaded only for those who want a page.

        parts, run_id = self._parts, await self.id_of(run_id)
        if recorded := await asyncio.to_thread(self._recorded, run_id):
            return await asyncio.to_thread(pages.decision_page, parts, recorded.id, served=False)
        return await asyncio.to_thread(
            lambda: pages.run_page(parts, stored_state(parts.journal, run_id), served=False)
        )

    @taking(requests.ListRuns)
    async def runs(self, **arguments: Any) -> answers.RunList:
        """The latest runs, newest first."""
        limit = parse(requests.ListRuns, arguments).limit
        return await self._runs.listing(limit)

    async def spend(self, days: int = 30) -> answers.Spend:
        """What was spent, by day, seat and run."""
        days = parse(requests.SpendReport, {"days": days}).days
        return cast(answers.Spend, await self._runs.spend(days))

    async def _result(self, run_id: str, waiting: _Waiting) -> AnyResult:
        state = await self._runs.today(await self._runs.wait(run_id, *waiting))
        result = procedure_of(state.history).result(state.history, state.ending)
        if state.ending:
            return result
        message = f"{who_does_what(state.history)} {result.message}".lstrip()
        return result.model_copy(update={"message": message})

    # Stored decisions.

    @overload
    async def search(
        self,
        query_text: str | None = None,
        *,
        operation: Literal["search"] | None = None,
        **arguments: Unpack[keywords.Search],
    ) -> answers.Matches: ...
    @overload
    async def search(
        self,
        query_text: str | None = None,
        *,
        decision_id: str,
        operation: Literal["trace_evolution"] | None = None,
        **arguments: Unpack[keywords.Search],
    ) -> answers.DecisionEvolution: ...
    @overload
    async def search(
        self,
        query_text: str | None = None,
        *,
        operation: Literal["trace_evolution"],
        **arguments: Unpack[keywords.Search],
    ) -> answers.Evolution: ...
    @overload
    async def search(
        self,
        query_text: str | None = None,
        *,
        operation: Literal["analyze_patterns"],
        **arguments: Unpack[keywords.Search],
    ) -> answers.Patterns: ...
    @overload
    async def search(
        self, *, operation: Literal["due"], **arguments: Unpack[keywords.Search]
    ) -> answers.Due: ...
    @overload
    async def search(
        self,
        query_text: str | None = None,
        *,
        operation: Literal["find_contradictions"],
        **arguments: Unpack[keywords.Search],
    ) -> answers.Contradictions: ...
    @overload
    async def search(
        self,
        query_text: str | None = None,
        *,
        find_contradictions: Literal[True],
        **arguments: Unpack[keywords.Search],
    ) -> answers.Contradictions: ...
    @overload
    async def search(
        self,
        query_text: str | None = None,
        *,
        operation: requests.Operation | None = None,
        decision_id: str | None = None,
        find_contradictions: bool = False,
        **arguments: Unpack[keywords.Search],
    ) -> answers.Found: ...
    async def search(
        self,
        query_text: str | None = None,
        *,
        on_progress: OnProgress | None = None,
        **arguments: Any,
    ) -> answers.Found:
        """Stored decisions, by meaning and words. `operation` asks the graph's other questions."""
        given = arguments if query_text is None else {"query_text": query_text, **arguments}
        request, parts = parse(requests.QueryDecisions, given), self._parts
        if request.files:
            return cast(answers.Found, await asyncio.to_thread(search_by_file, request, parts))
        await asyncio.to_thread(read_records_at, parts, request.project)
        if queries.operation_of(request) == "trace_evolution":
            # Without `decision_id`, the text is a topic or an id.
            field = "decision_id" if request.decision_id else "query_text"
            if is_sure(name := getattr(request, field)) or request.decision_id:
                whole = await asyncio.to_thread(id_named, parts, name, "decision")
                request = request.model_copy(update={field: whole})
        if (
            queries.operation_of(request) not in ("find_contradictions", "due")
            or request.query_text
        ):
            await indexing.embed_all(parts.memory, on_progress)
        graph = parts.settings.config.decision_graph
        found = await asyncio.to_thread(
            queries.query, request, parts.memory, parts.roots, parts.embedder, graph
        )
        return cast(answers.Found, found)

    @taking(keywords.RecordOutcome)
    async def record_outcome(
        self, decision_id: str, outcome: TeamOutcome, **arguments: Any
    ) -> answers.NotedDecision:
        """Note what the team did about a decision, or how that went. Returns the decision."""
        given = {"decision_id": decision_id, "outcome": outcome, **arguments}
        request, parts = parse(requests.RecordOutcome, given), self._parts
        await asyncio.to_thread(read_records_at, parts)
        new, *old = await self._decision_ids(request.decision_id, *request.supersedes)
        return await asyncio.to_thread(
            outcomes.record_outcome,
            request.model_copy(update={"decision_id": new, "supersedes": old}),
            parts.memory,
            parts.journal,
            parts.roots,
            parts.redactor,
        )

    async def _decision_ids(self, *names: str) -> list[str]:
        return [await asyncio.to_thread(id_named, self._parts, name, "decision") for name in names]

    @taking(requests.QualityMetrics)
    async def quality_metrics(self, **arguments: Any) -> answers.Quality:
        """How each seat has done, and how often each pair agrees blind."""
        request, parts = parse(requests.QualityMetrics, arguments), self._parts
        return await asyncio.to_thread(
            outcomes.quality_metrics, request, parts.memory, parts.journal
        )

    async def import_decisions(
        self,
        path: str | Path,
        *,
        project: str | None = None,
        shared: bool = False,
        on_progress: OnProgress | None = None,
    ) -> answers.Imported:
        """Bring in a folder of ADRs, an export of moot's, or AI Counsel's database."""
        parts = self._parts
        graph = parts.settings.config.decision_graph
        intake = await asyncio.to_thread(
            transfer.take_in, parts.memory, parts.redactor, graph, path, project, shared
        )
        await indexing.embed_all(parts.memory, on_progress)
        await indexing.link_each(parts.memory, intake.unlinked)
        return {
            "added": len(intake.added),
            "updated": len(intake.updated),
            "unchanged": intake.unchanged,
            "runs": intake.runs,
            "skipped": intake.skipped,
        }

    async def move(self, *decision_ids: str, project: str = ".") -> answers.Moved:
        """Put stored decisions into the project of a folder."""
        ids = await self._decision_ids(*decision_ids)
        return await asyncio.to_thread(transfer.move, self._parts.memory, ids, project)

    async def export(
        self, file: TextIO, *, format: str = "jsonl", project: str | None = None
    ) -> None:
        """Write the store as jsonl, or its decisions as markdown, csv, graphml or mermaid."""
        parts = self._parts
        await asyncio.to_thread(transfer.export, parts.memory, parts.roots, file, format, project)

    async def forget(self, decision_id: str) -> answers.Forgotten:
        """Remove a decision for good, with its run, its transcript and its index entries."""
        parts = self._parts
        target = await asyncio.to_thread(id_named, parts, decision_id, "any")
        if not is_sure(decision_id) and len(target) > len(decision_id.strip()):
            raise BadRequest(
                f"Forgetting cannot be undone, so it takes at least {SURE_ENDING} characters of "
                f"an id. Nothing was removed. If you mean {target}, give that."
            )
        return await asyncio.to_thread(
            forget, parts.memory, parts.journal, parts.settings, parts.redactor, target
        )

    # Seats and models.

    @overload
    async def models(
        self, *, adapter: None = None, provider: None = None, live: bool = False
    ) -> answers.Catalogue: ...
    @overload
    async def models(
        self, *, adapter: str | None = None, provider: str | None = None, live: bool = False
    ) -> answers.AdapterCatalogue: ...
    async def models(self, **arguments: Any) -> answers.Catalogue | answers.AdapterCatalogue:
        """The seats, models and roles that a call may name."""
        request, parts = parse(requests.ListModels, arguments), self._parts
        return await catalogue.list_models(request, parts.settings, parts.roster, parts.adapters)

    @taking(panel_requests.ListParticipants)
    async def participants(self, **arguments: Any) -> answers.ParticipantList:
        """Every seat, and whether it could serve. It calls no model."""
        request, parts = parse(panel_requests.ListParticipants, arguments), self._parts
        defaults = parts.settings.config.defaults
        return catalogue.list_participants(parts.roster, defaults, request.enabledOnly)

    async def set_models(self, models: Mapping[str, str | None]) -> answers.SessionModels:
        """Choose each adapter's default model, for as long as this Council is open."""
        updates = parse(requests.SetSessionModels, {"models": models}).models
        roster = self._parts.roster
        roster.set_session(updates)
        return {"status": "updated", "updates": updates, "session_defaults": roster.session}

    async def doctor(self, *, live: bool = False) -> answers.Checkup:
        """The seats that a run would use, and what is wrong with each. `live` calls them."""
        parts = self._parts
        return await doctor.checkup(
            parts.settings, parts.roster, parts.adapters, parts.store.name, live
        )

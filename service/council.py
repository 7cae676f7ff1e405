"""Council: everything that moot does, behind one object. The other doors are built on it."""

import asyncio
from pathlib import Path
from typing import Any, Self, TextIO, TypeVar

from ..deliberation.plan.documents import title_of
from ..deliberation.procedures import procedure_of
from ..models.api.panel_requests import Ask, Discuss, ListParticipants, Quorum
from ..models.api.requests import (
    Capped,
    Deliberate,
    ListModels,
    ListRuns,
    Plan,
    QualityMetrics,
    QueryDecisions,
    RecordOutcome,
    Resume,
    SetSessionModels,
    Spending,
    SubmitStage,
    WriteTask,
    parse,
)
from ..models.api.results import Answer, AnyResult, Discussion, Estimate, PlanResult, Result, Talk
from ..models.debate.brief import Brief
from ..models.errors import BadRequest
from ..models.journal.events import AnyBrief, Started
from ..models.journal.history import History
from ..models.plan.work import PlanBrief
from .briefs import plan as plans
from .briefs import talk, tasks
from .briefs.admission import admit, readmit
from .briefs.debate import brief_for
from .briefs.estimates import estimate_of, priced_chain
from .briefs.project import with_project
from .config.reload import Live
from .config.settings import Settings, load_settings
from .decisions import indexing, outcomes, queries, transfer
from .runs import pauses
from .runs.manager import OnProgress, Runs
from .seats import catalogue, doctor
from .wiring import LiveParts, Parts

R = TypeVar("R", bound=AnyResult)

_CANCEL_SECONDS = 10


class Council:
    """Use it as `async with Council() as council`. Arguments are named as in the MCP tools.

    A bad call raises BadRequest and a bad config ConfigError, before any model is called.
    An edit to the config takes effect on the next call.
    """

    def __init__(self, config: str | Path | Settings | Live | None = None) -> None:
        if not isinstance(config, Live):
            config = Live(config if isinstance(config, Settings) else load_settings(config))
        self._current = LiveParts(config)
        self._runs = Runs(lambda: self._current().rig)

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

    async def deliberate(
        self,
        question: str,
        *,
        wait: float | None = None,
        on_progress: OnProgress | None = None,
        **arguments: Any,
    ) -> Result:
        """Hold a debate. After `wait` seconds, return it as `running` and let it go on."""
        return await self._result(
            Result, await self.start(question, **arguments), wait, on_progress
        )

    async def start(self, question: str, **arguments: Any) -> str:
        """Begin a debate and return its id. A request that is already under way is joined."""
        request = parse(Deliberate, {"question": question, **arguments})
        if request.dry_run:
            raise BadRequest("For a dry run, call Council.estimate.")
        brief, warnings = await self._brief(request)
        return await self._runs.start(*self._admit(brief, brief.question, request, warnings))

    async def estimate(self, question: str, **arguments: Any) -> Estimate:
        """Price the worst case of a debate, stage by stage, and call nobody."""
        request = parse(Deliberate, {"question": question, **arguments})
        return self._estimate(*await self._brief(request), request)

    def _estimate(self, brief: AnyBrief, warnings: list[str], request: Spending) -> Estimate:
        parts = self._parts
        return estimate_of(brief, request, warnings, parts.settings, parts.adapters)

    def _admit(
        self, brief: AnyBrief, title: str, request: Spending, warnings: list[str]
    ) -> tuple[Started, list[str]]:
        parts = self._parts
        return admit(brief, title, request, warnings, parts.settings, parts.adapters)

    def _readmit(self, history: History, request: Capped) -> float | None:
        parts = self._parts
        return readmit(history, request, parts.settings.config.defaults, parts.adapters)

    def _plan_brief(self, request: Plan) -> tuple[PlanBrief, list[str]]:
        parts = self._parts
        return plans.plan_brief(request, parts.settings, parts.roster, parts.roots, parts.redactor)

    async def plan(
        self,
        task: str | Path,
        *,
        wait: float | None = None,
        on_progress: OnProgress | None = None,
        **arguments: Any,
    ) -> PlanResult:
        """Make a plan for a task file, or a name from `write_task`. `wait` is as in a debate."""
        run_id = await self.start_plan(task, **arguments)
        return await self._result(PlanResult, run_id, wait, on_progress)

    async def start_plan(self, task: str | Path, **arguments: Any) -> str:
        """Begin a plan and return its id. A request that is already under way is joined."""
        request = parse(Plan, {"task": str(task), **arguments})
        if request.dry_run:
            raise BadRequest("For a dry run, call Council.estimate_plan.")
        brief, warnings = self._plan_brief(request)
        if problem := plans.unreachable(brief, self._parts.adapters):
            raise BadRequest(problem)
        return await self._runs.start(*self._admit(brief, title_of(brief.task), request, warnings))

    async def estimate_plan(self, task: str | Path | None = None, **arguments: Any) -> Estimate:
        """Price the worst case of a chain, stage by stage, and call nobody."""
        request = parse(Plan, {"task": task and str(task), **arguments})
        return self._estimate(*self._plan_brief(request), request)

    async def chains(self) -> dict[str, Any]:
        """The planning chains, each priced on a task of one page."""
        settings, adapters = self._parts.settings, self._parts.adapters
        names = sorted(settings.texts.chains)
        return {"chains": [priced_chain(n, self._plan_brief, settings, adapters) for n in names]}

    async def write_task(self, name: str, text: str) -> dict[str, Any]:
        """Save a task under a name that `plan` accepts."""
        request = parse(WriteTask, {"name": name, "text": text})
        return tasks.write_task(request, self._parts.settings)

    async def external_prompt(self, run_id: str) -> dict[str, Any]:
        """The `stage` and `seat` that a paused run waits for, and the `text` to answer."""
        awaited = pauses.awaited_by(await self._runs.state(run_id.strip()))
        return {"stage": awaited.stage, "seat": awaited.seat, "text": awaited.prompt}

    async def submit(
        self,
        run_id: str,
        text: str,
        *,
        wait: float | None = None,
        on_progress: OnProgress | None = None,
        **arguments: Any,
    ) -> AnyResult:
        """Answer a paused run, which goes on. An answer that it cannot use leaves it paused."""
        request = parse(SubmitStage, {"run_id": run_id.strip(), "text": text, **arguments})
        state = await self._runs.state(request.run_id)
        awaited, answer = pauses.checked(state, request.text, request.stage, self._parts.redactor)
        # Whoever let the run get this far has accepted its seats.
        cap = self._readmit(state.history, Capped(allow_unpriced=True))
        await self._runs.answer(request.run_id, awaited, answer, cap)
        return await self.status(run_id, wait=wait, on_progress=on_progress)

    async def _brief(self, request: Deliberate) -> tuple[Brief, list[str]]:
        parts = self._parts
        brief, warnings = brief_for(
            request, parts.settings, parts.roster, parts.roots, parts.redactor, parts.memory
        )
        brief, more = await with_project(brief, request, parts.settings, parts.world)
        return brief, warnings + more

    async def ask(
        self,
        seat: str,
        prompt: str,
        *,
        wait: float | None = None,
        on_progress: OnProgress | None = None,
        **arguments: Any,
    ) -> Answer | Estimate:
        """Ask one seat, once. With `dry_run`, this and the next two return an Estimate."""
        request = parse(Ask, {"prompt": prompt, **arguments})
        parts = self._parts
        brief = talk.ask_brief(seat, request, parts.settings, parts.roster, parts.redactor)
        if request.dry_run:
            return self._estimate(brief, [], request)
        run_id = await self._runs.start(*self._admit(brief, brief.prompt, request, []))
        return await self._result(Answer, run_id, wait, on_progress)

    async def quorum(
        self,
        prompt: str,
        *,
        wait: float | None = None,
        on_progress: OnProgress | None = None,
        **arguments: Any,
    ) -> Talk | Estimate:
        """Let several seats answer and hear each other, with no vote."""
        request = parse(Quorum, {"prompt": prompt, **arguments})
        parts = self._parts
        brief = talk.quorum_brief(request, parts.settings, parts.roster, parts.redactor)
        if request.dry_run:
            return self._estimate(brief, [], request)
        run_id = await self._runs.start(*self._admit(brief, brief.prompt, request, []))
        return await self._result(Talk, run_id, wait, on_progress)

    async def discuss(
        self,
        topic: str,
        *,
        wait: float | None = None,
        on_progress: OnProgress | None = None,
        **arguments: Any,
    ) -> Discussion | Estimate:
        """Hold a debate, and rank its options."""
        request = parse(Discuss, {"topic": topic, **arguments})
        debate, skipped = talk.as_debate(request, self._parts.roster)
        brief, warnings = await self._brief(debate)
        brief = brief.model_copy(update={"ranked": True, "skipped": skipped})
        if request.dry_run:
            return self._estimate(brief, warnings, request)
        started, warnings = self._admit(brief, brief.question, request, warnings)
        started = started.model_copy(update={"export": request.writeTranscript})
        return await self._result(
            Discussion, await self._runs.start(started, warnings), wait, on_progress
        )

    async def _result(
        self, kind: type[R], run_id: str, wait: float | None, on_progress: OnProgress | None
    ) -> R:
        result = await self.status(run_id, wait=wait, on_progress=on_progress)
        assert isinstance(result, kind)
        return result

    async def status(
        self, run_id: str, *, wait: float | None = 0, on_progress: OnProgress | None = None
    ) -> AnyResult:
        """A run's result so far, after waiting up to `wait` seconds (None: until it ends)."""
        state = await self._runs.wait(run_id.strip(), wait, on_progress)
        return procedure_of(state.history).result(state.history, state.ending)

    async def resume(
        self,
        run_id: str,
        *,
        wait: float | None = None,
        on_progress: OnProgress | None = None,
        **arguments: Any,
    ) -> AnyResult:
        """Go on with a run, reusing every recorded answer. It keeps its cap unless given one."""
        request = parse(Resume, {"run_id": run_id.strip(), **arguments})
        state = await self._runs.state(request.run_id)
        if state.ending and state.ending.status != "complete":
            if isinstance(brief := state.history.started.brief, Brief):
                self._parts.roots.check_project(brief.working_directory)
            cap = self._readmit(state.history, request)
            if answer := pauses.written_answer(state, self._parts.redactor, self._parts.settings):
                await self._runs.answer(request.run_id, *answer, cap)
            else:
                await self._runs.resume(request.run_id, cap)
        return await self.status(run_id, wait=wait, on_progress=on_progress)

    async def cancel(self, run_id: str) -> AnyResult:
        """Stop a run's calls, whichever process is making them. It can be resumed."""
        await self._runs.cancel(run_id.strip())
        return await self.status(run_id, wait=_CANCEL_SECONDS)

    async def transcript(self, run_id: str) -> str:
        """A run's transcript, as Markdown."""
        state = await self._runs.state(run_id.strip())
        return procedure_of(state.history).transcript(state.history, state.ending)

    async def files(self, run_id: str) -> dict[str, str]:
        """The text of each file in a plan's folder, rendered from the journal."""
        state = await self._runs.state(run_id.strip())
        return procedure_of(state.history).files(state.history, state.ending)

    async def html(self, run_id: str) -> str:
        """A run's page in the viewer, as one file that needs no other."""
        from .web import pages  # The template engine is loaded only for those who want a page.

        parts = self._parts
        return await asyncio.to_thread(
            lambda: pages.run_page(parts, pages.stored(parts, run_id.strip()), served=False)
        )

    async def runs(self, **arguments: Any) -> dict[str, Any]:
        """The latest runs, newest first."""
        return await self._runs.listing(parse(ListRuns, arguments).limit)

    async def spend(self, days: int = 30) -> dict[str, Any]:
        """What was spent, by day, seat and run."""
        return await self._runs.spend(days)

    async def search(
        self,
        query_text: str | None = None,
        *,
        on_progress: OnProgress | None = None,
        **arguments: Any,
    ) -> dict[str, Any]:
        """Stored decisions, by meaning and words. `operation` asks the graph's other questions."""
        given = arguments if query_text is None else {"query_text": query_text, **arguments}
        request = parse(QueryDecisions, given)
        if queries.operation_of(request) != "find_contradictions" or request.query_text:
            await indexing.embed_all(self._parts.memory, on_progress)
        parts = self._parts
        graph = parts.settings.config.decision_graph
        return await asyncio.to_thread(
            queries.query, request, parts.memory, parts.roots, parts.embedder, graph
        )

    async def record_outcome(
        self, decision_id: str, outcome: str, **arguments: Any
    ) -> dict[str, Any]:
        """Note what the team did about a decision, or how that went. Returns the decision."""
        given = {"decision_id": decision_id, "outcome": outcome, **arguments}
        request = parse(RecordOutcome, given)
        parts = self._parts
        return await asyncio.to_thread(
            outcomes.record_outcome, request, parts.memory, parts.roots, parts.redactor
        )

    async def quality_metrics(self, **arguments: Any) -> dict[str, Any]:
        """How each seat has done, and how often each pair agrees blind."""
        request = parse(QualityMetrics, arguments)
        return await asyncio.to_thread(
            outcomes.quality_metrics, request, self._parts.memory, self._parts.journal
        )

    async def import_decisions(
        self, path: str | Path, *, project: str | None = None, on_progress: OnProgress | None = None
    ) -> dict[str, Any]:
        """Bring in a folder of ADRs, an export of moot's, or AI Counsel's database."""
        parts = self._parts
        graph = parts.settings.config.decision_graph
        intake = await asyncio.to_thread(
            transfer.take_in, parts.memory, parts.redactor, graph, path, project
        )
        await indexing.embed_all(self._parts.memory, on_progress)
        await indexing.link_each(self._parts.memory, intake.unlinked)
        return {
            "added": len(intake.added),
            "updated": len(intake.updated),
            "unchanged": intake.unchanged,
            "runs": intake.runs,
            "skipped": intake.skipped,
        }

    async def export(
        self, file: TextIO, *, format: str = "jsonl", project: str | None = None
    ) -> None:
        """Write the store as jsonl, or its decisions as markdown, csv, graphml or mermaid."""
        await asyncio.to_thread(
            transfer.export, self._parts.memory, self._parts.roots, file, format, project
        )

    async def forget(self, decision_id: str) -> dict[str, Any]:
        """Remove a decision for good, with its run, its transcript and its index entries."""
        parts = self._parts
        return await asyncio.to_thread(
            transfer.forget, parts.memory, parts.journal, parts.settings, decision_id
        )

    async def models(self, **arguments: Any) -> dict[str, Any]:
        """The seats, models and roles that a call may name."""
        request, parts = parse(ListModels, arguments), self._parts
        return await catalogue.list_models(request, parts.settings, parts.roster, parts.adapters)

    async def participants(self, **arguments: Any) -> dict[str, Any]:
        """Every seat, and whether it could serve. It calls no model."""
        request = parse(ListParticipants, arguments)
        return catalogue.list_participants(
            self._parts.roster, self._parts.settings.config.defaults, request.enabledOnly
        )

    async def set_models(self, models: dict[str, str | None]) -> dict[str, Any]:
        """Choose each adapter's default model, for as long as this Council is open."""
        updates = parse(SetSessionModels, {"models": models}).models
        roster = self._parts.roster
        roster.set_session(updates)
        return {"status": "updated", "updates": updates, "session_defaults": roster.session}

    async def doctor(self, *, live: bool = False) -> dict[str, Any]:
        """The seats that a run would use, and what is wrong with each. `live` calls them."""
        parts = self._parts
        return await doctor.checkup(
            parts.settings, parts.roster, parts.adapters, parts.store.name, live
        )

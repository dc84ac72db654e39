"""Drives one run while this process holds its lock: obeys commands, works, and stores."""

import asyncio
import logging
from contextlib import aclosing
from functools import partial
from itertools import dropwhile
from typing import NamedTuple

from agent.context.concurrency import all_of, first_of
from agent.context.earlier import earlier_turns
from agent.context.journal import Journal
from agent.context.model import RunModel
from agent.context.run_context import RunContext
from agent.context.toolset import Toolset
from agent.evidence.recall import recall, with_changes_by_hand
from agent.executing.calls import ToolCaller
from agent.modes.contract import RunParts
from agent.modes.lifecycle import run_until_idle
from agent.modes.registry import MODES
from agent.records import events as e
from agent.records.commands import Stop, events_for
from agent.records.run import Run
from agent.runtime.queue import RunQueue
from agent.runtime.services import Plugins, Services
from agent.settings import Settings
from agent.storage.daily_caps import charge_one_call
from agent.storage.database import Database
from agent.storage.faults import StorageError
from agent.storage.history import History
from agent.storage.retention import OWNER
from agent.storage.run_log import RunLog
from agent.storage.workspaces import workspace_of
from agent.verifying.judge import ModelJudge
from language.phrase import Phrase, PlainError
from tools.web.addresses import canonical

log = logging.getLogger(__name__)

FOLLOW_SECONDS = 0.3

QUEUED = Phrase(
    en="The app is busy. You are number {place} in the queue.",
    zh="现在使用的人较多，你排在第 {place} 位。",
)
ONE_AT_A_TIME = Phrase(
    en="Waiting for its turn: side by side, the runs would slow each other down.",
    zh="正在排队：同时运行会互相拖慢，用时就不准了。",
)
BROKE = Phrase(
    en="Plainplan hit a fault of its own ({kind}). What was found is kept: try again.",
    zh="Plainplan 自身出了故障（{kind}）。已查到的内容都还在，请重试。",
)


class RunJob(NamedTuple):
    run_id: str
    owner: str
    settings: Settings
    fresh: bool = False  # made just now, so not a resumption


class Driver:
    def __init__(
        self,
        job: RunJob,
        database: Database,
        services: Services,
        plugins: Plugins,
        queue: RunQueue,
        mail: asyncio.Event,
    ) -> None:
        self._job = job
        self._database = database
        self._services = services
        self._plugins = plugins
        self._queue = queue
        self._log = RunLog(database)
        self._mail = mail
        self._obeyed: set[int] = set()

    async def drive(self) -> None:
        run = await self._database.patiently(self._log.load, self._job.run_id)
        journal, finished = Journal(run, self._log), asyncio.Event()
        journal.draft("")
        if run.status == "running" and not self._job.fresh:
            journal.record(e.RunResumed())
        await all_of(self._steer(journal, finished), journal.store_until(finished))
        facts = {"run": run.id, "status": run.status, "seconds": round(run.seconds, 2)}
        log.info("run at rest", extra=facts | {"model_calls": run.usage.model_calls})

    async def _steer(self, journal: Journal, finished: asyncio.Event) -> None:
        while True:
            await self._obey(journal, working=False)
            if journal.run.status != "running":
                break
            await first_of(self._work(journal), self._listen(journal))
        finished.set()
        journal.announce()

    async def _listen(self, journal: Journal) -> None:
        """Returns when a command needs the work to end first."""
        while True:
            await self._mail.wait()
            if not await self._obey(journal, working=True):
                return

    async def _obey(self, journal: Journal, working: bool) -> bool:
        self._mail.clear()
        run = journal.run
        try:
            inbox = await self._database.off_loop(self._log.inbox, run.id)
        except StorageError as error:
            if not error.passing:
                raise
            inbox = []  # the commands stay in the inbox, and the next look finds them
        for number, command in inbox:
            if number in self._obeyed:
                continue
            if working and (isinstance(command, Stop) or run.status != "running"):
                return False
            self._obeyed.add(number)
            journal.record(*events_for(command, run), obeying=number)
        return True

    async def _work(self, journal: Journal) -> None:
        def tell(place: int) -> None:
            journal.record(e.Delayed(reason=QUEUED.fill(place=place), queued=True))

        try:
            if (
                (other := journal.run.start.follows)
                and self._job.fresh
                and not journal.run.recalled
            ):
                await self._let_go_first(journal, other)
            async with self._queue.turn(self._job.owner, tell) as waited:
                if waited:
                    journal.record(e.RunResumed())
                await self._run_mode(journal)
        except PlainError as error:
            journal.record(e.RunFailed(reason=error.phrase))
        except Exception as error:  # the run ends with a sentence; the log has the place
            log.exception("run broke", extra={"run": journal.run.id})
            journal.record(e.RunFailed(reason=BROKE.fill(kind=type(error).__name__)))

    async def _run_mode(self, journal: Journal) -> None:
        run, settings, services = journal.run, self._job.settings, self._services
        history = History(self._database, self._job.owner)
        conversation = await self._database.patiently(history.conversation, run.conversation_id)
        numbers = await self._database.patiently(self._numbers, run)
        if run.recalled is None or _may_recall_anew(run):
            latest = await self._database.patiently(self._latest, history, run)
            recalled = await asyncio.to_thread(
                recall, latest, run.goal, self._plugins.ranker, partial(self._turn_of, history, run)
            )
            # A crash may have left the first few of these stored already.
            known = [x for x in recalled if getattr(x, "source_id", None) not in run.sources]
            journal.record(*known)
        changed = await self._database.patiently(self._since_changed_by_hand, history, run)
        journal.record(*with_changes_by_hand(run, changed))
        workspace = workspace_of(self._database, conversation.id, conversation.folder, patient=True)
        plugins, whole = self._plugins, MODES[run.mode].keeps_whole_sources
        plugins = plugins._replace(abilities=[*plugins.abilities, *earlier_turns(run)])
        async with (
            services.models(settings) as models,
            services.toolset(
                settings,
                workspace,
                plugins,
                models["executor"].profile,
                whole,
                conversation.no_web,
                self._database,
            ) as toolset,
        ):
            journal.record(*(e.NoteAdded(note=n) for n in toolset.missing if n not in run.notes))
            await _look_at_files(journal, toolset)
            limits = settings.limits.at(run.start.depth)
            before_call = partial(self._before_call, journal, toolset)
            model = RunModel(models, journal, limits, toolset, before_call)
            context = RunContext(journal, model, toolset, plugins.ranker, limits)
            judge = (plugins.judge or ModelJudge(model)) if settings.check else None
            async with aclosing(ToolCaller(context, whole, numbers)) as caller:
                await run_until_idle(RunParts(context, caller, judge))

    def _latest(self, history: History, run: Run) -> list[Run]:
        """Return the last question's run, and each "Check again" since, oldest first."""
        ids = [summary.id for summary in history.runs(run.conversation_id)]
        latest: list[Run] = []
        for earlier in map(self._log.load, ids[ids.index(run.id) + 1 :]):
            if earlier.recalled:
                latest.insert(0, earlier)
                if not earlier.start.refreshes:
                    break
        return latest

    def _since_changed_by_hand(self, history: History, run: Run) -> list[Run]:
        """Return the turns before this one, from the first that was changed by hand."""
        if not (changed := self._log.changed_by_hand(run.conversation_id)):
            return []
        ids = [summary.id for summary in reversed(history.runs(run.conversation_id))]
        since = dropwhile(lambda id_: id_ not in changed, ids[: ids.index(run.id)])
        return list(map(self._log.load, since))

    def _turn_of(self, history: History, run: Run, other_id: str) -> Run | None:
        """An imported run names turns that are not here, and may be somebody else's."""

        def load() -> Run | None:
            is_here = any(other.id == other_id for other in history.runs(run.conversation_id))
            return self._log.load(other_id) if is_here else None

        return self._database.outlasting(load)

    def _numbers(self, run: Run) -> dict[str, int]:
        numbers = self._log.source_numbers(run.conversation_id)
        return {canonical(url): number for url, number in numbers.items()}

    async def _let_go_first(self, journal: Journal, other: str) -> None:
        """The clock stands meanwhile."""
        history = History(self._database, self._job.owner)
        journal.record(e.Delayed(reason=ONE_AT_A_TIME, queued=True))
        while other in [run.id for run in await self._database.patiently(history.running)]:  # noqa: ASYNC110
            await asyncio.sleep(FOLLOW_SECONDS)
        journal.record(e.RunResumed())

    async def _before_call(self, journal: Journal, toolset: Toolset) -> Phrase | None:
        """Update the list of files for the prompt, and count the call against the daily caps."""
        await _look_at_files(journal, toolset)
        owner, settings, database = self._job.owner, self._job.settings, self._database
        if owner == OWNER or settings.own_key:
            return None
        return await database.patiently(charge_one_call, database, owner, settings.hosting)


def _may_recall_anew(run: Run) -> bool:
    """Whether an earlier turn may have been answered since, and nothing rests on the old state."""
    earlier = run.recalled.exchanges if run.recalled else []
    return any(x.is_unfinished for x in earlier) and not (run.sources or run.start.refreshes)


async def _look_at_files(journal: Journal, toolset: Toolset) -> None:
    """A file's name and first rows reach a prompt without any tool having read it."""
    run = journal.run
    await toolset.refresh(run)
    if not run.is_private and not all(map(toolset.written.get, toolset.file_names)):
        journal.record(e.FilesSeen())
    shows_text = any(a.data for a in toolset.available) or not all(toolset.written.values())
    if run.is_private and shows_text and not run.has_read_files:
        journal.record(e.FilesSeen(with_text=True))

"""Drives one run while this process holds its lock: obeys commands, works, and stores."""

import asyncio
import logging
from contextlib import AsyncExitStack, aclosing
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
from agent.runtime.abilities import Abilities
from agent.runtime.queue import RunQueue
from agent.runtime.services import Services
from agent.settings import Settings
from agent.storage.daily_caps import charge_one_call
from agent.storage.database import Database
from agent.storage.faults import StorageError
from agent.storage.history import History
from agent.storage.retention import OWNER
from agent.storage.run_log import RunLog
from agent.storage.workspaces import workspace_of
from agent.verifying.contract import Judge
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


class Runtime(NamedTuple):
    """What all the runs of one engine share."""

    database: Database
    services: Services
    abilities: Abilities
    judge: Judge | None  # None for the run's own model
    queue: RunQueue


class RunJob(NamedTuple):
    run_id: str
    owner: str
    settings: Settings
    fresh: bool = False  # made just now, so not a resumption


class Driver:
    def __init__(self, job: RunJob, runtime: Runtime, mail: asyncio.Event) -> None:
        self._job = job
        self._runtime = runtime
        self._database = runtime.database
        self._log = RunLog(runtime.database)
        self._history = History(runtime.database, job.owner)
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
            await self._await_the_run_it_follows(journal)
            async with self._runtime.queue.turn(self._job.owner, tell) as waited:
                if waited:
                    journal.record(e.RunResumed())
                await self._run_mode(journal)
        except PlainError as error:
            journal.record(e.RunFailed(reason=error.phrase))
        except Exception as error:  # the run ends with a sentence; the log has the place
            log.exception("run broke", extra={"run": journal.run.id})
            journal.record(e.RunFailed(reason=BROKE.fill(kind=type(error).__name__)))

    async def _await_the_run_it_follows(self, journal: Journal) -> None:
        """The clock stands meanwhile."""
        other, running = journal.run.start.follows, self._history.running
        if not (other and self._job.fresh) or journal.run.recalled:
            return
        journal.record(e.Delayed(reason=ONE_AT_A_TIME, queued=True))
        while other in [run.id for run in await self._database.patiently(running)]:  # noqa: ASYNC110
            await asyncio.sleep(FOLLOW_SECONDS)
        journal.record(e.RunResumed())

    async def _run_mode(self, journal: Journal) -> None:
        run, settings, patiently = journal.run, self._job.settings, self._database.patiently
        abilities, whole = self._runtime.abilities, MODES[run.mode].keeps_whole_sources
        chat = await patiently(self._history.conversation, run.conversation_id)
        read = await patiently(self._log.source_numbers, chat.id)
        numbers = {canonical(url): number for url, number in read.items()}
        await self._recall(journal)
        workspace = workspace_of(self._database, chat.id, chat.folder, patient=True)
        async with AsyncExitStack() as stack:
            models = await stack.enter_async_context(self._runtime.services.models(settings))
            profile, earlier = models["executor"].profile, earlier_turns(run)
            toolset = await stack.enter_async_context(
                abilities.toolset(settings, workspace, profile, whole, chat.no_web, earlier)
            )
            journal.record(*(e.NoteAdded(note=n) for n in toolset.missing if n not in run.notes))
            await _look_at_files(journal, toolset)
            limits = settings.limits.at(run.start.depth)
            before_call = partial(self._before_call, journal, toolset)
            model = RunModel(models, journal, limits, toolset, before_call)
            context = RunContext(journal, model, toolset, abilities.ranker, limits)
            judge = (self._runtime.judge or ModelJudge(model)) if settings.check else None
            async with aclosing(ToolCaller(context, whole, numbers)) as caller:
                await run_until_idle(RunParts(context, caller, judge))

    async def _recall(self, journal: Journal) -> None:
        """Hand the run what was said before it, and what the user has changed by hand since."""
        run, patiently = journal.run, self._database.patiently
        ids = [turn.id for turn in await patiently(self._history.runs, run.conversation_id)]
        earlier = ids[ids.index(run.id) + 1 :]  # newest first

        def turn(id_: str) -> Run | None:
            """An imported run names turns that are not here, and may be somebody else's."""
            return self._database.outlasting(partial(self._log.load, id_)) if id_ in ids else None

        if run.recalled is None or _may_recall_anew(run):
            latest, ranker = await patiently(self._latest, earlier), self._runtime.abilities.ranker
            recalled = await asyncio.to_thread(recall, latest, run.goal, ranker, turn)
            # A crash may have left the first few of these stored already.
            journal.record(
                *[x for x in recalled if getattr(x, "source_id", None) not in run.sources]
            )
        changed = await patiently(self._log.changed_by_hand, run.conversation_id)
        since = dropwhile(lambda id_: id_ not in changed, reversed(earlier))
        turns = [await patiently(self._log.load, id_) for id_ in since]
        journal.record(*with_changes_by_hand(run, turns))

    def _latest(self, earlier: list[str]) -> list[Run]:
        """Return the last question's run, and each "Check again" since, oldest first."""
        latest: list[Run] = []
        for run in map(self._log.load, earlier):
            if run.recalled:
                latest.insert(0, run)
                if not run.start.refreshes:
                    break
        return latest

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

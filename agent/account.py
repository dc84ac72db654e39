"""Starts, steers and reads runs for one person, and confines every query to that person."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from agent.evidence.recall import as_recalled
from agent.modes.registry import MODES
from agent.planning.repeating import plan_to_repeat
from agent.records.ask import Ask
from agent.records.commands import (
    AllowWeb,
    Approve,
    Command,
    EditPlan,
    Respond,
    Steer,
    Stop,
    plan_draft,
    takes_messages,
)
from agent.records.events import Event, Mode, RunStarted, UserSpoke, WebAllowed
from agent.records.fold import fold
from agent.records.plan import Action
from agent.records.run import Run
from agent.runtime.admission import Admission, checked_folder
from agent.runtime.by_hand import change_by_hand
from agent.runtime.checkups import Checkups
from agent.runtime.dispatcher import Dispatcher
from agent.runtime.driver import RunJob
from agent.settings import Settings
from agent.storage.database import storable
from agent.storage.history import History, new_id
from agent.storage.preferences import Preferences, read_preferences, write_preferences
from agent.storage.retention import OWNER
from agent.storage.run_log import RunLog
from agent.storage.workspaces import private_workspace, workspace_of
from language.phrase import Phrase, PlainError, language_of
from tools.files.intake import add_all
from tools.files.workspace import Store

__all__ = ["Account", "Ask"]

POLL_SECONDS = 0.03
WATCH_SECONDS = 0.2
STOP_SECONDS = 3
RELOCK_SECONDS = 3

ATTACHED = Phrase(en="Attached: {names}", zh="附件：{names}")


class Account:
    def __init__(self, dispatcher: Dispatcher, owner: str, settings: Settings) -> None:
        self.owner = owner
        self.settings = settings
        self._dispatcher = dispatcher
        self._database = dispatcher.database
        self._log = RunLog(self._database)
        self.history = History(self._database, owner)
        self.checkups = Checkups(dispatcher, settings)
        self._admission = Admission(dispatcher, self.history, settings, self.is_owner)

    @property
    def is_owner(self) -> bool:
        return self.owner == OWNER

    @property
    def preferences(self) -> Preferences:
        return read_preferences(self._database, self.owner)

    def prefer(self, **changes: object) -> None:
        write_preferences(self._database, self.owner, self.preferences.model_copy(update=changes))

    def start(self, ask: Ask) -> str:
        """Returns the new run's id at once. Refused input raises, and leaves nothing behind."""
        ask = replace(ask, goal=self._admission.checked_ask(ask))
        if ask.conversation_id:
            return self._start(ask, self.history.conversation(ask.conversation_id).id)
        conversation = self.history.begin(ask.goal, ask.folder and checked_folder(ask.folder))
        try:
            return self._start(ask, conversation.id)
        except PlainError:
            self.history.delete(conversation.id)
            raise

    def compare(self, ask: Ask, modes: Sequence[Mode]) -> list[str]:
        """Start the question in each mode, so that none gains or loses by the others."""
        self._admission.check_room_to_run(len(modes))
        model = self.settings.model
        in_turn = isinstance(model, Path) or bool(model and model.preset.local)
        ask = replace(ask, fresh=True, comparison=new_id())
        ids: list[str] = []
        for mode in modes:
            follows = ids[-1] if ids and in_turn else None
            ids.append(self.start(replace(ask, mode=mode, follows=follows)))
        return ids

    def say(self, ask: Ask) -> list[Phrase]:
        """Give a chat message to the conversation's open run, or else start one with it.

        Returns why some of its files were refused, if the message went without them.
        """
        if not (run := self.open_run(ask.conversation_id) if ask.conversation_id else None):
            self.start(ask)
            return []
        if ask.goal.strip():  # a message that is refused leaves no file and no consent behind
            self._admission.checked_command(run, Steer(text=ask.goal))
        names, refused = self._take_in(ask, run.conversation_id)
        if ask.allow_web:
            self.send(run.id, AllowWeb())
        if refused and not (names or ask.goal.strip()):
            raise PlainError(Phrase.joined(refused))
        attached = ATTACHED.fill(names=", ".join(names)).say(run.language)
        text = f"{ask.goal}\n{attached}" if names else ask.goal
        facts = [call for call in run.asking if call.question and call.question.kind == "fact"]
        self.send(run.id, Respond(call_id=facts[0].id, text=text) if facts else Steer(text=text))
        return refused

    def open_run(
        self, conversation_id: str, load: Callable[[str], Run] | None = None
    ) -> Run | None:
        """Return the run that is under way. After a stop, a message is a new question."""
        runs = self.history.runs(conversation_id)
        unfinished = [run for run in runs if run.status in ("running", "waiting")]
        return next(
            filter(takes_messages, ((load or self.run)(run.id) for run in unfinished)), None
        )

    def refresh(self, run_id: str, allow_web: bool = False) -> str:
        """Run a finished run's plan again, as a new turn of its conversation. Returns its id."""
        old = self.run(run_id)
        self._admission.check_refresh(old)
        again = {
            "at": datetime.now(UTC),
            "mode": MODES[old.mode].repeats_as or old.mode,
            "plan": plan_to_repeat(old),
            "review": False,
            "follows": None,
            "comparison": None,
            "sent_before": [call.action for call in old.calls.values() if call.found],
            "own_key": self.settings.own_key,
            "refreshes": old.id,
            "earlier_findings": old.findings,
        }
        said = (UserSpoke(text=text) for text in old.messages)
        started = old.start.model_copy(update=again)
        allowed = [WebAllowed()] * (allow_web or old.web_allowed)
        brief = [old.briefed.model_copy(update={"at": started.at})] if old.briefed else []
        return self._drive(
            [started, *as_recalled(old), *allowed, *brief, *said], old.conversation_id
        )

    def send(self, run_id: str, command: Command) -> None:
        """The command is stored first, so it reaches the run whichever process drives it."""
        queued, run = self.queued(run_id), self.run(run_id)
        commands = [command]
        if isinstance(command, Approve | Steer) and (draft := plan_draft(run, queued)) != run.plan:
            commands.insert(0, EditPlan(steps=draft))
        for checked in [self._admission.checked_command(run, one) for one in commands]:
            self._log.post(run_id, checked)
        self._dispatcher.wake(RunJob(run_id, self.owner, self.settings))

    def change_by_hand(self, run_id: str, action: Action) -> None:
        """Call a tool on a finished run's result, with no model. A refusal raises."""
        settings = replace(self.settings, for_visitor=not self.is_owner)
        change_by_hand(self._dispatcher, RunJob(run_id, self.owner, settings), action)

    def queued(self, run_id: str) -> list[Command]:
        """Return what was sent and not yet obeyed. Read it before the run, to miss nothing."""
        return [command for _, command in self._log.inbox(self.history.run(run_id).id)]

    def run(self, run_id: str, known: Run | None = None) -> Run:
        return self._log.load(self.history.run(run_id).id, known)

    def is_driven(self, run_id: str) -> bool:
        """A run that says "running" but is not driven was cut off, and can be resumed."""
        return self._dispatcher.locks.is_held(run_id)

    def trouble(self, run_id: str) -> Phrase | None:
        """Why the run was cut off, when the store was at fault."""
        return self._dispatcher.troubles.get(run_id)

    def wait(
        self,
        run_id: str,
        watch: Callable[[Run], None] | None = None,
        on_outage: Callable[[], None] | None = None,
    ) -> Run:
        """Block until nothing more will happen without the user, through a database restart too."""
        outlasting = partial(self._database.outlasting, on_outage=on_outage)
        run = outlasting(partial(self.run, run_id))

        def is_at_rest() -> bool:
            at_rest = not (self.is_driven(run_id) or self._log.with_mail([run_id]))
            if watch or at_rest:  # reading takes the processor from the run itself
                self._log.load(run_id, run)
            return at_rest and not self.is_driven(run_id)

        resting_since: float | None = None
        while True:
            at_rest = outlasting(is_at_rest)
            if watch:
                watch(run)
            if trouble := self.trouble(run_id):
                raise PlainError(trouble)
            # A restart drops PostgreSQL's locks, and a driver elsewhere takes a moment to notice.
            is_doubtful = run.status == "running" and not self._database.file
            resting_since = (resting_since or time.monotonic()) if at_rest else None
            if resting_since and time.monotonic() - resting_since >= RELOCK_SECONDS * is_doubtful:
                return run
            self._dispatcher.await_a_rest(WATCH_SECONDS)

    def workspace(self, conversation_id: str) -> Store:
        conversation = self.history.conversation(conversation_id)
        return workspace_of(self._database, conversation.id, conversation.folder)

    def set_folder(self, conversation_id: str, folder: str) -> None:
        self._admission.check_owner()
        self.history.set_folder(conversation_id, checked_folder(folder) if folder.strip() else None)

    def keep(self, run: Run) -> str:
        """Store a run from elsewhere as a new conversation, and give that conversation's id."""
        conversation = self.history.begin(run.goal, no_web=run.no_web)
        self._log.create(replace(run, id=new_id(), conversation_id=conversation.id))
        return conversation.id

    def delete(self, conversation_id: str) -> None:
        """Its runs are stopped first, or they might write a file after the rest is gone."""
        live = [run.id for run in self.history.runs(conversation_id) if run.status == "running"]
        for run_id in filter(self.is_driven, live):
            self.send(run_id, Stop())
        deadline = time.monotonic() + STOP_SECONDS
        while any(map(self.is_driven, live)) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        self.history.delete(conversation_id)

    def delete_everything(self) -> None:
        self.prefer(about_me="")
        for conversation in self.history.conversations():
            self.delete(conversation.id)

    def _start(self, ask: Ask, conversation_id: str) -> str:
        names, refused = self._take_in(ask, conversation_id)
        if refused and not names:
            raise PlainError(Phrase.joined(refused))
        started = RunStarted(
            uploads=names,
            refused=refused,
            goal=ask.goal,
            mode=ask.mode,
            language=language_of(ask.goal),
            timezone=ask.timezone,
            review=ask.review,
            thorough=ask.thorough,
            about_me=self.preferences.about_me if ask.about_me else "",
            plan=ask.plan,
            urls=[storable(url).strip() for url in ask.urls if url.strip()],
            own_key=self.settings.own_key,
            depth=ask.depth,
            fresh=ask.fresh,
            follows=ask.follows,
            comparison=ask.comparison,
        )
        return self._drive([started, *[WebAllowed()] * ask.allow_web], conversation_id)

    def _take_in(self, ask: Ask, conversation_id: str) -> tuple[list[str], list[Phrase]]:
        """Store a message's files and its "No web".

        Returns the names of the files that were stored, and why any others were too large.
        """
        self._admission.check_files(ask)
        if ask.no_web:
            self.history.set_no_web(conversation_id, True)
        private = private_workspace(self._database, conversation_id)
        return add_all(private, ask.uploads, ask.paths, self.settings.limits.upload_bytes)

    def _drive(self, events: Sequence[Event], conversation_id: str) -> str:
        run = fold(new_id(), events, conversation_id)
        locks = self._dispatcher.locks
        locks.acquire(run.id)  # before anyone can see the run and take it for an orphan
        try:
            self._log.create(run)
        except PlainError:
            locks.release(run.id)
            raise
        self._dispatcher.drive(RunJob(run.id, self.owner, self.settings, fresh=True))
        return run.id

"""Input that is refused before it reaches a run, each kind with its reason."""

from collections.abc import Sequence
from pathlib import Path

from agent.modes.registry import MODES
from agent.planning.editing import edit_faults
from agent.records.ask import Ask
from agent.records.commands import Command, DraftPlan, EditPlan, Respond, Steer, Stop
from agent.records.plan import PlanStep
from agent.records.run import Run
from agent.records.validation import plan_faults
from agent.runtime.dispatcher import Dispatcher
from agent.runtime.services import NO_MODEL
from agent.settings import Settings
from agent.settings.limits import Limits
from agent.storage.database import storable
from agent.storage.history import History
from agent.storage.workspaces import private_workspace
from language.phrase import Phrase, PlainError
from tools.contract import Depth

EMPTY = Phrase(
    en="The message is empty. Type a question and send it again.",
    zh="消息是空的。请输入问题后再发送。",
)
TOO_LONG = Phrase(
    en="The message has {length:,} characters; the limit is {limit:,}. "
    "Shorten it, or attach the text as a file.",
    zh="消息有 {length:,} 个字符，上限是 {limit:,}。请缩短它，或把内容作为文件上传。",
)
NO_FOLDER = Phrase(
    en="There is no folder at {path}. Check the path.", zh="{path} 处没有文件夹。请检查路径。"
)
SAID_ENOUGH = Phrase(
    en="Messages to one run may total {limit:,} characters. Wait for its answer, then follow up.",
    zh="发给一个任务的消息合计不能超过 {limit:,} 个字符。请等它回答后再继续提问。",
)
TAKES_NO_PLAN = Phrase(
    en="The {mode} mode has no plan. Leave the plan out, or choose another mode.",
    zh="{mode} 模式没有计划。请去掉计划，或改用其他模式。",
)
OWNER_ONLY = Phrase(
    en="Folders on the server are not open to visitors. Upload the files instead.",
    zh="访客不能使用服务器上的文件夹。请改为上传文件。",
)
KEY_AGAIN = Phrase(
    en="This run uses your own key, which is never saved. Enter it in Settings, then continue.",
    zh="这个任务用的是你自己的密钥，它不会被保存。请在“设置”里重新填写，然后继续。",
)
IMPORTED = Phrase(
    en="An imported run can only be read. Ask a follow-up question to carry on from it.",
    zh="导入的任务只能查看。如需继续，请在下面接着提问。",
)
TOO_MANY_RUNS = Phrase(
    en="You may have {limit} runs under way at once. Wait for one, stop it, or start fewer.",
    zh="最多只能同时进行 {limit} 个任务。请等其中一个完成、停止它，或少开几个。",
)
NO_ROOM = Phrase(
    en="Your files here may total {limit:g} MB. Delete a chat with files, then try again.",
    zh="你在这里的文件合计不能超过 {limit:g} MB。请删除一个带文件的对话后重试。",
)


class Admission:
    def __init__(
        self, dispatcher: Dispatcher, history: History, settings: Settings, is_owner: bool
    ) -> None:
        self._dispatcher = dispatcher
        self._database = dispatcher.database
        self._history = history
        self._settings = settings
        self._is_owner = is_owner

    def checked_ask(self, ask: Ask) -> str:
        """Gives the goal, tidied."""
        goal = checked_message(ask.goal, self._settings.limits)
        if self._settings.model is None:
            raise PlainError(NO_MODEL)
        if ask.folder:
            self.check_owner()
        if ask.plan is not None and not MODES[ask.mode].plans:
            raise PlainError(TAKES_NO_PLAN.fill(mode=ask.mode))
        if ask.plan is not None:
            _refuse(self._dispatcher.wait_for(self._plan_faults(ask.plan, ask.depth)))
        self.check_room_to_run()
        return goal

    def checked_command(self, run: Run, command: Command) -> Command:
        limits = self._settings.limits
        if run.imported:
            raise PlainError(IMPORTED)
        if isinstance(command, Steer | Respond):
            text = checked_message(command.text, limits)
            if len(text) + sum(map(len, run.added)) > limits.max_message_characters:
                raise PlainError(SAID_ENOUGH.fill(limit=limits.max_message_characters))
            command = command.model_copy(update={"text": text})
        if isinstance(command, EditPlan):
            _refuse(edit_faults(run.plan, command.steps, limits.at(run.start.depth).max_plan_steps))
        if not (isinstance(command, Stop | DraftPlan) or self._dispatcher.locks.is_held(run.id)):
            if run.start.own_key and not self._settings.own_key:
                raise PlainError(KEY_AGAIN)
            self.check_room_to_run()
        return command

    def check_refresh(self, run: Run) -> None:
        if run.imported:
            raise PlainError(IMPORTED)
        if self._settings.model is None:
            raise PlainError(NO_MODEL)
        self.check_room_to_run()

    def check_owner(self) -> None:
        if not self._is_owner:
            raise PlainError(OWNER_ONLY)

    def check_files(self, ask: Ask) -> None:
        if ask.paths:
            self.check_owner()
        if self._is_owner or not ask.uploads:
            return
        spaces = (private_workspace(self._database, c.id) for c in self._history.conversations())
        held = sum(entry.size for space in spaces for entry in space.entries())
        limit = self._settings.hosting.visitor_files_mb
        if held + sum(len(data) for _, data in ask.uploads) > limit * 1_000_000:
            raise PlainError(NO_ROOM.fill(limit=limit))

    def check_room_to_run(self, count: int = 1) -> None:
        if self._is_owner:
            return
        limit = self._settings.hosting.visitor_runs_at_once
        live = sum(self._dispatcher.locks.is_held(run.id) for run in self._history.running())
        if live + count > limit:
            raise PlainError(TOO_MANY_RUNS.fill(limit=limit))

    async def _plan_faults(self, steps: list[PlanStep], depth: Depth) -> list[Phrase]:
        scratch = private_workspace(self._database, "unused")
        limits = self._settings.limits.at(depth)
        async with self._dispatcher.runtime.abilities.toolset(self._settings, scratch) as toolset:
            return plan_faults(steps, toolset.tools, limits.room_for_steps())


def checked_message(text: str, limits: Limits) -> str:
    if len(text) > limits.max_message_characters:
        raise PlainError(TOO_LONG.fill(length=len(text), limit=limits.max_message_characters))
    if not (message := storable(text).strip()).strip("\u200b\ufeff"):
        raise PlainError(EMPTY)
    return message


def checked_folder(typed: str) -> str:
    path = Path(storable(typed).strip().strip("\"'")).expanduser()
    if not path.is_dir():
        raise PlainError(NO_FOLDER.fill(path=path))
    return str(path.resolve())


def _refuse(faults: Sequence[Phrase]) -> None:
    if faults:
        raise PlainError(Phrase.joined(faults[:5]))

"""A request for a new run, and the input that is refused before one starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.events import Mode
from agent.planning.plan import PlanStep
from agent.settings.limits import Limits
from agent.storage.database import storable
from tools.phrase import Phrase, PlainError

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


@dataclass(frozen=True)
class Ask:
    goal: str
    mode: Mode = "plan-execute"
    conversation_id: str | None = None  # None begins a new conversation
    timezone: str = "UTC"
    review: bool = False
    thorough: bool = False
    plan: list[PlanStep] | None = None
    uploads: Sequence[tuple[str, bytes]] = ()
    paths: Sequence[Path] = ()  # files and folders on this computer, to be copied in
    folder: str | None = None  # the owner's folder, for a new conversation to work in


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

"""What can go wrong with the store, in words that say what to do."""

from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError

from language.phrase import Phrase, PlainError

FULL = Phrase(
    en="The disk that holds {place} is full. Free some space and continue; nothing saved is lost.",
    zh="保存 {place} 的磁盘已满。请清理空间后继续；已保存的内容不会丢失。",
)
DAMAGED = Phrase(
    en="The database {place} is damaged, and was left as it is. "
    "Restore a backup, or move the file away to start afresh.",
    zh="数据库 {place} 已损坏，文件保持原样。请从备份恢复，或把它移走后重新开始。",
)
NEWER = Phrase(
    en="The database {place} was written by a newer Plainplan, and was left as it is. "
    "Upgrade Plainplan to open it.",
    zh="数据库 {place} 由更新版本的 Plainplan 写入，文件保持原样。请升级 Plainplan 后再打开。",
)
UNWRITABLE = Phrase(
    en="{place} cannot be written to. Check the disk and its permissions, or set PLAINPLAN_HOME.",
    zh="无法写入 {place}。请检查磁盘和权限，或设置 PLAINPLAN_HOME。",
)
AWAY = Phrase(
    en="The database is not answering. Try again in a moment; nothing saved is lost.",
    zh="数据库没有响应。请稍后重试；已保存的内容不会丢失。",
)
REFUSED = Phrase(
    en="The database refused the request ({kind}). Check DATABASE_URL and that user's rights.",
    zh="数据库拒绝了请求（{kind}）。请检查 DATABASE_URL 和该用户的权限。",
)
BAD_URL = Phrase(
    en="DATABASE_URL must look like postgresql://user:password@host/name.",
    zh="DATABASE_URL 的格式应为 postgresql://user:password@host/name。",
)
NOT_FOUND = Phrase(
    en="That conversation or run is not here. It may have been deleted; see the history.",
    zh="找不到这个对话或任务，可能已被删除。请查看历史记录。",
)


class StorageError(PlainError):
    def __init__(self, phrase: Phrase, passing: bool = False) -> None:
        super().__init__(phrase)
        self.passing = passing  # worth trying again shortly


class NotFound(PlainError):
    """Also what another person's conversation looks like."""

    def __init__(self) -> None:
        super().__init__(NOT_FOUND)


def explained(error: DBAPIError, place: str) -> StorageError:
    code = (
        getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None) or ""
    )
    if code.startswith(("SQLITE_FULL", "53100")):
        return StorageError(FULL.fill(place=place))
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "XX00")):
        return StorageError(DAMAGED.fill(place=place))
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return StorageError(AWAY, passing=True)
    if code.startswith("SQLITE_"):
        return StorageError(UNWRITABLE.fill(place=place))
    if isinstance(error, OperationalError | InterfaceError):
        return StorageError(AWAY, passing=True)
    return StorageError(REFUSED.fill(kind=type(error.orig).__name__))

"""Where a conversation's files live: on disk beside SQLite, or inside PostgreSQL."""

import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from agent.storage.database import Database
from agent.storage.faults import UNWRITABLE, StorageError
from agent.storage.tables import files
from tools.files.cache import forget
from tools.files.folder import FolderWorkspace
from tools.files.owner_folder import OwnerFolder
from tools.files.versions import VersionedWorkspace
from tools.files.workspace import Entry, Store, fingerprint, is_hidden, no_such_file, safe_name

ON_DELETION: list[Callable[[str], None]] = []  # whoever holds copies is told the conversation's id


class DatabaseWorkspace:
    """A `prefix` is hidden, which no file's name is, and so makes a workspace of its own.

    A `patient` one, as a run has, waits out a database restart.
    """

    def __init__(
        self, database: Database, conversation_id: str, prefix: str = "", patient: bool = False
    ) -> None:
        self.key = prefix + conversation_id
        self._database = database
        self._id = conversation_id
        self._prefix = prefix
        self._patient = patient

    def entries(self) -> list[Entry]:
        columns = sa.select(files.c.name, sa.func.length(files.c.content), files.c.version)
        rows = self._execute(columns.where(files.c.conversation_id == self._id))
        own = (row for row in rows if row[0].startswith(self._prefix))
        found = (Entry(row[0].removeprefix(self._prefix), *row[1:]) for row in own)
        return sorted(entry for entry in found if not is_hidden(entry.name))

    def read(self, name: str) -> bytes:
        stored = self._prefix + safe_name(name)
        query = sa.select(files.c.content).filter_by(conversation_id=self._id, name=stored)
        if not (rows := self._execute(query)):
            raise no_such_file(name)
        return bytes(rows[0].content)

    def write(self, name: str, data: bytes) -> None:
        content = {"content": data, "version": fingerprint(data)}
        row = {"conversation_id": self._id, "name": self._prefix + safe_name(name), **content}
        insert = self._database.upsert(files).values(row)
        self._execute(insert.on_conflict_do_update(index_elements=files.primary_key, set_=content))

    def location(self, name: str) -> str:
        return safe_name(name)

    def _execute(self, statement: sa.Executable) -> Sequence[Any]:
        once = partial(self._database.execute, statement)
        return self._database.outlasting(once) if self._patient else once()


def private_workspace(
    database: Database, conversation_id: str, patient: bool = False
) -> VersionedWorkspace:
    if database.file:
        folder = _folder(database, conversation_id)
        return VersionedWorkspace(
            FolderWorkspace(folder / "files"), FolderWorkspace(folder / "versions")
        )
    versions = DatabaseWorkspace(database, conversation_id, ".versions/", patient)
    return VersionedWorkspace(DatabaseWorkspace(database, conversation_id, "", patient), versions)


def workspace_of(
    database: Database, conversation_id: str, folder: str | None, patient: bool = False
) -> Store:
    private = private_workspace(database, conversation_id, patient)
    if not folder:
        return private
    backups = FolderWorkspace(_folder(database, conversation_id) / "backups")
    return OwnerFolder(Path(folder), private, backups)


def remove_files(database: Database, conversation_id: str) -> None:
    """Our own copies only, never a folder that the owner picked; and all that memory holds."""
    forget(private_workspace(database, conversation_id).key)
    for forget_conversation in ON_DELETION:
        forget_conversation(conversation_id)
    folder = _folder(database, conversation_id)
    try:
        if folder.exists():
            shutil.rmtree(folder)
    except OSError as error:
        raise StorageError(UNWRITABLE.fill(place=folder)) from error


def _folder(database: Database, conversation_id: str) -> Path:
    return database.home / "conversations" / conversation_id

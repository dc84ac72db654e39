"""Where a conversation's files live: on disk beside SQLite, or inside PostgreSQL."""

import shutil
from pathlib import Path

import sqlalchemy as sa

from agent.storage.database import Database
from agent.storage.faults import UNWRITABLE, StorageError
from agent.storage.tables import files
from tools.files.folder import FolderWorkspace
from tools.files.owner_folder import OwnerFolder
from tools.files.workspace import Entry, Workspace, fingerprint, no_such_file, safe_name


class DatabaseWorkspace:
    def __init__(self, database: Database, conversation_id: str) -> None:
        self._database = database
        self._id = conversation_id

    def entries(self) -> list[Entry]:
        columns = sa.select(files.c.name, sa.func.length(files.c.content), files.c.version)
        with self._database.transaction() as connection:
            rows = connection.execute(columns.where(files.c.conversation_id == self._id))
            return sorted(Entry(*row) for row in rows)

    def read(self, name: str) -> bytes:
        query = sa.select(files.c.content).filter_by(conversation_id=self._id, name=safe_name(name))
        with self._database.transaction() as connection:
            content = connection.scalar(query)
        if content is None:
            raise no_such_file(name)
        return bytes(content)

    def write(self, name: str, data: bytes) -> None:
        content = {"content": data, "version": fingerprint(data)}
        row = {"conversation_id": self._id, "name": safe_name(name), **content}
        insert = self._database.upsert(files).values(row)
        with self._database.transaction() as connection:
            connection.execute(
                insert.on_conflict_do_update(index_elements=files.primary_key, set_=content)
            )

    def location(self, name: str) -> str:
        return safe_name(name)


def private_workspace(database: Database, conversation_id: str) -> Workspace:
    if database.file:
        return FolderWorkspace(_folder(database, conversation_id) / "files")
    return DatabaseWorkspace(database, conversation_id)


def workspace_of(database: Database, conversation_id: str, folder: str | None) -> Workspace:
    private = private_workspace(database, conversation_id)
    if not folder:
        return private
    backups = FolderWorkspace(_folder(database, conversation_id) / "backups")
    return OwnerFolder(Path(folder), private, backups)


def remove_files(database: Database, conversation_id: str) -> None:
    """Our own copies only, never a folder that the owner picked."""
    folder = _folder(database, conversation_id)
    try:
        if folder.exists():
            shutil.rmtree(folder)
    except OSError as error:
        raise StorageError(UNWRITABLE.fill(place=folder)) from error


def _folder(database: Database, conversation_id: str) -> Path:
    return database.home / "conversations" / conversation_id

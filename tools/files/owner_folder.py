"""A folder that the owner picked. Nothing in it is replaced without a copy being kept."""

from pathlib import Path

from language.phrase import Phrase
from tools.contract import ToolError, WrittenFile
from tools.documents.manuscript import Manuscript
from tools.files.folder import FolderWorkspace, explained
from tools.files.versions import VersionedWorkspace
from tools.files.workspace import Entry, Workspace, fingerprint, safe_name, too_large

_GONE = Phrase(
    en="The folder {path} cannot be found. Choose the folder again.",
    zh="找不到文件夹 {path}。请重新选择文件夹。",
)
_NO_BACKUP = Phrase(
    en="No earlier version of “{name}” is kept, so it cannot be restored.",
    zh="没有保存“{name}”的旧版本，无法恢复。",
)


class OwnerFolder:
    """The owner's files, with the conversation's uploads seen on top of them."""

    def __init__(self, root: Path, private: VersionedWorkspace, backups: Workspace) -> None:
        self.key = private.key
        self.manuscripts = private.manuscripts
        self._disk = FolderWorkspace(root)
        self._private = private
        self._backups = backups

    def entries(self) -> list[Entry]:
        layers = (*self._folder().entries(), *self._private.entries())
        return sorted({entry.name: entry for entry in layers}.values())

    def read(self, name: str) -> bytes:
        return (self._private if self._is_upload(name) else self._folder()).read(name)

    def write(self, name: str, data: bytes) -> None:
        self.save(name, data)

    def location(self, name: str) -> str:
        return (self._private if self._is_upload(name) else self._disk).location(name)

    def working_name(self, name: str) -> str:
        return self._private.working_name(name) if self._is_upload(name) else name

    def written(self) -> dict[str, Manuscript | None]:
        return self._private.written_in(self)

    def at_stake(self, name: str, max_bytes: int) -> bytes | None:
        """The owner's own content that a write to this name would replace."""
        if self._is_upload(name) or not self._holds(name):
            return None
        with explained(name):
            if self._disk.path_of(name).stat().st_size > max_bytes:
                raise too_large(name, max_bytes)
        return self._disk.read(name)

    def save(self, name: str, data: bytes) -> WrittenFile:
        """Write, and say which backup holds the version that was replaced."""
        if self._is_upload(name := safe_name(name)):
            return self._private.save(name, data)
        backup = self._back_up(name)
        replaces = self._private.keep(name, self._backups.read(backup)) if backup else 0
        self._disk.write(name, data)
        version, path = self._private.keep(name, data), self.location(name)
        return WrittenFile(name=name, path=path, backup=backup, version=version, replaces=replaces)

    def read_written(self, file: WrittenFile) -> bytes:
        return self._private.read_written(file) if file.version else self.read(file.name)

    def restore(self, written: WrittenFile) -> None:
        """Put back the version that this write replaced, with the permissions that it had."""
        if written.backup not in {entry.name for entry in self._backups.entries()}:
            raise ToolError(_NO_BACKUP.fill(name=written.name))
        assert written.backup
        mode = int(written.backup.partition("-")[0], 8)
        self._back_up(written.name)  # the owner may have edited the file since
        self._disk.write(written.name, self._backups.read(written.backup), mode)

    def _back_up(self, name: str) -> str | None:
        if not self._holds(name):
            return None
        data = self._disk.read(name)
        # A workspace keeps no permissions, so they travel in the backup's name.
        backup = f"{self._disk.mode_of(name):o}-{fingerprint(data)}/{name}"
        self._backups.write(backup, data)
        return backup

    def _holds(self, name: str) -> bool:
        with explained(name):
            return self._folder().path_of(name).is_file()

    def _is_upload(self, name: str) -> bool:
        return safe_name(name) in {entry.name for entry in self._private.entries()}

    def _folder(self) -> FolderWorkspace:
        """A folder that was moved or unplugged is reported, never made afresh."""
        with explained(self._disk.root.name):
            if not self._disk.root.is_dir():
                raise ToolError(_GONE.fill(path=self._disk.root))
        return self._disk

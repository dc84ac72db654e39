"""Earlier versions of a written file. Restoring one adds a version, so it loses nothing."""

from tools.contract import WrittenFile
from tools.files.owner_folder import OwnerFolder
from tools.files.workspace import Store, turn_at


def replaced_by(file: WrittenFile) -> WrittenFile:
    return WrittenFile(name=file.name, path=file.path, version=file.replaces)


def is_present(workspace: Store, file: WrittenFile) -> bool:
    """Whether the file now has this version's content."""
    return workspace.read(file.name) == workspace.read_written(file)


def restore(workspace: Store, file: WrittenFile) -> None:
    with turn_at(workspace):
        workspace.save(file.name, workspace.read_written(file))


def undo(workspace: Store, file: WrittenFile) -> None:
    """Put back what stood before this write."""
    if file.backup and isinstance(workspace, OwnerFolder):
        workspace.restore(file)
    else:
        restore(workspace, replaced_by(file))

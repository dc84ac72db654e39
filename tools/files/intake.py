"""How files get into a workspace, and out of it as one zip."""

import io
import os
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from language.phrase import Phrase, PlainError
from tools.contract import WrittenFile
from tools.files.folder import FolderWorkspace, explained
from tools.files.workspace import Store, TooLarge, Workspace, copy_name, safe_name, too_large

_NOT_FOUND = Phrase(
    en="There is no file or folder at {path}. Check the path.",
    zh="{path} 处没有文件或文件夹。请检查路径。",
)
_EMPTY_FOLDER = Phrase(
    en="The folder {path} holds no files, apart from hidden ones. Choose another.",
    zh="文件夹 {path} 中除隐藏文件外没有任何文件。请另选一个。",
)


def add_all(
    workspace: Workspace,
    uploads: Sequence[tuple[str, bytes]],
    paths: Sequence[Path],
    max_bytes: int,
) -> tuple[list[str], list[Phrase]]:
    """Return the names of the stored files, and a message for each one that is too large."""
    names: list[str] = []
    refused = []
    files: list[tuple[str, bytes] | Path] = [*uploads, *paths]
    for given in files:
        try:
            if isinstance(given, Path):
                names += add_path(workspace, given, max_bytes)
            else:
                names.append(add_upload(workspace, *given, max_bytes))
        except TooLarge as error:
            refused.append(error.phrase)
    return names, refused


def add_upload(workspace: Workspace, name: str, data: bytes, max_bytes: int) -> str:
    """Store an upload and give its name, which is "name (2).ext" if another file has its own."""
    name = safe_name(name)
    if len(data) > max_bytes:
        raise too_large(name, max_bytes)
    return _add(workspace, name, data, _names_in(workspace))


def add_path(workspace: Workspace, path: Path, max_bytes: int) -> list[str]:
    """Copy a file or folder in under its own name. A folder's files share one limit."""
    with explained(str(path)):
        if not (path.is_file() or path.is_dir()):
            raise PlainError(_NOT_FOUND.fill(path=path))
        # Unlike resolve(), abspath names "." without renaming a link after its target.
        name = safe_name(Path(os.path.abspath(path)).name)  # noqa: PTH100
        if path.is_dir():
            files = _folder_files(path, name, max_bytes)
        else:
            with path.open("rb") as file:
                files = {name: file.read(max_bytes + 1)}
            if len(files[name]) > max_bytes:
                raise too_large(name, max_bytes)
    taken = _names_in(workspace)
    return [_add(workspace, name, data, taken) for name, data in files.items()]


def zip_of(workspace: Store, files: Iterable[WrittenFile]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in {safe_name(file.name): file for file in files}.items():
            archive.writestr(name, workspace.read_written(file))
    return packed.getvalue()


def _folder_files(path: Path, name: str, max_bytes: int) -> dict[str, bytes]:
    folder = FolderWorkspace(path)
    entries = folder.entries()
    if not entries:
        raise PlainError(_EMPTY_FOLDER.fill(path=path))
    if sum(entry.size for entry in entries) > max_bytes:
        raise too_large(name, max_bytes)
    return {safe_name(f"{name}/{entry.name}"): folder.read(entry.name) for entry in entries}


def _names_in(workspace: Workspace) -> dict[str, str]:
    """By folded name, because most people's disks ignore case."""
    return {entry.name.casefold(): entry.name for entry in workspace.entries()}


def _add(workspace: Workspace, name: str, data: bytes, taken: dict[str, str]) -> str:
    wanted, copy = name, 1
    while holder := taken.get(name.casefold()):
        if workspace.read(holder) == data:
            return holder
        name = copy_name(wanted, copy := copy + 1)
    workspace.write(name, data)
    taken[name.casefold()] = name
    return name

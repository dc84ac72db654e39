"""A folder on disk as a workspace. Whatever touches the disk passes through `path_of`."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from language.phrase import Phrase
from tools.contract import ToolError
from tools.files.workspace import Entry, is_hidden, no_such_file, outside, safe_name

MAX_ENTRIES = 10_000

_CROWDED = Phrase(
    en="The folder “{name}” holds more than {limit:,} files and folders. Choose a smaller one.",
    zh="文件夹“{name}”中的文件和子文件夹超过 {limit:,} 个。请选择一个小一些的文件夹。",
)
_DENIED = Phrase(
    en="“{name}” is protected, or open in another program. Close it or check its permissions.",
    zh="“{name}”受到保护，或正被其他程序使用。请关闭它或检查其权限。",
)
_FULL = Phrase(
    en="There is no room on the disk for “{name}”. Free some space and try again.",
    zh="磁盘空间不足，无法保存“{name}”。请清理空间后重试。",
)
_TAKEN = Phrase(
    en="“{name}” would give a file and a folder the same name. Choose another name.",
    zh="“{name}”会使文件与文件夹重名。请换一个名称。",
)
_DISK_FAULT = Phrase(
    en="The disk could not handle “{name}” ({reason}). Check the folder and try again.",
    zh="磁盘无法处理“{name}”（{reason}）。请检查文件夹后重试。",
)
_CAUSES = {
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), _DENIED),
    **dict.fromkeys((errno.EEXIST, errno.EISDIR, errno.ENOTDIR), _TAKEN),
    errno.ENOSPC: _FULL,
}


class FolderWorkspace:
    """The visible files below `root`, which is made on the first write."""

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.key = str(self.root)

    def entries(self) -> list[Entry]:
        found = []
        with explained(self.root.name):
            for count, item in enumerate(self._walk(), 1):
                if count > MAX_ENTRIES:
                    raise ToolError(_CROWDED.fill(name=self.root.name, limit=MAX_ENTRIES))
                if entry := self._entry(item):
                    found.append(entry)
        return sorted(found)

    def read(self, name: str) -> bytes:
        with explained(name):
            path = self.path_of(name)
            if not path.is_file():  # reading a pipe or a device might never end
                raise no_such_file(name)
            return path.read_bytes()

    def write(self, name: str, data: bytes, mode: int | None = None) -> None:
        """A file that is replaced keeps its permissions, unless `mode` gives others."""
        with explained(name):
            path = self.path_of(name)
            if path.exists():
                if not path.is_file():
                    raise ToolError(_TAKEN.fill(name=name))
                if not os.access(path, os.W_OK):  # a rename would go straight past this
                    raise ToolError(_DENIED.fill(name=name))
                mode = self.mode_of(name) if mode is None else mode
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            _write_atomically(path, data, mode)

    def location(self, name: str) -> str:
        return str(self.root / safe_name(name))

    def mode_of(self, name: str) -> int:
        with explained(name):
            return stat.S_IMODE(self.path_of(name).stat().st_mode)

    def path_of(self, name: str) -> Path:
        """The real path, once it is known to be visible and inside after following every link."""
        path = Path(os.path.realpath(self.root / safe_name(name)))
        # realpath gives up at a loop of links, and may then leave later links unfollowed.
        unresolved = Path(os.path.realpath(path)) != path or path.is_symlink()
        if unresolved or self.root not in path.parents:
            raise outside(name)
        if any(map(is_hidden, path.relative_to(self.root).parts)):
            raise outside(name)
        return path

    def _walk(self) -> Iterator[os.DirEntry[str]]:
        folders = [self.root] if self.root.is_dir() else []
        while folders:
            folder = folders.pop()
            try:
                listing = os.scandir(folder)
            except OSError:
                if folder == self.root:
                    raise
                continue  # one closed subfolder does not close the rest
            with listing:
                for item in listing:
                    if is_hidden(item.name):
                        continue
                    yield item
                    # A Windows junction passes for a folder, but is not its own real path.
                    if item.is_dir(follow_symlinks=False) and os.path.realpath(item) == item.path:
                        folders.append(Path(item))

    def _entry(self, item: os.DirEntry[str]) -> Entry | None:
        """None for anything that `read` would refuse."""
        name = Path(item).relative_to(self.root).as_posix()
        with suppress(ToolError, OSError):
            status = self.path_of(name).stat() if item.is_symlink() else item.stat()
            if stat.S_ISREG(status.st_mode) and safe_name(name) == name:
                version = f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"
                return Entry(name, status.st_size, version)
        return None


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn the system's error into a sentence, without the path that it would quote."""
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0, _DISK_FAULT)
        raise ToolError(cause.fill(name=name, reason=error.strerror)) from error


def _write_atomically(path: Path, data: bytes, mode: int | None) -> None:
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if mode is not None:
                draft.chmod(mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

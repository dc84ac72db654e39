"""What a conversation's files look like to the tools, wherever they are kept."""

import hashlib
import re
import sys
import threading
from contextlib import AbstractContextManager
from pathlib import PurePosixPath
from typing import NamedTuple, Protocol
from weakref import WeakValueDictionary

from language.phrase import Phrase
from tools.contract import ToolError, WrittenFile
from tools.documents.manuscript import Manuscript
from tools.formats.faults import size_in_words

MAX_BYTES = 20_000_000

_LONGEST_PART, _LONGEST_NAME = 255, 1000  # in bytes, as file systems count
_ROOTED = re.compile(r"/|~/|[A-Za-z]:")
# Control characters, lone surrogates, and the marks that make a name display backwards.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")
_RESERVED_ON_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ]$|^(con|prn|aux|nul|conin\$|conout\$|com\d|lpt\d) *(\.|$)', re.IGNORECASE
)
_TURNS: WeakValueDictionary[str, AbstractContextManager[object]] = WeakValueDictionary()
_TURNS_LOCK = threading.Lock()

_OUTSIDE = Phrase(
    en="“{name}” is outside this conversation's files. Use a name such as notes/plan.md.",
    zh="“{name}”不在本次对话的文件范围内。请使用 notes/plan.md 这样的名称。",
)
_HIDDEN = Phrase(
    en="“{name}” is hidden or inside node_modules, and Plainplan leaves such files alone.",
    zh="“{name}”是隐藏文件或位于 node_modules 中，Plainplan 不会读写这类文件。",
)
_UNUSABLE = Phrase(
    en="“{name}” cannot be a file's name. Use a short, plain one such as plan.md.",
    zh="“{name}”不能用作文件名。请使用 plan.md 这样简短的名称。",
)
_MISSING = Phrase(
    en="There is no file named “{name}”. Check the name in the list of files, or attach it.",
    zh="没有名为“{name}”的文件。请对照文件列表检查名称，或先上传该文件。",
)
_TOO_LARGE = Phrase(
    en="“{name}” is larger than the limit of {limit}. Use a smaller part of it.",
    zh="“{name}”超过了 {limit} 的上限。请只使用其中的一部分。",
)


class Entry(NamedTuple):
    name: str  # relative, with forward slashes
    size: int
    version: str  # changes whenever the content does


class Workspace(Protocol):
    """Every method may block, so tools call them in a thread."""

    key: str  # the same for every object that stands for these files

    def entries(self) -> list[Entry]:
        """Every file, sorted by name."""

    def read(self, name: str) -> bytes:
        """Raises `no_such_file(name)` when there is none."""

    def write(self, name: str, data: bytes) -> None:
        """A reader sees the old content or the new, never a mixture."""

    def location(self, name: str) -> str:
        """Where to tell a person that the file is."""


class Manuscripts:
    """The text that a model wrote for each file, found by the file's bytes.

    A file that anyone else made, or has changed since, has none.
    """

    def __init__(self, shelf: Workspace) -> None:
        self._shelf = shelf

    def keep(self, data: bytes, manuscript: Manuscript) -> None:
        self._shelf.write(self._name(data), manuscript.model_dump_json().encode())

    def of(self, data: bytes) -> Manuscript | None:
        if (name := self._name(data)) not in {entry.name for entry in self._shelf.entries()}:
            return None
        return Manuscript.model_validate_json(self._shelf.read(name))

    def _name(self, data: bytes) -> str:
        return f"manuscripts/{fingerprint(data)}.json"


class Store(Workspace, Protocol):
    """A workspace that keeps every version of what runs have written to it."""

    manuscripts: Manuscripts

    def save(self, name: str, data: bytes) -> WrittenFile: ...

    def working_name(self, name: str) -> str:
        """Return the name under which `save` stores what is written to this one."""

    def written(self) -> dict[str, Manuscript | None]:
        """Return the files that runs have written to, each with its manuscript if it has one."""

    def read_written(self, file: WrittenFile) -> bytes:
        """Return the content as that write left it, whatever was written since."""


def turn_at(workspace: Workspace) -> AbstractContextManager[object]:
    """Hold it from reading a file to saving it, or of two edits side by side one would be lost."""
    with _TURNS_LOCK:
        return _TURNS.setdefault(workspace.key, threading.RLock())


def safe_name(raw: str) -> str:
    """The name in its one spelling. Refuses any that could reach beyond the visible files."""
    path = raw.strip().replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    name = "/".join(parts)
    if _ROOTED.match(path) or _ROOTED.match(name) or ".." in parts:
        raise outside(raw)
    if not name or name != name.strip() or _UNPRINTABLE.search(name) or not _fits_on_disk(parts):
        raise ToolError(_UNUSABLE.fill(name=_shown(raw)))
    if any(map(is_hidden, parts)):
        raise ToolError(_HIDDEN.fill(name=_shown(raw)))
    return name


def copy_name(name: str, number: int) -> str:
    """Return "name (2).ext", and so on."""
    path = PurePosixPath(name)
    return safe_name(str(path.with_stem(f"{path.stem} ({number})")))


def is_hidden(part: str) -> bool:
    """Names that start with ~$ are the locks that Office keeps beside an open document."""
    return part.startswith((".", "~$")) or part.casefold() == "node_modules"


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def no_such_file(name: str) -> ToolError:
    return ToolError(_MISSING.fill(name=_shown(name)))


def outside(name: str) -> ToolError:
    return ToolError(_OUTSIDE.fill(name=_shown(name)))


class TooLarge(ToolError):
    """A file is over the limit."""


def too_large(name: str, max_bytes: int) -> TooLarge:
    return TooLarge(_TOO_LARGE.fill(name=_shown(name), limit=size_in_words(max_bytes)))


def _fits_on_disk(parts: list[str]) -> bool:
    if sys.platform == "win32" and any(map(_RESERVED_ON_WINDOWS.search, parts)):
        return False
    sizes = [len(part.encode()) for part in parts]
    return max(sizes) <= _LONGEST_PART and sum(sizes) + len(sizes) <= _LONGEST_NAME


def _shown(name: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", name[:200])

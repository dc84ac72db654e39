"""A conversation's own files. Nothing in them is ever overwritten."""

from tools.contract import WrittenFile
from tools.documents.manuscript import Manuscript
from tools.files.workspace import (
    MAX_BYTES,
    Entry,
    Manuscripts,
    Workspace,
    copy_name,
    safe_name,
    turn_at,
)


class VersionedWorkspace:
    """`files` has the attachments and each written file's first version. `versions` has every
    version, as 1/name, 2/name and so on. A name stands for its latest."""

    def __init__(self, files: Workspace, versions: Workspace) -> None:
        self.key = files.key
        self.manuscripts = Manuscripts(versions)
        self._files = files
        self._versions = versions

    def entries(self) -> list[Entry]:
        later = {name: e for name, (number, e) in self._latest().items() if number > 1}
        return [later.get(e.name, e)._replace(name=e.name) for e in self._files.entries()]

    def read(self, name: str) -> bytes:
        place, path = self._place(name)
        return place.read(path)

    def write(self, name: str, data: bytes) -> None:
        self._files.write(name, data)
        if name in self._latest():  # or what was written under that name in a folder would hide it
            self.keep(name, data)

    def location(self, name: str) -> str:
        return self._files.location(name)

    def working_name(self, name: str) -> str:
        """An attachment keeps its name, so what is written to it becomes "name (2).ext"."""
        taken = {entry.name.casefold(): entry.name for entry in self._files.entries()}
        wanted, ours, copy = name, self._latest(), 1
        while (holder := taken.get(name.casefold())) and holder not in ours:
            name = copy_name(wanted, copy := copy + 1)
        return holder or name

    def written(self) -> dict[str, Manuscript | None]:
        return self.written_in(self)

    def written_in(self, place: Workspace) -> dict[str, Manuscript | None]:
        names = self._latest()
        there = (e.name for e in place.entries() if e.name in names and e.size <= MAX_BYTES)
        return {name: self.manuscripts.of(place.read(name)) for name in there} if names else {}

    def save(self, name: str, data: bytes) -> WrittenFile:
        with turn_at(self):
            name = self.working_name(name)
            if name not in {entry.name for entry in self._files.entries()}:
                self._files.write(name, data)
            version = self.keep(name, data)
            place, path = self._place(name)
            return WrittenFile(
                name=name, path=place.location(path), version=version, replaces=version - 1
            )

    def keep(self, name: str, data: bytes) -> int:
        """Store a further version of the name, and return its number."""
        with turn_at(self):
            number = self._latest()[name][0] + 1 if name in self._latest() else 1
            self._versions.write(f"{number}/{name}", data)
            return number

    def read_written(self, file: WrittenFile) -> bytes:
        if file.version:
            return self._versions.read(f"{file.version}/{file.name}")
        return self._files.read(file.name)

    def _place(self, name: str) -> tuple[Workspace, str]:
        number, entry = self._latest().get(safe_name(name), (0, None))
        return (self._versions, entry.name) if entry and number > 1 else (self._files, name)

    def _latest(self) -> dict[str, tuple[int, Entry]]:
        latest: dict[str, tuple[int, Entry]] = {}
        for entry in self._versions.entries():
            number, _, name = entry.name.partition("/")
            if number.isdecimal():
                latest[name] = max((int(number), entry), latest.get(name, (0, entry)))
        return latest

"""The text of the files that were written: for the page, and for a model that is to change one."""

from language.quoting import as_data
from language.tokens import clip, tokens
from tools.contract import WrittenFile
from tools.documents.manuscript import Manuscript
from tools.files.cache import kept
from tools.files.contents import PARSING
from tools.files.reading import preview
from tools.files.workspace import Store, fingerprint
from tools.workers.pool import in_worker

_SHOWN = "{name} as it is now, with every change so far{cut}:\n{text}"
_CUT = " (only its start; read_file gives the rest)"


def present_text(workspace: Store, room: int) -> str:
    """Return the file that was written last, after as many earlier ones as fit in `room` tokens."""
    shown: list[str] = []
    for name, manuscript in sorted(workspace.written().items(), key=_recency, reverse=True):
        text = manuscript.text if manuscript else _read(workspace, name, workspace.read(name))
        if text and (not shown or tokens(text) <= room):
            cut = _CUT * (tokens(text) > room)
            shown.insert(0, _SHOWN.format(name=name, cut=cut, text=as_data(clip(text, room))))
            room -= tokens(text)
    return "\n\n".join(shown)


def text_of(workspace: Store, file: WrittenFile) -> str:
    """Return that version's text as its reader sees it, or nothing if it has none."""
    manuscript = workspace.manuscripts.of(data := workspace.read_written(file))
    return manuscript.for_readers() if manuscript else _read(workspace, file.name, data)


def _recency(written: tuple[str, Manuscript | None]) -> float:
    """A changed file of the user's has no time on record, and comes first."""
    return written[1].at.timestamp() if written[1] else float("inf")


def _read(workspace: Store, name: str, data: bytes) -> str:
    def read() -> str:
        return in_worker(PARSING, preview, name, data).result()

    return kept(workspace, (), (name, fingerprint(data)), read)

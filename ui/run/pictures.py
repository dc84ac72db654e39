"""Lets a citation open the photo or the scanned page that it points at."""

from contextlib import suppress
from dataclasses import replace

from streamlit import runtime

from agent.records.run import Run
from tools.contract import ToolError
from tools.files.contents import picture_of
from tools.files.listing import find
from ui.visit import Visit


def with_pictures(visit: Visit, run: Run) -> Run:
    """Return the run with an address for each cited picture, served while this page is open."""
    if not (pictures := [source for source in run.cited if source.ocr is not None]):
        return run
    workspace, sources = visit.account.workspace(run.conversation_id), dict(run.sources)
    limit = visit.account.settings.limits.upload_bytes
    for source in pictures:
        name, _, page = source.url.partition("#page=")
        with suppress(ToolError):  # the file has gone, so its citation stays plain text
            entry = find(workspace.entries(), name)
            jpeg = picture_of(workspace, entry, int(page) if page.isdecimal() else 1, limit)
            place = f"picture-{run.id}-{source.id}"
            address = runtime.get_instance().media_file_mgr.add(jpeg, "image/jpeg", place)
            sources[source.id] = replace(source, url=f".{address}")
    return replace(run, sources=sources)

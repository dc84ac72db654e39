"""The files that a run wrote, and an answer that is a document: to read, download and restore."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePosixPath

import streamlit as st

from agent.export.document import answer_document, file_stem, is_document
from agent.records.run import Run
from language.markdown.links import link_key
from tools.contract import WrittenFile
from tools.documents.difference import difference_html
from tools.documents.manuscript import FORMATS, Format, Manuscript
from tools.documents.rendering import render
from tools.documents.web_page import html_within_a_page
from tools.files import kinds
from tools.files.intake import zip_of
from tools.files.present_text import text_of
from tools.files.restoring import is_present, replaced_by, restore, undo
from tools.files.workspace import Store, suffix_of
from ui.clicks import callback, show_fault
from ui.faults import plain_errors
from ui.strings import t
from ui.text import plain
from ui.visit import Visit
from ui.widgets import download, opened, row

SYNTAX = {"js": "javascript", "ts": "typescript", "py": "python", "json": "json", "md": "markdown"}


def show_files(visit: Visit, run: Run) -> None:
    if is_document(run):
        _offer_formats(partial(answer_document, run), FORMATS, file_stem(run), f"answer-{run.id}")
    if not run.files:
        return
    with plain_errors():
        workspace = visit.account.workspace(run.conversation_id)
        present = {entry.name for entry in workspace.entries()}
        files = [file for file in run.files if file.name in present]
        for file in files:
            with st.container(border=True, gap="xsmall"), plain_errors():
                _show_file(workspace, file, f"file-{run.id}-{file.name}", len(files) == 1)
        if len(files) < len(run.files):
            st.caption(t("files_gone"))
        if len(files) > 1:
            make, name = partial(zip_of, workspace, files), "plainplan-files.zip"
            download(t("download_all"), make, name, f"zip-{run.id}", "folder_zip", "secondary")


def _show_file(workspace: Store, file: WrittenFile, key: str, is_alone: bool) -> None:
    path, data = PurePosixPath(file.name), workspace.read_written(file)
    is_prose = suffix_of(file.name) in kinds.DOCUMENTS
    manuscript = workspace.manuscripts.of(data) if is_prose else None
    with row():
        st.markdown(f":material/description: {plain(file.name)}", width="stretch")
        download(t("download"), lambda: data, path.name, f"{key}-download", "download", "secondary")
    if manuscript:
        others = [one for one in FORMATS if f".{one}" != suffix_of(file.name)]
        _offer_formats(lambda one: render(manuscript.for_readers(), one), others, path.stem, key)
    if file.replaces and (box := opened(t("what_changed"), f"{key}-changes", at_first=is_alone)):
        with box:
            _show_changes(*(text_of(workspace, one) for one in (replaced_by(file), file)))
    if box := opened(t("preview"), key, at_first=is_alone and is_prose and not file.replaces):
        if manuscript and suffix_of(file.name) != ".txt":
            box.html(_document_html(manuscript))
        else:
            box.code(text_of(workspace, file), SYNTAX.get(path.suffix[1:]), wrap_lines=True)
    _offer_restore(workspace, file, key)


def _document_html(manuscript: Manuscript) -> str:
    """As in an answer, only a source's address is a link."""
    sources = {link_key(reference.url) for reference in manuscript.references.values()}
    html = html_within_a_page(manuscript.for_readers(), lambda url: link_key(url) in sources)
    return f'<div class="plainplan document" tabindex="0">{html}</div>'


def _show_changes(before: str, after: str) -> None:
    if html := difference_html(before, after):
        st.html(f'<div class="plainplan difference">{html}</div>')
    else:
        st.caption(t("same_text"))


def _offer_restore(workspace: Store, file: WrittenFile, key: str) -> None:
    def button(label: str, action: Callable[[Store, WrittenFile], None], icon: str) -> None:
        act = callback(key, partial(action, workspace, file))
        st.button(t(label), f"{key}-{label}", on_click=act, type="tertiary", icon=icon)

    show_fault(key)
    is_undone = bool(file.replaces) and is_present(workspace, replaced_by(file))
    is_current = is_present(workspace, file)
    if is_current and (is_undone or not (file.replaces or file.backup)):
        return
    with row():
        if not is_current:
            st.caption(t("restored" if is_undone else "changed_since"), width="content")
            button("restore_this", restore, ":material/history:")
        if not is_undone and (file.backup or (file.replaces and is_current)):
            button("restore", undo, ":material/undo:")


def _offer_formats(
    make: Callable[[Format], bytes], formats: Sequence[Format], stem: str, key: str
) -> None:
    with row():
        st.caption(t("save_as"), width="content")
        for one in formats:
            download(t(f"format_{one}"), partial(make, one), f"{stem}.{one}", f"{key}-{one}")

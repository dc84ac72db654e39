"""Under an answer: export, share, check again, and what it took."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from agent.export.document import stem_from
from agent.export.html import run_page
from agent.export.markdown import run_markdown
from agent.export.report import to_json
from agent.export.sharing import without_paths
from agent.export.word import run_document
from agent.records.run import Run
from ui.clicks import callback, once
from ui.run.details import time_and_cost
from ui.run.sharing import show_sharing
from ui.sidebar import link_to_comparison
from ui.strings import language, t
from ui.text import plain
from ui.visit import Visit
from ui.widgets import download, menu, row


def show_footer(visit: Visit, run: Run) -> None:
    with row(f"tools-{run.id}"):
        with menu(t("export"), "download", f"export-{run.id}"):
            _exports(run)
        if not visit.host.for_owner:
            with menu(t("share"), "link", f"share-{run.id}"):
                show_sharing(visit, run)
        if run.calls and not run.imported:
            _check_again(visit, run)
        for runs in visit.account.history.comparisons() if run.start.comparison else []:
            if any(other.id == run.id for other in runs):
                link_to_comparison(runs, t("see_comparison"))
        st.caption(plain(time_and_cost(run)), width="content")


def _check_again(visit: Visit, run: Run) -> None:
    key, icon = f"refresh-{run.id}", ":material/update:"
    refresh = partial(once, key, partial(visit.account.refresh, run.id))
    label, help_ = t("check_again"), t("check_again_help")
    st.button(label, key, help_, callback(run.id, refresh), type="tertiary", icon=icon)


def _exports(run: Run) -> None:
    makers: dict[str, Callable[[], str | bytes]] = {
        "html": partial(run_page, run, language()),
        "docx": partial(run_document, run, language()),
        "md": partial(run_markdown, run, language()),
        "json": lambda: to_json(without_paths(run)),
    }
    stem = stem_from(run.goal)
    for suffix, make in makers.items():
        download(t(f"export_{suffix}"), make, f"{stem}.{suffix}", f"export-{run.id}-{suffix}")

"""Under an answer: export, share, check again, and what it took."""

import re
from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

import streamlit as st

from agent.export.html import run_page
from agent.export.markdown import run_markdown
from agent.export.report import to_json
from agent.export.word import run_document
from agent.records.run import Run
from ui.faults import plain_errors
from ui.run.details import usage_line
from ui.strings import language, t
from ui.text import plain
from ui.visit import Visit


def show_footer(visit: Visit, run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover(
            t("export"), type="tertiary", icon=":material/download:", key=f"export-{run.id}"
        ):
            _exports(run)
        if not visit.host.for_owner:
            with st.popover(
                t("share"), type="tertiary", icon=":material/link:", key=f"share-{run.id}"
            ):
                _sharing(visit, run)
        if run.calls and not run.imported:
            _check_again(visit, run)
        took = t("seconds", count=f"{run.seconds:.0f}")
        st.caption(plain(f"{took} · {usage_line(run.usage)}"), width="content")


def _check_again(visit: Visit, run: Run) -> None:
    key, icon = f"refresh-{run.id}", ":material/update:"
    if st.button(t("check_again"), key, t("check_again_help"), type="tertiary", icon=icon):
        with plain_errors():
            visit.account.refresh(run.id)
            st.rerun()


def _exports(run: Run) -> None:
    makers: dict[str, Callable[[], str | bytes]] = {
        "html": partial(run_page, run, language()),
        "docx": partial(run_document, run, language()),
        "md": partial(run_markdown, run, language()),
        "json": partial(to_json, run),
    }
    stem = re.sub(r"\W+", "-", run.goal)[:40].strip("-") or "plainplan"
    for suffix, make in makers.items():
        st.download_button(
            t(f"export_{suffix}"),
            make,
            f"{stem}.{suffix}",
            "application/octet-stream",
            key=f"export-{run.id}-{suffix}",
            on_click="ignore",
            type="tertiary",
        )


def _sharing(visit: Visit, run: Run) -> None:
    history = visit.account.history
    st.caption(t("share_help"))
    if run.has_read_files:
        st.warning(t("share_quotes_file"))
    if token := history.run(run.id).share_token:
        here = urlsplit(st.context.url or "")
        address = f"{here.scheme}://{here.netloc}{here.path.rstrip('/')}/shared?link={token}"
        st.code(address, language=None, wrap_lines=True)
        if st.button(t("share_revoke"), key=f"revoke-{run.id}"):
            history.revoke(run.id)
            st.rerun()
    elif st.button(t("share_make"), key=f"make-link-{run.id}", type="primary"):
        history.share(run.id)
        st.rerun()

"""The form that starts the check of a text. The result is shown as a chat."""

from functools import partial

import streamlit as st

from agent.account import Ask
from agent.modes.check import most_claims
from ui.clicks import once
from ui.faults import plain_errors
from ui.page import show_page
from ui.strings import t
from ui.visit import Visit


def body(visit: Visit) -> None:
    st.title(t("mode_check"), anchor=False)
    st.write(t("check_intro"))
    with st.form("check", border=False):
        text = st.text_area(t("check_text"), height=200, key="check-text")
        pages = st.text_area(t("check_pages"), height=68, key="check-pages")
        files = st.file_uploader(t("check_files"), accept_multiple_files=True, key="check-files")
        st.caption(t("check_searches", limit=most_claims(visit.account.settings.limits)))
        if not st.form_submit_button(t("check_go"), type="primary"):
            return
    with plain_errors():
        uploads = [(file.name, file.getvalue()) for file in files]
        ask = Ask(text, "check", timezone=visit.timezone, uploads=uploads, urls=pages.split())
        run_id = once((visit.account.owner, text, pages), partial(visit.account.start, ask))
        conversation_id = visit.account.history.run(run_id).conversation_id
        st.switch_page("app.py", query_params={"c": conversation_id})


show_page("mode_check", body)

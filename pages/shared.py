import streamlit as st

from agent.export.sharing import for_sharing, shares_its_plan
from agent.records import wording
from agent.storage.faults import NotFound
from ui.page import show_page
from ui.run.answer import show_answer
from ui.run.trace import ICONS, show_revisions, step_label
from ui.sessions import this_session
from ui.strings import language, t
from ui.text import said
from ui.visit import Visit


def body(visit: Visit) -> None:
    """The answer, its plan and its revisions; not the steps' evidence, the files or the chat."""
    try:
        run = visit.host.engine.shared_run(st.query_params.get("link", ""))
    except NotFound:
        st.warning(t("share_gone"))
        return
    this_session().conversations.add(run.conversation_id)
    st.title(t("shared_answer"), anchor=False)
    with st.chat_message("user", avatar=":material/person:"):
        st.text(run.goal)
    if run.result:
        show_answer(for_sharing(run), cited_only=True)
    if shares_its_plan(run) and (outline := run.outline(language())):
        with st.expander(said(wording.PLAN), type="compact"):
            for title, status in outline:
                state = "stopped" if status == "running" else status
                st.markdown(f"{ICONS[state]} {step_label(title, state)}")
            show_revisions(run)


show_page("shared_answer", body)

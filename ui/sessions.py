"""What each open tab holds of conversations, so that deleting one reaches all of them."""

import threading
from dataclasses import dataclass, field
from weakref import WeakSet

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from agent.records.run import Run
from agent.storage.workspaces import ON_DELETION


@dataclass(eq=False)
class Session:
    id: str
    runs: dict[str, Run] = field(default_factory=dict)
    conversations: set[str] = field(default_factory=set)  # shown, so with downloads on offer


_open: WeakSet[Session] = WeakSet()
_guard = threading.Lock()


def this_session() -> Session:
    context = get_script_run_ctx()
    session: Session = st.session_state.setdefault(
        "session", Session(context.session_id if context else "")
    )
    with _guard:
        _open.add(session)
    return session


def _forget(conversation_id: str) -> None:
    with _guard:
        sessions = [session for session in _open if conversation_id in session.conversations]
    if not runtime.exists():
        return
    downloads = runtime.get_instance().media_file_mgr
    for session in sessions:
        session.runs.clear()
        downloads.clear_session_refs(session.id)
    for _ in range(2):  # Streamlit only marks a download at the first sweep
        downloads.remove_orphaned_files()


ON_DELETION.append(_forget)

"""One turn of the chat: the question, the run as it goes, and the answer."""

from collections.abc import Sequence

import streamlit as st

from agent.export.html import source_urls
from agent.export.markup import to_html
from agent.modes.registry import FOR_QUESTIONS, MODES
from agent.records import wording
from agent.records.commands import Command, DraftPlan, Respond, Steer, plan_draft
from agent.records.run import Run
from language.tokens import clip
from ui.browser import pulse
from ui.clicks import show_fault
from ui.faults import plain_errors
from ui.run.answer import show_answer
from ui.run.controls import show_questions, show_state
from ui.run.files import show_files
from ui.run.footer import show_footer
from ui.run.pictures import with_pictures
from ui.run.readings import show_readings
from ui.run.review import show_review
from ui.run.tables import show_tables
from ui.run.trace import show_trace, steps_done
from ui.strings import language, t
from ui.text import plain, said
from ui.visit import Visit

REFRESH_SECONDS = 0.3
MOST_NAMES = 10


def show_turn(visit: Visit, run_id: str, live: bool, newest: bool) -> None:
    queued = visit.account.queued(run_id) if newest or live else []
    run = visit.run(run_id)
    drawn = len(run.events)
    with st.chat_message("user", avatar=":material/person:"):
        _show_request(run)
        _show_messages(run, queued)
    with (
        st.chat_message("assistant", avatar=":material/route:"),
        st.container(key=f"reply-{run.id}"),
    ):
        with st.container(key=f"state-{run.id}"):
            show_fault(run.id)
            is_only_editing = all(isinstance(command, DraftPlan) for command in queued)
            if run.in_review and run.status == "waiting" and is_only_editing:
                show_review(visit, run, plan_draft(run, queued))
                show_questions(visit, run)
            else:
                show_state(visit, run, live)
        with st.container():  # so that the trace keeps its place, and stays as the user left it
            _show_result(visit, run, live)
            if live:
                _follow(visit, run.id, drawn)
        if run.result and not live:
            show_readings(visit, run, can_correct=newest and not run.imported)
        show_trace(visit, run, live, steerable=(newest or live) and not run.imported)
        if run.result and not live:  # an export or a link would lack the verdicts still to come
            show_footer(visit, run)


def progress_in_words(run: Run, live: bool) -> str:
    """Return where the run stands, for someone who hears the page."""
    state = "waiting" if run.asking else run.status
    if state == "running" and not live:
        state = "stopped"
    status = wording.STATUSES[state].say(language())
    return f"{status} · {steps_done(run)}" if state == "running" and run.has_plan else status


def _show_request(run: Run) -> None:
    if run.start.refreshes:
        st.text(t("checking_again", text=clip(run.goal, 40)))
    else:
        st.text(run.goal if run.mode in FOR_QUESTIONS else t("check_this", text=clip(run.goal, 40)))
    if run.start.uploads:
        st.caption(plain(t("attached", names=wording.listed(run.start.uploads, MOST_NAMES))))
    for why in run.start.refused:
        st.warning(said(why))


def _show_result(visit: Visit, run: Run, live: bool) -> None:
    if run.result:
        show_answer(with_pictures(visit, run), checking=live, visit=None if live else visit)
    else:
        show_tables(run)
    if run.result or not live:
        show_files(visit, run)


def _show_messages(run: Run, queued: Sequence[Command]) -> None:
    added = run.added
    waiting = run.pending_messages and MODES[run.mode].plans and not run.ended
    facts = {c.id for c in run.asking if c.question and c.question.kind == "fact"}
    sent = [
        command.text
        for command in queued
        if isinstance(command, Steer) or (isinstance(command, Respond) and command.call_id in facts)
    ]
    sent = [words for words in sent if words not in added[-len(sent) :]]  # obeyed meanwhile
    for words in (*added, *sent):
        st.text(f"↳ {words}")
    if sent or waiting:
        st.caption(t("queued"))


@st.fragment
@plain_errors()
def _follow(visit: Visit, run_id: str, drawn: int) -> None:
    """Streams the answer. The rest is redrawn only on a new event, which costs far more."""
    beat = pulse(REFRESH_SECONDS, run_id)
    live, run = visit.account.is_driven(run_id), visit.run(run_id)
    if beat and (len(run.events) != drawn or not live):
        st.rerun()
    if run.draft:
        st.html(f'<div class="plainplan answer">{to_html(run.draft, source_urls(run))}</div>')

"""Where a run stands, and the ways to stop it, go on and reply."""

from functools import partial
from pathlib import Path

import streamlit as st

from agent.modes.registry import MODES
from agent.planning.replanner import unreviewed
from agent.records import events as e
from agent.records.commands import (
    AllowWeb,
    AnswerNow,
    Command,
    Respond,
    Resume,
    Retry,
    Skip,
    Steer,
    Stop,
    TryAgain,
    takes_messages,
)
from agent.records.decisions import NEEDS_APPROVAL
from agent.records.failures import may_try_again
from agent.records.run import Run
from agent.runtime.admission import IMPORTED
from tools.contract import NO, YES, Question
from ui.clicks import callback
from ui.run.details import time_and_cost
from ui.strings import t
from ui.text import plain, said
from ui.visit import Visit
from ui.widgets import Look, row, symbol


def command_button(
    visit: Visit, run: Run, command: Command, label: str, icon: str = "", primary: bool = False
) -> None:
    key = "-".join([run.id, icon, *map(str, command.model_dump().values())])
    send = callback(run.id, partial(visit.account.send, run.id, command))
    look: Look = "primary" if primary else "secondary"
    st.button(label, key, on_click=send, icon=symbol(icon), type=look)


def show_state(visit: Visit, run: Run, live: bool) -> None:
    """Say what the run is doing or why it has halted, and put its questions."""
    if run.is_answered and live:
        with row():
            st.markdown(f":shimmer[{t('doing_checking')}]", width="content")
            command_button(visit, run, Stop(), t("skip_check"), "skip_next")
    elif run.is_answered:
        _offer_to_try_again(visit, run)
    elif live:
        st.markdown(f":shimmer[{_activity(run)}]")
        if run.start.depth == "deep":
            st.caption(plain(t("so_far", usage=time_and_cost(run))))
        if isinstance(visit.account.settings.model, Path):
            st.caption(t("builtin_is_slower"))
    elif run.status != "waiting":
        _show_halted(visit, run)
    show_questions(visit, run)


def show_stop(visit: Visit, run: Run) -> None:
    if run.status in ("running", "waiting"):
        command_button(visit, run, Stop(), t("stop"), "stop_circle")


def _show_halted(visit: Visit, run: Run) -> None:
    """Failed, stopped or cut off: say which, and offer the ways on."""
    if run.imported:
        st.info(said(IMPORTED))
        return
    if fault := run.failure or visit.account.trouble(run.id):
        st.error(said(fault))
    else:
        st.info(t("was_stopped" if run.status == "stopped" else "was_cut_off"))
    if run.result:
        st.caption(t("earlier_answer"))
    with row():
        again = t("try_again" if run.failure else "continue")
        command_button(visit, run, Resume(), again, "play_arrow", primary=True)
        if run.failure:
            st.page_link("pages/settings.py", label=t("settings"), icon=":material/settings:")
        if any(run.results()) and not run.result:
            command_button(visit, run, AnswerNow(), t("answer_now"), "notes")
    if takes_messages(run) and (run.status == "stopped" or (run.has_plan and run.pending_messages)):
        _show_correction(visit, run)


def _show_correction(visit: Visit, run: Run) -> None:
    """The chat box now starts a new question, so a correction has a field of its own."""
    key = f"correction-{run.id}-{len(run.messages)}"

    def send() -> None:
        visit.account.send(run.id, Steer(text=st.session_state[key]))

    with st.form(f"{key}-form", border=False):
        st.text_input(t("correction"), key=key, placeholder=t("correction_example"))
        st.form_submit_button(t("correct_and_continue"), on_click=callback(run.id, send))
    st.caption(t("box_is_new_question"))


def _offer_to_try_again(visit: Visit, run: Run) -> None:
    if may_try_again(run) and not run.imported:
        in_parts = run.result and not run.result.is_salvage
        label = t("try_parts_again" if in_parts else "try_again")
        command_button(visit, run, TryAgain(), label, "refresh", primary=True)
        if in_parts:
            st.caption(t("rest_is_kept"))


def show_questions(visit: Visit, run: Run) -> None:
    for step in run.planned:
        if step.reason == NEEDS_APPROVAL and not run.imported:
            with st.container(border=True):
                st.markdown(plain(t("bring_back", title=step.title)))
                with st.container(horizontal=True):
                    command_button(visit, run, Retry(step_id=step.id), t("run_after_all"), "redo")
                    command_button(visit, run, Skip(step_id=step.id), t("leave_out"), "block")
    if run.status in ("running", "waiting") and run.asking and run.asking[0].question:
        with st.container(border=True):
            _show_question(visit, run, run.asking[0].id, run.asking[0].question)


def _show_question(visit: Visit, run: Run, call_id: str, question: Question) -> None:
    st.markdown(f"**{said(question.text)}**")
    if question.detail:
        st.code(question.detail, "diff" if question.kind == "permission" else None, wrap_lines=True)
    replies = {choice: plain(choice) for choice in question.choices}
    if question.kind != "fact":
        replies = {YES: t("allow"), NO: t("refuse")}
    with st.container(horizontal=True):
        for reply, label in replies.items():
            command_button(visit, run, Respond(call_id=call_id, text=reply), label)
        if question.kind == "consent":
            command_button(visit, run, AllowWeb(), t("allow_for_conversation"))
    if question.kind == "fact":
        st.caption(t("reply_below"))


def _activity(run: Run) -> str:
    if isinstance(last := run.events[-1], e.Delayed):
        return said(last.reason)
    mode = MODES[run.mode]
    if mode.plans and not run.has_plan:
        return t("doing_planning")
    if run.pending_messages and mode.plans:
        return t("doing_revising")
    unsettled = [step for step in run.steps.values() if not step.settled]
    if calls := [c for step in unsettled for c in step.calls if not (c.result or c.question)]:
        return said(calls[-1].label)
    if any(step.plan.find and step.calls and not step.turns for step in unsettled):
        return t("doing_noting")
    if (unsettled or not (mode.plans or run.steps)) and not run.draft:
        return t("doing_thinking")
    return t(
        "doing_reviewing" if mode.revises and unreviewed(run) and not run.draft else "doing_writing"
    )

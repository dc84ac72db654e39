"""The Compare page: one question in several modes, side by side."""

from datetime import datetime, timedelta
from functools import partial
from itertools import takewhile

import streamlit as st

from agent.account import Ask
from agent.modes.registry import FOR_QUESTIONS
from agent.records import wording
from agent.records.run import Run
from agent.storage.faults import NotFound
from language.phrase import Phrase, PlainError
from language.tokens import clip
from ui.browser import pulse, run_script
from ui.clicks import callback, once, show_fault
from ui.faults import plain_errors
from ui.run.answer import show_answer
from ui.run.controls import show_state, show_stop
from ui.run.details import TEMPLATES, price_of
from ui.run.trace import show_trace
from ui.sidebar import link_to_chat, link_to_comparison
from ui.strings import language, t
from ui.text import plain, said
from ui.visit import Visit

REFRESH_SECONDS = 0.6


def show_compare(visit: Visit) -> None:
    st.title(t("compare"), anchor=False)
    _show_form(visit)
    asked = list(dict.fromkeys(st.query_params.get_all("run")))[: len(FOR_QUESTIONS)]
    with st.container():
        show_fault("compare")
    with st.container():
        if run_ids := [run_id for run_id in asked if _is_there(visit, run_id)]:
            _show_runs(visit, run_ids, any(map(visit.account.is_driven, run_ids)))
        if len(run_ids) < len(asked):
            st.info(said(NotFound().phrase))
    if comparisons := visit.account.history.comparisons():
        st.header(t("comparisons"), anchor=False)
        with st.container(key="chat-links-compared", gap="xsmall"):
            for runs in comparisons:
                link_to_comparison(runs, runs[0].goal)


def _is_there(visit: Visit, run_id: str) -> bool:
    try:
        return bool(visit.account.history.run(run_id))
    except NotFound:
        return False


def _show_form(visit: Visit) -> None:
    with st.form("compare", border=False):
        st.text_input(t("compare_help"), placeholder=t("example_compare"), key="compare-goal")
        with st.container(horizontal=True):
            for mode in FOR_QUESTIONS:
                st.checkbox(t(f"mode_{mode}"), True, key=f"compare-{mode}")
        start = callback("compare", partial(_compare, visit))
        st.form_submit_button(t("compare_go"), type="primary", on_click=start)


def _compare(visit: Visit) -> None:
    goal = st.session_state["compare-goal"]
    modes = [mode for mode in FOR_QUESTIONS if st.session_state[f"compare-{mode}"]]
    if len(modes) < 2:
        raise PlainError(Phrase.verbatim(t("compare_two")))

    def start() -> list[str]:
        run_ids = visit.account.compare(Ask(goal, timezone=visit.timezone), modes)
        for run in map(visit.account.history.run, run_ids):  # or History could not tell them apart
            title = f"{clip(run.goal, 20)} ({t(f'mode_{run.mode}')})"
            visit.account.history.rename(run.conversation_id, title)
        return run_ids

    st.query_params["run"] = once((visit.account.owner, goal, *modes), start)


@st.fragment
@plain_errors()
def _show_runs(visit: Visit, run_ids: list[str], live: bool) -> None:
    if live:
        pulse(REFRESH_SECONDS, "compare")
    driven = [visit.account.is_driven(run_id) for run_id in run_ids]
    if any(driven) != live or not all(_is_there(visit, run_id) for run_id in run_ids):
        st.rerun()
    runs = [visit.run(run_id) for run_id in run_ids]
    st.text(runs[0].goal)
    longest = max((run.events[-1].at - _began(run)).total_seconds() for run in runs)
    for column, run, working in zip(st.columns(len(runs), border=True), runs, driven, strict=True):
        with column:
            _show_run(visit, run, working, max(longest, 0.001))
    words = " · ".join(f"{t(f'mode_{run.mode}')}: {_status(run)}" for run in runs)
    run_script("announce", words=words)


def _show_run(visit: Visit, run: Run, working: bool, longest: float) -> None:
    st.header(f"{t(f'mode_{run.mode}')} :gray[:small[{_status(run)}]]", anchor=False)
    checking = _seconds_checking(run)
    figures = {
        t("time"): t("seconds", count=f"{run.seconds + checking:.1f}"),
        t("of_it_checking"): t("seconds", count=f"{checking:.1f}") if checking else "",
        t("calls"): str(run.usage.model_calls),
        t("cost"): price_of(run.usage),
    }
    st.markdown("  \n".join(f":gray[{name}] **{plain(n)}**" for name, n in figures.items() if n))
    with st.container():  # each part keeps its place, or a reply being typed would be lost
        show_fault(run.id)
        show_state(visit, run, working)
    with st.container():
        if any(call.question and call.question.kind == "fact" for call in run.asking[:1]):
            reply = callback(run.id, partial(_reply, visit, run.conversation_id))
            st.chat_input(t("your_reply"), key=f"say-{run.conversation_id}", on_submit=reply)
    with st.container():
        if run.result:
            show_answer(run, checking=working)
        show_stop(visit, run)
    st.caption(t("timeline"))
    st.html(TEMPLATES.get_template("timeline.html").render(lanes=_lanes(run), longest=longest))
    show_trace(visit, run, working, steerable=False, narrow=True)
    link_to_chat(run.conversation_id, t("open_as_chat"))


def _reply(visit: Visit, conversation_id: str) -> None:
    if words := st.session_state[f"say-{conversation_id}"]:
        visit.account.say(Ask(words, conversation_id=conversation_id, timezone=visit.timezone))


def _status(run: Run) -> str:
    return wording.STATUSES[run.status].say(language())


def _seconds_checking(run: Run) -> float:
    """The run's own clock stops at the answer, which is given again as each verdict comes."""
    since_resumed = takewhile(lambda event: event.type != "run_resumed", reversed(run.events))
    given = [e.at for e in since_resumed if e.type in ("answer_given", "findings_judged")]
    return (given[0] - given[-1]).total_seconds() if given else 0


def _began(run: Run) -> datetime:
    """Return when its clock started, which is after any wait for its turn."""
    return next((e.at for e in run.events if e.type == "conversation_recalled"), run.events[-1].at)


def _lanes(run: Run) -> list[tuple[float, float, str, str]]:
    """Each model call and tool call: its start and length in seconds, its kind and its name."""
    now = run.events[-1].at
    spans = [
        (event.at - timedelta(seconds=event.seconds), event.at, "model", t(f"role_{event.role}"))
        for event in run.events
        if event.type == "model_called"
    ] + [
        (call.started, call.result.at if call.result else now, "tool", call.label.say(language()))
        for call in run.calls.values()
    ]
    return sorted(
        ((start - _began(run)).total_seconds(), (end - start).total_seconds(), kind, name)
        for start, end, kind, name in spans
    )

"""The machinery, one click away: steps, revisions and the plan's graph.

Expanders that change are keyed and keep no state on the server. Only then does Streamlit leave
them as the user did while their labels change.
"""

import streamlit as st

from agent.export.html import revision_html
from agent.export.revisions import brief_line, revision_cards
from agent.records import wording
from agent.records.commands import Retry, Skip
from agent.records.decisions import NEEDS_APPROVAL
from agent.records.run import Run, Step, StepStatus
from ui.browser import is_narrow
from ui.run.controls import command_button
from ui.run.details import call_html, step_html, thinking_html, usage_line
from ui.run.graph import plan_graph
from ui.strings import language, t
from ui.text import plain, said
from ui.visit import Visit
from ui.widgets import folded, one_page, opened

ICONS = {
    "pending": ":material/radio_button_unchecked:",
    "running": "spinner",
    "waiting": ":material/help:",
    "stopped": ":material/pause_circle:",
    "done": ":material/check_circle:",
    "failed": ":material/error:",
    "skipped": ":material/block:",
}
COLOURS = {"failed": "red", "waiting": "orange"}
GIST_LENGTH = 60
ITEMS_AT_A_TIME = 20  # every step is redrawn at each event, so a hundred would slow the page


def show_trace(visit: Visit, run: Run, live: bool, steerable: bool, narrow: bool = False) -> None:
    """Open for whoever watches the run on a wide screen, and otherwise one tap away."""
    reviewing = run.in_review and run.status == "waiting"
    watched = st.session_state.setdefault(f"watched-{run.id}", not run.result)
    thoughts = [e.thinking for e in run.events if e.type == "model_called" and e.thinking]
    if not ((outline := run.outline(language())) or thoughts or run.result):
        return
    if reviewing and len(run.revisions) == 1:  # the editor shows all there is
        return
    title = [said(wording.PLAN) if run.has_plan and outline else t("what_i_did")]
    if outline:
        is_under_way = run.has_plan and not (run.result or reviewing)
        title.append(steps_done(run) if is_under_way else t("count_steps", count=len(outline)))
    if revised := len(run.revisions[1:]) + len(run.by_hand):
        title.append(t("count_revisions", count=revised))
    is_open = watched and bool(outline) and not (narrow or is_narrow())
    key = f"trace-{run.id}-{is_open}"  # an expander takes its first state only once
    with st.expander(" · ".join(title), is_open, key=key, type="compact"):
        with st.container():
            if not reviewing:
                show_brief(run)
            if not run.has_plan:
                _show_calls(run, live)
            elif not reviewing:
                for step in run.planned:
                    _show_step(visit, run, step, live, steerable)
        with st.container(gap="xxsmall"):
            with st.container(gap="xxsmall"):  # so that the rows below keep their places
                show_revisions(run)
            # The browser has to load Graphviz for it.
            if run.plan and (graph := opened(t("graph"), f"graph-{run.id}", "account_tree")):
                graph.graphviz_chart(plan_graph(run), alt=t("graph"))
            if thoughts:
                fold = folded(t("thinking"), f"thinking-{run.id}", "psychology")
                fold.html(thinking_html(thoughts))
            fold = folded(t("model_use"), f"usage-{run.id}", "receipt_long")
            fold.caption(plain(usage_line(run.usage)))


def steps_done(run: Run) -> str:
    done = sum(step.status == "done" for step in run.planned)
    return t("steps_done", done=done, count=len(run.planned))


def show_brief(run: Run) -> None:
    if run.briefed:
        st.caption(plain(brief_line(run.briefed, language())))


def show_revisions(run: Run) -> None:
    for number, card in enumerate(revision_cards(run, language())):
        gist = card.reason[:GIST_LENGTH] + "…" * (len(card.reason) > GIST_LENGTH)
        label = plain(f"{card.name} · {gist}" if number else card.name)
        fold = folded(label, f"revision-{run.id}-{number}", "edit_note" if number else "checklist")
        fold.html(revision_html(card, language()))


def _show_step(visit: Visit, run: Run, step: Step, live: bool, steerable: bool) -> None:
    children = run.children(step)
    state = _state(step.status, any(one.waits_for_user for one in (step, *children)), live)
    label, key = step_label(run.headline(step, language()), state), f"step-{run.id}-{step.id}"
    with st.expander(label, key=key, icon=ICONS[state], type="step"):
        if not children:
            st.html(step_html(run, step))
        for child in one_page(children, ITEMS_AT_A_TIME, t("items"), f"{key}-page"):
            _show_step(visit, run, child, live, steerable)
        if steerable and not step.settled:
            command_button(visit, run, Skip(step_id=step.id), t("skip_step"), "skip_next")
        elif steerable and step.status != "done" and step.skip_cause != "dependency":
            label = t("run_after_all" if step.reason == NEEDS_APPROVAL else "retry_step")
            command_button(visit, run, Retry(step_id=step.id), label, "refresh")


def _show_calls(run: Run, live: bool) -> None:
    for turn in (turn for step in run.steps.values() for turn in step.turns):
        for call in turn.calls:
            state = _state(call.status, bool(call.question), live)
            label = step_label(call.label.say(language()), state)
            row = st.expander(label, key=f"call-{run.id}-{call.id}", icon=ICONS[state], type="step")
            row.html(call_html(run, call, turn.reply.text))


def _state(status: StepStatus, asking: bool, live: bool) -> str:
    return "waiting" if asking else "stopped" if status == "running" and not live else status


def step_label(title: str, state: str) -> str:
    """Icons are silent in a screen reader, so every state but the usual end has its word."""
    if state == "done":
        return plain(title)
    return f"{plain(title)} :{COLOURS.get(state, 'gray')}[· {said(wording.STATUSES[state])}]"

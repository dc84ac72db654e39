"""Editing a plan that waits for the user's go-ahead."""

import streamlit as st

from agent.export.revisions import step_scope
from agent.planning.editing import edit_faults, reworded
from agent.planning.merging import used_ids
from agent.records.commands import Approve, EditPlan
from agent.records.plan import PlanStep, fresh_id
from agent.records.run import Run
from ui.faults import plain_errors
from ui.strings import language, t
from ui.text import plain, said
from ui.visit import Visit


def show_review(visit: Visit, run: Run) -> None:
    key, steps, edited = _key(run), _draft(run), _edited(run)
    limits = visit.account.settings.limits.at(run.start.depth)
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{t('review_heading')}**")
        st.caption(t("review_help"))
        for place in range(len(steps)):
            _show_row(key, steps, place)
            if scope := step_scope(edited[place], edited, language()):
                st.caption(plain(scope))
        if any(step.worded() != step.title for step in steps):
            st.caption(t("review_blank"))
        if st.button(t("add_step"), key=f"{key}-add", type="tertiary", icon=":material/add:"):
            taken = used_ids(run) | st.session_state.setdefault(f"{key}-ids", set())
            steps.append(PlanStep(id=fresh_id(taken), title=""))
            st.session_state[f"{key}-ids"].add(steps[-1].id)
            st.rerun()
        faults = edit_faults(run.plan, _edited(run), limits.max_plan_steps)
        for fault in faults:
            st.warning(said(fault))
        with st.container(horizontal=True):
            start = st.button(
                t("start"), f"{key}-start", type="primary", icon=":material/play_arrow:"
            )
            if _edited(run) != run.plan and st.button(t("undo_edits"), key=f"{key}-undo"):
                st.session_state[f"undone-{run.id}"] = (
                    st.session_state.get(f"undone-{run.id}", 0) + 1
                )
                st.rerun()
        if start and not faults:
            with plain_errors():
                send_edits(visit, run)
                visit.account.send(run.id, Approve())
                st.rerun()


def send_edits(visit: Visit, run: Run) -> None:
    if (steps := _edited(run)) != run.plan:
        visit.account.send(run.id, EditPlan(steps=steps))


def _show_row(key: str, steps: list[PlanStep], place: int) -> None:
    step = steps[place]
    own = f"{key}-{step.id}"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        label = t("step_number", number=place + 1)
        st.text_input(label, step.worded(), max_chars=300, key=own, label_visibility="collapsed")
        moves = [("move_up", "arrow_upward", place - 1), ("move_down", "arrow_downward", place + 1)]
        for name, icon, target in moves:
            if _icon_button(name, icon, own, disabled=target not in range(len(steps))):
                steps.insert(target, steps.pop(place))
                st.rerun()
        if _icon_button("remove_step", "close", own):
            del steps[place]
            st.rerun()


def _icon_button(name: str, icon: str, key: str, disabled: bool = False) -> bool:
    """The label is there for screen readers; the style sheet hides it from the eye."""
    symbol = f":material/{icon}:"
    return st.button(t(name), f"icon-{name}-{key}", type="tertiary", icon=symbol, disabled=disabled)


def _key(run: Run) -> str:
    """A new revision, or an undo, begins a new draft."""
    return f"draft-{run.id}-{len(run.revisions)}-{st.session_state.get(f'undone-{run.id}', 0)}"


def _draft(run: Run) -> list[PlanStep]:
    steps: list[PlanStep] = st.session_state.setdefault(_key(run), run.plan)
    return steps


def _edited(run: Run) -> list[PlanStep]:
    typed = {s.id: st.session_state.get(f"{_key(run)}-{s.id}", s.title) for s in _draft(run)}
    return reworded(_draft(run), typed)

"""Editing a plan that waits for the user's go-ahead. Each edit is stored as it is made."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypedDict, TypeVar

import streamlit as st

from agent.export.revisions import step_scope
from agent.planning import editing
from agent.planning.merging import used_ids
from agent.records import events as e
from agent.records.commands import Approve, DraftPlan, plan_draft
from agent.records.decisions import is_edit
from agent.records.plan import PlanStep, fresh_id
from agent.records.run import Run
from language.arguments import in_words, visible
from ui.clicks import callback
from ui.run.trace import show_brief
from ui.strings import language, t
from ui.text import plain, said
from ui.visit import Visit
from ui.widgets import row, symbol

T = TypeVar("T")
Steps = Sequence[PlanStep]
Edit = Callable[[Steps], Steps]
FieldEdit = Callable[[Steps, str, T], Steps]  # given the step's id and the field's value


class Field(TypedDict):
    key: str
    on_change: Callable[[], None]


class Editor:
    """An edit is made to the stored draft, not to the one on the page, which may be behind."""

    def __init__(self, visit: Visit, run: Run, steps: Steps) -> None:
        self._account, self._run, self._steps = visit.account, run, steps
        self._new = {step.id for step in steps} - {step.id for step in run.plan}
        self._key = f"draft-{run.id}"

    def show_row(self, place: int) -> None:
        step = self._steps[place]
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            st.markdown(f"**{place + 1}**", width=18)
            self._show_title(place, step)
        with row(f"under-{self._key}-{step.id}"):
            self._show_buttons(place, step)
            if place or step.depends_on:
                self._show_waits(place, step)
            if step.id in self._new and not step.section and self._has_table_besides(step):
                field = self._field(step, "row", bool(step.item), editing.as_row)
                st.checkbox(t("is_row"), bool(step.item), disabled=not step.title, **field)
            if scope := self._scope(step):
                st.caption(plain(scope), width="content")
        if self._run.is_private and (action := step.shown_action()):  # starting consents to it
            items = step.wanted(step.for_each) if isinstance(step.for_each, list) else []
            asked = " · ".join([in_words(action.arguments), *map(visible, items)])
            st.code(asked, language=None, wrap_lines=True)
        if self._ends_a_table(step):
            self._show_table(step)

    def add(self, steps: Steps, is_section: bool = False) -> Steps:
        id_ = fresh_id(used_ids(self._run) | {step.id for step in steps})
        return editing.added(steps, id_, is_section)

    def storing(self, edit: Edit) -> Callable[[], None]:
        def store() -> None:
            queued, run = self._account.queued(self._run.id), self._account.run(self._run.id)
            self._account.send(run.id, DraftPlan(steps=list(edit(plan_draft(run, queued)))))

        return callback(self._run.id, store)

    def _show_buttons(self, place: int, step: PlanStep) -> None:
        """Each label is there for screen readers; the style sheet hides it from the eye."""
        swap = partial(editing.swapped, new=self._new)
        for name, icon, edit, can in [
            ("move_up", "arrow_upward", partial(swap, place=place - 1), place > 0),
            ("move_down", "arrow_downward", partial(swap, place=place), step != self._steps[-1]),
            ("remove_step", "close", partial(editing.removed, id_=step.id), True),
        ]:
            label, key = t(name, number=place + 1), f"icon-{name}-{self._key}-{step.id}"
            store = self.storing(edit)
            st.button(label, key, None, store, type="tertiary", icon=symbol(icon), disabled=not can)

    def _has_table_besides(self, step: PlanStep) -> bool:
        return any(editing.fills_a_table(other) for other in self._steps if other != step)

    def _ends_a_table(self, step: PlanStep) -> bool:
        """Whether a table's fields go under it: it is for each item, or the last of the rows."""
        if not editing.fills_a_table(step) or step.for_each:
            return editing.fills_a_table(step)
        has_list = any(other.for_each and other.find == step.find for other in self._steps)
        return not has_list and step == editing.rows_beside(self._steps, step)[-1]

    def _scope(self, step: PlanStep) -> str:
        """Without what the table's own fields show."""
        if editing.fills_a_table(step):
            source = None if isinstance(step.for_each, list) else step.for_each
            step = step.model_copy(update={"find": [], "without": [], "for_each": source})
        return step_scope(step, self._steps, language())

    def _show_table(self, step: PlanStep) -> None:
        with st.container(border=True, gap="xsmall"):
            if isinstance(step.for_each, str):
                self._show_names("table_without", step, step.without, editing.leaving_out)
            else:
                edit = partial(editing.with_items, taken=used_ids(self._run))
                self._show_names("table_items", step, editing.items_in(self._steps, step), edit)
            self._show_names("table_columns", step, step.find, editing.with_columns)

    def _show_names(
        self, label: str, step: PlanStep, names: list[str], edit: FieldEdit[list[str]]
    ) -> None:
        field, hint = self._field(step, label, names, edit), t("type_a_name")
        st.multiselect(t(label), names, names, placeholder=hint, accept_new_options=True, **field)

    def _show_title(self, place: int, step: PlanStep) -> None:
        label, words = t("step_number", number=place + 1), step.worded()
        field = self._field(step, "title", words, partial(editing.retitled, self._run.plan))
        st.text_input(label, words, max_chars=300, label_visibility="collapsed", **field)

    def _show_waits(self, place: int, step: PlanStep) -> None:
        numbers = {other.id: number for number, other in enumerate(self._steps, 1)}
        waits = ", ".join(str(n) for id_, n in numbers.items() if id_ in step.depends_on)
        label = t("after_steps", numbers=waits) if waits else t("set_order")
        with st.popover(label, type="tertiary", key=f"{self._key}-{step.id}-waits"):
            st.caption(t("waits_help"))
            for other in self._steps:
                if numbers[other.id] <= place or other.id in step.depends_on:
                    self._show_wait(step, other, numbers[other.id])

    def _show_wait(self, step: PlanStep, other: PlanStep, number: int) -> None:
        waits = other.id in step.depends_on

        def switch(steps: Steps, id_: str, is_on: bool) -> Steps:
            return editing.with_wait(steps, id_, other.id, is_on)

        label, is_needed = plain(f"{number}. {other.worded()}"), other.id in step.inputs
        field = self._field(step, f"after-{other.id}", waits, switch)
        st.checkbox(label, waits, disabled=is_needed, **field)

    def _field(self, step: PlanStep, name: str, value: T, edit: FieldEdit[T]) -> Field:
        """The key holds the stored value, so that a new value makes a new field.

        One that is set through the session's state never reaches a field that is not yet drawn.
        """
        key = f"{self._key}-{step.id}-{name}-{hash(repr(value))}"
        store = self.storing(lambda steps: edit(steps, step.id, st.session_state[key]))
        return {"key": key, "on_change": store}


def show_review(visit: Visit, run: Run, steps: Steps) -> None:
    editor, limits = Editor(visit, run, steps), visit.account.settings.limits.at(run.start.depth)
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{t('review_heading')}**")
        show_brief(run)
        st.caption(t("review_help"))
        if run.messages and (reply := _reply_to_a_message(run)):
            st.info(plain(reply))
        for place in range(len(steps)):
            editor.show_row(place)
        if any(step.worded() != step.title for step in steps):
            st.caption(t("review_blank"))
        with st.container(horizontal=True):
            for name in ("add_step", "add_section")[: 1 + bool(run.sections)]:
                add = editor.storing(partial(editor.add, is_section=name == "add_section"))
                key = f"{name}-{run.id}"
                st.button(t(name), key, on_click=add, type="tertiary", icon=":material/add:")
        for fault in editing.edit_faults(run.plan, steps, limits.max_plan_steps):
            st.warning(said(fault))
        with st.container(horizontal=True):
            start = callback(run.id, partial(_start, visit, run.id, limits.max_plan_steps))
            icon = ":material/play_arrow:"
            st.button(t("start"), f"start-{run.id}", on_click=start, type="primary", icon=icon)
            if list(steps) != run.plan:
                undo = editor.storing(lambda _: run.plan)
                st.button(t("undo_edits"), f"undo-{run.id}", on_click=undo)


def _reply_to_a_message(run: Run) -> str:
    """Return what came of the user's last message, unless they have edited the plan since."""
    for event in reversed(run.events):
        if isinstance(event, e.PlanKept):
            return t("plan_unchanged", reason=event.reason)
        if isinstance(event, e.PlanRevised):
            return "" if is_edit(event) else event.reason
    return ""


def _start(visit: Visit, run_id: str, limit: int) -> None:
    """A draft with faults stays in the editor, which shows them."""
    queued, run = visit.account.queued(run_id), visit.account.run(run_id)
    if not editing.edit_faults(run.plan, plan_draft(run, queued), limit):
        visit.account.send(run_id, Approve())

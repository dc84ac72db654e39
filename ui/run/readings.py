"""How each of the user's tables was read, and a form to correct that."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from agent.records.plan import Action
from agent.records.run import Run
from tools.formats.layout import Role
from tools.tables.columns import Notation
from tools.tables.readings import READING, TableReading
from ui.clicks import callback, once
from ui.strings import t
from ui.text import plain
from ui.visit import Visit
from ui.widgets import one_page, opened

COLUMNS_AT_A_TIME = 40


def show_readings(visit: Visit, run: Run, can_correct: bool) -> None:
    """Only the newest answer can be corrected, as later ones carry its reading on."""
    made = READING.read([one for result in run.results() for one in result.attachments])
    for reading in {reading.label: reading for reading in made}.values():
        key = f"reading-{run.id}-{reading.table}"
        if more := opened(plain(t("table_reading", name=reading.label)), key):
            with more:
                _show_form(visit, run, reading, key, can_correct)


def _show_form(visit: Visit, run: Run, reading: TableReading, key: str, can_correct: bool) -> None:
    columns = one_page(reading.columns, COLUMNS_AT_A_TIME, t("columns"), f"{key}-page")
    choose = partial(st.selectbox, disabled=not can_correct, width=300, filter_mode=None)
    roles = get_args(Role)
    with st.form(f"{key}-form", border=False):
        st.caption(t("rows_counted", count=reading.records))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for number, role, text in reading.rows:
                label = plain(t("sheet_row", number=number, text=text[:60]))
                choose(label, roles, roles.index(role), _role, f"{key}-row-{number}")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.number_input(t("other_row"), 1, value=None, key=f"{key}-other", width=300)
            choose(t("other_row_is"), roles, roles.index("total"), _role, f"{key}-other-role")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for name, heading, type_, unit in columns:
                names = {"": t(f"column_{type_.lower()}") + f" ({unit})" * bool(unit)}
                names |= {notation: t(f"read_{notation}") for notation in get_args(Notation)}
                label = plain(t("sheet_column", name=heading))
                choose(label, list(names), 0, names.__getitem__, f"{key}-column-{name}")
        correct = callback(run.id, partial(_correct, visit, run.id, reading, key))
        st.form_submit_button(t("correct_table"), on_click=correct, disabled=not can_correct)


def _role(role: str) -> str:
    return t(f"role_{role}")


def _correct(visit: Visit, run_id: str, reading: TableReading, key: str) -> None:
    state = st.session_state
    chosen = ((number, role, state[f"{key}-row-{number}"]) for number, role, _ in reading.rows)
    rows = {str(number): new for number, old, new in chosen if new != old}
    if number := state[f"{key}-other"]:
        rows[str(number)] = state[f"{key}-other-role"]
    columns = {n: how for n, *_ in reading.columns if (how := state.get(f"{key}-column-{n}"))}
    arguments: dict[str, Any] = {"table": reading.table, "rows": rows, "columns": columns}

    def send() -> object:
        visit.account.change_by_hand(run_id, Action(tool="correct_table", arguments=arguments))
        return visit.account.refresh(run_id)

    if rows or columns:
        once((key, repr(arguments)), send)
        state[key] = False

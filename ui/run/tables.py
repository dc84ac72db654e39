"""A run's tables: they fill in as it works, and then can be sorted and downloaded."""

from functools import partial

import streamlit as st

from agent.export.document import stem_from
from agent.export.html import table_html
from agent.export.tables import sorted_by, table_csv, table_workbook
from agent.records.run import Run
from agent.records.tables import Table, tables_of
from ui.strings import language, t
from ui.text import plain
from ui.widgets import download, menu, row


def show_tables(run: Run) -> bool:
    """Return whether there are any."""
    for number, table in enumerate(tables := tables_of(run)):
        with st.container(gap="xxsmall"):
            above = st.container()
            if run.result:
                table = _show_controls(run, table, f"table-{run.id}-{number}")
            above.html(table_html(run, table, language()))
    return bool(tables)


def _show_controls(run: Run, table: Table, key: str) -> Table:
    """Return the table in the order that is chosen."""
    with row(f"tools-{key}"):
        with menu(t("sort"), "sort", f"{key}-sorting"):
            names = [plain(name) for name in table.columns]
            column = st.radio(t("sort_by"), range(len(names)), None, names.__getitem__, f"{key}-by")
            descending = st.toggle(t("sort_descending"), key=f"{key}-descending")
        table = table if column is None else sorted_by(table, column, descending)
        stem = stem_from(table.title, "table")
        for label, suffix, make in (("CSV", "csv", table_csv), ("Excel", "xlsx", table_workbook)):
            contents = partial(make, run, table, language())
            download(label, contents, f"{stem}.{suffix}", f"{key}-{suffix}", "download")
        st.caption(t("cells_open"), width="content")
    return table

from dataclasses import replace
from datetime import date

import pytest

from tests.support.sheets import sorted_rows
from tools.contract import ToolContext
from tools.files.folder import FolderWorkspace
from tools.files.workspace import MAX_BYTES
from tools.tables.catalog import Catalog
from tools.tables.tool import table_tools


@pytest.fixture
def workspace(tmp_path):
    return FolderWorkspace(tmp_path)


@pytest.fixture
def catalog(workspace):
    return Catalog(workspace, MAX_BYTES)


@pytest.fixture
def ask(workspace, catalog):
    """`ask(sql, csv)` stores the text as t.csv, and gives the tool's outcome.

    `model` gives the role of each row in question from its text. With none, there is no model.
    """
    query, chart, _ = table_tools(catalog, seconds=1)

    async def run(sql, csv=None, model=None, replies=None, **drawing):
        async def sort(shape, prompt, /, **values):
            run.questions.append(values["rows"])
            return shape(**sorted_rows(values["rows"], model))

        if csv:
            workspace.write("t.csv", csv.encode())
        context = ToolContext(date(2027, 3, 1), replies=replies or {})
        context = replace(context, ask=sort) if model else context
        return await (chart if drawing else query).run({"sql": sql, **drawing}, context)

    run.questions = []
    return run

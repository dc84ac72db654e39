"""Streamlit's own downloads do not keep text from becoming a formula, so none is offered."""

import re

from tests.support.world import ROOT


def test_no_page_draws_one_of_streamlits_own_grids():
    sources = [*(ROOT / "ui").rglob("*.py"), *(ROOT / "pages").glob("*.py")]
    grid = re.compile(r"\.(?:dataframe|data_editor)\(")
    assert [path.name for path in sources if grid.search(path.read_text("utf-8"))] == []

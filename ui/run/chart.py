"""A chart, with its figures one click away."""

from collections.abc import Mapping

import streamlit as st

from agent.export.markup import to_html
from tools.contract import Attachment
from tools.tables.charts import CHART, chart_spec
from ui.strings import language, t


def show_chart(attachment: Attachment, sources: Mapping[int, str], key: str) -> None:
    (chart,) = CHART.read([attachment])
    with st.container(gap="xxsmall"):
        st.vega_lite_chart(chart_spec(chart), width="stretch", alt=chart.title)
        more = st.expander(t("chart_figures"), key=key, type="compact", on_change="rerun")
        if more.open and attachment.markdown:
            more.html(
                f'<div class="plainplan">{to_html(attachment.markdown.say(language()))}</div>'
            )

"""The smaller forms: search, limits, MCP servers, the "About me" note and one's data."""

from collections.abc import Callable, Iterable, Mapping

import streamlit as st

from agent.runtime.checkups import Checkups
from agent.settings.limits import Limits
from agent.settings.typed import SEARCH_NEEDS
from agent.storage.preferences import ABOUT_ME_LENGTH
from language.phrase import Checkup
from tools.search.settings import SERVICE_NAMES
from ui.faults import plain_errors
from ui.settings.model import secret_input
from ui.strings import t
from ui.text import show_verdict
from ui.visit import Visit

MCP_EXAMPLE = '{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "a-server"]}}}'


def show_search(visit: Visit) -> None:
    labels = {name: t(f"service_{name}") for name in SERVICE_NAMES}
    present = visit.account.settings.search.order
    order = st.multiselect(
        t("services"), SERVICE_NAMES, present, labels.__getitem__, key="services", placeholder=""
    )
    changes = {"PLAINPLAN_SEARCH": ",".join(order)}
    for name, setting in SEARCH_NEEDS.items():
        kept = visit.chosen.get(setting, "")
        if name not in order:
            changes[setting] = ""
        elif setting.endswith("_URL"):
            changes[setting] = st.text_input(t("searxng_address"), kept, key=setting)
        else:
            changes[setting] = secret_input(t("service_key", service=labels[name]), kept, setting)
    st.caption(t("services_help"))
    _save_and_test(visit, changes, "search", Checkups.search)


def show_limits(visit: Visit) -> None:
    present, changes = visit.account.settings.limits, {}
    if not visit.host.for_owner:
        st.caption(t("limits_lower_only"))
    for field, setting in Limits.setting_names().items():
        value = getattr(present, field)
        changes[setting] = st.text_input(
            t(f"limit_{field}"),
            visit.chosen.get(setting, ""),
            placeholder=t("no_limit") if value is None else f"{value:g}",
            key=setting,
        )
    _save_and_test(visit, changes, "limits")


def show_mcp(visit: Visit) -> None:
    setting = "PLAINPLAN_MCP_SERVERS"
    st.caption(t("mcp_help"))
    typed = st.text_area(t("mcp_json"), visit.chosen.get(setting, ""), 160, placeholder=MCP_EXAMPLE)
    _save_and_test(visit, {setting: typed}, "mcp", Checkups.mcp)


def show_about_me(visit: Visit) -> None:
    present = visit.account.preferences.about_me
    with st.form("about-me", border=False):
        typed = st.text_area(
            t("about_me_help"),
            present,
            max_chars=ABOUT_ME_LENGTH,
            placeholder=t("about_me_example"),
        )
        if st.form_submit_button(t("save"), type="primary", key="save-about-me"):
            visit.account.prefer(about_me=typed.strip()[:ABOUT_ME_LENGTH])
            st.success(t("saved"))


def show_data(visit: Visit) -> None:
    if not visit.host.for_owner:
        st.caption(t("kept_for", days=f"{visit.account.settings.hosting.keep_days:g}"))
    with st.popover(t("delete_all"), icon=":material/delete:"):
        st.write(t("delete_all_warning"))
        if st.button(t("delete_for_good"), type="primary", key="delete-all"):
            visit.account.delete_everything()
            if not visit.host.for_owner:
                visit.choose(dict.fromkeys(visit.chosen, ""))
            st.switch_page("app.py")


def _save_and_test(
    visit: Visit,
    changes: Mapping[str, str],
    name: str,
    check: Callable[[Checkups], Iterable[Checkup]] | None = None,
) -> None:
    if visit.host.for_owner and (outside := [n for n in changes if n in visit.host.values]):
        st.info(t("set_outside", names=", ".join(outside)))
    with st.container(horizontal=True):
        save = st.button(t("save"), key=f"save-{name}", type="primary")
        test = check and st.button(t("test"), key=f"test-{name}")
    with plain_errors():
        if save:
            visit.choose(changes)
            st.success(t("saved"))
        if check and test:
            with st.spinner(t("testing")):
                verdicts = list(check(visit.trying(changes).checkups))
            for verdict in verdicts:
                show_verdict(*verdict)

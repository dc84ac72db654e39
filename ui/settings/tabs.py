"""The smaller forms: search, limits, MCP servers, the "About me" note and one's data."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent.runtime.checkups import Checkups
from agent.settings.limits import Limits
from agent.settings.typed import SEARCH_NEEDS
from agent.storage.preferences import ABOUT_ME_LENGTH
from ui.faults import plain_errors
from ui.settings.form import Check, Form
from ui.strings import language, t
from ui.visit import Visit
from ui.widgets import Choice

MCP_EXAMPLE = '{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "a-server"]}}}'


def lasting_tabs(names: Sequence[str]) -> Sequence[DeltaGenerator]:
    """Streamlit knows a tab by its label, so the open one is remembered across languages."""
    labels, key = [t(name) for name in names], f"tabs-{language()}"

    def remember() -> None:
        st.session_state["open-tab"] = labels.index(st.session_state[key])

    opened = labels[st.session_state.get("open-tab", 0)]
    return st.tabs(labels, default=opened, key=key, on_change=remember)


def show_search(visit: Visit) -> None:
    """The list stands outside the form, since it decides which fields there are."""
    form, offered = Form(visit, "search"), visit.choices.services()
    labels = {name: t(f"service_{name}") for name in offered}
    fixed = form.is_fixed("PLAINPLAN_SEARCH")
    in_use = visit.account.settings.search.order
    chosen = Choice(form.key("services"), [name for name in in_use if name in offered])
    order = st.multiselect(
        t("services"),
        offered,
        chosen.value,
        labels.__getitem__,
        key=chosen.key,
        on_change=chosen.keep,
        placeholder="",
        disabled=fixed,
    )
    form.changes |= {} if fixed else {"PLAINPLAN_SEARCH": ",".join(order)}
    with form.frame():
        for name in (name for name in order if name in SEARCH_NEEDS):
            if name == "searxng":
                form.text(t("searxng_address"), SEARCH_NEEDS[name])
            else:
                form.secret(t("service_key", service=labels[name]), SEARCH_NEEDS[name])
        st.caption(t("services_help"))
        _save_or_test(form, Checkups.search)
    idle = [
        need for name, need in SEARCH_NEEDS.items() if name not in in_use and need in visit.chosen
    ]
    if idle and st.button(t("forget_idle_keys"), type="tertiary"):
        with plain_errors():
            form.save(dict.fromkeys(idle, ""))


def show_limits(visit: Visit) -> None:
    form, present = Form(visit, "limits"), visit.account.settings.limits
    if not visit.host.for_owner:
        st.caption(t("limits_lower_only"))
    with form.frame():
        for field, setting in Limits.setting_names().items():
            value = getattr(present, field)
            unset = t("suits_the_model" if field == "model_seconds" else "no_limit")
            form.text(t(f"limit_{field}"), setting, unset if value is None else f"{value:g}")
        _save_or_test(form)


def show_mcp(visit: Visit) -> None:
    form, setting = Form(visit, "mcp"), "PLAINPLAN_MCP_SERVERS"
    st.caption(t("mcp_help"))
    with form.frame():
        if not form.is_fixed(setting):
            stored, key = visit.chosen.get(setting, ""), form.key(setting)
            typed = st.text_area(t("mcp_json"), stored, 160, key=key, placeholder=MCP_EXAMPLE)
            form.changes[setting] = typed
        _save_or_test(form, Checkups.mcp)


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
            st.switch_page("app.py")


def _save_or_test(form: Form, check: Check | None = None) -> None:
    pressed = form.buttons("save", *["test"] * bool(check))
    with plain_errors():
        if pressed == "save":
            form.save(form.changes)
        elif pressed and check:
            form.test(form.changes, check)

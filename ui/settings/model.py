"""Choosing a provider, a key and a model."""

import streamlit as st

from agent.models.providers import PROVIDERS
from agent.settings.layers import ADDRESS, CONNECTION, names_address
from ui.faults import plain_errors
from ui.strings import t
from ui.text import show_verdict
from ui.visit import Visit

NO_CONNECTION = dict.fromkeys(CONNECTION, "")


def is_set_outside(visit: Visit) -> bool:
    """The owner's environment names a model, so a choice made on the page would not count."""
    return visit.host.for_owner and names_address(visit.host.values)


def show_model_form(visit: Visit, first_time: bool = False) -> None:
    if is_set_outside(visit):
        st.info(t("set_outside", names=", ".join(n for n in ADDRESS if n in visit.host.values)))
        if st.button(t("test"), key="test-model"):
            _test(visit, {})
        return
    changes = _fields(visit, first_time)
    with st.container(horizontal=True):
        save = st.button(
            t("test_and_start" if first_time else "save"), "save-model", type="primary"
        )
        test = not first_time and st.button(t("test"), key="test-model")
        forget = names_address(visit.chosen) and st.button(t("forget"), key="forget-model")
    st.caption(t("key_is_saved" if visit.host.for_owner else "key_in_memory"))
    with plain_errors():
        if test:
            _test(visit, changes)
        if forget or (save and (not first_time or _test(visit, changes))):
            visit.choose(NO_CONNECTION if forget else changes)
            st.toast(t("saved"))
            st.rerun()


def _fields(visit: Visit, first_time: bool) -> dict[str, str]:
    names = [name for name, preset in PROVIDERS.items() if visit.host.for_owner or not preset.local]
    labels = {name: PROVIDERS[name].label for name in names} | {"custom": t("custom_provider")}
    present = visit.chosen.get("PLAINPLAN_PROVIDER", "")
    place = names.index(present) if present in names else 0
    provider = st.selectbox(t("provider"), names, place, labels.__getitem__, key="provider")
    preset, mine = PROVIDERS[provider], visit.chosen if provider == present else {}
    address = ""
    if not preset.needs_key:
        usual = mine.get("OPENAI_BASE_URL", preset.base_url)
        example = "https://example.com/v1"
        address = st.text_input(t("address"), usual, placeholder=example, key=f"address-{provider}")
    # A kept key is never sent back to the browser, and never on to another address.
    kept = mine.get("OPENAI_API_KEY", "") if address == mine.get("OPENAI_BASE_URL", "") else ""
    key = secret_input(t("api_key"), kept, f"key-{provider}")
    if preset.key_page:
        st.caption(t("get_key", provider=preset.label, page=preset.key_page))
    changes = NO_CONNECTION | {
        "PLAINPLAN_PROVIDER": provider,
        "OPENAI_BASE_URL": address,
        "OPENAI_API_KEY": key,
    }
    if first_time:
        return changes
    models = _model_names(visit, changes, provider)
    changes["OPENAI_MODEL"] = _model_box("model", models, mine.get("OPENAI_MODEL"), provider)
    with st.expander(t("advanced_models"), type="compact"):
        for role in ("planner", "replanner", "checker"):
            setting = f"PLAINPLAN_{role.upper()}_MODEL"
            changes[setting] = _model_box(f"{role}_model", models, mine.get(setting), provider)
    return changes


def secret_input(label: str, kept: str, key: str) -> str:
    hint = t("key_kept") if kept else None
    return (
        st.text_input(label, type="password", placeholder=hint, key=key, autocomplete="off") or kept
    )


def _model_names(visit: Visit, changes: dict[str, str], provider: str) -> list[str]:
    key = f"models-{provider}"
    if st.button(t("list_models"), type="tertiary", icon=":material/refresh:"):
        with plain_errors(), st.spinner(t("testing")):
            st.session_state[key] = visit.trying(changes).checkups.model_names()
    return list(st.session_state.get(key, []))


def _model_box(name: str, models: list[str], present: str | None, provider: str) -> str:
    usual = PROVIDERS[provider].default_model if name == "model" else t("same_model")
    chosen = st.selectbox(
        t(name),
        list(dict.fromkeys([*filter(None, [present]), *models])),
        index=0 if present else None,
        placeholder=usual or t("first_model"),
        accept_new_options=True,
        key=f"{name}-{provider}",
    )
    return chosen or ""


def _test(visit: Visit, changes: dict[str, str]) -> bool:
    with st.spinner(t("testing")):
        verdicts = visit.trying(changes).checkups.models()
    for verdict in verdicts:
        show_verdict(*verdict)
    return all(verdict.ok for verdict in verdicts)

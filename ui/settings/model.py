"""Choosing a provider, a key and a model."""

import streamlit as st

from agent.models.endpoint import Endpoint
from agent.models.providers import PROVIDERS
from agent.runtime.checkups import Checkups
from agent.settings.layers import ADDRESS, CONNECTION, MODEL_NAMES, Values, names_address
from language.phrase import PlainError
from ui.faults import plain_errors
from ui.settings.form import Form, secret_input
from ui.strings import language, t
from ui.text import plain
from ui.visit import Visit
from ui.widgets import Choice

NO_CONNECTION = dict.fromkeys(CONNECTION, "")
KEY, MODEL = "OPENAI_API_KEY", "OPENAI_MODEL"
ROLES = ("planner", "replanner", "checker")


def is_set_outside(visit: Visit) -> bool:
    """The owner's environment names a model, so a choice made on the page would not count."""
    return visit.host.for_owner and names_address(visit.host.values)


def show_model_form(visit: Visit, first_time: bool = False) -> None:
    form = Form(visit, "model")
    if is_set_outside(visit):
        st.info(t("set_outside", names=", ".join(n for n in ADDRESS if n in visit.host.values)))
        if st.button(t("test"), key="test-model"):
            form.test({}, Checkups.models)
        return
    provider = _provider(visit, form)
    stored = visit.chosen if provider == visit.chosen.get("PLAINPLAN_PROVIDER") else {}
    with form.frame():
        typed = _fields(form, provider, stored, first_time)
        names = ["test_and_start"] if first_time else ["save", "test"]
        pressed = form.buttons(*names, "list_models")
        if pressed:
            with plain_errors():
                _act(visit, form, pressed, provider, typed, stored)
    _offer_listed(form, provider)
    if names_address(visit.chosen) and st.button(t("forget"), "forget-model", type="tertiary"):
        with plain_errors():
            form.save(NO_CONNECTION)
    st.caption(t("key_is_saved" if visit.host.for_owner else "key_in_memory"))


def _provider(visit: Visit, form: Form) -> str:
    """It stands outside the form, since it decides which fields there are."""
    names = [name for name, preset in PROVIDERS.items() if visit.host.for_owner or not preset.local]
    labels = {name: PROVIDERS[name].label for name in names} | {"custom": t("custom_provider")}
    present = visit.chosen.get("PLAINPLAN_PROVIDER", "")
    chosen = Choice(form.key("provider"), present if present in names else names[0])
    place = names.index(chosen.value)
    return st.selectbox(
        t("provider"), names, place, labels.__getitem__, chosen.key, on_change=chosen.keep
    )


def _fields(form: Form, provider: str, stored: Values, first_time: bool) -> Values:
    preset, typed = PROVIDERS[provider], NO_CONNECTION | {"PLAINPLAN_PROVIDER": provider}

    def field(label: str, setting: str, placeholder: str, usual: str = "") -> None:
        picked = st.session_state.get(form.key(f"{provider}-listed")) if setting == MODEL else None
        value = picked or stored.get(setting, usual)
        key = form.key(f"{provider}-{setting}-{picked}")
        typed[setting] = st.text_input(label, value, key=key, placeholder=placeholder).strip()

    if not preset.needs_key:
        field(t("address"), "OPENAI_BASE_URL", "https://example.com/v1", preset.base_url)
    typed[KEY] = secret_input(t("api_key"), KEY in stored, form.key(f"{provider}-key")).strip()
    if preset.key_page:
        st.markdown(t("get_key", provider=preset.label, page=preset.key_page))
    field(t("model"), MODEL, preset.default_model or t("first_model"))
    if preset.needs_key:
        field(t("address"), "OPENAI_BASE_URL", "https://example.com/v1")
        st.caption(t("own_address", provider=preset.label))
        if typed["OPENAI_BASE_URL"]:
            typed["PLAINPLAN_PROVIDER"] = "custom"
    if not first_time:
        with st.expander(t("advanced_models"), type="compact"):
            for role in ROLES:
                field(t(f"{role}_model"), f"PLAINPLAN_{role.upper()}_MODEL", t("same_model"))
    return typed


def _act(
    visit: Visit, form: Form, pressed: str, provider: str, typed: Values, stored: Values
) -> None:
    changes, remarks = _with_what_carries_over(visit, typed, stored)
    if pressed == "list_models":
        with st.spinner(t("testing")):
            names = visit.trying(changes).checkups.model_names()
        st.session_state[f"models-{provider}"] = names
    elif pressed == "test":
        form.test(changes, Checkups.models)
    elif pressed == "save" or form.test(changes, Checkups.models):
        form.save(changes, remarks)
    for remark in remarks:
        st.warning(plain(remark))


def _with_what_carries_over(
    visit: Visit, typed: Values, stored: Values
) -> tuple[Values, list[str]]:
    """A kept key never goes to another address, nor a model's name to one that lacks that model."""
    with_key = typed | {KEY: typed[KEY] or stored.get(KEY, "")}
    if not stored or _address(visit, with_key) == _address(visit, stored):
        return with_key, []
    remarks = [t("key_not_carried")] if KEY in stored and not typed[KEY] else []
    if not (kept := [n for n in MODEL_NAMES if typed[n] and typed[n] == stored.get(n)]):
        return typed, remarks
    try:
        listed = visit.trying(typed).checkups.model_names()
    except PlainError as error:
        why = error.phrase.say(language())
        return typed, [*remarks, t("model_not_confirmed", name=typed[kept[0]], why=why)]
    gone = {name: "" for name in kept if typed[name] not in listed}
    return typed | gone, remarks + [t("model_not_there", name=typed[name]) for name in gone]


def _address(visit: Visit, values: Values) -> str:
    model = visit.trying({name: values.get(name, "") for name in CONNECTION}).settings.model
    return model.base_url if isinstance(model, Endpoint) else ""


def _offer_listed(form: Form, provider: str) -> None:
    if names := st.session_state.get(f"models-{provider}"):
        key = form.key(f"{provider}-listed")
        st.selectbox(t("listed_models"), names, None, key=key, placeholder="")

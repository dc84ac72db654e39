"""A settings form: sent as a whole, saved or refused as a whole, and then shown as stored."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agent.runtime.checkups import Checkups
from language.phrase import Checkup
from ui.strings import t
from ui.text import plain, said
from ui.visit import Visit

Check = Callable[[Checkups], Iterable[Checkup]]


class Form:
    """Its fields belong inside `with form.frame():`, so that none needs Enter to count."""

    def __init__(self, visit: Visit, name: str) -> None:
        self.changes: dict[str, str] = {}
        self._visit, self._name = visit, name
        self._fixed: list[str] = []

    def key(self, part: str) -> str:
        """Each save makes the fields anew, from what was stored."""
        return f"{self._name}-{part}-{st.session_state.get(f'saves-{self._name}', 0)}"

    def frame(self) -> DeltaGenerator:
        return st.form(self._name, border=False)

    def is_fixed(self, setting: str) -> bool:
        if (fixed := self._visit.choices.is_fixed(setting)) and setting not in self._fixed:
            self._fixed.append(setting)
        return fixed

    def text(self, label: str, setting: str, placeholder: str | None = None) -> None:
        fixed = self.is_fixed(setting)
        stored = (self._visit.host.values if fixed else self._visit.chosen).get(setting, "")
        key = self.key(setting)
        typed = st.text_input(label, stored, key=key, placeholder=placeholder, disabled=fixed)
        self.changes |= {} if fixed else {setting: typed}

    def secret(self, label: str, setting: str) -> None:
        """A kept key is never sent back to the browser. An empty field leaves it as it is."""
        fixed = self.is_fixed(setting)
        is_kept = fixed or setting in self._visit.chosen
        typed = secret_input(label, is_kept, self.key(setting), disabled=fixed)
        self.changes |= {setting: typed} if typed.strip() and not fixed else {}

    def buttons(self, *names: str) -> str | None:
        """Return the name of the one that was pressed. Enter presses the first."""
        if self._fixed:
            st.info(t("set_outside", names=", ".join(self._fixed)))
        with st.container(horizontal=True):
            pressed = [
                name
                for name in names
                if st.form_submit_button(
                    t(name),
                    key=f"{name}-{self._name}",
                    type="primary" if name in ("save", "test_and_start") else "secondary",
                    disabled=name == "save" and bool(self._fixed) and not self.changes,
                )
            ]
        if (remarks := st.session_state.pop(f"saved-{self._name}", None)) is not None:
            st.success(t("saved"))
            for remark in remarks:
                st.warning(plain(remark))
        return next(iter(pressed), None)

    def save(self, changes: Mapping[str, str], remarks: Sequence[str] = ()) -> None:
        self._visit.choose(changes)
        st.session_state[f"saves-{self._name}"] = st.session_state.get(f"saves-{self._name}", 0) + 1
        st.session_state[f"saved-{self._name}"] = remarks
        st.rerun()

    def test(self, changes: Mapping[str, str], check: Check) -> bool:
        with st.spinner(t("testing")):
            verdicts = list(check(self._visit.trying(changes).checkups))
        for ok, phrase in verdicts:
            (st.success if ok else st.error)(said(phrase))
        return all(verdict.ok for verdict in verdicts)


def secret_input(label: str, is_kept: bool, key: str, disabled: bool = False) -> str:
    hint = t("key_kept") if is_kept and not disabled else None
    return st.text_input(
        label, type="password", placeholder=hint, key=key, autocomplete="off", disabled=disabled
    )

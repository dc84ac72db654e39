"""Reruns a fragment at intervals.

Streamlit's own `run_every` can lose its timer when the fragment keeps rerunning the whole page,
which froze live runs on a busy machine. This timer lasts as long as its element, and skips a beat
while the page is still catching up.
"""

import streamlit as st

from ui.host import is_outdated

_SCRIPT = """
export default function ({ data, parentElement, setTriggerValue }) {
  clearInterval(parentElement.pulse)
  const app = document.querySelector("[data-testid=stApp]")
  parentElement.pulse = setInterval(() => {
    if (app?.dataset.testScriptState !== "running") setTriggerValue("beat", Date.now())
  }, data.seconds * 1000)
  return () => clearInterval(parentElement.pulse)
}
"""


def pulse(seconds: float, key: str) -> bool:
    """Call it inside the fragment. Gives whether this run of it is a beat."""
    if is_outdated():  # a fragment skips the page's frame, and with it the password
        st.rerun()
    timer = st.components.v2.component("plainplan_pulse", js=_SCRIPT)
    result = timer(
        key=f"unseen-pulse-{key}", data={"seconds": seconds}, on_beat_change=lambda: None
    )
    return result.get("beat") is not None

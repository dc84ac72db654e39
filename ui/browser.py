"""What only the browser can tell or do: fitting a phone, and speaking to a screen reader."""

import streamlit as st

from ui.strings import language

_FRAME = """
export default function ({ data, setTriggerValue }) {
  document.documentElement.lang = data.language
  const narrow = matchMedia("(max-width: 640px)").matches
  if (narrow !== data.narrow) setTriggerValue("width", narrow ? "narrow" : "wide")

  // Where the menu covers the page, Streamlit would leave it open over the page that was chosen.
  const closeMenu = ({ target }) => {
    if (target.closest("[data-testid=stSidebar] a") && innerWidth < 768)
      document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click()
  }
  document.addEventListener("click", closeMenu, true)
  return () => document.removeEventListener("click", closeMenu, true)
}
"""

# A screen reader speaks changes only of a region that stays, and Streamlit replaces its elements.
_ANNOUNCER = """
export default function ({ data }) {
  let region = document.getElementById("plainplan-status")
  if (!region) {
    region = Object.assign(document.createElement("div"), { id: "plainplan-status" })
    region.setAttribute("aria-live", "polite")
    document.getElementById("stMain").append(region)
  }
  const speaking = setTimeout(() => {
    if (region.textContent !== data.words) region.textContent = data.words
  }, 200)
  return () => clearTimeout(speaking)
}
"""


def fit_browser() -> None:
    """Tell the browser the page's language, and learn whether its window is a phone's."""
    st.session_state.setdefault("narrow", "Mobi" in st.context.headers.get("User-Agent", ""))

    def remember() -> None:
        if width := st.session_state["unseen-frame"].get("width"):
            st.session_state.narrow = width == "narrow"

    frame = st.components.v2.component("plainplan_frame", js=_FRAME)
    data = {"language": language(), "narrow": is_narrow()}
    frame(key="unseen-frame", data=data, on_width_change=remember)


def is_narrow() -> bool:
    return bool(st.session_state.get("narrow"))


def announce(words: str) -> None:
    """Have a screen reader say this, unless it is what it said last. Call it once for a page."""
    announcer = st.components.v2.component("plainplan_announcer", js=_ANNOUNCER)
    announcer(key="unseen-announcer", data={"words": words})

export default function ({ data, setTriggerValue }) {
  document.documentElement.lang = data.language
  const narrow = matchMedia("(max-width: 640px)").matches
  if (narrow !== data.narrow) setTriggerValue("told", narrow ? "narrow" : "wide")

  // Where the menu covers the page, Streamlit would leave it open over the page that was chosen.
  const closeMenu = ({ target }) => {
    if (target.closest("[data-testid=stSidebar] a") && innerWidth < 768)
      document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click()
  }
  document.addEventListener("click", closeMenu, true)
  return () => document.removeEventListener("click", closeMenu, true)
}

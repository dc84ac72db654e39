// A screen reader speaks changes only of a region that stays, and Streamlit replaces its elements.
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

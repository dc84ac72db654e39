// Streamlit's own `run_every` can lose its timer when the fragment keeps rerunning the whole page,
// which froze live runs on a busy machine. This timer lasts as long as its element, and skips a
// beat while the page is still catching up.
export default function ({ data, parentElement, setTriggerValue }) {
  clearInterval(parentElement.pulse)
  const app = document.querySelector("[data-testid=stApp]")
  parentElement.pulse = setInterval(() => {
    if (app?.dataset.testScriptState !== "running") setTriggerValue("told", Date.now())
  }, data.seconds * 1000)
  return () => clearInterval(parentElement.pulse)
}

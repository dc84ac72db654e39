// The box is last in the tab order. Not on a touch screen, whose keyboard would hide the examples.
export default function ({ parentElement }) {
  parentElement.waiting ??= setInterval(() => {
    const box = document.querySelector("[data-testid=stChatInputTextArea]")
    if (!box) return
    clearInterval(parentElement.waiting)
    const idle = document.activeElement.matches("body, [data-testid=stPageLink-NavLink]")
    if (idle && !matchMedia("(pointer: coarse)").matches) box.focus()
  }, 100)
}

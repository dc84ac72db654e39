// To the start of a turn, and only once: an answer is read from its top.
export default function ({ data, parentElement }) {
  if (parentElement.turn === data.turn) return
  parentElement.turn = data.turn
  setTimeout(() => document.querySelector(`.st-key-turn-${data.turn}`)?.scrollIntoView(), 250)
}

/** Turns "Hello, World!" into "hello-world". */
export function slugify(text) {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.join("-");
}

/** Shortens text to at most `length` characters, ending in "…" if it was cut. */
export function truncate(text, length) {
  const characters = [...text];
  if (characters.length <= length) return text;
  return length < 1 ? "" : characters.slice(0, length - 1).join("") + "…";
}

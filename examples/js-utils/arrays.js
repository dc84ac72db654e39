/** Splits items into arrays of `size`. The last one may be shorter. */
export function chunk(items, size) {
  if (!Number.isInteger(size) || size < 1) {
    throw new RangeError("size must be a positive integer");
  }
  const chunks = [];
  for (let start = 0; start < items.length; start += size) {
    chunks.push(items.slice(start, start + size));
  }
  return chunks;
}

/** Drops repeated items and keeps the order of the rest. */
export function unique(items) {
  return [...new Set(items)];
}

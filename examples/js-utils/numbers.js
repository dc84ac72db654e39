/** Keeps a value between `low` and `high`, both included. */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** The mean of the values, or null when there are none. */
export function average(values) {
  if (values.length === 0) return null;
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

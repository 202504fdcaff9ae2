const recent = new Map<number, string>();

/** The events of a group share a few moments, and V8 is slow to spell one. */
export function isoTime(ms: number): string {
  let text = recent.get(ms);
  if (text !== undefined) return text;
  if (recent.size >= 64) recent.clear();
  recent.set(ms, (text = new Date(ms).toISOString()));
  return text;
}

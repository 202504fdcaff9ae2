const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Drops empty values, so that the server's defaults apply and are not stored. */
export function withoutEmpty(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map((one) => withoutEmpty(one) ?? {}) : undefined;
  if (typeof value === 'string') return value || undefined;
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  const entries = Object.entries(value)
    .map(([key, one]) => [key, withoutEmpty(one)] as const)
    .filter(([, one]) => one !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

interface Edit {
  /** The stored document when the form opened, and now. */
  opened: object;
  latest: object;
  /** What the form would have saved when it opened, and what it would save now. */
  before: object;
  after: object;
}

/** A PUT replaces the whole document, so the user's changes are applied to the latest stored version. */
export function withChanges(edit: Edit): object {
  const { opened, latest, before, after } = edit as Record<keyof Edit, Record<string, unknown>>;
  const changed = Object.keys({ ...before, ...after }).filter((key) => !same(before[key], after[key]));
  const conflict = changed.find((key) => !same(opened[key], latest[key]) && !same(after[key], latest[key]));
  if (conflict) {
    throw new Error(
      `Someone else has changed “${conflict}” meanwhile, so nothing was saved. Reload to see their change.`,
    );
  }
  return { ...latest, ...Object.fromEntries(changed.map((key) => [key, after[key]])) };
}

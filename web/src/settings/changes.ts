const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Without the fields that were left empty, so that the server's defaults apply and none of them gets stored. */
export function filledIn(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map((one) => filledIn(one) ?? {}) : undefined;
  if (typeof value === 'string') return value || undefined;
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  const entries = Object.entries(value)
    .map(([key, one]) => [key, filledIn(one)] as const)
    .filter(([, one]) => one !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

interface Edit {
  /** As it was stored when the form opened, and as it is stored now. */
  opened: object;
  latest: object;
  /** What the form would have saved when it opened, and what it would save now. */
  before: object;
  after: object;
}

/** A PUT replaces all, so only what the person changed is laid over what is stored now. */
export function withChanges(edit: Edit): object {
  const { opened, latest, before, after } = edit as Record<keyof Edit, Record<string, unknown>>;
  const changed = Object.keys({ ...before, ...after }).filter((key) => !same(before[key], after[key]));
  const contested = changed.find((key) => !same(opened[key], latest[key]) && !same(after[key], latest[key]));
  if (contested) {
    throw new Error(
      `Someone else has changed “${contested}” meanwhile, so nothing was saved. Reload to see their change.`,
    );
  }
  return { ...latest, ...Object.fromEntries(changed.map((key) => [key, after[key]])) };
}

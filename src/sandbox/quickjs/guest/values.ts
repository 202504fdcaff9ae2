export type Values = ReturnType<typeof createValues>;

/** Makes the functions that put a script's values into words and into JSON. */
export function createValues() {
  const { stringify } = JSON;
  const { isArray } = Array;
  const { isFinite } = Number;
  const toText = String;
  const tagOf = Function.prototype.call.bind(Reflect.get(Object.prototype, 'toString')) as (value: unknown) => string;

  /** Names a value in an error. */
  function describe(value: unknown): string {
    if (typeof value === 'string') return `the text ${stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value)}`;
    if (typeof value === 'number' || value === undefined || value === null) return toText(value);
    if (typeof value === 'boolean') return toText(value);
    if (value instanceof Date && !isFinite(value.getTime())) return 'an invalid Date';
    const kind = tagOf(value).slice('[object '.length, -1);
    return `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
  }

  const isPlain = (value: unknown): boolean =>
    typeof value === 'string' || typeof value === 'boolean' || value === null || isFinite(value);

  /** Like `JSON.stringify`, but it throws where that would lose a value. Dates and markup become text. */
  function faithfulJson(whole: unknown, name: string): string {
    return stringify(whole ?? null, function (this: Record<string, unknown>, key: string, value: unknown) {
      if (typeof value === 'string' || typeof value === 'boolean' || isFinite(value)) return value;
      // An invalid Date has turned itself into null by now.
      if (value === null ? this[key] === null : isArray(value) || tagOf(value) === '[object Object]') return value;
      if (value === undefined && !isArray(this)) return value;
      const place = key === '' ? '' : ` at ${stringify(key)}`;
      throw `${name} cannot store ${describe(this[key])}${place}; use text, finite numbers, lists and plain objects`;
    });
  }

  return { describe, isPlain, faithfulJson };
}

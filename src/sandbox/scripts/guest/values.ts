export type Values = ReturnType<typeof createValues>;

/** Makes the functions that look at a script's values. They hold on to the built-ins, which a script may replace. */
export function createValues() {
  const { stringify } = JSON;
  const { setPrototypeOf } = Object;
  const { isArray } = Array;
  const { isFinite } = Number;
  const toText = String;
  const tagOf = Function.prototype.call.bind(Reflect.get(Object.prototype, 'toString')) as (value: unknown) => string;

  /** Takes away the prototype, to which a script could add traps or values. */
  const bare = <T extends object>(object: T): T => setPrototypeOf(object, null);

  /** Names a value in an error. */
  function describe(value: unknown): string {
    if (typeof value === 'string') return `the text ${stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value)}`;
    if (typeof value === 'number' || value === undefined || isPlain(value)) return toText(value);
    if (value instanceof Date && !isFinite(value.getTime())) return 'an invalid Date';
    const kind = tagOf(value).slice('[object '.length, -1);
    return `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
  }

  const isPlain = (value: unknown): boolean =>
    typeof value === 'string' || typeof value === 'boolean' || value === null || isFinite(value);

  /** Like `JSON.stringify`, but it throws where that would lose a value. Dates and markup become text. */
  function faithfulJson(whole: unknown, name: string): string {
    if (isPlain(whole)) return stringify(whole);
    return stringify(whole, function (this: Record<string, unknown>, key: string, value: unknown) {
      if (typeof value === 'string' || typeof value === 'boolean' || isFinite(value)) return value;
      // An invalid Date has turned itself into null by now.
      if (value === null ? this[key] === null : isArray(value) || tagOf(value) === '[object Object]') return value;
      if (value === undefined && !isArray(this)) return value;
      const place = key === '' ? '' : ` at ${stringify(key)}`;
      throw `${name} cannot store ${describe(this[key])}${place}; use text, finite numbers, lists and plain objects`;
    });
  }

  return { bare, describe, isPlain, faithfulJson };
}

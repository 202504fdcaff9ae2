export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A key's own value, so that a field named `constructor` or `__proto__` is a field like any other. */
export const own = <T>(record: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(record, key) ? record[key] : undefined;

/** Deep equality, blind to the order of keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((one, i) => sameJson(one, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameJson(a[key], own(b, key)));
}

/** What an empty object or list counts for. It takes far more memory than its two characters of JSON. */
const CONTAINER_BYTES = 8;

/** Roughly the length of a value as JSON, without making that. It stops counting once it has passed `limit`. */
export function sizeOf(value: unknown, limit = Infinity): number {
  if (typeof value === 'string') return value.length + 3;
  if (typeof value !== 'object' || value === null) return value === undefined ? 0 : 5;
  let size = CONTAINER_BYTES;
  if (Array.isArray(value)) {
    for (const element of value) if ((size += sizeOf(element, limit - size)) > limit) break;
  } else {
    for (const key in value) if ((size += key.length + sizeOf((value as JsonObject)[key], limit - size)) > limit) break;
  }
  return size;
}

/** JSON Merge Patch, RFC 7396. */
export function mergePatch(target: Json | undefined, patch: JsonObject): JsonObject {
  const merged = new Map(isObject(target) ? Object.entries(target) : []);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, isObject(value) ? mergePatch(merged.get(key), value) : value);
  }
  return Object.fromEntries(merged);
}

/** PostgreSQL stores neither NUL nor half a surrogate pair. */
export const storableText = (text: string): string => text.toWellFormed().replaceAll('\0', '\uFFFD');

/** Says why a value cannot be stored faithfully, if it cannot. */
export function storageFault(value: unknown, maxDepth: number, depth = 0): string | undefined {
  if (typeof value === 'string') {
    return value.isWellFormed() && !value.includes('\0') ? undefined : 'holds a NUL or half a surrogate pair';
  }
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : 'holds a number too large to store';
  if (typeof value !== 'object' || value === null) return undefined;
  if (depth >= maxDepth) return `is nested more than ${maxDepth} deep`;
  for (const part of Array.isArray(value) ? value : [...Object.keys(value), ...Object.values(value)]) {
    const fault = storageFault(part, maxDepth, depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

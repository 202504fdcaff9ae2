// How an audit entry records what became of a value, and how that record is applied and shown.
import type { Change, Changes, Replacement, Splice } from './audit.ts';
import { isObject, own, sameJson, sizeOf } from './json.ts';

/** A value is recorded whole while its old and new forms together are no larger than this. */
const MAX_WHOLE_BYTES = 8 * 1024;

const isLarger = (value: unknown, bytes: number): boolean => sizeOf(value, bytes) > bytes;

/** How many elements two sequences share at their start, and how many of the others at their end. */
function sharedEnds(from: ArrayLike<unknown>, to: ArrayLike<unknown>): [number, number] {
  const shorter = Math.min(from.length, to.length);
  let [start, end] = [0, 0];
  while (start < shorter && sameJson(from[start], to[start])) start++;
  while (start + end < shorter && sameJson(from[from.length - 1 - end], to[to.length - 1 - end])) end++;
  return [start, end];
}

function listSplice<T>(from: T[], to: T[]): Splice<T[]> {
  const [at, end] = sharedEnds(from, to);
  return { at, removed: from.slice(at, from.length - end), added: to.slice(at, to.length - end) };
}

/** It never cuts between the halves of a surrogate pair, since half of one cannot be stored. */
function textSplice(from: string, to: string): Splice<string> {
  const cutsPair = (index: number) => (from.codePointAt(index - 1) ?? 0) > 0xffff;
  let [at, end] = sharedEnds(from, to);
  if (cutsPair(at)) at--;
  if (cutsPair(from.length - end)) end--;
  return { at, removed: from.slice(at, from.length - end), added: to.slice(at, to.length - end) };
}

type Members = Record<string, unknown>;
type Compare = (from: unknown, to: unknown) => Change | undefined;

/** The changes of the members of an object or a list, by key or index. Undefined if there are none. */
export function changesOfMembers(from: Members, to: Members, compare: Compare): Record<string, Change> | undefined {
  if (from === to) return undefined;
  const found: [string, Change][] = [];
  for (const key of Object.keys(to)) {
    const change = compare(own(from, key), to[key]);
    if (change) found.push([key, change]);
  }
  for (const key of Object.keys(from)) if (!Object.hasOwn(to, key)) found.push([key, { from: from[key] }]);
  return found.length ? Object.fromEntries(found) : undefined;
}

/** Paths are nested and not spelt out for each value, so that a long key is written once. */
function changeByPath(from: unknown, to: unknown): Change | undefined {
  if (from === to) return undefined;
  const areLists = Array.isArray(from) && Array.isArray(to);
  if (areLists && from.length !== to.length) return listSplice(from, to);
  if (areLists || (isObject(from) && isObject(to))) {
    const within = changesOfMembers(from as Members, to as Members, changeByPath);
    return within && { within };
  }
  const isLongText = typeof from === 'string' && typeof to === 'string' && isLarger({ from, to }, MAX_WHOLE_BYTES);
  return isLongText ? textSplice(from, to) : { from, to };
}

/** A small value is recorded whole, and so is a large one of which little has stayed the same. */
function wholeOr<C extends Change>(whole: Replacement, narrowed: () => C | undefined): Replacement | C | undefined {
  const { from, to } = whole;
  if (from === to) return undefined;
  if (from === undefined) return whole;
  if (!isLarger(whole, MAX_WHOLE_BYTES)) return sameJson(from, to) ? undefined : whole;
  const change = narrowed();
  const twice = 2 * sizeOf(change);
  return twice <= MAX_WHOLE_BYTES || isLarger(whole, twice) ? change : whole;
}

/** Gives the change from one value to another, or undefined if they are the same. */
export const changeOfValue: Compare = (from, to) => wholeOr({ from, to }, () => changeByPath(from, to));

/** Like `changeOfValue`, for a list whose elements are always recorded whole. */
export const changeOfList = <T>(from: T[], to: T[]): Replacement | Splice<T[]> | undefined =>
  wholeOr({ from, to }, () => (sameJson(from, to) ? undefined : listSplice(from, to)));

/** The value after a change, or undefined if it was removed. It shares with `value` all that did not change. */
export function applyChange(value: unknown, change: Change): unknown {
  if ('at' in change) {
    const old = value as string & unknown[];
    return old.slice(0, change.at).concat(change.added as string, old.slice(change.at + change.removed.length));
  }
  if (!('within' in change)) return change.to;
  const members = new Map(Object.entries(value as Members));
  for (const [key, inner] of Object.entries(change.within)) {
    const member = applyChange(members.get(key), inner);
    if (member === undefined) members.delete(key);
    else members.set(key, member);
  }
  return Array.isArray(value) ? [...members.values()] : Object.fromEntries(members);
}

/** Lists each value that a change touches, with the keys that lead to it. */
export function* changedPaths(change: Change, path: string[] = []): Generator<[string[], Replacement | Splice]> {
  if (!('within' in change)) yield [path, change];
  else for (const [key, inner] of Object.entries(change.within)) yield* changedPaths(inner, [...path, key]);
}

/** Keys are cut short, since the name of a place is repeated for every value in it. */
export const pathText = (path: string[]): string =>
  path.map((key) => (key.length > 100 ? `${key.slice(0, 100).toWellFormed()}…` : key)).join('.');

/** Describes the position of a splice for people, who count from 1. */
export const spliceText = ({ at, added }: Splice): string =>
  `at ${typeof added === 'string' ? 'character' : 'element'} ${at + 1}`;

const json = (value: unknown) => (value === undefined ? 'nothing' : JSON.stringify(value));

function changeText(change: Replacement | Splice): string {
  if (!('at' in change)) return `= ${json(change.to)}${change.from === undefined ? '' : `, was ${json(change.from)}`}`;
  const { removed, added } = change;
  const parts = [removed.length > 0 && `removed ${json(removed)}`, added.length > 0 && `added ${json(added)}`];
  return `${spliceText(change)}: ${parts.filter(Boolean).join(', ')}`;
}

/** A line of text for each place in the fields that changed. */
export const fieldChangeLines = (fields: Changes['fields'] = {}): string[] =>
  Array.from(changedPaths({ within: fields }), ([path, change]) => `field ${pathText(path)} ${changeText(change)}`);

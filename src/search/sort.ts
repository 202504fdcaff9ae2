import type { ItemSummary } from '../model/item.ts';
import { own } from '../model/json.ts';
import { Refusal } from '../model/problem.ts';
import { ID_PATTERN } from '../model/schema.ts';
import { findMatches } from '../store/candidates.ts';
import { listItems, loadPage, valuesAt } from '../store/items/items.ts';
import { itemCandidates, type ItemFilter } from '../store/items/listing.ts';
import { type ReaderKeys } from '../store/items/item-lists.ts';
import type { Db, Page, PageQuery } from '../store/sql.ts';
import { measureIn } from './measures.ts';
import { fold } from './words.ts';

/** Only the order of creation has an index. Any other order reads every match, so their number is limited. */
const MAX_SORTED = 250_000;
const READ_AT_ONCE = 2000;

/** The paths in an item's document at which each column is looked for, in order. */
const COLUMNS: Record<string, string[][]> = {
  ...Object.fromEntries(
    ['updatedAt', 'subject', 'state', 'folder', 'createdBy', 'version'].map((key) => [key, [[key]]]),
  ),
  stateSince: [['stateSince'], ['updatedAt']],
  from: [['origin', 'from'], ['createdBy']],
  date: [['origin', 'date'], ['createdAt']],
};

const IS_ID = new RegExp(`^${ID_PATTERN}$`);
const badCursor = () => new Refusal('bad_request', 'cursor must be the "next" of the page before, with the same sort.');

type SortKey = [value: number | string | null, id: string];

function pathsOf(name: string): string[][] {
  const field = name.replace(/^fields\./, '');
  return (
    own(COLUMNS, name) ?? [
      ['fields', ...field.split('.')],
      ['fields', field],
    ]
  );
}

/** Numbers come before text. Items without a value come last in either direction. */
const comparator =
  (sign: number) =>
  ([a, aId]: SortKey, [b, bId]: SortKey): number => {
    if (a === b) return sign * (aId < bId ? -1 : Number(aId > bId));
    if (a === null || b === null) return a === null ? 1 : -1;
    return sign * ((typeof a === typeof b ? a < b : typeof a === 'number') ? -1 : 1);
  };

const cursorOf = (sort: string, key: SortKey) => Buffer.from(JSON.stringify([sort, ...key])).toString('base64url');

function parseCursor(cursor: string, sort: string): SortKey {
  try {
    const [, value, id] = JSON.parse(Buffer.from(cursor, 'base64url').toString()) as [string, ...SortKey];
    if (cursorOf(sort, [value, id]) === cursor) return [value, id];
  } catch {
    // A cursor that is not JSON is refused below, like any other bad one.
  }
  throw badCursor();
}

/**
 * `sort` names a column or a field, with a "-" in front for descending order. The cursor holds the last value and not
 * an offset, so pages do not shift when items change.
 */
export async function listSorted(
  db: Db,
  keys: ReaderKeys,
  filter: ItemFilter & PageQuery,
  sort: string,
): Promise<Page<ItemSummary>> {
  const { limit, cursor } = filter;
  const [name, descending] = [sort.replace(/^-/, ''), sort.startsWith('-')];
  if (name === 'createdAt') {
    if (cursor !== undefined && !IS_ID.test(cursor)) throw badCursor();
    return listItems(db, keys, filter, descending);
  }
  const after = cursor === undefined ? undefined : parseCursor(cursor, sort);
  const ids = await findMatches(db, await itemCandidates(db, keys, filter, true), MAX_SORTED + 1);
  if (ids.length > MAX_SORTED) {
    const advice = 'Narrow the list by folder, state, period or search, or sort by createdAt.';
    throw new Refusal('bad_request', `At most ${MAX_SORTED} items can be sorted by ${name}. ${advice}`);
  }

  const compare = comparator(descending ? -1 : 1);
  let first: SortKey[] = [];
  while (ids.length) {
    const values = await valuesAt(db, ids.splice(-READ_AT_ONCE), pathsOf(name));
    const sortKeys = values.map(({ id, value }): SortKey => [value ? (measureIn(value) ?? fold(value)) : null, id]);
    first = first.concat(sortKeys.filter((key) => !after || compare(key, after) > 0));
    first = first.sort(compare).slice(0, limit + 1);
  }
  const pageIds = first.slice(0, limit).map(([, id]) => id);
  const rows = await loadPage(db, pageIds);
  const last = first.length > rows.length ? first[rows.length - 1] : undefined;
  return { rows, next: last ? cursorOf(sort, last) : null };
}

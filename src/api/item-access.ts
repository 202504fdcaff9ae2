import { Type, type Static, type TObject } from 'typebox';
import { keysOf, mayRead, readsEverything } from '../engine/rights.ts';
import { ADDRESS_PATTERN, normalAddress } from '../model/address.ts';
import { describeRemoval, type Item, type ItemSummary } from '../model/item.ts';
import { Refusal } from '../model/problem.ts';
import { Id, StringMatching } from '../model/schema.ts';
import { addressesOf } from '../model/user.ts';
import type { Clock } from '../runtime/clock.ts';
import { parseSearch } from '../search/query.ts';
import type { Registry } from '../sinks/registry.ts';
import { isBodyOf } from '../store/bodies.ts';
import { loadItem, loadSummary } from '../store/items/items.ts';
import type { ItemFilter } from '../store/items/listing.ts';
import { childrenOf, inboxOf, submittedBy, type ReaderKeys } from '../store/items/item-lists.ts';
import type { Db } from '../store/sql.ts';
import { idParam, notFound, period, periodQuery } from './params.ts';
import type { RouteCall } from './route.ts';

export interface ItemAccessParts {
  db: Db;
  clock: Clock;
  registry: Registry;
}

export const readerKeysOf = (parts: ItemAccessParts, { actor }: RouteCall): ReaderKeys =>
  readsEverything(actor) ? null : keysOf(actor, parts.registry.folders());

/** An item that the caller may not read is reported as not found, so that they do not learn that it exists. */
async function ifReadable<T extends ItemSummary>(
  parts: ItemAccessParts,
  { actor }: RouteCall,
  item: T | undefined,
): Promise<T> {
  const folder = item && (await parts.registry.folder(item.folder));
  if (!item || !folder || !mayRead(actor, item, folder)) throw notFound('item');
  return item;
}

function ifPresent<T extends ItemSummary>(item: T): T {
  if (item.movedTo) throw new Refusal('not_found', describeRemoval(item));
  if (item.deleted) throw notFound('item');
  return item;
}

/** The item that the path names, even if it was deleted or moved. */
export const readableItemOrDeleted = async (parts: ItemAccessParts, call: RouteCall<'id'>): Promise<ItemSummary> =>
  ifReadable(parts, call, await loadSummary(parts.db, idParam(call.params.id, 'item')));

export const readableItem = async (parts: ItemAccessParts, call: RouteCall<'id'>): Promise<ItemSummary> =>
  ifPresent(await readableItemOrDeleted(parts, call));

export const readableItemWithText = async (parts: ItemAccessParts, call: RouteCall<'id'>): Promise<Item> =>
  ifPresent(await ifReadable(parts, call, await loadItem(parts.db, idParam(call.params.id, 'item'))));

/** The file that the path names by its hash. It may be one that the item had earlier, which has no content type. */
export async function readableFile(parts: ItemAccessParts, call: RouteCall<'id' | 'hash' | 'filename'>) {
  const { hash, filename } = call.params;
  const item = await readableItem(parts, call);
  if (!(await isBodyOf(parts.db, item, hash))) throw notFound('attachment');
  return { item, hash, filename, contentType: item.attachments.find((file) => file.hash === hash)?.contentType };
}

const Flag = (description: string) => Type.Enum(['true', 'false'], { description });
const flagOf = (text?: string) => (text === undefined ? undefined : text === 'true');

const DAY_MS = 86_400_000;
export const Days = StringMatching('a number of days', '[0-9]{1,4}(?:\\.[0-9]{1,4})?');
export const daysBefore = (now: number, days: string): Date => new Date(now - Number(days) * DAY_MS);

/** The query parameters that choose items. */
export const itemFilters = {
  folder: Type.String(),
  state: Type.String(),
  open: Flag('Whether it has yet to reach a final state.'),
  overdueDays: { ...Days, description: 'It is open, and has been in its state for more than so many days.' },
  q: Type.String({
    description: 'Words, "a phrase", prefix*, field:value, field:10..20, -not, this OR that.',
    maxLength: 1000,
  }),
  waiting: Type.Enum(['me'], { description: 'Its open request waits for your answer, as yourself or as a delegate.' }),
  createdBy: StringMatching('"me" or a mail address', `me|${ADDRESS_PATTERN}`),
  parent: { ...Id, description: 'It is a child of this item.' },
  unreadable: Flag('Whether it has a file that is damaged, encrypted or too large to be searched whole.'),
  ...period,
};

export async function itemFilterOf(
  parts: ItemAccessParts,
  { actor }: RouteCall,
  query: Partial<Static<TObject<typeof itemFilters>>>,
): Promise<ItemFilter> {
  const { folder, state, open, q = '', waiting, createdBy, unreadable, overdueDays } = query;
  const lists: string[][] = [];
  if (waiting) lists.push(await inboxOf(parts.db, actor, parts.clock()));
  if (createdBy) lists.push((createdBy === 'me' ? addressesOf(actor) : [normalAddress(createdBy)]).map(submittedBy));
  if (query.parent) lists.push([childrenOf(query.parent.toLowerCase())]);
  const flags = { open: flagOf(open), unreadable: flagOf(unreadable) };
  const overdue = overdueDays && { open: true, inStateBefore: daysBefore(parts.clock(), overdueDays) };
  if (overdue && open === 'false') throw new Refusal('bad_request', 'Only open items can be overdue.');
  return { folder, state, lists, search: parseSearch(q), ...flags, ...overdue, ...periodQuery(query) };
}

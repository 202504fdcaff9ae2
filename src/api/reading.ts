import { keysOf, mayRead, readsEverything } from '../engine/rights.ts';
import { whereGone, type Item, type ItemSummary } from '../model/item.ts';
import { Refusal } from '../model/problem.ts';
import { loadItem, loadSummary } from '../store/items/items.ts';
import { type Keys } from '../store/lists.ts';
import { idParam, notFound } from './params.ts';
import type { Call } from './route.ts';

export const keysOfCaller = ({ actor, parts }: Call): Keys =>
  readsEverything(actor) ? null : keysOf(actor, parts.registry.folders());

/** An item that the caller may not read is not found. */
async function ifReadable<T extends ItemSummary>({ actor, parts }: Call, item: T | undefined): Promise<T> {
  const folder = item && (await parts.registry.folder(item.folder));
  if (!item || !folder || !mayRead(actor, item, folder)) throw notFound('item');
  return item;
}

function ifPresent<T extends ItemSummary>(item: T): T {
  if (item.movedTo) throw new Refusal('not_found', whereGone(item));
  if (item.deleted) throw notFound('item');
  return item;
}

/** The item in the path, even if deleted. */
export const readableRecord = async (call: Call<'id'>): Promise<ItemSummary> =>
  ifReadable(call, await loadSummary(call.parts.db, idParam(call.params.id, 'item')));

export const readableItem = async (call: Call<'id'>): Promise<ItemSummary> => ifPresent(await readableRecord(call));

export const readableItemWithText = async (call: Call<'id'>): Promise<Item> =>
  ifPresent(await ifReadable(call, await loadItem(call.parts.db, idParam(call.params.id, 'item'))));

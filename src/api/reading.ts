import { keysOf, mayRead, readsEverything } from '../engine/rights.ts';
import { whereGone, type Item } from '../model/item.ts';
import { Refusal } from '../model/problem.ts';
import { loadItem, type Keys } from '../store/items.ts';
import { idParam, notFound } from './params.ts';
import type { Call } from './route.ts';

export const keysOfCaller = ({ actor, parts }: Call): Keys =>
  readsEverything(actor) ? null : keysOf(actor, parts.registry.folders());

/** The item in the path, even if deleted. One that the caller may not read is not found. */
export async function readableRecord({ actor, parts, params }: Call<'id'>): Promise<Item> {
  const item = await loadItem(parts.db, idParam(params.id, 'item'));
  const folder = item && (await parts.registry.folder(item.folder));
  if (!item || !folder || !mayRead(actor, item, folder)) throw notFound('item');
  return item;
}

export async function readableItem(call: Call<'id'>): Promise<Item> {
  const item = await readableRecord(call);
  if (item.movedTo) throw new Refusal('not_found', whereGone(item));
  if (item.deleted) throw notFound('item');
  return item;
}

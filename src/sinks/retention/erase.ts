import { randomUUID } from 'node:crypto';
import { endOf, linkTo } from '../../audit/chain.ts';
import { contentHash, NO_CONTENT } from '../../audit/content.ts';
import { progressHash } from '../../audit/progress.ts';
import type { Sealer } from '../../audit/sealer.ts';
import { erasureStatement } from '../../audit/statements.ts';
import { ERASE, type Entry } from '../../model/audit.ts';
import type { Item } from '../../model/item.ts';
import { Refusal } from '../../model/problem.ts';
import type { Actor } from '../../model/user.ts';
import type { Clock } from '../../runtime/clock.ts';
import { readChain } from '../../store/audit.ts';
import { isConflict } from '../../store/database/errors.ts';
import { erasedAt, eraseContent } from '../../store/erasure.ts';
import { loadItems, type StoredItem } from '../../store/items.ts';
import { findHold, freezeAdministration } from '../../store/retention.ts';
import type { Db } from '../../store/sql.ts';
import { Writes } from '../../store/writes.ts';

const MOST_RACES = 50;

export interface ErasureParts {
  db: Db;
  clock: Clock;
  sealer: Sealer;
}

export interface Erasure {
  itemId: string;
  /** Null where the server erases of its own accord. */
  actor: Actor | null;
  reason: string;
  /** Asked at the last moment, of the item as it then is. */
  isStillDue?(trx: Db, item: Item): Promise<boolean>;
}

/** What stays is named, so that whatever items gain in future is not kept by oversight. The trail keeps its readers. */
function emptied(item: Item, at: string): Item {
  const { id, folder, workflow, state, enteredAt, createdBy, agent, createdAt, automatic, readers, authors, asked } =
    item;
  return {
    ...{ id, folder, workflow, state, enteredAt, createdBy, agent, createdAt, automatic, readers, authors, asked },
    movedTo: item.movedTo,
    routedFrom: item.routedFrom && { ...item.routedFrom, hands: [] },
    ...NO_CONTENT,
    text: '',
    version: item.version + 1,
    updatedAt: at,
    open: false,
    deleted: true,
    origin: null,
    editors: {},
    request: null,
    timers: [],
  };
}

/** The entry goes in first, as in any commit: of this and an event that races it, one loses on the position. */
async function record(trx: Db, { clock, sealer }: ErasureParts, stored: StoredItem, { actor, reason }: Erasure) {
  const at = new Date(clock()).toISOString();
  const item = emptied(stored.item, at);
  const { id, folder, state, version } = item;
  const facts = { at, itemId: id, folder, event: ERASE, actor: actor?.email ?? null, row: null, from: state, to: null };
  const signature = sealer.sign(erasureStatement({ ...facts, chain: id }, stored.chain.hash));
  const hashes = { contentHash: contentHash(item), progress: { after: progressHash(item) } };
  const details = { reason, credential: actor?.credential, version, ...hashes, signature };
  const entry: Entry = { ...facts, result: 'applied', details };
  const link = linkTo(id, stored.chain, entry, randomUUID(), sealer);
  const writes = new Writes();
  writes.add('links', link);
  await writes.commit(trx);
  const [last] = await readChain(trx, id, stored.chain.length, stored.chain.length);
  await eraseContent(trx, item, endOf(link), last?.at ?? at);
}

const isErased = async (trx: Db, { item, chain }: StoredItem) => (await erasedAt(trx, item.id)) === chain.length;

/**
 * What an item was in the folders that it moved from, where nobody sees it any more, as far as that is not erased.
 * One that has itself moved on leaves them to the item that it became.
 */
async function predecessorsOf(trx: Db, item: Item): Promise<StoredItem[]> {
  const found: StoredItem[] = [];
  for (let from = item.movedTo ? undefined : item.routedFrom; from?.how === 'move';) {
    const [earlier] = await loadItems(trx, [from.itemId]);
    if (earlier && !(await isErased(trx, earlier))) found.push(earlier);
    from = earlier?.item.routedFrom;
  }
  return found;
}

async function tryErasure(trx: Db, parts: ErasureParts, erasure: Erasure): Promise<void> {
  const { itemId } = erasure;
  await freezeAdministration(trx);
  const [stored] = await loadItems(trx, [itemId]);
  if (!stored) throw new Refusal('not_found', 'There is no such item.');
  if (await findHold(trx, itemId)) throw new Refusal('conflict', 'The item is under a legal hold. Lift that first.');
  if (await isErased(trx, stored)) return;
  if (erasure.isStillDue && !(await erasure.isStillDue(trx, stored.item))) return;
  const predecessors = await predecessorsOf(trx, stored.item);
  for (const { item } of predecessors) {
    if (!(await findHold(trx, item.id))) continue;
    // The server tries again at its next walk.
    if (!erasure.actor) return;
    throw new Refusal('conflict', `The item moved from ${item.id}, which is under a legal hold. Lift that first.`);
  }
  for (const one of [stored, ...predecessors]) await record(trx, parts, one, erasure);
}

/** Removes all that an item says or ever said, for good and in one transaction. No table is asked. */
export async function eraseItem(parts: ErasureParts, erasure: Erasure): Promise<void> {
  for (let races = 0; races < MOST_RACES; races++) {
    try {
      return await parts.db.transaction((trx) => tryErasure(trx, parts, erasure));
    } catch (error) {
      if (!isConflict(error)) throw error;
    }
  }
  throw new Refusal('overloaded', 'The item is too busy. Try again.');
}

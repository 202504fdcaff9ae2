import { randomUUID } from 'node:crypto';
import { administer, type AdminParts } from '../administration/administer.ts';
import { endOf, linkTo } from '../audit/chain.ts';
import { contentHash, NO_CONTENT, progressHash } from '../audit/item-hashes.ts';
import { erasureStatement, type Sealer } from '../audit/sealer.ts';
import { familyEventsOf } from '../engine/events/family.ts';
import { ERASE, type ChainEnd, type Entry } from '../model/audit.ts';
import type { Item } from '../model/item.ts';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import type { Clock } from '../runtime/clock.ts';
import { addIncident, queueFamilyEvents } from '../sinks/recorder.ts';
import { hasAnswer, readChain } from '../store/audit/entries.ts';
import { Writes } from '../store/commit.ts';
import { isConflict } from '../store/database/errors.ts';
import {
  bouncesOfErasedMail,
  eraseContent,
  erasedAt,
  eraseDetails,
  forgetBounce,
  forgetMail,
  lockKeptMail,
} from '../store/erasure.ts';
import { findIncident } from '../store/incidents.ts';
import { loadItems, type StoredItem } from '../store/items/items.ts';
import { findHold, lockRetentionRules } from '../store/retention.ts';
import type { Db } from '../store/sql.ts';

const MAX_TRIES = 50;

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
  /** This is asked inside the transaction, about the item as it then is. */
  isStillDue?(trx: Db, item: Item): Promise<boolean>;
}

/**
 * It names the keys to keep, so that any key which items gain is erased. The readers stay, because they may still read
 * the trail.
 */
function emptied(item: Item, at: string): Item {
  const { id, folder, workflow, state, enteredAt, createdBy, agent, createdAt, automatic, readers, authors, asked } =
    item;
  return {
    ...{ id, folder, workflow, state, enteredAt, createdBy, agent, createdAt, automatic, readers, authors, asked },
    movedTo: item.movedTo,
    children: item.children,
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

type Justification = Pick<Erasure, 'actor' | 'reason'>;

type ErasureTarget = Parameters<typeof eraseContent>[1];
type ErasureEntry = Pick<Entry, 'at' | 'itemId' | 'folder' | 'from' | 'details'>;

/** Commits the signed entry that allows the earlier entries of a chain to lose their details. */
async function addErasureEntry(
  trx: Db,
  sealer: Sealer,
  chain: string,
  end: ChainEnd,
  entry: ErasureEntry,
  why: Justification,
) {
  const columns = { ...entry, event: ERASE, actor: why.actor?.email ?? null, row: null, to: null };
  const signature = sealer.sign(erasureStatement({ ...columns, chain }, end.hash));
  const details = { reason: why.reason, credential: why.actor?.credential, ...entry.details, signature };
  const link = linkTo(chain, end, { ...columns, result: 'applied', details }, randomUUID(), sealer);
  const writes = new Writes();
  writes.add('auditEntries', link);
  await writes.commit(trx);
  return endOf(link);
}

/** The entry that refused mail quotes it, and is alone in the chain of the item that the mail would have become. */
async function eraseRefusal(trx: Db, { clock, sealer }: ErasureParts, chain: string, why: Justification) {
  const last = (await readChain(trx, chain, 1, 2 ** 31 - 1)).at(-1);
  if (!last) return;
  const entry = { at: new Date(clock()).toISOString(), itemId: null, folder: last.folder, from: null, details: {} };
  const end = await addErasureEntry(trx, sealer, chain, endOf(last), entry, why);
  await eraseDetails(trx, chain, end.length);
}

/** Erases the content of an item or of one message, and then the refusals and bounces that quote it. */
async function eraseEverywhere(trx: Db, parts: ErasureParts, what: ErasureTarget, why: Justification) {
  const { refusalChains, outboxIds, digestIds, alertIds } = await eraseContent(trx, what);
  for (const chain of refusalChains) await eraseRefusal(trx, parts, chain, why);
  const sent = [...outboxIds, ...digestIds, ...alertIds];
  for (const inboxId of await bouncesOfErasedMail(trx, sent)) await tryErasingBounce(trx, parts, inboxId);
}

/** The entry is written first, as in any commit. If an event races with it, one of the two fails on its position. */
async function eraseStoredItem(trx: Db, parts: ErasureParts, stored: StoredItem, why: Justification) {
  const at = new Date(parts.clock()).toISOString();
  const item = emptied(stored.item, at);
  const { id, folder, state, version } = item;
  const details = { version, contentHash: contentHash(item), progress: { after: progressHash(item) } };
  const entry = { at, itemId: id, folder, from: state, details };
  const chain = await addErasureEntry(trx, parts.sealer, id, stored.chain, entry, why);
  const writes = new Writes();
  // Its relatives may be waiting for it. Once it is closed they are not, and an event would only put off their expiry.
  if (stored.item.open) queueFamilyEvents(writes, familyEventsOf(stored.item, item, false), parts.clock());
  await writes.commit(trx);
  const [last] = await readChain(trx, id, stored.chain.length, stored.chain.length);
  await eraseEverywhere(trx, parts, { item, chain, lastEntryAt: last?.at ?? at }, why);
}

const isErased = async (trx: Db, { item, chain }: StoredItem) => (await erasedAt(trx, item.id)) === chain.length;

/**
 * The copies that an item left in the folders that it moved from, unless they are erased. An item that has itself moved
 * on has none, because they are erased with the item that it became.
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

async function idAfterMoves(trx: Db, id: string): Promise<string> {
  const [stored] = await loadItems(trx, [id]);
  return stored?.item.movedTo ? idAfterMoves(trx, stored.item.movedTo.itemId) : id;
}

async function tryErasure(trx: Db, parts: ErasureParts, erasure: Erasure, noun = 'The item'): Promise<void> {
  const { itemId } = erasure;
  await lockRetentionRules(trx);
  const [stored] = await loadItems(trx, [itemId]);
  if (!stored) throw new Refusal('not_found', 'There is no such item.');
  if (await findHold(trx, itemId)) throw new Refusal('conflict', `${noun} is under a legal hold. Lift that first.`);
  const predecessors = await predecessorsOf(trx, stored.item);
  // Its children hold copies of what it says. A retention rule leaves them to the rules of their own folders.
  const children = erasure.actor ? [stored, ...predecessors].flatMap(({ item }) => item.children ?? []) : [];
  for (const { id } of children) {
    await tryErasure(trx, parts, { ...erasure, itemId: await idAfterMoves(trx, id) }, `Its child ${id}`);
  }
  if (await isErased(trx, stored)) return;
  if (erasure.isStillDue && !(await erasure.isStillDue(trx, stored.item))) return;
  for (const { item } of predecessors) {
    if (!(await findHold(trx, item.id))) continue;
    // The hourly job tries again later.
    if (!erasure.actor) return;
    throw new Refusal('conflict', `The item moved from ${item.id}, which is under a legal hold. Lift that first.`);
  }
  for (const one of [stored, ...predecessors]) await eraseStoredItem(trx, parts, one, erasure);
}

/** Anyone can write what looks like a bounce, so a submitter could otherwise arrange for an approved item to vanish. */
async function leaveToAdministrator(trx: Db, { clock }: ErasureParts, inboxId: string, { id, folder }: Item) {
  const detail =
    'This item came as a bounce or an automatic reply, and quotes mail that has been erased. ' +
    `It was left, since someone has answered a request about it. If it must go too: POST /api/items/${id}/erase`;
  const writes = new Writes();
  const incident = { kind: 'delivery', cause: `bounce ${inboxId}`, itemId: id, folder, detail } as const;
  addIncident(writes, { ...incident, remedy: { unblocks: true } }, clock());
  await writes.commit(trx);
  await forgetBounce(trx, inboxId);
}

/** A bounce that is under a legal hold is left for a later run of the hourly job. */
async function tryErasingBounce(trx: Db, parts: ErasureParts, inboxId: string): Promise<void> {
  const why = { actor: null, reason: 'It is a bounce or an automatic reply that quotes erased mail.' };
  await lockRetentionRules(trx);
  const mail = await lockKeptMail(trx, inboxId);
  if (!mail || mail.isDue) return;
  if (!mail.itemId) return eraseEverywhere(trx, parts, { inboxId }, why);
  let { itemId } = mail;
  let isAnswered = false;
  for (;;) {
    const [stored] = await loadItems(trx, [itemId]);
    if (!stored || (await findHold(trx, itemId))) return;
    const { item } = stored;
    isAnswered ||= item.asked.length > 0 && (await hasAnswer(trx, itemId));
    if (item.movedTo) itemId = item.movedTo.itemId;
    else if (isAnswered) return leaveToAdministrator(trx, parts, inboxId, item);
    else return tryErasure(trx, parts, { itemId, ...why, isStillDue: async (_, now) => now.version === item.version });
  }
}

async function retryOnConflict({ db }: ErasureParts, attempt: (trx: Db) => Promise<void>): Promise<void> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    try {
      return await db.transaction(attempt);
    } catch (error) {
      if (!isConflict(error)) throw error;
    }
  }
  throw new Refusal('overloaded', 'The item is too busy. Try again.');
}

/**
 * Removes all content that an item has or ever had, for good and in one transaction. Its action table is not consulted.
 */
export const eraseItem = (parts: ErasureParts, erasure: Erasure): Promise<void> =>
  retryOnConflict(parts, (trx) => tryErasure(trx, parts, erasure));

/** For a bounce that came after the erasure of what it quotes, or that was under a legal hold then. */
export const eraseBounce = (parts: ErasureParts, inboxId: string): Promise<void> =>
  retryOnConflict(parts, (trx) => tryErasingBounce(trx, parts, inboxId));

/** For mail that reached no item, and whose incident an administrator dismissed long ago. */
export const eraseDismissedMail = (parts: ErasureParts, inboxId: string, reason: string): Promise<void> =>
  retryOnConflict(parts, async (trx) => {
    const mail = await lockKeptMail(trx, inboxId);
    if (!mail || mail.isDue || mail.itemId) return;
    await eraseEverywhere(trx, parts, { inboxId }, { actor: null, reason });
    // Nobody asked for this erasure, so the same message must not be dropped as a repeat if it comes again.
    await forgetMail(trx, inboxId);
  });

/** Erases the mail that an incident is about, and all that quotes it, provided that it never reached an item. */
export function eraseMail(parts: AdminParts, actor: Actor, incidentId: string, reason: string) {
  return administer(parts, actor, async ({ trx, audit }) => {
    const remedy = (await findIncident(trx, incidentId))?.remedy;
    const inboxId = remedy && 'inboxId' in remedy ? remedy.inboxId : undefined;
    const mail = inboxId && (await lockKeptMail(trx, inboxId));
    if (!mail) throw new Refusal('not_found', 'There is no such incident, or it keeps no mail.');
    if (mail.itemId) throw new Refusal('conflict', `The mail has reached the item ${mail.itemId}. Erase that instead.`);
    if (mail.isDue) throw new Refusal('conflict', 'The mail is being tried again.');
    await eraseEverywhere(trx, parts, { inboxId }, { actor, reason });
    audit('incident', incidentId, { status: 'erased', reason });
  });
}

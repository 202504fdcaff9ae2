import { EMPTY_CHAIN, endOf, linkTo } from '../audit/chain.ts';
import { bodiesOf, choicesIn, contentHash, NO_CONTENT, progressHash, withChanges } from '../audit/item-hashes.ts';
import type { Sealer } from '../audit/sealer.ts';
import type { Decision } from '../engine/context.ts';
import { neededSeats } from '../engine/requests/tally.ts';
import { audienceOf } from '../engine/rights.ts';
import type { ChainEnd } from '../model/audit.ts';
import type { Event, FamilyEvent } from '../model/event.ts';
import type { NewIncident } from '../model/incident.ts';
import { nextDueAt, parentOf, type Item, type ItemSummary } from '../model/item.ts';
import type { Letter, Outgoing, RequestContent } from '../model/letter.ts';
import type { Request } from '../model/request.ts';
import type { Published } from '../model/table.ts';
import { isoTime } from '../model/time.ts';
import { newId } from '../runtime/crypto.ts';
import { Bodies } from '../store/bodies.ts';
import type { Writes } from '../store/commit.ts';
import type { StoredItem } from '../store/items/items.ts';
import { awaiting, childrenOf, submittedBy } from '../store/items/item-lists.ts';
import { keyHashesOf } from '../store/items/keys.ts';

function awaited(request: Request): string[] {
  const answered = new Set(request.answers.map((answer) => answer.from));
  const lists = new Set<string>();
  for (const { owner, holder, through = [], deputies } of neededSeats(request)) {
    if (!holder) continue;
    for (const person of [owner, ...deputies]) if (!answered.has(person)) lists.add(awaiting(person));
    for (const person of [...through, holder]) if (!answered.has(person)) lists.add(awaiting(person, owner));
  }
  return [...lists];
}

/**
 * The lists that an item is on. They are written with each commit, and so are exact at once. There is one for each key
 * in its audience, except that the creator's submissions stand in for the creator's own.
 */
export function listsOf(item: ItemSummary, audience: string[]): string[] {
  const { createdBy, request, deleted } = item;
  const parent = parentOf(item);
  const lists = audience.filter((key) => key !== createdBy);
  if (createdBy) lists.push(submittedBy(createdBy));
  if (parent) lists.push(childrenOf(parent));
  return request && !deleted ? lists.concat(awaited(request)) : lists;
}

export function addIncident(writes: Writes, incident: NewIncident, now: number): void {
  writes.add('incidents', { ...incident, id: newId(), at: isoTime(now) });
}

export function queueFamilyEvents(writes: Writes, events: FamilyEvent[], now: number): void {
  for (const event of events) writes.add('familyEvents', { itemId: event.itemId, event, dueAt: isoTime(now) });
}

interface Touched {
  item: Item;
  chain: ChainEnd;
  progressHash: string | undefined;
  /**
   * The time in its row of the timers table. It is undefined after a timer event, whose claimed row must be written
   * again.
   */
  dueAt: number | null | undefined;
}

/** Turns the decisions of a group into rows. */
export class Recorder {
  readonly #writes: Writes;
  readonly #loaded: Map<string, StoredItem>;
  readonly #touched = new Map<string, Touched>();
  readonly #senderOf: (folder: string) => string;
  readonly #now: number;
  readonly #sealer: Sealer;

  constructor(writes: Writes, loaded: StoredItem[], now: number, sealer: Sealer, senderOf: (folder: string) => string) {
    this.#writes = writes;
    this.#loaded = new Map(loaded.map((stored) => [stored.item.id, stored]));
    this.#now = now;
    this.#sealer = sealer;
    this.#senderOf = senderOf;
  }

  record(
    event: Pick<Event, 'type' | 'itemId'>,
    seed: string,
    { item, entry, letters, calls, familyEvents, incidents }: Decision,
  ): void {
    const before = this.#touched.get(event.itemId) ?? this.#untouched(event.itemId);
    const { details } = entry;
    if (item) {
      const tally = details.answer?.outcome ? choicesIn(before.item?.request?.answers ?? []) : undefined;
      details.contentHash = contentHash(item);
      details.progress = { before: before.progressHash, after: progressHash(item), tally };
    }
    const link = linkTo(event.itemId, before.chain, entry, seed, this.#sealer);
    this.#writes.add('auditEntries', link);
    for (const incident of incidents) addIncident(this.#writes, incident, this.#now);
    if (!item) return;
    const dueAt = event.type === 'timer' ? undefined : before.dueAt;
    this.#touched.set(item.id, { item, chain: endOf(link), progressHash: details.progress?.after, dueAt });

    const contentHashes = new Map<RequestContent, string>();
    for (const { letter, sendAt } of letters) {
      this.#queue(item, this.#withContentStored(item, letter, contentHashes), sendAt, letter.respondsTo);
    }
    for (const call of calls) this.#queue(item, call, this.#now);
    queueFamilyEvents(this.#writes, familyEvents, this.#now);
  }

  /** A routed item takes its own hold on the bodies that it shares, so that it outlives the item that it came from. */
  recordRouted(seed: string, decision: Decision): void {
    const item = decision.item as Item;
    if (parentOf(item) && item.text) {
      const bodies = new Bodies();
      bodies.add(item.text);
      this.#writes.addBodies(bodies);
    }
    this.record({ type: 'create', itemId: item.id }, seed, decision);
    // This goes by the item as it arrived, since its scripts may have dropped a file and still mailed it.
    const { changes = {}, ownChanges = changes } = decision.entry.details;
    const hashes = [...bodiesOf(withChanges(NO_CONTENT, ownChanges)), ...(item.origin ? [item.origin.rawHash] : [])];
    for (const hash of new Set(hashes)) this.#writes.add('itemBodies', { itemId: item.id, hash });
  }

  /** Stores bodies, and ties them to an item for as long as it or its audit trail lasts. */
  hold(itemId: string, bodies: Bodies): void {
    this.#writes.addBodies(bodies);
    for (const hash of bodies.keys()) this.#writes.add('itemBodies', { itemId, hash });
  }

  keepTable(table: Published): void {
    this.#writes.add('workflows', { ...table, at: isoTime(this.#now) });
  }

  /** Each item is written once, as the last of its events left it. */
  finish(): void {
    for (const { item, chain, dueAt } of this.#touched.values()) {
      const { id, folder, state, open, deleted, createdAt, textHash, stateSince = item.updatedAt } = item;
      const [audience, doc, { length, hash }] = [audienceOf(item), { ...item, text: undefined }, chain];
      const lists = listsOf(item, audience);
      const row = {
        id,
        folder,
        state,
        open,
        deleted,
        createdAt,
        textHash,
        audience,
        lists,
        stateSince,
        length,
        hash,
        doc,
      };
      this.#writes.add(this.#loaded.has(id) ? 'itemUpdates' : 'items', row);
      const next = nextDueAt(item);
      if (next === dueAt) continue;
      if (next === null) this.#writes.add('timerRemovals', { id });
      else this.#writes.add('timers', { id, folder, dueAt: isoTime(next) });
    }
  }

  /** Brings the index of keys up to date. `turns` has the last turn of each key that a script looked for. */
  recordKeys(byFolder: ReadonlyMap<string, { keys: string[][] }>, turns: Map<string, number>): void {
    if (byFolder.size === 0) return;
    for (const [itemId, { item }] of this.#touched) {
      const keys = byFolder.get(item.folder)?.keys ?? [];
      const [was, is] = [keyHashesOf(keys, this.#loaded.get(itemId)?.item), keyHashesOf(keys, item)];
      for (const key of was) if (!is.includes(key)) this.#writes.add('itemKeyRemovals', { key, itemId });
      for (const key of is) {
        if (!was.includes(key)) this.#writes.add('itemKeys', { key, itemId });
        const last = turns.get(key);
        if (last !== undefined) this.#writes.add('keyTurns', { key, turn: last + 1, itemId });
        turns.delete(key);
      }
    }
  }

  #queue({ id: itemId, folder }: Item, letter: Outgoing<string>, sendAt: number, respondsTo?: string): void {
    const [at, dueAt, sender] = [isoTime(this.#now), isoTime(sendAt), this.#senderOf(folder)];
    this.#writes.add('outboxRows', { id: newId(), itemId, folder, sender, respondsTo, letter, at, dueAt });
  }

  #untouched(id: string): Omit<Touched, 'item'> & { item?: Item } {
    const { item, chain = EMPTY_CHAIN } = this.#loaded.get(id) ?? {};
    return { item, chain, progressHash: item && progressHash(item), dueAt: nextDueAt(item) };
  }

  /** Everyone who is asked sees the same content, which may be large, so it is stored once. */
  #withContentStored(item: Item, letter: Letter, contentHashes: Map<RequestContent, string>): Letter<string> {
    if (letter.kind !== 'request') return letter;
    let hash = contentHashes.get(letter.sheet);
    if (!hash) {
      const bodies = new Bodies();
      contentHashes.set(letter.sheet, (hash = bodies.add(JSON.stringify(letter.sheet))));
      this.hold(item.id, bodies);
    }
    return { ...letter, sheet: hash };
  }
}

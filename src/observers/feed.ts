import { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import { isAdmin, keysOf, readsEverything } from '../engine/rights.ts';
import type { MailParts } from '../mail/parts.ts';
import { ERASE } from '../model/audit.ts';
import type { Folder } from '../model/folder.ts';
import {
  furthest,
  isBehind,
  matchesFilter,
  positionText,
  type EventFilter,
  type ObservedEvent,
  type Position,
} from '../model/observer.ts';
import type { Actor } from '../model/user.ts';
import {
  itemEventsBetween,
  mailEventsBetween,
  settledPosition,
  type ItemEventRow,
  type MailEventRow,
} from '../store/subscriptions.ts';

/** From each of the two records. */
const MAX_ROWS = 500;

export interface Occurrence {
  event: ObservedEvent;
  /** Just after it. */
  position: Position;
  /** What decides who may hear of it. */
  lock: { audience: string[] } | { queuedBy: string | null };
}

/** All that happened between two positions, whoever may hear of it. */
export interface Stretch {
  occurrences: Occurrence[];
  end: Position;
}

function typeOf({ event, result, from, to, moved }: ItemEventRow) {
  if (result === 'refused' || result === 'failed') return 'item.refused';
  if (event === ERASE) return 'item.erased';
  if (event === 'onCreate') return 'item.created';
  if (moved) return 'item.moved';
  if (event === 'onDelete' || (from !== null && to === null)) return 'item.deleted';
  return from === to ? 'item.updated' : 'item.transitioned';
}

function ofItem(entry: ItemEventRow, mail: number): Occurrence[] {
  const { seq, at, itemId, folder, event, row, from, to, actor, result, audience } = entry;
  // An entry about a delivery changes nothing, and one about a failed call must not cause another call.
  if (!itemId || result === 'ignored' || event === 'delivery') return [];
  const data = { itemId, folder, seq, event, row, from, to, actor };
  const observed = { type: typeOf(entry), timestamp: at.toISOString(), data } as const;
  return [{ event: observed, position: { audit: seq, mail }, lock: { audience: audience ?? [] } }];
}

function ofMail({ seq, at, status, queuedBy, ...data }: MailEventRow, audit: number): Occurrence {
  const event = { type: `mail.${status}`, timestamp: at.toISOString(), data } as const;
  return { event, position: { audit, mail: seq }, lock: { queuedBy } };
}

const reached = (rows: { seq: number }[], head: number) => rows[MAX_ROWS - 1]?.seq ?? head;

/** The first part of what lies between a position and a settled one that is nowhere behind it. */
export async function readStretch({ db, registry }: MailParts, after: Position, head: Position): Promise<Stretch> {
  const entries = await itemEventsBetween(db, after.audit, head.audit, MAX_ROWS);
  const audit = reached(entries, head.audit);
  // Mail waits for the items to catch up, so that nobody hears of it before the event that sent it.
  const mailHead = audit < head.audit ? after.mail : head.mail;
  const mails = await mailEventsBetween(db, after.mail, mailHead, MAX_ROWS);
  // A right that was taken away before one of these events, through any node, is then known here.
  await registry.refresh();
  return {
    occurrences: [...entries.flatMap((entry) => ofItem(entry, after.mail)), ...mails.map((one) => ofMail(one, audit))],
    end: { audit, mail: reached(mails, mailHead) },
  };
}

/** The rules are those for reading the item, and for reading the message in the outbox. */
export function heardBy(actor: Actor, folders: Folder[], filter: EventFilter, { occurrences }: Stretch): Occurrence[] {
  const wanted = occurrences.filter(({ event }) => matchesFilter(event, filter));
  if (wanted.length === 0 || isAdmin(actor)) return wanted;
  const keys = new Set(keysOf(actor, folders));
  return wanted.filter(({ lock }) =>
    'audience' in lock
      ? readsEverything(actor) || lock.audience.some((key) => keys.has(key))
      : lock.queuedBy === actor.email && actor.roles.includes('mailer'),
  );
}

/**
 * A node's one reader of the record. Each observer asks for what follows its own position, so one that is slow only
 * falls behind, and nothing piles up for it. Those that keep up are all at the same position, and share one read.
 */
export class Feed extends EventEmitter<{ moved: [] }> {
  readonly #parts: MailParts;
  /** Emptied when the head moves, since only then can the readers of an item have changed. */
  readonly #stretches = new LRUCache<string, Promise<Stretch>>({ max: 8 });
  #head: Position = { audit: 0, mail: 0 };

  constructor(parts: MailParts) {
    super();
    this.#parts = parts;
    this.setMaxListeners(0);
  }

  /** Up to here, the record is known to be complete. */
  get head(): Position {
    return this.#head;
  }

  /** Brings the head up to all that was committed before this call. */
  async look(): Promise<void> {
    const settled = await settledPosition(this.#parts.db, this.#head);
    if (!isBehind(this.#head, settled)) return;
    this.#head = furthest(this.#head, settled);
    this.#stretches.clear();
    this.emit('moved');
  }

  after(position: Position): Promise<Stretch> {
    const key = positionText(position);
    const known = this.#stretches.get(key);
    if (known) return known;
    const reading = readStretch(this.#parts, position, furthest(this.#head, position));
    this.#stretches.set(key, reading);
    reading.catch(() => this.#stretches.delete(key));
    return reading;
  }
}

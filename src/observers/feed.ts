// The feed is the sequence of events that observers receive. It is read from two logs: the audit trail, for items,
// and the log of deliveries, for mail. A `Position` holds a place in each.
import { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import { isAdmin, keysOf, readsEverything } from '../engine/rights.ts';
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
import type { Registry } from '../sinks/registry.ts';
import type { Db } from '../store/sql.ts';
import {
  itemEventsBetween,
  mailEventsBetween,
  settledPosition,
  type ItemEventRow,
  type MailEventRow,
} from '../store/subscriptions.ts';

export interface FeedParts {
  db: Db;
  registry: Registry;
}

/** The most rows that one page reads from each of the two logs. */
const MAX_ROWS = 500;

export interface FeedEntry {
  event: ObservedEvent;
  /** The position just after this event. */
  position: Position;
  /** Decides who may see the event. */
  access: { audience: string[] } | { queuedBy: string | null };
}

/** All the events between two positions, before they are filtered for any observer. */
interface FeedPage {
  entries: FeedEntry[];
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

function ofItem(entry: ItemEventRow, mail: number): FeedEntry[] {
  const { seq, at, itemId, folder, event, row, from, to, actor, result, audience } = entry;
  // Entries about deliveries are left out: they change nothing, and a failed call must not cause another call.
  if (!itemId || result === 'ignored' || event === 'delivery') return [];
  const data = { itemId, folder, seq, event, row, from, to, actor };
  const observed = { type: typeOf(entry), timestamp: at.toISOString(), data } as const;
  return [{ event: observed, position: { audit: seq, mail }, access: { audience: audience ?? [] } }];
}

function ofMail({ seq, at, status, queuedBy, ...data }: MailEventRow, audit: number): FeedEntry {
  const event = { type: `mail.${status}`, timestamp: at.toISOString(), data } as const;
  return { event, position: { audit, mail: seq }, access: { queuedBy } };
}

const lastSeq = (rows: { seq: number }[], head: number) => rows[MAX_ROWS - 1]?.seq ?? head;

/** Reads the next page after a position, going no further than the head. */
async function readPage({ db, registry }: FeedParts, after: Position, head: Position): Promise<FeedPage> {
  const items = await itemEventsBetween(db, after.audit, head.audit, MAX_ROWS);
  const audit = lastSeq(items, head.audit);
  // Mail is held back until the items have caught up, so that it never comes before the event that sent it.
  const mailHead = audit < head.audit ? after.mail : head.mail;
  const mails = await mailEventsBetween(db, after.mail, mailHead, MAX_ROWS);
  // The refresh makes sure that a right which any node withdrew before these events is known here.
  await registry.refresh();
  return {
    entries: [...items.flatMap((entry) => ofItem(entry, after.mail)), ...mails.map((one) => ofMail(one, audit))],
    end: { audit, mail: lastSeq(mails, mailHead) },
  };
}

/** The entries that pass the filter and that the actor may see, by the rules for reading the item or the outbox. */
export function visibleTo(actor: Actor, folders: Folder[], filter: EventFilter, { entries }: FeedPage): FeedEntry[] {
  const wanted = entries.filter(({ event }) => matchesFilter(event, filter));
  if (wanted.length === 0 || isAdmin(actor)) return wanted;
  const keys = new Set(keysOf(actor, folders));
  return wanted.filter(({ access }) =>
    'audience' in access
      ? readsEverything(actor) || access.audience.some((key) => keys.has(key))
      : access.queuedBy === actor.email && actor.roles.includes('mailer'),
  );
}

/**
 * Reads the feed for all the observers on this node. Each asks for the page after its own position, so nothing is
 * buffered for a slow one. Those that keep up are all at the same position, and share one read.
 */
export class Feed extends EventEmitter<{ moved: [] }> {
  readonly #parts: FeedParts;
  /** This cache is cleared whenever the head moves, since the readers of an item may then have changed. */
  readonly #pages = new LRUCache<string, Promise<FeedPage>>({ max: 8 });
  #head: Position = { audit: 0, mail: 0 };

  constructor(parts: FeedParts) {
    super();
    this.#parts = parts;
    this.setMaxListeners(0);
  }

  /** The position up to which the feed is known to be complete. */
  get head(): Position {
    return this.#head;
  }

  /** Moves the head past everything that was committed before this call. */
  async refresh(): Promise<void> {
    const settled = await settledPosition(this.#parts.db, this.#head);
    if (!isBehind(this.#head, settled)) return;
    this.#head = furthest(this.#head, settled);
    this.#pages.clear();
    this.emit('moved');
  }

  after(position: Position): Promise<FeedPage> {
    const key = positionText(position);
    const known = this.#pages.get(key);
    if (known) return known;
    const page = readPage(this.#parts, position, furthest(this.#head, position));
    this.#pages.set(key, page);
    page.catch(() => this.#pages.delete(key));
    return page;
  }
}

import type { Attachment } from './attachment.ts';
import type { JsonObject } from './json.ts';
import type { Origin } from './message.ts';
import type { Request } from './request.ts';
import type { Hop, Provenance, Relative } from './folder.ts';
import type { WorkflowRef } from './table.ts';

/** What an item says. A hash is the SHA-256 of a body, in hex; null stands for no such content. */
export interface Content {
  subject: string;
  text: string;
  textHash: string | null;
  htmlHash: string | null;
  fields: JsonObject;
  attachments: Attachment[];
}

export interface Timer {
  row: number;
  /** Milliseconds since 1970, or null while it is off. */
  dueAt: number | null;
  /** For an `after` or `every` row: when it began to count. */
  since?: number;
  /** For an `every` row that has fired: when it first did. */
  first?: number;
  /** For an `at` row: the dates it has fired for. */
  fired?: number[];
  /** For an `at` row: how many timer events in a row have left it due at once. It stops an endless loop. */
  restless?: number;
}

export interface Item extends Content {
  id: string;
  folder: string;
  workflow: WorkflowRef | null;
  /** Null in a folder without a table. */
  state: string | null;
  /** False in a final state. */
  open: boolean;
  /** The version at which the item entered its state. */
  enteredAt: number;
  /** When the item entered its state. It is absent without a table, and in older items, where `updatedAt` stands in. */
  stateSince?: string;
  /** Who last changed its state by an edit or an answer. Null for an unverified sender. */
  advancedBy?: string | null;
  version: number;
  createdBy: string | null;
  /** Who submitted it on the creator's behalf. */
  agent: string | null;
  createdAt: string;
  updatedAt: string;
  /** A deleted item stays, out of sight, so that its audit trail keeps its readers. */
  deleted: boolean;
  /** Null unless the item arrived as mail. */
  origin: Origin | null;
  /** It arrived as mail that no person wrote. */
  automatic: boolean;
  readers: string[];
  authors: string[];
  /** Everyone who was ever asked about it. */
  asked: string[];
  /** Who changed which fields after its creation. */
  editors: Record<string, string[]>;
  /** Who mailed it files on an editor's behalf. They are kept apart from editors, since a Sender is never verified. */
  filesSentBy?: string[];
  request: Request | null;
  timers: Timer[];
  routedFrom?: Provenance;
  /** An item that was moved counts as deleted here. */
  movedTo?: Hop;
  /** Each child as the latest onChild event told of it, so that scripts learn of the changes one at a time. */
  children?: Relative[];
  /** For a child: who was barred from answering about its parent. `claimed` are those whom only a header names. */
  barred?: { proven: string[]; claimed: string[] };
  /** How often its relatives have made it change state or spawn, with no outside cause. It stops an endless loop. */
  echoes?: number;
}

/** An item without its text, which may be large. */
export type ItemSummary = Omit<Item, 'text'>;

export const senderOf = (item: ItemSummary): string | null => (item.origin ? item.origin.from : item.createdBy);

export const parentOf = ({ routedFrom }: Pick<Item, 'routedFrom'>): string | null =>
  routedFrom?.how === 'spawn' ? routedFrom.itemId : null;

export function asRelative({ id, folder, state, open, deleted, version }: ItemSummary): Relative {
  return { id, folder, state: deleted ? null : state, open: open && !deleted, version };
}

/** A new child as its parent lists it. One that is closed already counts as open, at version 0, until onChild says so. */
export const firstTold = (child: Relative): Relative =>
  child.open ? child : { ...child, state: null, open: true, version: 0 };

/** Whether the item is still in the state in which it was told of. */
export const isStillAs = (item: ItemSummary, told: Relative | { id: string }): boolean =>
  !('state' in told) || told.version === 0 || told.state === asRelative(item).state;

export const describeRemoval = ({ movedTo }: ItemSummary): string =>
  movedTo ? `The item has moved to ${movedTo.folder}, where it is ${movedTo.itemId}.` : 'The item has been deleted.';

export function nextDueAt(item: Item | undefined): number | null {
  const times = item?.timers.flatMap((timer) => timer.dueAt ?? []) ?? [];
  return times.length ? Math.min(...times) : null;
}

import type { Json } from './json.ts';
import type { Outgoing } from './letter.ts';
import type { Automatic, SenderEvidence, SignatureLines } from './message.ts';
import type { ProblemCode, TriedRow } from './problem.ts';
import type { Answer } from './request.ts';
import type { CallResult } from './connection.ts';
import type { Item } from './item.ts';
import type { ListUse } from './list.ts';
import type { Hop, Provenance, Relative } from './folder.ts';
import type { WorkflowRef } from './table.ts';
import type { Credential } from './user.ts';

export const RESULTS = ['applied', 'recorded', 'refused', 'failed', 'ignored'] as const;
export type Result = (typeof RESULTS)[number];

/** A value before and after, whole. One that is new has no `from`, and one that was removed has no `to`. */
export interface Replacement {
  from?: unknown;
  to?: unknown;
}

/** A range of a list or a string that was replaced. `at` counts elements or UTF-16 code units, from 0. */
export interface Splice<T = string | unknown[]> {
  at: number;
  removed: T;
  added: T;
}

/** Of a large value, only what differs is recorded: `within` has the changes of its members, by key or index. */
export type Change = Replacement | Splice | { within: Record<string, Change> };

/** Text and HTML are named by their hashes. */
export interface Changes
  extends
    Partial<Record<'subject' | 'text' | 'html', Replacement>>,
    Partial<Record<'attachments' | 'readers' | 'authors', Replacement | Splice<unknown[]>>> {
  fields?: Record<string, Change>;
}

/** The part of an entry that may hold what people wrote. It is hashed apart, so that it could be erased alone. */
export interface Details {
  notes?: { text: string; data?: Json }[];
  /** Why the event was refused, failed or was ignored, or why a reply is no answer. */
  reason?: string;
  code?: ProblemCode;
  /** The rows that were passed over. */
  tried?: TriedRow[];
  /** The onExit and onEnter rows whose condition held. */
  ran?: string[];
  /** The indexes of the onExit and onEnter rows whose condition was false. */
  skipped?: number[];
  /** The index of the row whose timer it was. */
  timer?: number;
  /** The versions of the table before and after. */
  migrated?: { from: number; to: number };
  comment?: string;
  changes?: Changes;
  /** What the actor changed before any script ran. Absent where that is the same as `changes`. */
  ownChanges?: Changes;
  /** The rows that were asked for. */
  transition?: { name?: string; state?: string };
  reassigned?: { from: string; to: string };
  workflow?: WorkflowRef;
  version?: number;
  contentHash?: string;
  /** Hashes of the rest of the item around this entry. Where an answer decides, `tally` has the choices before it. */
  progress?: { before?: string; after: string; tally?: string[] };
  credential?: Credential;
  onBehalfOf?: string;
  answer?: Answer & { request: string; outcome: string | null };
  /** The fields that the answer to a task gave, whether or not they changed. */
  filled?: string[];
  /** For mail in the item's thread: every line that the sender typed outside the quotes. */
  typed?: string;
  /** How a reply to a request was read. `reason` says why it makes no choice. */
  reading?: {
    choice: string | null;
    /** The choice that the person is asked to confirm. */
    likely?: string;
    /** The reply confirms an earlier one. */
    confirms?: boolean;
    learned?: SignatureLines;
  };
  /** Who was sent request mail. */
  asked?: { person: string; for: string; request: string; reason: string }[];
  /** The items that this event made in other folders. */
  routedTo?: Hop[];
  /** With the editors of the item that it came from, who stay barred from answering. */
  routedFrom?: Provenance & Pick<Item, 'editors' | 'barred'>;
  /** The child or parent whose change this event tells of. */
  relative?: Relative;
  lists?: ListUse[];
  /** The items that `find` gave. */
  found?: { id: string; version: number }[];
  /** The calls that were queued, each as its connection, method and path. */
  calls?: string[];
  /** It leaves out the answer's body, which the item's readers may not be meant to see. */
  callResult?: Omit<CallResult, 'body'> & { callId: string; bodyHash: string };
  importedBy?: string;
  /** The endpoints that were called, once for each call. */
  webhooks?: string[];
  /** What a quiet event did not send. */
  withheld?: { kind: Outgoing['kind']; to: string[]; subject: string }[];
  mail?: {
    from: string | null;
    /** Who sent it on behalf of `from`. */
    sender?: string;
    subject: string;
    messageId: string | null;
    rawHash: string;
    evidence: SenderEvidence;
    automatic: Automatic | null;
  };
  /** For administration: what was changed, and into what. */
  subject?: string;
  value?: object;
  /** For an erasure: the server's signature, which someone who can only write to the database cannot forge. */
  signature?: string;
}

/** What happened, before it is given its place in a chain. */
export interface Entry {
  at: string;
  itemId: string | null;
  folder: string | null;
  event: string;
  actor: string | null;
  row: string | null;
  from: string | null;
  to: string | null;
  result: Result;
  details: Details;
}

/** The end of a chain of entries. */
export interface ChainEnd {
  length: number;
  hash: string | null;
}

/** An entry as it is stored. */
export interface Link extends Omit<Entry, 'details'> {
  /** The id of the item, or `ADMINISTRATION_CHAIN`. */
  chain: string;
  position: number;
  /** The details as JSON, or null once they have been erased. */
  details: string | null;
  detailsHash: string;
  hash: string;
}

/** How the details of an entry begin, unless version 0.1 wrote it. */
export const MAC_PREFIX = '{"mac":"';

export const ADMINISTRATION_CHAIN = '00000000-0000-0000-0000-000000000000';

/** The event of an entry that erases the details of those before it in its chain. Its own details stay. */
export const ERASE = 'erase';

/** A signed statement of exactly which entries have a seq above `after`, up to and including `through`. */
export interface Checkpoint {
  /** Checkpoints are numbered from 1, with no gaps. */
  number: number;
  at: string;
  after: number;
  through: number;
  entries: number;
  /** The root of the Merkle tree over those entries. */
  root: string;
  /** The hash of the checkpoint before. */
  previous: string | null;
  signature: string;
}

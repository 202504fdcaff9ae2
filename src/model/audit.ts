import type { Json } from './json.ts';
import type { Automatic, SenderEvidence } from './message.ts';
import type { ProblemCode, TriedRow } from './problem.ts';
import type { Answer } from './request.ts';
import type { WorkflowRef } from './table.ts';
import type { Credential } from './user.ts';

export const RESULTS = ['applied', 'recorded', 'refused', 'failed', 'ignored'] as const;
export type Result = (typeof RESULTS)[number];

export interface Change {
  from?: unknown;
  to?: unknown;
}

/** Text and HTML are named by their hashes. */
export type Changes = Partial<Record<'subject' | 'text' | 'html' | 'attachments' | 'readers' | 'authors', Change>> & {
  fields?: Record<string, Change>;
};

/** The part of an entry that may hold what people wrote. It is hashed apart, so that it could be erased alone. */
export interface Details {
  notes?: { text: string; data?: Json }[];
  /** Why it was refused, failed, was ignored or is no answer. */
  reason?: string;
  code?: ProblemCode;
  /** The rows that were passed over. */
  tried?: TriedRow[];
  comment?: string;
  changes?: Changes;
  workflow?: WorkflowRef;
  version?: number;
  contentHash?: string;
  credential?: Credential;
  onBehalfOf?: string;
  answer?: Answer & { request: string; outcome: string | null };
  /** Who was sent request mail. */
  asked?: { person: string; for: string; request: string; reason: string }[];
  mail?: {
    from: string | null;
    subject: string;
    messageId: string | null;
    rawHash: string;
    evidence: SenderEvidence;
    automatic: Automatic | null;
  };
  /** For administration: what was changed, and into what. */
  subject?: string;
  value?: object;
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
  /** An item's chain bears its id. */
  chain: string;
  position: number;
  /** JSON. */
  details: string | null;
  detailsHash: string;
  hash: string;
}

export const ADMINISTRATION_CHAIN = '00000000-0000-0000-0000-000000000000';

// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types

export type EntryFacts = {
  seq: number;
  at: string;
  itemId: string | null;
  folder: string | null;
  event: string;
  actor: string | null;
  row: string | null;
  from: string | null;
  to: string | null;
  result: 'applied' | 'recorded' | 'refused' | 'failed' | 'ignored';
  notes: { text: string; data?: unknown }[];
  /** Its place in its chain, from 1. */
  position: number;
  hash: string;
  itemSubject?: string;
};

export type AuditQuery = {
  item?: string;
  folder?: string;
  actor?: string;
  event?: string;
  result?: 'applied' | 'recorded' | 'refused' | 'failed' | 'ignored';
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  since?: string;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  until?: string;
  /** Which come first. */
  order?: 'oldest' | 'newest';
  /** Adds `itemSubject`: how its item's subject now begins. */
  subjects?: 'true';
  limit?: string;
  cursor?: string;
};

export type Verification = {
  ok: boolean;
  entries: number;
  checkpoints: number;
  /** The last seq under a checkpoint. */
  sealedThrough: number;
  /** The first 100, by seq. */
  problems: {
    seq?: number;
    /** An item's id, or all zeros for administration. */
    chain?: string;
    position?: number;
    checkpoint?: number;
    message: string;
  }[];
  /** What may have an innocent cause. */
  warnings: {
    seq?: number;
    /** An item's id, or all zeros for administration. */
    chain?: string;
    position?: number;
    checkpoint?: number;
    message: string;
  }[];
};

export type Checkpoint = {
  number: number;
  at: string;
  after: number;
  through: number;
  entries: number;
  root: string;
  previous: string | null;
  signature: string;
};

export type Hold = { itemId: string; reason: string; placedBy: string; placedAt: string };

export type Retention = {
  days: number | null;
  /** Open items too. Those of a plain store never close. */
  includeOpen?: boolean;
};

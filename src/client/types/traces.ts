// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types
import type { Item } from './items.ts';

export type Trace = {
  at: string;
  event: string;
  result: 'applied' | 'recorded' | 'refused' | 'failed' | 'ignored';
  row: string | null;
  from: string | null;
  to: string | null;
  rows: {
    /** Its place in the table, from 1. */
    number: number;
    row: string;
    event: 'onCreate' | 'onChange' | 'onDelete' | 'onTimer' | 'onReceive' | 'onEnter' | 'onExit';
    verdict: 'fired' | 'ran' | 'undone' | 'passed' | 'skipped' | 'unreached' | 'other';
    reason: string;
    /** Only for those who may read tables. */
    condition?: string;
  }[];
  changes: Record<string, unknown>;
  notes: { text: string; data?: unknown }[];
  asked: { person: string; for: string; reason: string }[];
  /** Left out where the caller could not read the item's thread. */
  mail?: { kind: string; to: string[]; cc: string[]; bcc?: string[]; subject: string; text?: string; sendAt: string }[];
  webhooks: {
    endpoint: string;
    /** For administrators only. */
    data?: unknown;
  }[];
  routes: { folder: string; how: 'move' | 'copy' }[];
  timers: {
    set: {
      /** Its row's place in the table, from 1. */
      number: number;
      row: string;
      dueAt: string;
      newState?: string;
    }[];
    cancelled: {
      /** Its row's place in the table, from 1. */
      number: number;
      row: string;
      dueAt: string;
      newState?: string;
    }[];
  };
  incidents: { kind: string; detail: string }[];
};

export type DryRunOutcome = {
  /** The one that the real write would get. */
  status: number;
  item?: Item;
  problem?: Record<string, unknown>;
  trace?: Trace;
};

export type Explanation = {
  state: string | null;
  open: boolean;
  deleted: boolean;
  waiting: {
    people: string[];
    timers: {
      /** Its row's place in the table, from 1. */
      number: number;
      row: string;
      dueAt: string;
      newState?: string;
    }[];
    /** The manual rows that are open to the caller. */
    transitions: string[];
    /** Only administrators see more than the kind. */
    incidents: { kind: string; id?: string; detail?: string }[];
  };
  events: {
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
    rows: {
      /** Its place in the table, from 1. */
      number: number;
      row: string;
      event: 'onCreate' | 'onChange' | 'onDelete' | 'onTimer' | 'onReceive' | 'onEnter' | 'onExit';
      verdict: 'fired' | 'ran' | 'undone' | 'passed' | 'skipped' | 'unreached' | 'other';
      reason: string;
      /** Only for those who may read tables. */
      condition?: string;
    }[];
  }[];
  next: string | null;
};

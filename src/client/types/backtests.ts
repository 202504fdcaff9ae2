// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types
import type { Table } from './tables.ts';

export type Backtest = {
  table: Table;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  since?: string;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  until?: string;
};

export type BacktestLine =
  | { type: 'progress'; done: number; of: number }
  | {
      /** `same` is listed only for its answers that do not fit. */
      type: 'different' | 'same';
      /** Its id, or "message N" of an mbox. */
      item: string;
      subject: string;
      was: {
        state: string | null;
        deleted: boolean;
        /** A folder. The item then counts as deleted here. */
        movedTo?: string;
        outcome: string | null;
        fields: Record<string, unknown>;
      } | null;
      would: {
        state: string | null;
        deleted: boolean;
        /** A folder. The item then counts as deleted here. */
        movedTo?: string;
        outcome: string | null;
        fields: Record<string, unknown>;
      } | null;
      parting?: {
        at: string;
        event: string;
        actor: string | null;
        was: {
          result: 'applied' | 'recorded' | 'refused' | 'failed' | 'ignored';
          row: string | null;
          state: string | null;
          reason?: string;
          routes?: { folder: string; how: 'move' | 'copy' }[];
          /** The endpoints that were called. */
          webhooks?: string[];
          tried?: { row: string; reason: string }[];
        } | null;
        would: {
          result: 'applied' | 'recorded' | 'refused' | 'failed' | 'ignored';
          row: string | null;
          state: string | null;
          reason?: string;
          routes?: { folder: string; how: 'move' | 'copy' }[];
          /** The endpoints that were called. */
          webhooks?: string[];
          tried?: { row: string; reason: string }[];
        } | null;
        why: string;
      };
      misfits: { at: string; from: string; choice: string; why: string }[];
      /** Why the draft may not be the cause. */
      doubt?: string;
    }
  | {
      type: 'failed' | 'skipped';
      /** Its id, or "message N" of an mbox. */
      item: string;
      subject: string;
      why: string;
    }
  | {
      type: 'summary';
      /** The sum of the next four. */
      items: number;
      /** Items that would end the same. */
      same: number;
      /** Items that would end differently. */
      different: number;
      /** Items whose replay had to be stopped. */
      failed: number;
      /** Items that cannot be replayed. */
      skipped: number;
      /** Events that were put to the draft, its timers included. */
      events: number;
      /** Old answers that the draft would not count. */
      misfits: number;
      /** Old events that were refused, failed or were ignored. */
      notReplayed: number;
    };

// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types
import type { NewAttachment } from './contents.ts';

export type Item = {
  id: string;
  folder: string;
  workflow: { name: string; version: number } | null;
  state: string | null;
  stateSince: string | null;
  /** False in a final state. */
  open: boolean;
  version: number;
  subject: string;
  /** Left out of lists and batches. */
  text?: string;
  htmlUrl: string | null;
  rawUrl: string | null;
  from: string | null;
  fromName: string | null;
  sender: string | null;
  to: string[];
  cc: string[];
  bcc: string[];
  /** What its mail claims, or else the time of creation. */
  date: string;
  messageId: string | null;
  /** Why its mail could not be read whole. */
  flaws: string[];
  createdBy: string | null;
  createdAt: string;
  updatedAt: string;
  routedFrom: { itemId: string; folder: string; how: 'move' | 'copy' } | null;
  fields: Record<string, unknown>;
  attachments: Attachment[];
  readers: string[];
  authors: string[];
  request: {
    id: string;
    status: 'open' | 'decided' | 'closed';
    choices: string[];
    /** Those who have been asked, and whose answer is still wanted. */
    pending: string[];
    answers: { from: string; sender?: string; for: string; choice: string; comment: string; via: string; at: string }[];
    outcome: string | null;
    covers: string[] | null;
    /** Those whose turn to be asked has not come. */
    later: string[];
    subject: string | null;
    text: string | null;
    attachments: Attachment[];
  } | null;
  /** Those that are running, soonest first. */
  timers: {
    /** Its row's place in the table, from 1. */
    number: number;
    row: string;
    dueAt: string;
    newState?: string;
  }[];
  /** The manual rows that are open to the caller. */
  transitions: string[];
  /** What is open to the caller now. No script is run for it, so a row's condition may still refuse. */
  may: {
    edit: boolean;
    editFields: string[] | null;
    delete: boolean;
    answer: boolean;
    answerFor: string | null;
    /** Reassign a seat, and download the receipt. */
    manage: boolean;
    transitions: { name: string; newState: string | null; fields: string[] | null }[];
    /** The fields that the caller may never set. */
    protected: string[];
  };
};

export type Attachment = {
  filename: string;
  contentType: string;
  size: number;
  /** SHA-256, in hex. */
  hash: string;
  /** From 1. */
  version: number;
  fields: Record<string, unknown>;
  url: string;
};

export type ItemQuery = {
  folder?: string;
  state?: string;
  /** Whether it has yet to reach a final state. */
  open?: 'true' | 'false';
  /** It is open, and has been in its state for more than so many days. */
  overdueDays?: string;
  /** Words, "a phrase", prefix*, field:value, field:10..20, -not, this OR that. */
  q?: string;
  /** Its open request waits for your answer, as yourself or as a delegate. */
  waiting?: 'me';
  createdBy?: string;
  /** Whether it has a file that is damaged, encrypted or too large to be searched whole. */
  unreadable?: 'true' | 'false';
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  since?: string;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  until?: string;
  /** createdAt, updatedAt, stateSince, date, subject, from, createdBy, folder, state, version or fields.NAME. After "-", falling. */
  sort?: string;
  limit?: string;
  cursor?: string;
};

export type Snippet = {
  place: 'subject' | 'text' | 'field' | 'attachment';
  /** Such as "from", "filename" or "supplier.name". */
  field?: string;
  attachment?: { filename: string; hash: string };
  /** Plain text, never HTML. */
  text: string;
  /** What matched, in order, in UTF-16 code units. The end is not included. */
  marks: { start: number; end: number }[];
};

export type StatsQuery = {
  folder?: string;
  /** By default 7. */
  overdueDays?: string;
};

export type Stats = {
  /** Items that wait for your answer. */
  waiting: number;
  open: number;
  overdue: number;
  /** The open items that you may read. Plain stores have no states, and are left out. */
  states: {
    folder: string;
    state: string;
    open: number;
    /** Those that have been in this state for longer than overdueDays. */
    overdue: number;
    /** How long they have been in this state. */
    meanSeconds: number;
    longestSeconds: number;
  }[];
};

export type NewItem = {
  subject?: string;
  text?: string;
  html?: string;
  fields?: Record<string, unknown>;
  attachments?: NewAttachment[];
  onBehalfOf?: string;
  /** A table for this item alone, where the folder allows that. */
  workflow?: Record<string, unknown>;
};

export type ItemPatch = {
  subject?: string | null;
  text?: string | null;
  fields?: Record<string, unknown>;
  attachments?:
    | { filename: string; contentType?: string; base64?: string; hash?: string; fields?: Record<string, unknown> }[]
    | null;
  comment?: string;
};

export type Transition = {
  name?: string;
  state?: string;
  fields?: Record<string, unknown>;
  /** Replaces the whole list. */
  attachments?: {
    filename: string;
    contentType?: string;
    base64?: string;
    hash?: string;
    fields?: Record<string, unknown>;
  }[];
  comment?: string;
};

export type Answer = {
  choice: string;
  comment?: string;
  /** The id of the request that was seen. Needed if an earlier one was about other content. */
  request?: string;
};

export type Reassignment = {
  from: string;
  to: string;
  /** Lets `to` be an address that has no account. */
  external?: boolean;
};

export type Batch = {
  /** One failure undoes all, and is the answer. */
  atomic?: boolean;
  operations: (
    | {
        op: 'create';
        folder: string;
        subject?: string;
        text?: string;
        html?: string;
        fields?: Record<string, unknown>;
        attachments?: NewAttachment[];
        onBehalfOf?: string;
        /** A table for this item alone, where the folder allows that. */
        workflow?: Record<string, unknown>;
      }
    | {
        op: 'change';
        id: string;
        /** As If-Match. */
        version?: number;
        subject?: string | null;
        text?: string | null;
        fields?: Record<string, unknown>;
        attachments?:
          | {
              filename: string;
              contentType?: string;
              base64?: string;
              hash?: string;
              fields?: Record<string, unknown>;
            }[]
          | null;
        comment?: string;
      }
    | {
        op: 'transition';
        id: string;
        /** As If-Match. */
        version?: number;
        name?: string;
        state?: string;
        fields?: Record<string, unknown>;
        /** Replaces the whole list. */
        attachments?: {
          filename: string;
          contentType?: string;
          base64?: string;
          hash?: string;
          fields?: Record<string, unknown>;
        }[];
        comment?: string;
      }
    | {
        op: 'delete';
        id: string;
        /** As If-Match. */
        version?: number;
      }
  )[];
};

export type BatchOutcome = { status: number; item?: Item; code?: string };

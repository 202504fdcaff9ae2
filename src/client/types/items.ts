// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types

export type Item = {
  id: string;
  folder: string;
  workflow: { name: string; version: number } | null;
  state: string | null;
  /** False in a final state. */
  open: boolean;
  version: number;
  subject: string;
  /** Left out of lists and batches. */
  text?: string;
  from: string | null;
  createdBy: string | null;
  createdAt: string;
  updatedAt: string;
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
    answers: { from: string; for: string; choice: string; comment: string; via: string; at: string }[];
    outcome: string | null;
  } | null;
  /** The manual rows that are open to the caller. */
  transitions: string[];
};

export type Attachment = {
  filename: string;
  contentType: string;
  size: number;
  /** SHA-256, in hex. */
  hash: string;
  url: string;
};

export type ItemQuery = {
  folder?: string;
  state?: string;
  open?: 'true' | 'false';
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  since?: string;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  until?: string;
  limit?: string;
  cursor?: string;
};

export type NewItem = {
  subject?: string;
  text?: string;
  html?: string;
  fields?: Record<string, unknown>;
  attachments?: { filename: string; contentType?: string; base64: string }[];
  onBehalfOf?: string;
  /** A table for this item alone, where the folder allows that. */
  workflow?: Record<string, unknown>;
};

export type ItemPatch = {
  subject?: string | null;
  text?: string | null;
  fields?: Record<string, unknown>;
  attachments?: { filename: string; contentType?: string; base64?: string; hash?: string }[] | null;
  comment?: string;
};

export type Transition = {
  name?: string;
  state?: string;
  fields?: Record<string, unknown>;
  /** Replaces the whole list. */
  attachments?: { filename: string; contentType?: string; base64?: string; hash?: string }[];
  comment?: string;
};

export type Answer = {
  choice: string;
  comment?: string;
  /** The id of the request that was seen. */
  request?: string;
};

export type Reassignment = { from: string; to: string };

export type Message = {
  id: string;
  direction: 'in' | 'out';
  at: string;
  from: string | null;
  to: string[];
  cc: string[];
  subject: string;
  /** Of mail that came in, the sender's own words. */
  text: string;
  attachments: Attachment[];
  verified?: boolean;
  /** Of mail that came in, as in the audit trail. */
  result?: string;
  /** Of mail that went out, as in the outbox. */
  status?: string;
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
        attachments?: { filename: string; contentType?: string; base64: string }[];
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
        attachments?: { filename: string; contentType?: string; base64?: string; hash?: string }[] | null;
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
        attachments?: { filename: string; contentType?: string; base64?: string; hash?: string }[];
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

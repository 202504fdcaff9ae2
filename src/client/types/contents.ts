// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types
import type { Attachment } from './items.ts';

export type Message = {
  id: string;
  direction: 'in' | 'out';
  at: string;
  date?: string | null;
  from: string | null;
  to: string[];
  cc: string[];
  subject: string;
  /** Of mail that came in, the sender's own words; of the first, its text. */
  text: string;
  attachments: Attachment[];
  /** Why it could not be read whole. */
  flaws?: string[];
  verified?: boolean;
  /** Of mail that came in, as in the audit trail. */
  result?: string;
  /** Of mail that went out, as in the outbox. */
  status?: string;
};

export type MessageDetails = {
  id: string | null;
  direction: 'in' | 'out';
  envelope: {
    via: 'smtp' | 'api' | 'imap' | 'import';
    from: string | null;
    /** Without the addresses of other folders. */
    recipients: string[];
    ip?: string;
    helo?: string;
    /** The mailbox that it was fetched from. */
    source?: string;
    importedBy?: string;
    receivedAt: string;
  } | null;
  /** Why it could not be read whole. */
  flaws: string[];
  from: { name: string; address: string }[];
  sender: { name: string; address: string }[];
  replyTo: { name: string; address: string }[];
  to: { name: string; address: string }[];
  cc: { name: string; address: string }[];
  bcc: { name: string; address: string }[];
  subject: string;
  date: string | null;
  messageId: string | null;
  inReplyTo: string[];
  references: string[];
  /** In order, and decoded. */
  headers: { name: string; value: string }[];
  contentType: string;
  /** The tree of parts, each followed by those within it. */
  parts: {
    /** As in IMAP: 2.1.5 is the fifth part of part 2.1. */
    number: string;
    contentType: string;
    charset: string | null;
    disposition: string | null;
    filename: string;
    contentId: string | null;
    /** Decoded, in bytes. */
    size: number;
    /** In order, and decoded. */
    headers: { name: string; value: string }[];
    /** In order, and decoded. */
    enclosedHeaders?: { name: string; value: string }[];
    url: string;
  }[];
  inline: { contentId: string; number: string; url: string }[];
  rawUrl: string;
};

export type NewAttachment = {
  filename: string;
  contentType?: string;
  base64: string;
  fields?: Record<string, unknown>;
};

export type AttachmentPatch = { filename?: string; fields?: Record<string, unknown>; comment?: string };

export type AttachmentVersion = {
  filename: string;
  contentType: string;
  size: number;
  /** SHA-256, in hex. */
  hash: string;
  /** From 1. */
  version: number;
  fields: Record<string, unknown>;
  url: string;
  /** When the item got this version. */
  at: string;
  by: string | null;
};

export type Indexing = {
  text: { status: 'pending' | 'indexed' | 'partial' | 'unsupported' | 'unreadable'; reason: string | null };
  attachments: {
    filename: string;
    hash: string;
    status: 'pending' | 'indexed' | 'partial' | 'unsupported' | 'unreadable';
    reason: string | null;
  }[];
};

export type Import = {
  /** Send the mail and webhooks that the table makes for each new item. */
  sendMail?: boolean;
  /** The order in a date such as 01/02/2027. */
  dates?: 'dmy' | 'mdy';
  /** The decimal mark in a number such as 1,234. */
  decimal?: 'point' | 'comma';
  entries: {
    kind: 'document' | 'message';
    /** Its path below the folder that is imported. */
    name: string;
    /** Its full path. A document is known by its bytes and either path. */
    place?: string;
    base64: string;
    /** Of a document. Default: its name. */
    subject?: string;
    /** Fields as text, to be typed by the folder's table. */
    cells?: Record<string, string>;
  }[];
};

export type ImportResult = {
  /** One for each entry, in order. */
  results: { status: 'imported' | 'present' | 'refused'; itemId?: string; reason?: string }[];
  /** How many of the items that were reached have a timer running. */
  withTimers: number;
  /** The size of the largest entry that is taken. */
  mostBytes: number;
};

export type ExportQuery = {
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
};

// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types

export type MailSet = {
  messages: NewMail[];
  from?: string;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  sendAt?: string;
  /** A duration, such as "15m". */
  delay?: string;
  /** It waits until it is released. */
  held?: boolean;
  /** A PDF in place of each office document, or beside it. */
  pdf?: 'none' | 'replace' | 'add';
  fileIn?: string | null;
};

export type NewMail = {
  to: string | string[];
  cc?: string | string[];
  bcc?: string | string[];
  subject?: string;
  text?: string;
  html?: string;
  attachments?: { filename: string; contentType?: string; base64: string }[];
  from?: string;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  sendAt?: string;
  /** A duration, such as "15m". */
  delay?: string;
  /** It waits until it is released. */
  held?: boolean;
  /** A PDF in place of each office document, or beside it. */
  pdf?: 'none' | 'replace' | 'add';
  fileIn?: string | null;
};

export type QueuedMail = { id: string; status: 'queued' | 'held' | 'sending' | 'sent' | 'failed' | 'cancelled' };

export type OutgoingMail = {
  id: string;
  kind: 'request' | 'notice' | 'alert' | 'webhook';
  itemId: string | null;
  folder: string | null;
  set: string | null;
  queuedBy: string | null;
  digest: string | null;
  from: string;
  /** Of a webhook call, the name of the endpoint. */
  to: string[];
  cc: string[];
  bcc: string[];
  subject: string;
  status: 'queued' | 'held' | 'sending' | 'sent' | 'failed' | 'cancelled';
  transport: string | null;
  createdAt: string;
  dueAt: string | null;
  /** The latest fate of each. "unknown": it may or may not have arrived. */
  recipients: {
    address: string;
    status: 'sent' | 'deferred' | 'rejected' | 'unknown' | 'bounced' | 'suppressed' | 'pending';
    reply: string | null;
  }[];
  attempts: {
    at: string;
    transport?: string;
    recipients: {
      address: string;
      status: 'sent' | 'deferred' | 'rejected' | 'unknown' | 'bounced' | 'suppressed';
      /** The server's words. */
      reply: string;
      transport?: string;
      /** Their transport was away, so this used up no attempt. */
      untried?: 'fault' | 'busy';
    }[];
  }[];
};

export type OutgoingMailDetails = {
  id: string;
  kind: 'request' | 'notice' | 'alert' | 'webhook';
  itemId: string | null;
  folder: string | null;
  set: string | null;
  queuedBy: string | null;
  digest: string | null;
  from: string;
  /** Of a webhook call, the name of the endpoint. */
  to: string[];
  cc: string[];
  bcc: string[];
  subject: string;
  status: 'queued' | 'held' | 'sending' | 'sent' | 'failed' | 'cancelled';
  transport: string | null;
  createdAt: string;
  dueAt: string | null;
  /** The latest fate of each. "unknown": it may or may not have arrived. */
  recipients: {
    address: string;
    status: 'sent' | 'deferred' | 'rejected' | 'unknown' | 'bounced' | 'suppressed' | 'pending';
    reply: string | null;
  }[];
  attempts: {
    at: string;
    transport?: string;
    recipients: {
      address: string;
      status: 'sent' | 'deferred' | 'rejected' | 'unknown' | 'bounced' | 'suppressed';
      /** The server's words. */
      reply: string;
      transport?: string;
      /** Their transport was away, so this used up no attempt. */
      untried?: 'fault' | 'busy';
    }[];
  }[];
  text: string | null;
  html: string | null;
  attachments: { filename: string; contentType: string; size: number; url: string }[];
  /** Of a webhook call. */
  data?: unknown;
  pdf: 'none' | 'replace' | 'add';
  fileIn: string | null;
};

export type OutboxQuery = {
  status?: 'queued' | 'held' | 'sending' | 'sent' | 'failed' | 'cancelled';
  /** An address, or a webhook endpoint's name. */
  recipient?: string;
  set?: string;
  item?: string;
  transport?: string;
  folder?: string;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  since?: string;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  until?: string;
  limit?: string;
  cursor?: string;
};

export type OutboxCounts = {
  queued: number;
  held: number;
  sending: number;
  /** The count stops at 100000. */
  sent: number;
  failed: number;
  cancelled: number;
};

export type MailSelection = {
  ids?: string[];
  status?: 'queued' | 'held' | 'sending' | 'sent' | 'failed' | 'cancelled';
  /** An address, or a webhook endpoint's name. */
  recipient?: string;
  set?: string;
  item?: string;
  transport?: string;
  folder?: string;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  since?: string;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  until?: string;
  /** Needed where nothing else is given. */
  all?: true;
};

export type Readdressing = { to?: string | string[]; cc?: string | string[]; bcc?: string | string[] };

export type Steered = {
  changed: number;
  /** These were being sent. It applies to any that come back unsent. */
  sending: string[];
  /** More than 20000 matched. Repeat the request for the rest. */
  more: boolean;
};

export type Suppression = { address: string; reason: string; addedBy: string | null; at: string };

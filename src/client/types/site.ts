// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types

export type Me = { email: string; aliases: string[]; roles: string[] };

export type UserSettings = {
  /** Ignored, so that what was read can be put back. */
  email?: string;
  name?: string;
  roles?: string[];
  manager?: string | null;
  /** Other addresses of the same person. */
  aliases?: string[];
  delegate?: {
    to: string;
    /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
    from?: string;
    /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
    until?: string;
  } | null;
  properties?: Record<string, unknown>;
  active?: boolean;
};

export type TokenRequest = {
  name?: string;
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  expiresAt?: string;
};

export type IssuedToken = {
  token: string;
  id: string;
  email: string;
  name: string;
  issuedBy: string;
  createdAt: string;
  expiresAt: string | null;
};

export type FolderSettings = {
  /** Ignored in a PUT, so that what was read can be put back. */
  name?: string;
  /** Ignored in a PUT, so that what was read can be put back. */
  address?: string;
  workflow?: string | null;
  /** Whether an item may bring its own table. */
  adhoc?: 'forbid' | 'allow' | 'require';
  /** Read, change and delete its items. */
  managers?: string[];
  /** Read its items. */
  readers?: string[];
  /** Create items. Default: anyone. */
  submitters?: string[];
  from?: string | null;
  /** Other addresses at which it takes mail. */
  aliases?: string[];
};

export type Incident = {
  id: string;
  kind: 'timer' | 'answer' | 'outcome' | 'mail' | 'delivery' | 'transport' | 'script';
  status: 'open' | 'retried' | 'dismissed';
  at: string;
  /** How often it has happened while open. */
  count: number;
  folder: string | null;
  itemId: string | null;
  detail: string;
};

export type IncidentQuery = { status?: 'open' | 'retried' | 'dismissed'; limit?: string; cursor?: string };

export type NewMail = {
  from?: string;
  to: string | string[];
  subject?: string;
  text?: string;
  html?: string;
  attachments?: { filename: string; contentType?: string; base64: string }[];
  /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
  sendAt?: string;
  delay?: string;
};

export type QueuedMail = { id: string; status: 'queued' | 'held' | 'sending' | 'sent' | 'failed' | 'cancelled' };

export type OutgoingMail = {
  id: string;
  kind: 'request' | 'notice' | 'alert';
  itemId: string | null;
  from: string;
  to: string[];
  cc: string[];
  bcc: string[];
  subject: string;
  status: 'queued' | 'held' | 'sending' | 'sent' | 'failed' | 'cancelled';
  createdAt: string;
  dueAt: string | null;
  attempts: { at: string; recipients: { address: string; status: string; reply: string }[] }[];
};

export type OutboxQuery = {
  status?: 'queued' | 'held' | 'sending' | 'sent' | 'failed' | 'cancelled';
  limit?: string;
  cursor?: string;
};

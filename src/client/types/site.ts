// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types

export type Me = {
  email: string;
  name: string;
  aliases: string[];
  roles: string[];
  delegate: {
    to: string;
    /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
    from?: string;
    /** An ISO 8601 date, or a date and time. UTC unless it says otherwise. */
    until?: string;
  } | null;
  /** The site sends no real mail, and keeps it in the trial mailbox. */
  localMode: boolean;
};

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

export type Signature = {
  /** Lines that need no confirmation below their name. */
  signature: string[];
  /** Lines that they did not confirm, and that are never taken for their signature. */
  conditions: string[];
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
  kind:
    | 'timer'
    | 'answer'
    | 'outcome'
    | 'mail'
    | 'delivery'
    | 'transport'
    | 'script'
    | 'source'
    | 'import'
    | 'webhook'
    | 'address';
  status: 'open' | 'retried' | 'dismissed';
  at: string;
  /** How often it has happened while open. */
  count: number;
  folder: string | null;
  itemId: string | null;
  detail: string;
  source: string | null;
  /** Whether a retry runs its work again, is not needed, or has nothing to run. */
  retry: 'runs' | 'automatic' | 'none';
};

export type IncidentQuery = { status?: 'open' | 'retried' | 'dismissed'; limit?: string; cursor?: string };

export type Nodes = {
  nodes: {
    id: string;
    name: string;
    version: string;
    /** Its work. */
    duties: ('api' | 'mail-in' | 'timers' | 'mail-out')[];
    startedAt: string;
    seenAt: string;
  }[];
  /** Duties that no running node has. */
  unattended: ('api' | 'mail-in' | 'timers' | 'mail-out')[];
  backlogs: {
    queue: string;
    /** How many rows are due, counted up to 100,000. */
    due: number;
    /** How long the first has been due. */
    seconds: number;
  }[];
};

export type Diagnosis = { subject: string; level: 'ok' | 'warning' | 'fault'; detail: string };

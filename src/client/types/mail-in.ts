// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types

export type SourceSettings = {
  host: string;
  login: {
    user: string;
    /** For a sign-in without OAuth2. */
    password?: string;
    /** The OAuth2 token endpoint. It must be https, except on loopback. */
    tokenUrl?: string;
    /** The OAuth2 client. */
    clientId?: string;
    /** A public client, which needs a refresh token, has none. */
    clientSecret?: string;
    /** The OAuth2 scopes, separated by spaces. */
    scope?: string;
    /** Without one, the client-credentials grant is used. */
    refreshToken?: string;
  };
  /** Default: 993 with implicit TLS, or else 143. */
  port?: number;
  /** Default: implicit. On loopback it is none, and elsewhere on port 143 starttls. */
  tls?: 'implicit' | 'starttls' | 'none';
  /** Certificates in PEM, trusted in place of the usual ones. */
  ca?: string;
  mailbox?: string;
  folder?: string | null;
  since?: string;
  /** What is done to a message at the source once it is stored here. Default: keep. */
  after?: 'keep' | 'markRead' | 'move' | 'delete';
  moveTo?: string;
  /** In relay mode, believe the first Authentication-Results header of its mail. Whoever can save or move mail into the mailbox can then write as anyone. Default: false. */
  trusted?: boolean;
  /** Stay connected, and hear of new mail at once. Default: true. */
  idle?: boolean;
  /** Default: 60. */
  pollSeconds?: number;
  /** For an answer. Default: 60. */
  timeoutSeconds?: number;
  /** Default: true. */
  enabled?: boolean;
  /** Its settings before a change of type or of sign-in method, kept for their secrets. In a PUT an empty list forgets them, and any other is ignored. */
  former?: {
    host: string;
    login: {
      user: string;
      /** For a sign-in without OAuth2. */
      password?: string;
      /** The OAuth2 token endpoint. It must be https, except on loopback. */
      tokenUrl?: string;
      /** The OAuth2 client. */
      clientId?: string;
      /** A public client, which needs a refresh token, has none. */
      clientSecret?: string;
      /** The OAuth2 scopes, separated by spaces. */
      scope?: string;
      /** Without one, the client-credentials grant is used. */
      refreshToken?: string;
    };
    /** Default: 993 with implicit TLS, or else 143. */
    port?: number;
    /** Default: implicit. On loopback it is none, and elsewhere on port 143 starttls. */
    tls?: 'implicit' | 'starttls' | 'none';
    /** Certificates in PEM, trusted in place of the usual ones. */
    ca?: string;
    mailbox?: string;
    folder?: string | null;
    since?: string;
    /** What is done to a message at the source once it is stored here. Default: keep. */
    after?: 'keep' | 'markRead' | 'move' | 'delete';
    moveTo?: string;
    /** In relay mode, believe the first Authentication-Results header of its mail. Whoever can save or move mail into the mailbox can then write as anyone. Default: false. */
    trusted?: boolean;
    /** Stay connected, and hear of new mail at once. Default: true. */
    idle?: boolean;
    /** Default: 60. */
    pollSeconds?: number;
    /** For an answer. Default: 60. */
    timeoutSeconds?: number;
    /** Default: true. */
    enabled?: boolean;
  }[];
};

export type SourceStatus = {
  node: string | null;
  /** Without IDLE, only during a poll. */
  connected: boolean;
  lastPollAt: string | null;
  /** In a row. 0 while it works. */
  failures: number;
  lastError: string | null;
  lastErrorAt: string | null;
  /** Messages stored here. */
  taken: number;
  /** Messages left at the source. */
  left: { tooLarge: number; unrouted: number; unreadable: number; untidied: number };
};

export type SourceTest = {
  ok: boolean;
  error: string | null;
  messages: number | null;
  /** All those of the account. */
  mailboxes: string[];
};

export type Routing = {
  /** Which of the matching rules get the mail. Default: first. */
  mode?: 'first' | 'all';
  rules?: {
    name?: string;
    /** The envelope recipient. For polled mail: any address in Delivered-To and its like, To or Cc. */
    envelopeTo?: string | string[];
    /** The envelope sender, or else the Return-Path. */
    envelopeFrom?: string | string[];
    /** An address in From. */
    from?: string | string[];
    /** The subject. */
    subject?: string | string[];
    headers?: Record<string, string | string[]>;
    /** The name of the source that polled it. */
    source?: string | string[];
    folder: string;
  }[];
  catchAll?: string | null;
};

export type RoutingSample = {
  envelopeTo?: string;
  envelopeFrom?: string;
  source?: string;
  from?: string;
  subject?: string;
  headers?: Record<string, string | string[]>;
  /** A message or its head. The headers that are given apart go in front of it. */
  raw?: string;
  routing?: Routing;
};

export type RoutingExplanation = {
  folders: string[];
  reason: 'address' | 'reply' | 'source' | 'rule' | 'catchAll' | 'unmatched' | 'refused';
  tried: { rule: string; folder: string; failed: string | null }[];
};

export type FooterSettings = {
  /** Each paragraph is recognised by itself, whatever its case, wrapping, punctuation and links. */
  text: string;
};

export type ReplySample = {
  text: string;
  choices?: string[];
  /** Default: you. Another person's name and remembered signature are used only for an administrator. */
  from?: string;
};

export type ReplyReading = {
  choice: string | null;
  comment: string | null;
  likely: string | null;
  why: string | null;
  /** What scripts would see as reply.text. */
  text: string;
};

export type WatchSettings = {
  folder: string;
  /** The directory to import, from BUCKSLIP_IMPORT_ROOT. */
  path: string;
  /** How often it is looked at. Default: 1m. */
  every?: string;
  /** How long a file must stay the same first. Default: 10s. */
  stillFor?: string;
  /** The user in whose name documents are submitted. */
  as: string;
  /** A CSV file of fields, from BUCKSLIP_IMPORT_ROOT. */
  fields?: string;
  /** Where files go once imported, from BUCKSLIP_IMPORT_ROOT. Default: they stay. */
  moveTo?: string;
  /** Send the mail and webhooks that the table makes for each new item. */
  sendMail?: boolean;
  /** The order in a date such as 01/02/2027. */
  dates?: 'dmy' | 'mdy';
  /** The decimal mark in a number such as 1,234. */
  decimal?: 'point' | 'comma';
};

export type WatchStatus = {
  running: boolean;
  nextRunAt: string;
  lastRun: {
    at: string;
    /** Documents and messages. */
    imported: number;
    /** Documents and messages that it read, and that the folder already had. */
    present: number;
    /** Files that are not yet still. */
    waiting: number;
    /** Files that lie there and are not imported, from this run or an earlier one. */
    refused: number;
    /** What stopped the run, and the first files that are refused. */
    problems: string[];
  } | null;
};

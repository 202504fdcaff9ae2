// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types

export type TransportSettings = {
  type: 'smtp' | 'sendmail' | 'maildir' | 'discard' | 'classifier';
  description?: string;
  host?: string;
  port?: number;
  /** Default: implicit on port 465, none on loopback, and otherwise starttls, which is then required. */
  tls?: 'implicit' | 'starttls' | 'none';
  /** Certificates as PEM, trusted in place of the system's. */
  ca?: string;
  login?: {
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
  /** Messages at once, on each node. Default: 8. */
  connections?: number;
  /** The most that each node sends in any such period. */
  rate?: { messages: number; per: 'second' | 'minute' | 'hour' | 'day' };
  /** Signing keys, by domain. */
  dkim?: Record<
    string,
    {
      selector: string;
      /** RSA, as PEM. Left out, this selector's is kept, or one is made. */
      privateKey?: string;
    }
  >;
  /** The first that matches is used. */
  rules?: {
    /** The sender. `*` stands for any text, and `?` for one character. */
    from?: string | string[];
    /** The recipient. Each recipient of a message is classified alone. */
    to?: string | string[];
    /** The folder that the mail comes from. Mail from no folder matches none. */
    folder?: string | string[];
    /** The size of the whole message, at least. */
    minBytes?: number;
    /** The size of the whole message, at most. */
    maxBytes?: number;
    /** Someone is waiting for it: a request, or a sign-in link. */
    urgent?: boolean;
    /** A transport, or several, of which the first that works takes the mail. */
    use: string | string[];
  }[];
  /** Its settings before a change of type or of sign-in method, kept for their secrets. In a PUT an empty list forgets them, and any other is ignored. */
  former?: {
    type: 'smtp' | 'sendmail' | 'maildir' | 'discard' | 'classifier';
    description?: string;
    host?: string;
    port?: number;
    /** Default: implicit on port 465, none on loopback, and otherwise starttls, which is then required. */
    tls?: 'implicit' | 'starttls' | 'none';
    /** Certificates as PEM, trusted in place of the system's. */
    ca?: string;
    login?: {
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
    /** Messages at once, on each node. Default: 8. */
    connections?: number;
    /** The most that each node sends in any such period. */
    rate?: { messages: number; per: 'second' | 'minute' | 'hour' | 'day' };
    /** Signing keys, by domain. */
    dkim?: Record<
      string,
      {
        selector: string;
        /** RSA, as PEM. Left out, this selector's is kept, or one is made. */
        privateKey?: string;
      }
    >;
    /** The first that matches is used. */
    rules?: {
      /** The sender. `*` stands for any text, and `?` for one character. */
      from?: string | string[];
      /** The recipient. Each recipient of a message is classified alone. */
      to?: string | string[];
      /** The folder that the mail comes from. Mail from no folder matches none. */
      folder?: string | string[];
      /** The size of the whole message, at least. */
      minBytes?: number;
      /** The size of the whole message, at most. */
      maxBytes?: number;
      /** Someone is waiting for it: a request, or a sign-in link. */
      urgent?: boolean;
      /** A transport, or several, of which the first that works takes the mail. */
      use: string | string[];
    }[];
  }[];
};

export type TransportStatus = {
  /** No outage is known. A classifier is online while each rule has a way out. */
  online: boolean;
  lastFault: { at: string; message: string } | null;
  /** Recipients by fate, and messages that met a fault. A classifier's are its transports' sums. */
  counts: { sent: number; deferred: number; rejected: number; unknown: number; faults: number };
  /** The TXT records to publish. */
  dkimRecords: { name: string; value: string }[];
};

export type TestMail = { to?: string; from?: string };

export type TransportTest = {
  ok: boolean;
  probes: { transport: string; fault: string | null }[];
  mail?: { transport: string; status: 'sent' | 'deferred' | 'rejected' | 'unknown'; reply: string };
};

export type TransportSample = {
  from: string;
  to: string | string[];
  folder?: string;
  bytes?: number;
  urgent?: boolean;
};

export type TransportChoice = {
  to: string;
  /** The one that would be tried first. */
  transport: string;
  /** False: the mail would wait. */
  online: boolean;
  steps: {
    classifier: string;
    /** Counting from 0. */
    rule: number;
    /** Those of the rule that were passed over. */
    offline: string[];
    use: string;
  }[];
};

export type WebhookSettings = {
  url: string;
  /** "whsec_" and 24 to 64 bytes in base64. */
  secret?: string;
  /** Ignored, so that what was read can be put back. */
  previous?: unknown;
  observes?: {
    /** The endpoint hears only of what this user may see. */
    as: string;
    events: (
      | 'item.created'
      | 'item.transitioned'
      | 'item.updated'
      | 'item.moved'
      | 'item.deleted'
      | 'item.erased'
      | 'item.refused'
      | 'mail.sent'
      | 'mail.failed'
      | 'item.*'
      | 'mail.*'
    )[];
    /** Default: all. */
    folders?: string[];
  };
};

export type WebhookStatus = 'idle' | 'observing' | 'suspended';

export type WebhookTest = {
  status: 'sent' | 'deferred' | 'rejected';
  reply: string;
  /** The start of the endpoint's answer. */
  body: string;
};

export type Rotation = {
  /** "whsec_" and 24 to 64 bytes in base64. */
  secret?: string;
  overlapHours?: number;
};

export type NewSecret = { secret: string; previousUntil: string };

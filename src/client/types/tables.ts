// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types

export type Table = {
  /** Where an editor finds the schema of tables. */
  $schema?: string;
  /** Default: the name in the URL, or that of the file. */
  name?: string;
  /** A comment. */
  description?: string;
  /** Scripts run in a sandbox (the default), or in Node.js. */
  mode?: 'restricted' | 'privileged';
  /** A JSON Schema that item.fields must meet once the scripts have run. */
  fields?: Record<string, unknown>;
  /** The common script: declarations that every row may use. */
  script?: string | string[];
  /** Stored scripts, which run before the common script. */
  use?: string[];
  /** The states in which the work is over. */
  final?: string[];
  /** Who may set each field. */
  protect?: Record<string, string[]>;
  /** The time zone and working hours, for business time. */
  calendar?: {
    /** An IANA name such as "Europe/Berlin". Default: UTC. */
    timeZone?: string;
    /** Default: Monday to Friday. */
    days?: (string | number)[];
    /** One span or several. Default: "09:00-17:00". */
    hours?:
      | string
      | {
          /** A time of day such as "09:00". */
          from?: string;
          /** A time of day such as "09:00". */
          to?: string;
          /** A time of day such as "09:00". */
          start?: string;
          /** A time of day such as "09:00". */
          end?: string;
        }
      | (
          | string
          | {
              /** A time of day such as "09:00". */
              from?: string;
              /** A time of day such as "09:00". */
              to?: string;
              /** A time of day such as "09:00". */
              start?: string;
              /** A time of day such as "09:00". */
              end?: string;
            }
        )[];
    /** Dates such as "2027-12-25". */
    holidays?: string[];
  };
  /** What must be proved before publishing. */
  rules?: {
    /** A comment. */
    description?: string;
    /** The state that the rule is about, or a list. */
    state: string | string[];
    /** No item reaches the state without passing this, or one of a list. */
    onlyThrough?:
      | {
          /** A row takes this outcome of a request, in the state that "in" names. */
          outcome?: string;
          /** With "outcome": the state in which the request is decided, or a list of which any will do. */
          in?: string | string[];
          /** The item enters this state. */
          state?: string;
          /** A row of this name fires. */
          row?: string;
        }
      | {
          /** A row takes this outcome of a request, in the state that "in" names. */
          outcome?: string;
          /** With "outcome": the state in which the request is decided, or a list of which any will do. */
          in?: string | string[];
          /** The item enters this state. */
          state?: string;
          /** A row of this name fires. */
          row?: string;
        }[];
    /** As "onlyThrough", and nothing is edited from there until the state is reached. */
    onlyAfter?:
      | {
          /** A row takes this outcome of a request, in the state that "in" names. */
          outcome?: string;
          /** With "outcome": the state in which the request is decided, or a list of which any will do. */
          in?: string | string[];
          /** The item enters this state. */
          state?: string;
          /** A row of this name fires. */
          row?: string;
        }
      | {
          /** A row takes this outcome of a request, in the state that "in" names. */
          outcome?: string;
          /** With "outcome": the state in which the request is decided, or a list of which any will do. */
          in?: string | string[];
          /** The item enters this state. */
          state?: string;
          /** A row of this name fires. */
          row?: string;
        }[];
    /** No item reaches the state unless someone else acts. */
    notByCreatorAlone?: true;
    /** Nothing is edited once an item has reached the state. */
    frozen?: true;
    /** What "onlyAfter" and "frozen" keep unchanged. Default: subject, text, attachments and all fields. */
    covers?: string[];
  }[];
  /** What may happen, tried from top to bottom. */
  rows: {
    /** Shown in the audit trail, in errors and on buttons. */
    name?: string;
    /** A comment. */
    description?: string;
    /** What the row answers to, in any letter case. */
    event: string;
    /** A state, a list of states, or "*" for any. */
    state?: string | string[];
    /** A JavaScript expression that gives true or false. */
    condition?: string | string[];
    /** JavaScript statements. */
    action?: string | string[];
    /** Privileged mode: statements that undo the action. */
    compensate?: string | string[];
    /** The state to go to. Without it the item stays where it is. */
    newState?: string;
    /** onChange: fires only when asked for, never on a plain edit. */
    manual?: boolean;
    /** onReceive: fires only for the answer that decides a request this way. */
    outcome?: string;
    /** Who may fire this row. */
    by?: string[];
    /** The fields that those in "by" may set in firing it. */
    edits?: string[];
    /** onTimer: fires this long after entry, as in "90s", "2d" or "8bh". */
    after?: string;
    /** onTimer: fires again at this interval. */
    every?: string;
    /** onTimer: an expression that gives the date to fire at, or null. */
    at?: string | string[];
  }[];
};

export type Publication = { name: string; version: number; warnings: { path: string; message: string }[] };

export type TableSummary = {
  name: string;
  version: number;
  publishedBy: string;
  publishedAt: string;
  folders: string[];
};

export type PublishedTable = { name: string; version: number; publishedBy: string; publishedAt: string; source: Table };

export type StoredScript = { name: string; version: number; source: string; publishedBy: string };

export type MigrationPlan = {
  /** The version to go to. A dry run takes the latest by default. */
  to?: number;
  /** Only items on this version. */
  from?: number;
  folder?: string;
  /** Only these items. */
  items?: string[];
  /** Items in a final state too. */
  includeClosed?: boolean;
  /** From old states to new ones. */
  states?: Record<string, string>;
  allow?: ('finish' | 'reopen' | 'close-request' | 'move-request')[];
  /** For the audit trail. Needed to apply a state map. */
  reason?: string;
  /** Without it, this is a dry run. */
  apply?: boolean;
  cursor?: string;
};

export type MigrationPage = {
  to: number;
  applied: boolean;
  items: {
    id: string;
    /** Of the table that it was on. */
    version: number;
    from: string;
    to: string | null;
    obstacle: string | null;
    notes: string[];
    /** The ids of its open incidents, which the new version may cure. */
    incidents: string[];
  }[];
  next: string | null;
};

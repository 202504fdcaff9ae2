import type { ReadingRef } from '../model/attachment.ts';
import type { Link } from '../model/audit.ts';
import type { FamilyEvent } from '../model/event.ts';
import type { NewIncident } from '../model/incident.ts';
import type { Item } from '../model/item.ts';
import type { Json } from '../model/json.ts';
import type { Outgoing } from '../model/letter.ts';
import type { Published } from '../model/table.ts';
import { packBodies, removeUnreferenced, STORE_BODIES, type Bodies } from './bodies.ts';
import { isConflict } from './database/errors.ts';
import type { StoredResponse } from './idempotency.ts';
import type { Envelope } from './inbox/inbox.ts';
import type { ThreadMessage } from './inbox/threads.ts';
import type { Bounce, StoredSuppression } from './outbox/bounces.ts';
import { initialLane } from './outbox/lanes.ts';
import type { DeliveryAttempt, Extras, OutboxStatus } from './outbox/outbox.ts';
import { recordset, type Recordset } from './recordset.ts';
import { query, type Db } from './sql.ts';

type ItemRow = Pick<Item, 'id' | 'folder' | 'state' | 'open' | 'deleted' | 'createdAt' | 'textHash'> & {
  audience: string[];
  lists: string[];
  stateSince: string;
  length: number;
  hash: string | null;
  doc: Omit<Item, 'text'> & { text: undefined };
};

/** The rows of each kind of write. Times are ISO strings. */
export interface WriteRows {
  items: ItemRow;
  itemUpdates: ItemRow;
  itemBodies: { itemId: string; hash: string };
  /** Removes all the references to bodies that this id has. */
  itemBodyRemovals: { itemId: string };
  auditEntries: Link;
  timers: { id: string; folder: string; dueAt: string };
  timerRemovals: { id: string };
  itemKeys: { key: string; itemId: string };
  keyTurns: { key: string; turn: number; itemId: string };
  itemKeyRemovals: { key: string; itemId: string };
  familyEvents: { itemId: string; event: FamilyEvent; dueAt: string };
  familyEventRemovals: { id: string };
  /** `isNew`: the file is stored in this same commit. */
  readings: ReadingRef & { value: Json; isNew: boolean };
  scheduleTurns: { id: string; claim: string; dueAt: string | null };
  outboxRows: {
    id: string;
    itemId: string | null;
    folder: string | null;
    sender: string;
    respondsTo?: string;
    queuedBy?: string;
    setId?: string;
    letter: Outgoing<string>;
    extras?: Extras;
    at: string;
    dueAt: string;
    /** By default, the lane follows from the kind of letter. */
    lane?: string;
    held?: boolean;
  };
  /** An optional column that is left out keeps its value. */
  deliveries: {
    id: string;
    claim: string;
    status: OutboxStatus;
    attempts: DeliveryAttempt[];
    triedAt: string | null;
    dueAt: string | null;
    lane?: string;
    transport?: string;
    letter?: Outgoing<string>;
    itemId?: string;
  };
  bounces: Bounce;
  suppressions: Omit<StoredSuppression, 'addedBy'>;
  /** Takes an address off the suppression list, unless a person put it there. */
  suppressionRemovals: { address: string };
  inboxRows: { id: string; folder: string; fingerprint: string; rawHash: string; envelope: Envelope; at: string };
  /** Inbox rows that are done with, or that wait for another try. */
  inboxUpdates: { id: string; claim: string; dueAt: string | null };
  messages: { id: string; itemId: string; messageId: string | null; participants: string[]; doc: ThreadMessage };
  /** `citedId` is that of outgoing mail, or of an item, which stands for the first that it sent. */
  returnedMail: { inboxId: string; citedId: string };
  signatureLines: { person: string; itemId: string; line: string; isCondition: boolean; at: string };
  incidents: NewIncident & { id: string; at: string };
  incidentRemovals: { id: string };
  imports: { key: string; itemId: string; fieldsHash: string | null };
  workflows: Published & { at: string };
  idempotentResponses: {
    /** What it may quote, for erasure. */
    itemIds: string[];
    outboxId?: string;
    email: string;
    key: string;
    fingerprint: string;
    response: StoredResponse;
    at: string;
  };
}

type WriteKind = keyof WriteRows;

const ITEM_COLUMNS = `id uuid, state text, open boolean, deleted boolean, audience text[], "textHash" text,
  length integer, hash text, lists text[], "stateSince" timestamptz, doc json`;

/** For each kind, the columns of its rows and a statement that reads them as `r`. */
const STATEMENTS: Record<WriteKind, [columns: string, sql: string]> = {
  items: [
    `${ITEM_COLUMNS}, folder text, "createdAt" timestamptz`,
    `INSERT INTO items (id, folder, created_at, state, open, deleted, audience, text_hash, audit_length, audit_hash,
       lists, state_since, doc)
     SELECT id, folder, "createdAt", state, open, deleted, audience, "textHash", length, hash, lists, "stateSince", doc
     FROM r`,
  ],
  // "= ANY (ARRAY[…])" probes the index even where the planner believes the table to be empty.
  itemUpdates: [
    ITEM_COLUMNS,
    `UPDATE items i SET (state, open, deleted, audience, text_hash, audit_length, audit_hash, lists, state_since, doc) =
       (r.state, r.open, r.deleted, r.audience, r."textHash", r.length, r.hash, r.lists, r."stateSince", r.doc)
     FROM r WHERE i.id = ANY (ARRAY[r.id])`,
  ],
  itemBodies: ['"itemId" uuid, hash text', 'INSERT INTO item_bodies SELECT * FROM r ON CONFLICT DO NOTHING'],
  itemBodyRemovals: ['"itemId" uuid', 'DELETE FROM item_bodies WHERE item_id = ANY (ARRAY(SELECT * FROM r))'],
  auditEntries: [
    `at timestamptz, chain uuid, "itemId" uuid, position integer, folder text, event text, actor text, row text,
     "from" text, "to" text, result text, "detailsHash" text, hash text, details text`,
    `INSERT INTO audit (at, chain, item_id, position, folder, event, actor, row_name, from_state, to_state, result,
       details_hash, hash, details) SELECT * FROM r`,
  ],
  timers: [
    'id uuid, folder text, "dueAt" timestamptz',
    `INSERT INTO timers (id, folder, due_at) SELECT * FROM r
     ON CONFLICT (id) DO UPDATE SET due_at = excluded.due_at, claim = NULL, leased_until = NULL`,
  ],
  timerRemovals: ['id uuid', 'DELETE FROM timers WHERE id = ANY (ARRAY(SELECT id FROM r))'],
  itemKeys: ['key text, "itemId" uuid', 'INSERT INTO item_keys SELECT * FROM r ON CONFLICT DO NOTHING'],
  keyTurns: ['key text, turn integer, "itemId" uuid', 'INSERT INTO key_turns SELECT * FROM r ORDER BY key'],
  itemKeyRemovals: [
    'key text, "itemId" uuid',
    'DELETE FROM item_keys k USING r WHERE k.item_id = ANY (ARRAY[r."itemId"]) AND k.key = r.key',
  ],
  familyEvents: [
    '"itemId" uuid, event json, "dueAt" timestamptz',
    'INSERT INTO family_events (item_id, event, due_at) SELECT * FROM r',
  ],
  familyEventRemovals: ['id bigint', 'DELETE FROM family_events WHERE id = ANY (ARRAY(SELECT id FROM r)) RETURNING 1'],
  readings: [
    'hash text, kind text, value json, "isNew" boolean',
    `INSERT INTO readings SELECT hash, kind, value FROM r
     WHERE "isNew" OR (SELECT true FROM bodies b WHERE b.hash = r.hash) ON CONFLICT DO NOTHING`,
  ],
  scheduleTurns: [
    'id text, claim uuid, "dueAt" timestamptz',
    `UPDATE schedules s SET due_at = r."dueAt", claim = NULL, leased_until = NULL
     FROM r WHERE s.id = r.id AND s.claim = r.claim RETURNING 1`,
  ],
  outboxRows: [
    `id uuid, "itemId" uuid, folder text, sender text, "respondsTo" text, letter json, at timestamptz,
     "queuedBy" text, "setId" uuid, extras jsonb, lane text, "dueAt" timestamptz, held boolean`,
    `INSERT INTO outbox (id, item_id, folder, sender, responds_to, letter, created_at, queued_by, set_id, extras, lane,
       status, due_at, send_at)
     SELECT id, "itemId", folder, sender, "respondsTo", letter, at, "queuedBy", "setId", extras, lane,
       CASE WHEN held THEN 'held' ELSE 'queued' END,
       CASE WHEN held THEN NULL ELSE "dueAt" END, CASE WHEN held THEN "dueAt" END FROM r`,
  ],
  deliveries: [
    `id uuid, claim uuid, status text, attempts jsonb, "triedAt" timestamptz, "dueAt" timestamptz, lane text,
     transport text, letter json, "itemId" uuid`,
    `UPDATE outbox o SET status = CASE WHEN r.status = 'queued' THEN coalesce(o.wanted, r.status) ELSE r.status END,
       due_at = CASE WHEN r.status = 'queued' AND o.wanted IS NULL THEN r."dueAt" END, send_at = r."dueAt",
       attempts = r.attempts, tried_at = r."triedAt", lane = coalesce(r.lane, o.lane),
       transport = coalesce(r.transport, o.transport), letter = coalesce(r.letter, o.letter),
       item_id = coalesce(r."itemId", o.item_id), wanted = NULL, claim = NULL, leased_until = NULL
     FROM r WHERE o.id = ANY (ARRAY[r.id]) AND o.claim = r.claim RETURNING 1`,
  ],
  bounces: ['id uuid, "outboxId" uuid, failures json, at timestamptz', 'INSERT INTO bounces SELECT * FROM r'],
  suppressions: [
    'address text, reason text, at timestamptz',
    'INSERT INTO suppressions (address, reason, at) SELECT * FROM r ORDER BY address ON CONFLICT DO NOTHING',
  ],
  suppressionRemovals: [
    'address text',
    'DELETE FROM suppressions WHERE address = ANY (ARRAY(SELECT * FROM r)) AND added_by IS NULL',
  ],
  inboxRows: [
    'id uuid, folder text, fingerprint text, "rawHash" text, envelope json, at timestamptz',
    `INSERT INTO inbox (id, folder, fingerprint, raw_hash, envelope, received_at, due_at) SELECT *, at FROM r
     ON CONFLICT (folder, fingerprint) DO NOTHING RETURNING raw_hash`,
  ],
  inboxUpdates: [
    'id uuid, claim uuid, "dueAt" timestamptz',
    `UPDATE inbox i SET due_at = r."dueAt", claim = NULL, leased_until = NULL
     FROM r WHERE i.id = ANY (ARRAY[r.id]) AND i.claim = r.claim RETURNING 1`,
  ],
  messages: [
    'id uuid, "itemId" uuid, "messageId" text, participants text[], doc json',
    `INSERT INTO messages (id, item_id, message_id, participants, doc) SELECT * FROM r
     ON CONFLICT (id) DO UPDATE SET (item_id, participants, doc) = (excluded.item_id, excluded.participants, excluded.doc)`,
  ],
  returnedMail: [
    '"inboxId" uuid, "citedId" uuid',
    `INSERT INTO returned_mail SELECT "inboxId", o.id FROM r, LATERAL (
       SELECT id FROM outbox WHERE id = "citedId" OR item_id = "citedId" ORDER BY created_at LIMIT 1) o
     ON CONFLICT DO NOTHING`,
  ],
  signatureLines: [
    'person text, "itemId" uuid, line text, "isCondition" boolean, at timestamptz',
    'INSERT INTO signature_lines (person, item_id, line, is_condition, at) SELECT * FROM r',
  ],
  incidents: [
    'id uuid, kind text, cause text, "itemId" uuid, folder text, detail text, remedy json, at timestamptz',
    `INSERT INTO incidents (id, kind, cause, item_id, folder, detail, remedy, at) SELECT DISTINCT ON (cause) * FROM r
     ON CONFLICT (cause) WHERE status IN ('open', 'running') DO UPDATE
     SET count = incidents.count + 1, detail = excluded.detail, remedy = excluded.remedy`,
  ],
  incidentRemovals: ['id uuid', 'DELETE FROM incidents WHERE id = ANY (ARRAY(SELECT id FROM r))'],
  imports: [
    'key text, "itemId" uuid, "fieldsHash" text',
    'INSERT INTO imports (key, item_id, fields_hash) SELECT * FROM r',
  ],
  workflows: [
    'name text, version integer, source json, uses json, "publishedBy" text, at timestamptz',
    'INSERT INTO workflows (name, version, source, uses, published_by, published_at) SELECT * FROM r ON CONFLICT DO NOTHING',
  ],
  idempotentResponses: [
    'email text, key text, fingerprint text, response json, at timestamptz, "itemIds" text[], "outboxId" uuid',
    `INSERT INTO idempotency (email, key, fingerprint, response, created_at, item_ids, outbox_id)
     SELECT email, key, fingerprint, response, at, "itemIds"::uuid[], "outboxId" FROM r`,
  ],
};

const KINDS = Object.keys(STATEMENTS) as WriteKind[];

/** For each kind, its part of the commit's statement, and the one parameter of that. */
const PARTS = Object.fromEntries(
  KINDS.map((kind) => {
    const [columns, statement] = STATEMENTS[kind];
    const rows = recordset(columns);
    return [kind, { ...rows, sql: `${kind}_written AS (WITH r AS (${rows.sql}) ${statement})` }];
  }),
) as Record<WriteKind, Recordset>;

/**
 * Each of these rows must still have its claim, or the commit fails: work that another node has taken over must not be
 * done twice.
 */
const CLAIMED_KINDS: WriteKind[] = ['inboxUpdates', 'deliveries', 'familyEventRemovals', 'scheduleTurns'];

const ARRIVED = 'ARRAY(SELECT raw_hash::text FROM inboxRows_written) AS arrived';

/** Another commit got there first, and deciding again would not help: its lease or its Idempotency-Key is taken. */
export class AlreadyDone extends Error {}

const inLane = (row: WriteRows['outboxRows']) =>
  row.lane ? row : Object.assign(row, initialLane(row.letter, row.dueAt));

/** Everything that a group of events changes. It commits as one statement, and so in one round trip. */
export class Writes {
  readonly #rows: { [K in WriteKind]?: WriteRows[K][] } = {};
  readonly #bodies = new Map<string, Buffer>();

  add<K extends WriteKind>(kind: K, row: WriteRows[K]): void {
    const added = kind === 'outboxRows' ? inLane(row as WriteRows['outboxRows']) : row;
    ((this.#rows[kind] ??= []) as unknown[]).push(added);
  }

  addBodies(bodies: Bodies): void {
    for (const [hash, bytes] of bodies) this.#bodies.set(hash, bytes);
  }

  hasBody(hash: string): boolean {
    return this.#bodies.has(hash);
  }

  rows<K extends WriteKind>(kind: K): readonly WriteRows[K][] {
    return this.#rows[kind] ?? [];
  }

  async commit(db: Db): Promise<void> {
    // `lockOutgoing` locks rows in this order too, so the two cannot deadlock.
    this.#rows.deliveries?.sort((a, b) => (a.id < b.id ? -1 : 1));
    const kinds = KINDS.filter((kind) => this.#rows[kind]);
    const claimed = kinds.filter((kind) => CLAIMED_KINDS.includes(kind));
    const parts = kinds.map((kind) => PARTS[kind].sql);
    const bindings: unknown[] = kinds.map((kind) => PARTS[kind].parameterOf(this.rows(kind)));
    if (this.#bodies.size) {
      parts.push(STORE_BODIES);
      bindings.push(...(await packBodies(db, this.#bodies)));
    }
    if (parts.length === 0) return;

    const checks = claimed.map((kind) => `require_claims((SELECT count(*) FROM ${kind}_written), ?)`);
    bindings.push(...claimed.map((kind) => this.rows(kind).length));
    const shape = `${KINDS.map((kind) => Number(kinds.includes(kind))).join('')}${Math.sign(this.#bodies.size)}`;
    const results = this.#rows.inboxRows ? [...checks, ARRIVED] : checks;
    const sql = `WITH ${parts.join(', ')} SELECT ${results.join(', ')}`;
    try {
      const [row] = await query<{ arrived?: string[] }>(db, sql, bindings, `commit-${shape}`);
      if (row?.arrived) await this.#removeRepeats(db, row.arrived);
    } catch (error) {
      const { code, table } = error as { code?: string; table?: string };
      if (isConflict(error) && (code === '40001' || table === 'idempotency' || table === 'imports'))
        throw new AlreadyDone();
      throw error;
    }
  }

  /** A repeated message gets no inbox row. Its bytes must go too, or they would be out of reach of erasure. */
  async #removeRepeats(db: Db, arrived: string[]): Promise<void> {
    const dropped = new Set(this.rows('inboxRows').map(({ rawHash }) => rawHash)).difference(new Set(arrived));
    // The commit has succeeded, so it must not be reported as failed. The sweep removes what this leaves.
    if (dropped.size > 0) await removeUnreferenced(db, [...dropped]).catch(() => {});
  }
}

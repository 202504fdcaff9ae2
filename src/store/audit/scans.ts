import { setImmediate as nextTurn } from 'node:timers/promises';
import { ADMINISTRATION_CHAIN, ERASE, MAC_PREFIX, type Link } from '../../model/audit.ts';
import type { ItemSummary } from '../../model/item.ts';
import { query, queryByIndex, queryOne, type Db } from '../sql.ts';
import { CHECKPOINT_COLUMNS, LEAVES, LINK_COLUMNS, type StoredCheckpoint, type StoredLink } from './entries.ts';

// Reads the whole database for verification. Each scan is a series of short statements, so it holds no snapshot open
// and lets live work in between. Values that must agree with each other are read by a single statement.

const PAGE_ROWS = 1000;
const PAGE_BYTES = 4 * 2 ** 20;
const PAGE_LEAVES = 4000;
const MAX_ANSWER_ENTRY_BYTES = 8 * 1024;

/** SQL for the rows after a key, up to the one at which their total size reaches the budget. */
const pageOf = (table: string, key: string, size: string, budget: number) => `(
  SELECT * FROM (
    SELECT *, sum(${size}) OVER (ORDER BY ${key} ROWS UNBOUNDED PRECEDING) - ${size} AS before
    FROM ${table} WHERE (${key}) > (${key.replace(/\w+/g, '?')}) ORDER BY ${key} LIMIT ${PAGE_ROWS}
  ) sized WHERE before < ${budget})`;

/** Fetches the next page while the caller works on this one. */
async function* scan<Row>(db: Db, sql: string, start: unknown[], keyOf: (row: Row) => unknown[]) {
  for (let next = queryByIndex<Row>(db, sql, start); ;) {
    const rows = await next;
    const last = rows.at(-1);
    if (!last) return;
    next = queryByIndex<Row>(db, sql, keyOf(last));
    // This prevents an unhandled rejection if the caller stops before it gets to that page.
    next.catch(() => {});
    // Without a turn of the event loop, the statement would not leave until the caller is done.
    await nextTurn();
    yield rows;
  }
}

type ScannedLink = StoredLink & { lacksItem: boolean };

const LINKS = `
  SELECT ${LINK_COLUMNS},
    position = 1 AND result = 'applied' AND item_id IS NOT NULL
      AND (SELECT id FROM items WHERE id = item_id) IS NULL AS "lacksItem"
  FROM ${pageOf('audit', 'chain, position', 'coalesce(octet_length(details), 0)', PAGE_BYTES)} a
  ORDER BY chain, position`;

export const scanLinks = (db: Db) =>
  scan<ScannedLink>(db, LINKS, [ADMINISTRATION_CHAIN, -(2 ** 31)], (link) => [link.chain, link.position]);

export type ScannedCheckpoint = StoredCheckpoint & {
  /** The leaves of the entries that are now in its range, if they differ from the stored leaves. */
  found: string | null;
  /** How long its oldest entry waited to be signed. */
  waitedMs: number | null;
};

const CHECKPOINTS = `
  SELECT ${CHECKPOINT_COLUMNS}, leaves, nullif(coalesce(found, ''), leaves) AS found,
    (extract(epoch FROM at) - extract(epoch FROM oldest))::float8 * 1000 AS "waitedMs"
  FROM ${pageOf('checkpoints', 'number', 'entries', PAGE_LEAVES)} c, LATERAL (
    SELECT ${LEAVES} AS found, min(a.at) AS oldest FROM (
      SELECT seq, hash, audit.at FROM audit WHERE seq > after_seq AND seq <= through_seq
      ORDER BY seq LIMIT ${2 * PAGE_LEAVES}) a) inside
  ORDER BY number`;

export const scanCheckpoints = (db: Db) => scan<ScannedCheckpoint>(db, CHECKPOINTS, [0], ({ number }) => [number]);

/** An item, with the last entry of its chain if it has any. */
export interface ScannedItem {
  id: string;
  doc: ItemSummary;
  state: string | null;
  textHash: string | null;
  endLength: number;
  endHash: string;
  seq: number | null;
  position: number | null;
  hash: string | null;
  to: string | null;
  result: Link['result'] | null;
  details: string | null;
  /**
   * The entries that may hold an answer, if the item has a request and release 0.1 wrote its last entry. Large entries
   * come without their details.
   */
  answers: Pick<Link, 'position' | 'result' | 'details'>[] | null;
}

/** The last entry is counted too, because a small item may end with a large one. */
const ITEM_SIZE = `(octet_length(doc::text)
  + coalesce((SELECT octet_length(details) FROM audit WHERE chain = items.id ORDER BY position DESC LIMIT 1), 0))`;

const ITEMS = `
  SELECT id, doc, state, text_hash AS "textHash", audit_length AS "endLength", audit_hash AS "endHash", last.*,
    CASE WHEN NOT starts_with(last.details, '${MAC_PREFIX}') AND json_typeof(doc->'request') = 'object' THEN (
      SELECT json_agg(json_build_object('position', position, 'result', result,
        'details', CASE WHEN octet_length(details) <= ${MAX_ANSWER_ENTRY_BYTES} THEN details END) ORDER BY position) FROM audit
      WHERE chain = i.id AND strpos(details, '"answer":{') > 0) END AS answers
  FROM ${pageOf('items', 'id', ITEM_SIZE, PAGE_BYTES)} i LEFT JOIN LATERAL (
    SELECT seq, position, hash, to_state AS "to", result, details FROM audit WHERE chain = i.id
    ORDER BY position DESC LIMIT 1) last ON true
  ORDER BY id`;

export const scanItems = (db: Db) => scan<ScannedItem>(db, ITEMS, [ADMINISTRATION_CHAIN], ({ id }) => [id]);

const BODIES = `SELECT hash, bytes FROM ${pageOf('bodies', 'hash', 'coalesce(octet_length(bytes), 0)', PAGE_BYTES)} b ORDER BY hash`;

/** A body that is stored in pieces comes without its bytes. */
export const scanBodies = (db: Db) =>
  scan<{ hash: string; bytes: Buffer | null }>(db, BODIES, [''], ({ hash }) => [hash]);

/** An entry, and the hash of a body that it names. */
export type BodyReference = Pick<StoredLink, 'seq' | 'chain' | 'position'> & { body: string };

const MISSING_BODIES = `
  SELECT * FROM json_to_recordset(?) AS m(seq bigint, chain uuid, position integer, body text)
  WHERE CASE WHEN (SELECT hash FROM bodies WHERE hash = m.body) IS NULL THEN
    NOT EXISTS (SELECT FROM audit a WHERE a.chain = m.chain AND a.position > m.position AND a.event = ?) END`;

/** The references whose body is gone although their item has not been erased since. */
export const findMissingBodies = async (db: Db, references: BodyReference[]): Promise<BodyReference[]> =>
  references.length === 0 ? [] : query(db, MISSING_BODIES, [JSON.stringify(references), ERASE]);

export async function itemWithBody(db: Db, hash: string): Promise<string | undefined> {
  const sql = `SELECT item_id AS id FROM item_bodies WHERE hash = ?
    UNION ALL SELECT item_id FROM inbox JOIN messages USING (id) WHERE raw_hash = ? LIMIT 1`;
  return (await queryOne<{ id: string }>(db, sql, [hash, hash]))?.id;
}

/** If the chain of administration does not end where the site row says, this is the length that the row gives. */
export async function brokenSiteChainLength(db: Db): Promise<number | undefined> {
  const sql = `SELECT audit_length AS length FROM site
    WHERE audit_hash IS DISTINCT FROM (SELECT hash FROM audit WHERE chain = ? ORDER BY position DESC LIMIT 1)`;
  return (await queryOne<{ length: number }>(db, sql, [ADMINISTRATION_CHAIN]))?.length;
}

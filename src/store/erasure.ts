import { ERASE, type ChainEnd } from '../model/audit.ts';
import type { Item } from '../model/item.ts';
import { releaseBodies } from './bodies.ts';
import { eraseFromSearch } from './search-erasure.ts';
import { query, type Db } from './sql.ts';

// Every table that can hold what people wrote about an item is dealt with here.

/** The mail that reached the item. */
const ITS_MAIL = 'ARRAY(SELECT id FROM messages WHERE item_id = :id)';

const ERASED_ALERT = 'This alert told of an item that has since been erased. All open incidents: GET /api/incidents';

const run = async <Row>(trx: Db, sql: string, names: Record<string, string>): Promise<Row[]> =>
  (await trx.raw<{ rows: Row[] }>(sql, names)).rows;

/** Where in its chain the item was last erased. */
export async function erasedAt(db: Db, id: string): Promise<number | undefined> {
  return (await query<{ position: number }>(db, 'SELECT position FROM erasures WHERE item_id = ?', [id]))[0]?.position;
}

/** Of all entries in a chain that ends with an erasure at this position. */
export async function eraseDetails(trx: Db, chain: string, position: number): Promise<void> {
  await trx('erasures').insert({ item_id: chain, position }).onConflict('item_id').merge();
  await trx('audit').where({ chain }).whereNot({ event: ERASE }).whereNotNull('details').update({ details: null });
}

async function eraseRecord(trx: Db, item: Item, { length, hash }: ChainEnd): Promise<void> {
  const { id, open, deleted, textHash } = item;
  const doc = JSON.stringify({ ...item, text: undefined });
  const row = { open, deleted, text_hash: textHash, audit_length: length, audit_hash: hash, doc };
  await trx('items').where({ id }).update(row);
  await trx('timers').where({ id }).delete();
  await eraseDetails(trx, id, length);
}

/** A request keeps what ties a late reply to this item. Otherwise that reply, quote and all, would become a new one. */
const ERASE_OUTGOING = `
  UPDATE outbox SET attempts = '[]', cycle_start = 0, responds_to = NULL, due_at = NULL, claim = NULL, leased_until = NULL,
    status = CASE WHEN status IN ('sent', 'failed') THEN status ELSE 'cancelled' END,
    letter = CASE WHEN letter->>'kind' = 'request'
      THEN json_build_object('kind', 'request', 'to', letter->'to', 'requestId', '',
        'reason', letter->'reason', 'confirms', false, 'subject', '(erased)', 'sheet', '')
      ELSE '{"kind":"notice","to":[],"subject":"(erased)"}' END
  WHERE item_id = :id`;

const erasingIncidents = (condition: string) => `
  UPDATE incidents SET detail = '(erased)', cause = id::text, remedy = '{}', alerted = true,
    status = CASE status WHEN 'retried' THEN status ELSE 'dismissed' END
  WHERE ${condition} RETURNING id`;

/** Mail may have failed before it was filed as this item. */
const ERASE_INCIDENTS = erasingIncidents(`item_id = :id OR remedy->>'inboxId' = ANY (${ITS_MAIL}::text[])
  OR cause = ANY (ARRAY(SELECT unnest(ARRAY['delivery ' || id, 'filing ' || id]) FROM outbox WHERE item_id = :id))`);

/** The row stays, so that the same message sent again is known as a repeat. */
const BLANK_MAIL = `UPDATE inbox SET raw_hash = NULL, envelope = '{}', due_at = NULL, claim = NULL, leased_until = NULL`;

/** An alert quotes incidents, and names each by its id. It may tell of other items too, so it is still sent. */
async function eraseAlerts(trx: Db, incidents: { id: string }[]): Promise<void> {
  if (incidents.length === 0) return;
  await query(
    trx,
    `UPDATE outbox SET letter = (letter::jsonb || jsonb_build_object('text', ?::text))::json
     WHERE item_id IS NULL AND folder IS NULL AND letter->>'kind' = 'alert' AND letter->>'text' LIKE ANY (?::text[])`,
    [ERASED_ALERT, incidents.map(({ id }) => `%${id}%`)],
  );
}

/** The key stays taken, so that a repeat of the request does not bring the content back. */
async function eraseResponses(trx: Db, { id, createdAt }: Item, lastEntryAt: string): Promise<void> {
  const kept = await query<{ email: string; key: string; response: unknown }>(
    trx,
    `SELECT email, key, response FROM idempotency
     WHERE created_at BETWEEN ?::timestamptz - interval '1 hour' AND ?::timestamptz + interval '1 hour'
       AND strpos(response::text, ?) > 0`,
    [createdAt, lastEntryAt, id],
  );
  const blank = (_key: string, value: { id?: unknown; version?: unknown } | null) =>
    value?.id === id && value.version !== undefined ? { id, erased: true } : value;
  for (const { email, key, response } of kept) {
    await trx('idempotency')
      .where({ email, key })
      .update({ response: JSON.stringify(response, blank) });
  }
}

async function eraseBodies(trx: Db, id: string): Promise<void> {
  const held = await run<{ hash: string }>(
    trx,
    `SELECT hash FROM item_bodies WHERE item_id = :id UNION SELECT raw_hash FROM inbox WHERE id = ANY (${ITS_MAIL})`,
    { id },
  );
  await releaseBodies(
    trx,
    held.map(({ hash }) => hash),
    async () => {
      await run(trx, `${BLANK_MAIL} WHERE id = ANY (${ITS_MAIL})`, { id });
      await trx('messages').where({ item_id: id }).delete();
      await trx('item_bodies').where({ item_id: id }).delete();
    },
  );
}

/** Stores an item as erased, and removes all else that it said. Its chain must already end with the erasure. */
export async function eraseContent(trx: Db, item: Item, chain: ChainEnd, lastEntryAt: string): Promise<void> {
  const { id } = item;
  await eraseRecord(trx, item, chain);
  await run(trx, ERASE_OUTGOING, { id });
  await eraseAlerts(trx, await run(trx, ERASE_INCIDENTS, { id }));
  await eraseResponses(trx, item, lastEntryAt);
  await eraseFromSearch(trx, id);
  await eraseBodies(trx, id);
}

/** Mail that an incident keeps. */
export interface KeptMail {
  id: string;
  rawHash: string;
  isDue: boolean;
  itemId: string | null;
  /** Those of the audit entries that refused it. */
  chains: string[];
}

const KEPT_MAIL = `
  SELECT id, raw_hash AS "rawHash", due_at IS NOT NULL AS "isDue",
    (SELECT item_id FROM messages m WHERE m.id = q.id) AS "itemId",
    ARRAY(SELECT remedy->>'chain' FROM incidents WHERE remedy->>'inboxId' = q.id::text AND remedy->'chain' IS NOT NULL) AS chains
  FROM inbox q WHERE id = :id AND raw_hash IS NOT NULL FOR UPDATE`;

export const lockKeptMail = async (trx: Db, id: string): Promise<KeptMail | undefined> =>
  (await run<KeptMail>(trx, KEPT_MAIL, { id }))[0];

export async function eraseKeptMail(trx: Db, { id, rawHash }: KeptMail): Promise<void> {
  await eraseAlerts(trx, await run(trx, erasingIncidents(`remedy->>'inboxId' = :id`), { id }));
  await releaseBodies(trx, [rawHash], () => run(trx, `${BLANK_MAIL} WHERE id = :id`, { id }));
}

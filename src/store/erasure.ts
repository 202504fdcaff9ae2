import { ERASE, type ChainEnd } from '../model/audit.ts';
import type { Item } from '../model/item.ts';
import { releaseBodies } from './bodies.ts';
import { eraseResponses } from './idempotency.ts';
import { eraseFromSearch } from './search/indexing.ts';
import { BY_INDEX, query, queryByIndex, queryOne, type Db } from './sql.ts';

/** What is being erased: an item with its mail, or one message that never reached an item. */
interface ErasureScope {
  /** The emptied item, with its chain, which already ends with the entry of the erasure. */
  erased?: { item: Item; chain: ChainEnd; lastEntryAt: string };
  itemId: string | null;
  inboxIds: string[];
  /** Its outgoing mail, and the notices that told senders of a refusal. */
  outboxIds: string[];
  /** The digests that carried any of that. They also carry the notices of other items. */
  digestIds: string[];
  /** The incidents about any of these, and the alerts that told of those. */
  incidentIds: string[];
  alertIds: string[];
  /** The chains of the audit entries that refused its mail as a new item. */
  refusalChains: string[];
}

type Step = (trx: Db, scope: ErasureScope) => Promise<unknown>;

/** A step of SQL statements, whose parameters are named as in the scope. */
const statements =
  (...all: string[]): Step =>
  async (trx, scope) => {
    for (const sql of all) await query(trx, sql, scope);
  };

/** Where in its chain the item was last erased. */
export async function erasedAt(db: Db, id: string): Promise<number | undefined> {
  return (await queryOne<{ position: number }>(db, 'SELECT position FROM erasures WHERE item_id = ?', [id]))?.position;
}

/** Removes the details of all entries in a chain that ends with an erasure at this position. */
export async function eraseDetails(trx: Db, chain: string, position: number): Promise<void> {
  await trx('erasures').insert({ item_id: chain, position }).onConflict('item_id').merge();
  await trx('audit').where({ chain }).whereNot({ event: ERASE }).whereNotNull('details').update({ details: null });
}

const eraseRecord: Step = async (trx, { erased }) => {
  if (!erased) return;
  const { item, chain } = erased;
  const { id, open, deleted, textHash } = item;
  const doc = JSON.stringify({ ...item, text: undefined });
  const row = { open, deleted, text_hash: textHash, audit_length: chain.length, audit_hash: chain.hash, doc };
  await trx('items').where({ id }).update(row);
  await trx('timers').where({ id }).delete();
  await eraseDetails(trx, id, chain.length);
};

/** A server's reply may quote the message, so the reason is erased. The address stays on the list. */
const ERASE_SUPPRESSIONS = `
  UPDATE suppressions SET reason = '(erased)' WHERE added_by IS NULL AND address = ANY (ARRAY(
    SELECT recipient->>'address' FROM outbox, jsonb_path_query(attempts, '$[*].recipients[*]') recipient
    WHERE id = ANY (:outboxIds::uuid[] || :digestIds::uuid[]) AND recipient->>'status' IN ('rejected', 'bounced')))`;

/** A request keeps what ties a late reply to this item. Otherwise that reply, quote and all, would become a new one. */
const ERASE_OUTGOING = `
  UPDATE outbox SET erased = true, attempts = '[]', cycle_start = 0, responds_to = NULL, due_at = NULL, claim = NULL,
    leased_until = NULL, status = CASE WHEN status IN ('sent', 'failed') THEN status ELSE 'cancelled' END,
    letter = CASE WHEN letter->>'kind' = 'request'
      THEN json_build_object('kind', 'request', 'to', letter->'to', 'requestId', '',
        'reason', letter->'reason', 'confirms', false, 'subject', '(erased)', 'sheet', '')
      ELSE '{"kind":"notice","to":[],"subject":"(erased)"}' END
  WHERE id = ANY (:outboxIds::uuid[])`;

/** An alert may tell of other items too, so it is still sent. */
const ERASE_ALERTS = `
  UPDATE outbox SET letter = (letter::jsonb || jsonb_build_object('text',
    'This alert told of an item that has since been erased. All open incidents: GET /api/incidents'))::json
  WHERE id = ANY (:alertIds::uuid[])`;

/** Mail that is shared with other items keeps its attempts, but not what servers said in them. */
const ERASE_SHARED_REPLIES = String.raw`
  UPDATE outbox SET erased = true,
    attempts = regexp_replace(attempts::text, '"reply": "([^"\\]|\\.)*"', '"reply": "(erased)"', 'g')::jsonb
  WHERE id = ANY (:digestIds::uuid[] || :alertIds::uuid[])`;

const ERASE_BOUNCES = 'DELETE FROM bounces WHERE outbox_id = ANY (:outboxIds::uuid[])';

/** The other notices of a digest have yet to arrive, so its incident stays open. */
const ERASE_INCIDENTS = [
  `UPDATE incidents SET detail = '(erased)', cause = id::text, remedy = '{}', alerted = true,
     status = CASE status WHEN 'retried' THEN status ELSE 'dismissed' END
   WHERE id = ANY (:incidentIds::uuid[]) AND coalesce(remedy->>'outboxId', '') <> ALL (:digestIds::text[])`,
  `UPDATE incidents SET detail = 'A digest was not delivered. (/api/outbox/' || (remedy->>'outboxId') || ')'
   WHERE id = ANY (:incidentIds::uuid[]) AND remedy->>'outboxId' = ANY (:digestIds::text[])`,
];

/** The answer to holding, cancelling or resending a message shows that message. */
const ERASE_OUTBOX_RESPONSES = `
  UPDATE idempotency SET response = json_build_object('status', 200, 'body', json_build_object('id', outbox_id, 'erased', true))
  WHERE outbox_id = ANY (:outboxIds::uuid[] || :digestIds::uuid[] || :alertIds::uuid[])`;

const eraseStoredResponses: Step = async (trx, scope) => {
  const { erased } = scope;
  await query(trx, ERASE_OUTBOX_RESPONSES, scope);
  if (erased) await eraseResponses(trx, erased.item.id, erased.item.createdAt, erased.lastEntryAt);
};

const eraseSearch: Step = async (trx, { itemId }) => itemId && eraseFromSearch(trx, itemId);

const REFERENCED_BODIES = `
  SELECT hash FROM item_bodies WHERE item_id = :itemId
  UNION SELECT raw_hash FROM inbox WHERE id = ANY (:inboxIds::uuid[]) AND raw_hash IS NOT NULL`;

/** The inbox keeps its row, so that the same message sent again is known as a repeat. */
const removeBodyReferences = statements(
  `UPDATE inbox SET raw_hash = NULL, envelope = '{}', due_at = NULL, claim = NULL, leased_until = NULL
   WHERE id = ANY (:inboxIds::uuid[])`,
  'DELETE FROM messages WHERE item_id = :itemId',
  'DELETE FROM item_bodies WHERE item_id = :itemId',
);

const eraseBodies: Step = async (trx, scope) => {
  const hashes = (await query<{ hash: string }>(trx, REFERENCED_BODIES, scope)).map(({ hash }) => hash);
  await releaseBodies(trx, hashes, () => removeBodyReferences(trx, scope));
};

const ADMINISTRATION = { holdsOnly: 'what administrators and authors set up' };
const SIGN_IN = { holdsOnly: 'people and how they sign in' };
const BOOKKEEPING = { holdsOnly: 'ids, hashes, times and counts' };

/**
 * Every table of the database, with the step that erases its content, or else what it holds instead. The steps run in
 * this order, each once. A test fails for a table that is missing here.
 */
export const TABLES: Record<string, { erasedBy: Step } | { holdsOnly: string }> = {
  items: { erasedBy: eraseRecord },
  timers: { erasedBy: eraseRecord },
  audit: { erasedBy: eraseRecord },
  // This reads the attempts, so it comes before the outbox.
  suppressions: { erasedBy: statements(ERASE_SUPPRESSIONS) },
  outbox: { erasedBy: statements(ERASE_OUTGOING, ERASE_ALERTS, ERASE_SHARED_REPLIES) },
  bounces: { erasedBy: statements(ERASE_BOUNCES) },
  incidents: { erasedBy: statements(...ERASE_INCIDENTS) },
  idempotency: { erasedBy: eraseStoredResponses },
  search_items: { erasedBy: eraseSearch },
  search_files: { erasedBy: eraseSearch },
  search_passages: { erasedBy: eraseSearch },
  extractions: { erasedBy: eraseSearch },
  returned_mail: { erasedBy: statements('DELETE FROM returned_mail WHERE inbox_id = ANY (:inboxIds::uuid[])') },
  signature_lines: { erasedBy: statements('DELETE FROM signature_lines WHERE item_id = :itemId') },
  item_keys: { erasedBy: statements('DELETE FROM item_keys WHERE item_id = :itemId') },
  key_turns: { erasedBy: statements('DELETE FROM key_turns WHERE item_id = :itemId') },
  readings: { erasedBy: eraseBodies },
  inbox: { erasedBy: eraseBodies },
  messages: { erasedBy: eraseBodies },
  item_bodies: { erasedBy: eraseBodies },
  bodies: { erasedBy: eraseBodies },
  large_bodies: { erasedBy: eraseBodies },
  body_pieces: { erasedBy: eraseBodies },

  item_lists: { holdsOnly: 'who may read an item and who was asked, which its trail still needs' },
  audit_blocks: { holdsOnly: 'the actors, folders and events of entries, which erasure leaves' },
  legal_holds: { holdsOnly: "an administrator's reasons, and a held item is not erased" },
  workflows: { holdsOnly: 'tables, including one that came with an item, without which its trail means nothing' },
  watches: { holdsOnly: 'the last run, with the names of files that were refused and so are no items' },
  watched_files: { holdsOnly: 'hashes of paths, and why a file was refused and so is no item' },

  configurations: ADMINISTRATION,
  folders: ADMINISTRATION,
  lists: ADMINISTRATION,
  retention: ADMINISTRATION,
  schedules: ADMINISTRATION,
  scripts: ADMINISTRATION,
  site: ADMINISTRATION,
  refresh_tokens: ADMINISTRATION,
  sources: ADMINISTRATION,

  identities: SIGN_IN,
  passwords: SIGN_IN,
  sessions: SIGN_IN,
  sign_in_links: SIGN_IN,
  throttles: SIGN_IN,
  tokens: SIGN_IN,
  user_addresses: SIGN_IN,
  users: SIGN_IN,

  checkpoints: BOOKKEEPING,
  erasures: BOOKKEEPING,
  family_events: BOOKKEEPING,
  imports: BOOKKEEPING,
  mail_events: BOOKKEEPING,
  nodes: BOOKKEEPING,
  search_progress: BOOKKEEPING,
  source_leftovers: BOOKKEEPING,
  source_messages: BOOKKEEPING,
  subscriptions: BOOKKEEPING,
  sweep: BOOKKEEPING,
};

/** Mail may have been refused, or have failed, before it reached the item. */
const SCOPE = `
  WITH mail AS (SELECT id FROM messages WHERE item_id = :itemId UNION SELECT :inboxId::uuid WHERE :inboxId::uuid IS NOT NULL),
  kept AS (SELECT id, remedy FROM incidents WHERE remedy->>'inboxId' = ANY (ARRAY(SELECT id::text FROM mail))),
  sent AS (
    SELECT id, digest_id FROM outbox WHERE item_id = :itemId
    UNION ALL
    SELECT id, NULL FROM outbox WHERE EXISTS (SELECT FROM kept) AND item_id IS NULL AND responds_to IS NOT NULL
      AND letter->>'refuses' IN (SELECT id::text FROM mail)),
  related AS (
    SELECT id FROM kept
    UNION
    SELECT id FROM incidents WHERE item_id = :itemId OR cause = ANY (ARRAY(
      SELECT unnest(ARRAY['delivery ' || id, 'filing ' || id, 'delivery ' || digest_id]) FROM sent)))
  SELECT ARRAY(SELECT id::text FROM mail) AS "inboxIds", ARRAY(SELECT id::text FROM sent) AS "outboxIds",
    ARRAY(SELECT DISTINCT digest_id::text FROM sent WHERE digest_id IS NOT NULL) AS "digestIds",
    ARRAY(SELECT id::text FROM related) AS "incidentIds",
    ARRAY(SELECT remedy->>'chain' FROM kept WHERE remedy->>'chain' IS NOT NULL) AS "refusalChains",
    ARRAY(
      SELECT id::text FROM outbox
      WHERE EXISTS (SELECT FROM related) AND item_id IS NULL AND folder IS NULL AND letter->>'kind' = 'alert'
        AND letter->>'text' LIKE ANY (ARRAY(SELECT '%' || id || '%' FROM related))) AS "alertIds"`;

/** Removes the content of an item or a message from every table, and returns the rows that it was found in. */
export async function eraseContent(
  trx: Db,
  what: NonNullable<ErasureScope['erased']> | { inboxId: string },
): Promise<ErasureScope> {
  const [erased, inboxId] = 'item' in what ? [what, null] : [undefined, what.inboxId];
  const itemId = erased?.item.id ?? null;
  const [found] = await queryByIndex<ErasureScope>(trx, SCOPE, { itemId, inboxId });
  const scope = { ...(found as ErasureScope), erased, itemId };
  const steps = new Set(Object.values(TABLES).flatMap((table) => ('erasedBy' in table ? table.erasedBy : [])));
  for (const step of steps) await step(trx, scope);
  return scope;
}

/** Incoming mail whose bytes are still here. */
interface KeptMail {
  isDue: boolean;
  itemId: string | null;
}

const KEPT_MAIL = `
  SELECT due_at IS NOT NULL AS "isDue", (SELECT item_id FROM messages m WHERE m.id = q.id) AS "itemId"
  FROM inbox q WHERE id = ? AND raw_hash IS NOT NULL FOR UPDATE`;

export const lockKeptMail = async (trx: Db, id: string): Promise<KeptMail | undefined> =>
  (await query<KeptMail>(trx, KEPT_MAIL, [id]))[0];

/** The inbox ids of the bounces that quote erased mail: all of them, or those that quote any of these messages. */
export function bouncesOfErasedMail(db: Db, outboxIds?: string[]): Promise<string[]> {
  const found = db('returned_mail').join('outbox', 'id', 'outbox_id').where({ erased: true });
  if (outboxIds) found.whereRaw('outbox_id = ANY (?::uuid[])', [outboxIds]);
  return found.groupBy('inbox_id').options(BY_INDEX).pluck('inbox_id');
}

/** Leaves a bounce out of `bouncesOfErasedMail` from now on. */
export async function forgetBounce(db: Db, inboxId: string): Promise<void> {
  await db('returned_mail').where({ inbox_id: inboxId }).delete();
}

export async function forgetMail(db: Db, inboxId: string): Promise<void> {
  await db('inbox').where({ id: inboxId }).delete();
}

const DISMISSED_MAIL = `
  SELECT remedy->>'inboxId' AS id FROM incidents WHERE remedy->>'inboxId' IS NOT NULL GROUP BY 1
  HAVING bool_or(status = 'dismissed') AND every(item_id IS NULL AND coalesce(seen_closed_at < ?, false))`;

/** The inbox ids of mail that was dismissed, and all of whose incidents were found closed before some time. */
export const dismissedMail = async (db: Db, before: Date): Promise<string[]> =>
  (await query<{ id: string }>(db, DISMISSED_MAIL, [before])).map(({ id }) => id);

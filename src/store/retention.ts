import { NIL } from 'uuid';
import { page, query, queryByIndex, type Db, type Page, type PageQuery } from './sql.ts';

export interface RetentionRule {
  folder: string;
  days: number;
  /** Items that are still open are erased too. Those of a plain store never close. */
  includeOpen: boolean;
}

export interface LegalHold {
  itemId: string;
  reason: string;
  placedBy: string;
  placedAt: Date;
}

const rules = (db: Db) => db('retention').select('folder', 'days', { includeOpen: 'include_open' });

export const listRetention = (db: Db): Promise<RetentionRule[]> => rules(db).orderBy('folder');
export const findRetention = (db: Db, folder: string): Promise<RetentionRule | undefined> =>
  rules(db).where({ folder }).first();

export async function saveRetention(trx: Db, { folder, days, includeOpen }: RetentionRule): Promise<void> {
  await trx('retention').insert({ folder, days, include_open: includeOpen }).onConflict('folder').merge();
}

export const removeRetention = async (trx: Db, folder: string): Promise<boolean> =>
  (await trx('retention').where({ folder }).delete()) > 0;

const holds = (db: Db) =>
  db('legal_holds').select({ itemId: 'item_id' }, 'reason', { placedBy: 'placed_by', placedAt: 'placed_at' });

export const findHold = (db: Db, itemId: string): Promise<LegalHold | undefined> =>
  holds(db).where({ item_id: itemId }).first();

export const listHolds = (db: Db, paging: PageQuery): Promise<Page<LegalHold>> =>
  page(holds(db), paging, ['item_id', 'desc']);

export async function saveHold(trx: Db, { itemId, reason, placedBy, placedAt }: LegalHold): Promise<void> {
  const row = { item_id: itemId, reason, placed_by: placedBy, placed_at: placedAt };
  await trx('legal_holds').insert(row).onConflict('item_id').merge();
}

export const removeHold = async (trx: Db, itemId: string): Promise<boolean> =>
  (await trx('legal_holds').where({ item_id: itemId }).delete()) > 0;

/** Holds and retention are changed under the site's lock, so neither changes until this transaction ends. */
export async function lockRetentionRules(trx: Db): Promise<void> {
  await query(trx, 'SELECT FROM site FOR SHARE');
}

const BATCH_SIZE = 500;
const NOT_HELD = 'NOT EXISTS (SELECT FROM legal_holds WHERE item_id = id)';

/** Goes through items in batches, so that commits need not maintain an index for this. A batch may be empty. */
async function* walk(db: Db, sql: string, bindings: unknown[]): AsyncGenerator<string[]> {
  const batchAfter = (id: string) => queryByIndex<{ id: string; due: boolean }>(db, sql, [...bindings, id, BATCH_SIZE]);
  for (let after: string | undefined = NIL; after;) {
    const rows = await batchAfter(after);
    yield rows.filter((row) => row.due).map((row) => row.id);
    after = rows[BATCH_SIZE - 1]?.id;
  }
}

/** The items of a folder that were last changed before some time, and that its rule covers. */
export const walkExpired = (db: Db, { folder, includeOpen }: RetentionRule, before: Date) =>
  walk(
    db,
    `SELECT id, CASE WHEN (? OR NOT open) AND created_at < ? AND NOT EXISTS (SELECT FROM erasures WHERE item_id = id)
       THEN (doc->>'updatedAt')::timestamptz < ? AND ${NOT_HELD} END AS due
     FROM items WHERE folder = ? AND id > ? ORDER BY id LIMIT ?`,
    [includeOpen, before, before, folder],
  );

/** The erased items that got a new entry before some time, as from a late reply. */
export const walkChangedSinceErasure = (db: Db, before: Date) =>
  walk(
    db,
    `SELECT id, (SELECT at < ? AND ${NOT_HELD} FROM audit WHERE chain = id AND position = erased + 1) AS due
     FROM erasures AS e (id, erased) WHERE id > ? ORDER BY id LIMIT ?`,
    [before],
  );

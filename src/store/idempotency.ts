import { BY_INDEX, query, type Db } from './sql.ts';

export interface StoredResponse {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

export async function findResponse(db: Db, email: string, key: string) {
  const sql = 'SELECT fingerprint, response FROM idempotency WHERE email = ? AND key = ?';
  return (await query<{ fingerprint: string; response: StoredResponse }>(db, sql, [email, key], 'find-response'))[0];
}

/** Deletes one batch, so that other work is not stored waiting. Returns whether it found any. */
export async function forgetResponses(db: Db, before: Date): Promise<boolean> {
  const old = db('idempotency').select('email', 'key').where('created_at', '<', before).limit(1000);
  return (await db('idempotency').whereIn(['email', 'key'], old).delete().options(BY_INDEX)) > 0;
}

/** Older rows do not say which items they are about. A refusal among those might quote any item. */
const ABOUT_ITEM = `
  SELECT email, key FROM idempotency
  WHERE created_at BETWEEN ?::timestamptz - interval '1 hour' AND ?::timestamptz + interval '1 hour'
    AND coalesce(?::uuid = ANY (item_ids), strpos(response::text, ?) > 0 OR strpos(response::text, '"detail"') > 0)`;

type Result = { id?: unknown; item?: Result; code?: unknown; status?: unknown; title?: unknown; operation?: unknown };

/** A refusal does not say which item it is about, so a batch loses the reasons for all of its own. */
function withoutItem(result: Result, id: string): object {
  if (result.id === id) return { id, erased: true };
  if (result.item) return { ...result, item: withoutItem(result.item, id) };
  const { status, title, code, operation } = result;
  return code ? { status, title, code, operation, detail: 'The reason was erased together with an item.' } : result;
}

/**
 * Blanks what the responses given between two times say of an item. Each key stays taken, so that repeating the request
 * does not bring the content back.
 */
export async function eraseResponses(trx: Db, itemId: string, from: string, until: string): Promise<void> {
  const keys = await query<{ email: string; key: string }>(trx, ABOUT_ITEM, [from, until, itemId, itemId]);
  // They are read one at a time, since there may be thousands, each with a copy of a large item.
  for (const { email, key } of keys) {
    const stored = await findResponse(trx, email, key);
    const response = stored?.response as { body?: Result & { results?: Result[] } } | undefined;
    if (!response?.body) continue;
    const results = response.body.results?.map((result) => withoutItem(result, itemId));
    const body = results ? { ...response.body, results } : withoutItem(response.body, itemId);
    await trx('idempotency')
      .where({ email, key })
      .update({ response: JSON.stringify({ ...response, body }) });
  }
}

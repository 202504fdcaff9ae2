import { query, type Db } from './sql.ts';

export interface KeptResponse {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

export async function findResponse(db: Db, email: string, key: string) {
  const sql = 'SELECT fingerprint, response FROM idempotency WHERE email = ? AND key = ?';
  return (await query<{ fingerprint: string; response: KeptResponse }>(db, sql, [email, key], 'find-response'))[0];
}

/** A portion at a time, so that other work is not kept waiting. It says whether it found any. */
export async function forgetResponses(db: Db, before: Date): Promise<boolean> {
  const old = db('idempotency').select('email', 'key').where('created_at', '<', before).limit(1000);
  return (await db('idempotency').whereIn(['email', 'key'], old).delete()) > 0;
}

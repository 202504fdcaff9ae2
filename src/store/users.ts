import type { User } from '../model/user.ts';
import { page, query, type Db, type Page, type PageQuery } from './sql.ts';

/** By main address or alias. */
export async function findUsers(db: Db, addresses: readonly string[]): Promise<Map<string, User>> {
  const rows = await query<{ address: string; doc: User }>(
    db,
    'SELECT address, doc FROM user_addresses JOIN users USING (email) WHERE address = ANY (?::text[])',
    [addresses],
    'find-users',
  );
  return new Map(rows.map(({ address, doc }) => [address, doc]));
}

export const membersOf = (db: Db, role: string): Promise<string[]> =>
  db('users').whereRaw('roles @> ARRAY[?::text]', [role]).where({ active: true }).orderBy('email').pluck('email');

export async function listUsers(db: Db, paging: PageQuery): Promise<Page<User>> {
  const found = await page<{ doc: User }>(db('users').select('doc'), paging, ['email', 'asc'], (r) => r.doc.email);
  return { ...found, rows: found.rows.map((row) => row.doc) };
}

export async function saveUser(trx: Db, user: User): Promise<void> {
  const { email, active, roles, aliases } = user;
  await trx('users')
    .insert({ email, active, roles, doc: JSON.stringify(user) })
    .onConflict('email')
    .merge();
  await trx('user_addresses').where({ email }).delete();
  await query(trx, 'INSERT INTO user_addresses SELECT unnest(?::text[]), ?', [[email, ...aliases], email]);
}

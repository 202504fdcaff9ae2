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

export async function listUsers(db: Db, paging: PageQuery): Promise<Page<User>> {
  const found = await page<{ doc: User }>(db('users').select('doc'), paging, ['email', 'asc'], (r) => r.doc.email);
  return { ...found, rows: found.rows.map((row) => row.doc) };
}

export async function saveUsers(trx: Db, users: User[]): Promise<void> {
  await query(
    trx,
    `INSERT INTO users SELECT * FROM json_to_recordset(?) AS r(email text, active boolean, roles text[], doc json)
     ON CONFLICT (email) DO UPDATE SET (active, roles, doc) = (excluded.active, excluded.roles, excluded.doc)`,
    [JSON.stringify(users.map((doc) => ({ email: doc.email, active: doc.active, roles: doc.roles, doc })))],
  );
  await query(trx, 'DELETE FROM user_addresses WHERE email = ANY (?::text[])', [users.map((user) => user.email)]);
  const addresses = users.flatMap(({ email, aliases }) => [email, ...aliases].map((address) => ({ address, email })));
  await query(trx, 'INSERT INTO user_addresses SELECT * FROM json_to_recordset(?) AS r(address text, email text)', [
    JSON.stringify(addresses),
  ]);
}

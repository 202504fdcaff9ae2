import { asciiDomain } from '../model/address.ts';
import type { User } from '../model/user.ts';
import { given, givenList, page, query, type Db, type Page, type PageQuery } from './sql.ts';

const FIND_USERS = `
  SELECT address, doc FROM user_addresses JOIN users USING (email) WHERE address = ANY ${givenList('text')}`;

/** Finds users by their main address or an alias. */
export async function findUsers(db: Db, addresses: readonly string[]): Promise<Map<string, User>> {
  const rows = await query<{ address: string; doc: User }>(db, FIND_USERS, [addresses], 'find-users');
  return new Map(rows.map(({ address, doc }) => [address, doc]));
}

interface UserFilter {
  /** Each of its words is a part of the name or of an address. */
  q?: string;
  role?: string;
  active?: boolean;
}

const SEARCHED = `concat_ws(' ', email, doc->>'name', translate(doc->>'aliases', '[",]', '    '))`;

/** Both cases of each letter are spelt out, since a database whose locale is C folds case only in ASCII. */
const inAnyCase = (word: string): string =>
  Array.from(word, (letter) =>
    /\p{L}/u.test(letter)
      ? `(?:${letter}|${letter.toLowerCase()}|${letter.toUpperCase()})`
      : letter.replace(/[!-/:-@[-`{-~]/, '\\$&'),
  ).join('');

/** A domain is stored as DNS has it, and may be typed in Unicode. */
function patternFor(word: string, written = (text: string) => text): string {
  const stored = word.replace(/[^@]+$/, (domain) => (/\P{ASCII}/u.test(domain) && asciiDomain(domain)) || domain);
  return [...new Set([word, stored])].map((one) => inAnyCase(written(one))).join('|');
}

export async function listUsers(db: Db, filter: UserFilter & PageQuery): Promise<Page<User>> {
  const { q = '', role, active } = filter;
  const rows = db('users').select('doc').where(given({ active }));
  if (role) rows.whereRaw('roles @> ARRAY[?::text]', [role]);
  const words = q.normalize().match(/\S+/g) ?? [];
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  // Searching the JSON as text first rules out nearly every row without parsing it, which costs twice as much.
  const patterns = [words.map((word) => patternFor(word, inJson)), words.map((word) => patternFor(word))];
  if (words.length)
    rows.whereRaw(`CASE WHEN doc::text ~ ALL (?::text[]) THEN ${SEARCHED} ~ ALL (?::text[]) END`, patterns);
  const found = await page<{ doc: User }>(rows, filter, ['email', 'asc']);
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
  const sql = 'INSERT INTO user_addresses SELECT * FROM json_to_recordset(?) AS r(address text, email text)';
  await query(trx, sql, [JSON.stringify(addresses)]);
}

/** The active users who hold a role, in order of address. */
export const membersOf = (db: Db, role: string): Promise<User[]> =>
  db('users').whereRaw('roles @> ARRAY[?::text]', [role]).where({ active: true }).orderBy('email').pluck('doc');

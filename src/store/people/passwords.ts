import type { Db } from '../sql.ts';

export interface Password {
  hash: string;
  issuedBy: string;
}

export const findPassword = (db: Db, email: string): Promise<Password | undefined> =>
  db('passwords').select('hash', { issuedBy: 'issued_by' }).where({ email }).first();

export async function savePassword(trx: Db, email: string, { hash, issuedBy }: Password): Promise<void> {
  await trx('passwords').insert({ email, hash, issued_by: issuedBy }).onConflict('email').merge();
}

export async function deletePassword(trx: Db, email: string): Promise<void> {
  await trx('passwords').where({ email }).delete();
}

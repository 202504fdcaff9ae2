import type { User } from '../../model/user.ts';
import type { Db } from '../sql.ts';

/** The active users who hold a role, in order of address. */
export const membersOf = (db: Db, role: string): Promise<User[]> =>
  db('users').whereRaw('roles @> ARRAY[?::text]', [role]).where({ active: true }).orderBy('email').pluck('doc');

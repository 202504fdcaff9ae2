import { page, type Db, type Page, type PageQuery } from '../sql.ts';

/** An address that gets no mail but alerts, or, where the entry is automatic, none from sets. */
export interface Suppression {
  address: string;
  reason: string;
  /** Null: a server said that there is no such mailbox. */
  addedBy: string | null;
  at: string;
}

const COLUMNS = `address, reason, added_by AS "addedBy", to_char(at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS at`;

export function listSuppressions(db: Db, filter: { q?: string } & PageQuery): Promise<Page<Suppression>> {
  const rows = db('suppressions').select(db.raw(COLUMNS));
  if (filter.q) rows.whereRaw('strpos(address, ?) > 0', [filter.q]);
  return page(rows, filter, ['address', 'asc'], ({ address }: Suppression) => address);
}

export async function saveSuppression(db: Db, { addedBy, ...entry }: Suppression): Promise<void> {
  await db('suppressions')
    .insert({ ...entry, added_by: addedBy })
    .onConflict('address')
    .merge();
}

/** It says whether the address was on the list. */
export const removeSuppression = async (db: Db, address: string): Promise<boolean> =>
  (await db('suppressions').where({ address }).delete()) > 0;

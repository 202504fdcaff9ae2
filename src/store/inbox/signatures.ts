import type { SignatureLines } from '../../model/message.ts';
import { query, type Db } from '../sql.ts';

/** Enough for several signatures. Lines that were called conditions come first, so that none is ever left out. */
const MAX_LINES = 500;

/** What is remembered of the lines below a person's name, under any of their addresses. The newest come first. */
export async function loadSignature(db: Db, addresses: string[]): Promise<SignatureLines> {
  const rows = await query<{ line: string; isCondition: boolean }>(
    db,
    `SELECT line, bool_or(is_condition) AS "isCondition" FROM signature_lines WHERE person = ANY (?::text[])
     GROUP BY line ORDER BY 2 DESC, max(at) DESC, line LIMIT ${MAX_LINES}`,
    [addresses],
  );
  const linesThat = (wanted: boolean) => rows.flatMap(({ line, isCondition }) => (isCondition === wanted ? line : []));
  return { signature: linesThat(false), conditions: linesThat(true) };
}

export async function forgetSignatures(db: Db, addresses: string[]): Promise<void> {
  await query(db, 'DELETE FROM signature_lines WHERE person = ANY (?::text[])', [addresses]);
}

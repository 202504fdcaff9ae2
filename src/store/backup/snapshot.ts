import { migrationsApplied } from '../operations/nodes.ts';
import { query, type Db } from '../sql.ts';
import { allowLongWork, listTables, readSequences, sqlList, type Column, type Table } from './catalogue.ts';

/** The whole database at one moment. */
export interface Snapshot {
  migrations: string[];
  secretFingerprint: string | null;
  sequences: Record<string, string>;
  tables: Table[];
  /** A batch at a time. Each row is a JSON array of its values, as text. */
  rowsOf(table: Table): AsyncGenerator<string[]>;
}

const BATCH_BYTES = 2 ** 20;
const BATCH_ROWS = 2000;

/** Text is the one form that every version of PostgreSQL reads alike. For bytes that would be hex. */
const asText = ({ sql, isBytes }: Column) => (isBytes ? `encode(${sql}, 'base64')` : `${sql}::text`);
const sizeOf = ({ sql, isBytes }: Column) => `coalesce(octet_length(${sql}${isBytes ? '' : '::text'}), 0)`;

/** How many rows to take each time, so that no batch passes the budget by more than one row. */
function* batchesOf(sizes: { size: number }[]): Generator<number> {
  let [rows, bytes] = [0, 0];
  for (const { size } of sizes) {
    [rows, bytes] = [rows + 1, bytes + size];
    if (bytes < BATCH_BYTES) continue;
    yield rows;
    [rows, bytes] = [0, 0];
  }
  if (rows > 0) yield rows;
}

/** FETCH counts rows and not bytes, so a second cursor runs ahead and weighs them. */
async function* rowsOf(trx: Db, { sql, columns }: Table): AsyncGenerator<string[]> {
  const size = ['0', ...columns.filter(({ isLong }) => isLong).map(sizeOf)].join(' + ');
  const line = `to_json(ARRAY[${columns.map(asText).join(', ')}]::text[])::text`;
  await query(trx, `DECLARE sizes NO SCROLL CURSOR FOR SELECT ${size} AS size FROM ONLY ${sql}`);
  await query(trx, `DECLARE lines NO SCROLL CURSOR FOR SELECT ${line} AS line FROM ONLY ${sql}`);
  for (let isMore = true; isMore;) {
    const sizes = await query<{ size: number }>(trx, `FETCH ${BATCH_ROWS} FROM sizes`);
    for (const count of batchesOf(sizes)) {
      yield (await query<{ line: string }>(trx, `FETCH ${count} FROM lines`)).map((row) => row.line);
    }
    isMore = sizes.length === BATCH_ROWS;
  }
  await query(trx, 'CLOSE ALL');
}

/** It writes nothing, and holds up nothing but a migration. */
export async function withSnapshot<T>(db: Db, use: (snapshot: Snapshot) => Promise<T>): Promise<T> {
  const known = await listTables(db);
  const read = async (trx: Db) => {
    // Before the first query fixes the snapshot, to which a table that a migration then rewrote would look empty.
    await query(trx, `LOCK ${sqlList(known)} IN ACCESS SHARE MODE`);
    await allowLongWork(trx);
    const [site] = await query<{ fingerprint: string | null }>(
      trx,
      'SELECT secret_fingerprint AS fingerprint FROM site',
    );
    return use({
      migrations: (await migrationsApplied(trx)).sort(),
      secretFingerprint: site?.fingerprint ?? null,
      sequences: await readSequences(trx),
      tables: await listTables(trx),
      rowsOf: (table) => rowsOf(trx, table),
    });
  };
  return db.transaction(read, { isolationLevel: 'repeatable read', readOnly: true });
}

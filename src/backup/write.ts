import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import { constants, createGzip } from 'node:zlib';
import type { Clock } from '../runtime/clock.ts';
import { VERSION } from '../runtime/package.ts';
import { tableNames } from '../store/backup/catalogue.ts';
import { withSnapshot, type Snapshot } from '../store/backup/snapshot.ts';
import type { Db } from '../store/sql.ts';
import { BackupError, FORMAT, FORMAT_VERSION, type Header, type Heading, type Trailer } from './format.ts';

/** Takes the bytes of a backup, which are made no faster than it reads them. */
export type Receiver<T> = (bytes: AsyncIterable<Buffer>) => Promise<T>;

async function* contentOf(snapshot: Snapshot, createdAt: string): AsyncGenerator<Buffer> {
  const { migrations, secretFingerprint, sequences, tables } = snapshot;
  const hash = createHash('sha256');
  const rows: Trailer['rows'] = {};
  function hashed(lines: string[]): Buffer {
    const bytes = Buffer.from(`${lines.join('\n')}\n`);
    hash.update(bytes);
    return bytes;
  }
  const line = (value: Header | Heading | Trailer) => hashed([JSON.stringify(value)]);

  const made = { release: VERSION, createdAt };
  yield line({ format: FORMAT, version: FORMAT_VERSION, ...made, migrations, secretFingerprint, sequences });
  for (const table of tables) {
    yield line({ table: table.name, columns: table.columns.map(({ name }) => name) });
    let count = 0;
    for await (const batch of snapshot.rowsOf(table)) {
      count += batch.length;
      yield hashed(batch);
    }
    rows[table.name] = count;
  }
  yield line({ rows, sha256: hash.copy().digest('hex') });
}

/** Dumps a database that nothing else needs this connection to. It changes nothing, not even an older schema. */
export async function writeBackup<T>(db: Db, clock: Clock, receive: Receiver<T>): Promise<T> {
  if (!(await tableNames(db)).includes('site')) throw new BackupError('The database holds no Buckslip site.');
  return withSnapshot(db, async (snapshot) => {
    const gzip = createGzip({ level: constants.Z_BEST_SPEED, chunkSize: 256 * 1024 });
    // A failure here reaches the receiver, through the stream.
    const feeding = pipeline(contentOf(snapshot, new Date(clock()).toISOString()), gzip).catch(() => {});
    try {
      return await receive(gzip);
    } finally {
      gzip.destroy();
      await feeding;
    }
  });
}

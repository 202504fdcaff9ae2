import { createHash } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { constants, createGzip } from 'node:zlib';
import { administer, type AdminParts } from '../administration/administer.ts';
import { Refusal } from '../model/problem.ts';
import type { Actor } from '../model/user.ts';
import type { Clock } from '../runtime/clock.ts';
import type { Log } from '../runtime/log.ts';
import { VERSION } from '../runtime/package.ts';
import { tableNames, withSnapshot, type DatabaseSnapshot } from '../store/backup.ts';
import { copyCluster } from '../store/database/cluster-copy.ts';
import { clusterIn, scratchIn } from '../store/database/data-folder.ts';
import type { Db } from '../store/sql.ts';
import { BackupError, FORMAT, FORMAT_VERSION, type Header, type TableHeader, type Trailer } from './format.ts';
import { withDatabase, type DatabaseLocation } from './location.ts';

/** Takes the bytes of a backup, which are made no faster than it reads them. */
export type Receiver<T> = (bytes: AsyncIterable<Buffer>) => Promise<T>;

async function* contentOf(snapshot: DatabaseSnapshot, createdAt: string): AsyncGenerator<Buffer> {
  const { migrations, secretFingerprint, sequences, tables } = snapshot;
  const hash = createHash('sha256');
  const rows: Trailer['rows'] = {};
  function hashed(lines: string[]): Buffer {
    const bytes = Buffer.from(`${lines.join('\n')}\n`);
    hash.update(bytes);
    return bytes;
  }
  const line = (value: Header | TableHeader | Trailer) => hashed([JSON.stringify(value)]);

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

/** Dumps a database, and occupies one of its connections meanwhile. It changes nothing, not even an older schema. */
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

/** Backups of a running site. The dump never uses the site's own connections, so it may be as slow as its reader. */
export class Backups {
  readonly #parts: AdminParts & { log: Log };
  readonly #location: DatabaseLocation;
  readonly #closing = new AbortController();
  #running: Promise<void> | undefined;

  constructor(parts: AdminParts & { log: Log }, location: DatabaseLocation) {
    this.#parts = parts;
    this.#location = location;
  }

  async make(actor: Actor, receive: Receiver<void>): Promise<void> {
    if (this.#running) throw new Refusal('conflict', 'Another backup is being made. Wait until it is done.');
    this.#running = this.#make(actor, receive).finally(() => (this.#running = undefined));
    await this.#running;
  }

  async close(): Promise<void> {
    this.#closing.abort(new Refusal('unavailable', 'The server is stopping.'));
    await this.#running?.catch(() => {});
  }

  async #make(actor: Actor, receive: Receiver<void>): Promise<void> {
    const { db, clock, log } = this.#parts;
    const dump = (location: DatabaseLocation) => withDatabase(location, log, (own) => writeBackup(own, clock, receive));
    await administer(this.#parts, actor, async ({ audit }) => audit('backup', 'server'));
    if (this.#location.url) return dump(this.#location);

    // The embedded database has one connection, so a second instance dumps a copy of it.
    const scratch = scratchIn(this.#location.dataDir);
    try {
      await copyCluster(db, clusterIn(this.#location.dataDir), clusterIn(scratch), this.#closing.signal);
      await dump({ dataDir: scratch });
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }
}

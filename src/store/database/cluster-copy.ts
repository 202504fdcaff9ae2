import { constants } from 'node:fs';
import { copyFile, mkdir, readdir, stat, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../model/problem.ts';
import { KEEP_LOG } from './durable-postgres.ts';
import { query, type Db } from '../sql.ts';

const LOG = 'pg_wal';
const MIB = 2 ** 20;
/** The copy leaves this much free, because the site stops if its disk fills. */
const SPARE_BYTES = 256 * MIB;

/** A file may vanish while the database works. The log records that, so the copy does not need the file. */
function unlessGone(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
}

async function* entriesIn(root: string, folder = ''): AsyncGenerator<{ path: string; isFolder: boolean }> {
  for (const entry of (await readdir(join(root, folder), { withFileTypes: true }).catch(unlessGone)) ?? []) {
    const path = join(folder, entry.name);
    yield { path, isFolder: entry.isDirectory() };
    if (entry.isDirectory()) yield* entriesIn(root, path);
  }
}

async function requireRoom(cluster: string): Promise<void> {
  let needed = SPARE_BYTES;
  for await (const { path } of entriesIn(cluster))
    needed += (await stat(join(cluster, path)).catch(unlessGone))?.size ?? 0;
  const { bavail, bsize } = await statfs(cluster);
  if (bavail * bsize >= needed) return;
  throw new Refusal(
    'conflict',
    `A backup of a running site needs ${Math.ceil(needed / MIB)} MB free in the data folder, and there are ` +
      `${Math.floor((bavail * bsize) / MIB)}. Make room, or stop the server and back up then.`,
  );
}

const LOG_RANGE = `
  SELECT redo_lsn::text AS checkpoint, redo_wal_file AS first, pg_walfile_name(pg_current_wal_insert_lsn()) AS last
  FROM pg_control_checkpoint()`;

type LogRange = Record<'checkpoint' | 'first' | 'last', string>;
const logRange = async (db: Db) => (await query<LogRange>(db, LOG_RANGE))[0] as LogRange;
const keepLog = (db: Db, value: 'on' | 'off') => query(db, 'SELECT set_config(?, ?, false)', [KEEP_LOG, value]);

/**
 * Copies the embedded database's files while it goes on working, as a base backup does (PostgreSQL manual, "Continuous
 * Archiving and Point-in-Time Recovery"). The data files may be caught half written. But the log is copied after them,
 * and holds a whole image of each page changed since the last checkpoint, so the copy recovers as it would from a
 * crash.
 */
export async function copyCluster(db: Db, cluster: string, target: string, signal: AbortSignal): Promise<void> {
  const copy = (path: string) => {
    signal.throwIfAborted();
    return copyFile(join(cluster, path), join(target, path), constants.COPYFILE_FICLONE);
  };
  await requireRoom(cluster);
  await mkdir(target, { recursive: true, mode: 0o700 });
  await keepLog(db, 'on');
  try {
    const before = await logRange(db);
    for await (const { path, isFolder } of entriesIn(cluster)) {
      if (isFolder) await mkdir(join(target, path), { mode: 0o700 });
      else if (!path.startsWith(LOG)) await copy(path).catch(unlessGone);
    }
    const { first, last } = await logRange(db);
    for (const name of (await readdir(join(cluster, LOG))).sort()) {
      if (name >= first && name <= last) await copy(join(LOG, name));
    }
    // The setting is lost if the session is renewed.
    if ((await logRange(db)).checkpoint !== before.checkpoint) {
      throw new Refusal('conflict', 'The database made a checkpoint while it was being copied. Try again.');
    }
  } finally {
    await keepLog(db, 'off');
  }
}

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';

/** The major version of PostgreSQL in the pinned PGlite. No other can read its files. */
const POSTGRES_VERSION = '19';

export const CAN_SYNC_FOLDERS = process.platform !== 'win32';

/** A new or empty folder becomes private. One that holds other things keeps the mode that its owner gave it. */
export function prepareDataFolder(dataDir: string): void {
  if (fs.mkdirSync(dataDir, { recursive: true, mode: 0o700 })) sync(dirname(dataDir));
  const isOurs = fs.statSync(dataDir).uid === process.getuid?.();
  if (isOurs && fs.readdirSync(dataDir).length === 0) fs.chmodSync(dataDir, 0o700);
}

/** Returns the folder of PostgreSQL's files, which it makes at the first start. The caller holds the lock. */
export async function prepareCluster(dataDir: string): Promise<string> {
  const cluster = join(dataDir, 'postgres');
  if (!fs.existsSync(cluster)) await createCluster(cluster);
  checkVersion(cluster);
  // Left by a killed process, and PostgreSQL refuses to start if it was left half written.
  fs.rmSync(join(cluster, 'postmaster.pid'), { force: true });
  return cluster;
}

function checkVersion(cluster: string): void {
  const file = join(cluster, 'PG_VERSION');
  if (!fs.readdirSync(cluster).includes('PG_VERSION')) throw new Error(`${file} is missing, so that is no database`);
  const version = fs.readFileSync(file, 'utf8').trim();
  if (version === POSTGRES_VERSION) return;
  throw new Error(
    `it was written by PostgreSQL ${version}, and this Buckslip embeds ${POSTGRES_VERSION}. ` +
      'Make a backup with the release that wrote it, and restore that into a new folder',
  );
}

/** The folder gets its name only when it is whole and on disk, so a crash leaves nothing but a draft. */
async function createCluster(cluster: string): Promise<void> {
  const draft = `${cluster}.new`;
  fs.rmSync(draft, { recursive: true, force: true });
  fs.mkdirSync(draft, { mode: 0o700 });
  const pglite = await PGlite.create(draft);
  // Nothing could vacuum the templates, so their age would in the end stop all writes (transaction ID wraparound).
  // They are also two thirds of the files, and every file is synced after a crash.
  for (const template of ['template0', 'template1']) {
    await pglite.exec(`alter database ${template} is_template false`);
    await pglite.exec(`drop database ${template}`);
  }
  await pglite.close();
  for (const name of fs.readdirSync(draft, { recursive: true, encoding: 'utf8' })) sync(join(draft, name));
  sync(draft);
  fs.renameSync(draft, cluster);
  sync(dirname(cluster));
}

function sync(path: string): void {
  const isFolder = fs.statSync(path).isDirectory();
  if (isFolder && !CAN_SYNC_FOLDERS) return;
  const descriptor = fs.openSync(path, isFolder ? 'r' : 'r+');
  fs.fsyncSync(descriptor);
  fs.closeSync(descriptor);
}

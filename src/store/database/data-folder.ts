import fs from 'node:fs';
import { dirname, join } from 'node:path';

/** The major version of PostgreSQL in the pinned PGlite. No other can read its files. */
const POSTGRES_VERSION = '19';

export const CAN_SYNC_FOLDERS = process.platform !== 'win32';

export const clusterIn = (dataDir: string): string => join(dataDir, 'postgres');

/** A data folder within the data folder, in which a backup or a restore works. */
export const scratchIn = (dataDir: string): string => join(dataDir, 'postgres.scratch');

/** A new or empty folder becomes private. One that holds other things keeps the mode that its owner gave it. */
export function prepareDataFolder(dataDir: string): void {
  if (fs.mkdirSync(dataDir, { recursive: true, mode: 0o700 })) sync(dirname(dataDir));
  const isOurs = fs.statSync(dataDir).uid === process.getuid?.();
  if (isOurs && fs.readdirSync(dataDir).length === 0) fs.chmodSync(dataDir, 0o700);
}

/** Returns the folder of PostgreSQL's files, which it makes at the first start. The caller holds the lock. */
export async function prepareCluster(dataDir: string): Promise<string> {
  const cluster = clusterIn(dataDir);
  if (!fs.existsSync(cluster)) await createCluster(cluster);
  checkVersion(cluster);
  // Left by a killed process, and PostgreSQL refuses to start if it was left half written.
  fs.rmSync(join(cluster, 'postmaster.pid'), { force: true });
  fs.rmSync(scratchIn(dataDir), { recursive: true, force: true });
  return cluster;
}

function checkVersion(cluster: string): void {
  const file = join(cluster, 'PG_VERSION');
  if (!fs.readdirSync(cluster).includes('PG_VERSION')) throw new Error(`${file} is missing, so that is no database`);
  const version = fs.readFileSync(file, 'utf8').trim();
  if (version === POSTGRES_VERSION) return;
  throw new Error(
    `it was written by PostgreSQL ${version}, and this Buckslip embeds ${POSTGRES_VERSION}. ` +
      'With the release that wrote it, run "buckslip backup FILE". Then move the folder "postgres" out of the data ' +
      'folder, leave "secret" there, and with this release run "buckslip restore FILE"',
  );
}

/** The folder gets its name only when it is whole and on disk, so a crash leaves nothing but a draft. */
async function createCluster(cluster: string): Promise<void> {
  const draft = `${cluster}.new`;
  fs.rmSync(draft, { recursive: true, force: true });
  fs.mkdirSync(draft, { mode: 0o700 });
  const { PGlite } = await import('@electric-sql/pglite');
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

export function sync(path: string): void {
  const isFolder = fs.statSync(path).isDirectory();
  if (isFolder && !CAN_SYNC_FOLDERS) return;
  const descriptor = fs.openSync(path, isFolder ? 'r' : 'r+');
  fs.fsyncSync(descriptor);
  fs.closeSync(descriptor);
}

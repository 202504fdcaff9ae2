import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { migrations } from '../../migrations/index.ts';
import { administer } from '../administration/administer.ts';
import { Sealer } from '../audit/sealer.ts';
import type { Clock } from '../runtime/clock.ts';
import { fingerprintOf } from '../runtime/crypto.ts';
import type { Log } from '../runtime/log.ts';
import { Registry } from '../sinks/registry.ts';
import {
  allowLongWork,
  analyseTables,
  checkpoint,
  insertRows,
  listTables,
  expireLeases,
  setSequences,
  tableNames,
  vacuumAll,
  withoutConstraints,
  type DatabaseTable,
} from '../store/backup.ts';
import { clusterIn, prepareDataFolder, scratchIn, sync } from '../store/database/data-folder.ts';
import { lockFolder } from '../store/database/folder-lock.ts';
import { lockSchema, migrate, serverMarkIn } from '../store/database/open.ts';
import type { Db } from '../store/sql.ts';
import { BackupError, type Header, type BackupSummary } from './format.ts';
import { withDatabase, type DatabaseLocation } from './location.ts';
import { withBackup, type OpenBackup } from './read.ts';

/** The migrations that give the schema which the backup was made of. */
export function schemaOf(header: Header): Partial<typeof migrations> {
  const unknown = header.migrations.find((name) => !Object.hasOwn(migrations, name));
  if (unknown !== undefined) {
    throw new BackupError(
      `The backup is newer than this Buckslip: release ${header.release} made it, and it has "${unknown}". Upgrade Buckslip.`,
    );
  }
  return Object.fromEntries(Object.entries(migrations).filter(([name]) => header.migrations.includes(name)));
}

/** Why a site restored from this backup could not start with this secret, if it could not. */
export function secretFault({ secretFingerprint }: Header, secret: string | undefined): string | undefined {
  if (secretFingerprint === null || (secret && fingerprintOf(secret) === secretFingerprint)) return undefined;
  const fault = secret ? 'The secret here is not that of the site in the backup.' : 'There is no secret here.';
  return `${fault} Set BUCKSLIP_SECRET as that site had it, or copy its file "secret" into the data folder.`;
}

const CHECKPOINT_EVERY_BYTES = 64 * 2 ** 20;

interface RestoreOptions extends DatabaseLocation {
  secret: string | undefined;
  clock: Clock;
  log: Log;
}

/** `leftOut` names the tables and columns that someone else had put beside Buckslip's. */
export type Restored = BackupSummary & { leftOut: string[] };

const lacks = (what: string) => new BackupError(`The backup lacks ${what}, which its migrations call for.`);

async function loadTables(
  trx: Db,
  tables: DatabaseTable[],
  backup: OpenBackup,
  isEmbedded: boolean,
): Promise<Restored> {
  const leftOut = new Set<string>();
  let sinceCheckpoint = 0;
  const summary = await backup.read(async ({ table: name, columns: given, rows, bytes }) => {
    const table = tables.find((one) => one.name === name);
    if (!table) return void leftOut.add(name);
    const wanted = table.columns.map((column) => column.name);
    const missing = wanted.find((column) => !given.includes(column));
    if (missing) throw lacks(`the column ${name}.${missing}`);
    for (const column of given) if (!wanted.includes(column)) leftOut.add(`${name}.${column}`);

    await insertRows(trx, table, given, rows);
    if (!isEmbedded || (sinceCheckpoint += bytes) < CHECKPOINT_EVERY_BYTES) return;
    await checkpoint(trx);
    sinceCheckpoint = 0;
  });
  const missing = tables.find(({ name }) => !(name in summary.rows));
  if (missing) throw lacks(`the table ${missing.name}`);
  return { ...summary, leftOut: [...leftOut] };
}

/** Restores in one transaction, from the first table to the entry in the audit trail. */
function restoreDatabase(db: Db, backup: OpenBackup, { url, secret, clock, log }: RestoreOptions): Promise<Restored> {
  return db.transaction(async (trx) => {
    await allowLongWork(trx);
    await lockSchema(trx);
    const [found] = await tableNames(trx);
    if (found) throw new BackupError(`The database is not empty: it has the table "${found}". Restore into a new one.`);

    await migrate(trx, schemaOf(backup.header), log);
    const tables = await listTables(trx);
    const restored = await withoutConstraints(trx, tables, () => loadTables(trx, tables, backup, !url));
    await setSequences(trx, restored.sequences);
    await migrate(trx, migrations, log);
    await expireLeases(trx);
    const { createdAt, release, sha256 } = restored;
    // A site that was never started has no secret yet, and no trail.
    if (secret && backup.header.secretFingerprint) {
      const parts = { db: trx, clock, registry: new Registry(trx), sealer: new Sealer(secret) };
      await administer(parts, null, async ({ audit }) => audit('restore', 'server', { createdAt, release, sha256 }));
    }
    await analyseTables(trx);
    return restored;
  });
}

/**
 * The database is built aside and gets its name when it is whole, so a kill leaves nothing that a server would open.
 */
async function restoreFolder(backup: OpenBackup, options: RestoreOptions): Promise<Restored> {
  const { dataDir, log } = options;
  const [cluster, scratch] = [clusterIn(dataDir), scratchIn(dataDir)];
  const clearScratch = () => rm(scratch, { recursive: true, force: true });
  function requireEmpty(): void {
    if (!existsSync(cluster)) return;
    throw new BackupError(
      `There is a database in ${cluster}. Move that away, or choose another folder with BUCKSLIP_DATA.`,
    );
  }
  requireEmpty();
  prepareDataFolder(dataDir);
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(await lockFolder(dataDir));
  cleanup.defer(clearScratch);
  requireEmpty();
  await clearScratch();
  const restored = await withDatabase({ dataDir: scratch }, log, async (db) => {
    const loaded = await restoreDatabase(db, backup, options);
    await vacuumAll(db);
    return loaded;
  });
  await rename(clusterIn(scratch), cluster);
  await rm(serverMarkIn(dataDir), { force: true });
  sync(dataDir);
  return restored;
}

/** Restores into an empty database or data folder, either wholly or not at all. */
export function restoreBackup(bytes: AsyncIterable<Buffer>, options: RestoreOptions): Promise<Restored> {
  return withBackup(bytes, async (backup) => {
    schemaOf(backup.header);
    const fault = secretFault(backup.header, options.secret);
    if (fault) throw new BackupError(fault);
    if (!options.url) return restoreFolder(backup, options);
    return withDatabase(options, options.log, (db) => restoreDatabase(db, backup, options));
  });
}

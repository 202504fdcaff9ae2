import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Knex } from 'knex';
import { StartError } from '../../model/problem.ts';
import type { Log } from '../../runtime/log.ts';
import { migrationsApplied } from '../operations.ts';
import { query } from '../sql.ts';
import { startEmbedded } from './embedded.ts';
import { reasonOf } from './errors.ts';

export interface Database {
  knex: Knex;
  embedded: boolean;
  /** Waits for statements in flight. It may be called more than once, and after `onFatal`. */
  close(this: void): Promise<void>;
}

interface DatabaseOptions {
  /** A PostgreSQL server. Without one, the database is embedded and lives in `dataDir`. */
  url?: string;
  dataDir: string;
  log: Log;
  /** The embedded database has stopped for good. What was committed is safe, and a restart recovers it. */
  onFatal(this: void, error: Error): void;
}

/** The file that says that this data folder belongs to a site on a database server. */
export const serverMarkIn = (dataDir: string): string => join(dataDir, 'uses-database-server');

/**
 * Without this file, a node that had lost DATABASE_URL would start an empty or outdated site, and accept its mail. A
 * node may have no data folder that it can write to, so a failure is ignored.
 */
export async function markAsOnServer(dataDir: string): Promise<void> {
  const note = 'While this file is here, Buckslip does not start in this folder without DATABASE_URL.\n';
  await writeFile(serverMarkIn(dataDir), note).catch(() => {});
}

/** Opens the database as it is. What an operator can put right is a `StartError`. */
export async function connectDatabase({ url, dataDir, log, onFatal }: DatabaseOptions): Promise<Database> {
  if (!url && existsSync(serverMarkIn(dataDir))) {
    throw new StartError(
      'This data folder belongs to a site on a database server, but DATABASE_URL is not set. ' +
        `Set it, or delete ${serverMarkIn(dataDir)} to use an embedded database here.`,
    );
  }
  // The embedded database starts in its thread while this one loads knex and pg.
  const [source, { connectToServer, connectToEmbedded }] = await Promise.all([
    url ?? startEmbedded(dataDir, log, onFatal),
    import('./connect.ts'),
  ]);
  const embedded = typeof source !== 'string';
  const knex = embedded ? connectToEmbedded(source, log) : await connectToServer(source, log);
  const close = async () => {
    await knex.destroy();
    if (embedded) await source.stop();
  };
  return { knex, embedded, close };
}

/** Opens the database and brings its schema up to date. */
export async function openDatabase(options: DatabaseOptions): Promise<Database> {
  const [database, { migrations }] = await Promise.all([
    connectDatabase(options),
    import('../../../migrations/index.ts'),
  ]);
  try {
    await migrate(database.knex, migrations, options.log);
  } catch (error) {
    await database.close();
    throw error;
  }
  return database;
}

type Migrations = Record<string, Knex.Migration>;
type Entry = [name: string, migration: Knex.Migration];

/** Makes any node that starts wait until this transaction ends. */
export async function lockSchema(trx: Knex): Promise<void> {
  await trx.raw(`select pg_advisory_xact_lock(hashtext('buckslip migrations'))`);
}

/**
 * Applies what is missing, in one transaction. Nodes that start together take turns, and a node that dies leaves
 * nothing behind, not even knex's lock row.
 */
export async function migrate(knex: Knex, migrations: Migrations, log: Log): Promise<void> {
  const migrationSource: Knex.MigrationSource<Entry> = {
    getMigrations: async () => Object.entries(migrations),
    getMigrationName: ([name]) => name,
    getMigration: async ([, migration]) => migration,
  };
  try {
    await knex.transaction(async (trx) => {
      await lockSchema(trx);
      const pending = await findPending(trx, Object.keys(migrations));
      if (pending.length === 0) return;
      const isUpgrade = pending.length < Object.keys(migrations).length;
      if (isUpgrade) log.info({ migrations: pending }, 'migrating the database');
      await trx.migrate.latest({ migrationSource });
    });
  } catch (error) {
    if (error instanceof StartError) throw error;
    throw new StartError(`Cannot bring the database's schema up to date: ${reasonOf(error)}.`, { cause: error });
  }
}

async function findPending(trx: Knex, known: string[]): Promise<string[]> {
  const isNew = (await query(trx, `SELECT WHERE to_regclass('knex_migrations') IS NULL`)).length > 0;
  const applied = isNew ? [] : await migrationsApplied(trx);
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new StartError(`The database's schema is newer than this Buckslip (it has "${unknown}"). Upgrade Buckslip.`);
  }
  return known.filter((name) => !applied.includes(name));
}

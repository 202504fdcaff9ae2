import type { Knex } from 'knex';
import { StartError } from '../../model/problem.ts';
import type { Log } from '../../runtime/log.ts';
import { reasonOf } from './errors.ts';

type Migrations = Record<string, Knex.Migration>;
type Entry = [name: string, migration: Knex.Migration];

/** Until the transaction ends, a node that starts waits. */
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
  const { rows } = await trx.raw<{ rows: [{ isNew: boolean }] }>(
    `select to_regclass('knex_migrations') is null as "isNew"`,
  );
  const applied = rows[0].isNew ? [] : await trx<{ name: string }>('knex_migrations').pluck('name');
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new StartError(`The database's schema is newer than this Buckslip (it has "${unknown}"). Upgrade Buckslip.`);
  }
  return known.filter((name) => !applied.includes(name));
}

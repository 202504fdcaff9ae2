import createKnex, { type Knex } from 'knex';
import pg from 'pg';
import { StartError } from '../../model/problem.ts';
import type { Log } from '../../runtime/log.ts';
import type { Embedded } from './embedded.ts';
import { reasonOf } from './errors.ts';

const OLDEST_SERVER = 15;

const SESSION_SETTINGS = `
  -- An acknowledged commit must be on disk. A stricter level that the operator chose is kept.
  select set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false);
  set default_transaction_isolation = 'read committed';
  set timezone = 'UTC';
  set datestyle = 'ISO';
  set jit = off;
  -- A prepared statement keeps the plan that it got while its tables were nearly empty, when reading a whole table
  -- looked cheapest. These steer the planner to join a batch to a table by an index probe for each row.
  set enable_seqscan = off;
  set enable_hashjoin = off;
  set enable_mergejoin = off;
  set random_page_cost = 1.1;
`;

/** So that the server frees the locks of a node whose machine has vanished, within 20 s. */
const SERVER_SETTINGS = `${SESSION_SETTINGS}
  set tcp_keepalives_idle = 10;
  set tcp_keepalives_interval = 3;
  set tcp_keepalives_count = 3;
`;

const prepareSession = (settings: string) => (client: pg.Client, done: (error?: Error) => void) => {
  // pg tells only the running query of a FATAL error, so the pool would lend the dying connection to the next one.
  client.connection.on('errorMessage', (error: pg.DatabaseError) => {
    if (error.severity === 'FATAL') client.emit('error', error);
  });
  client.query(settings, done);
};

function createPool(connection: pg.ClientConfig, pool: Knex.PoolConfig, log: Log): Knex {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  // knex reports only what it also throws, or what the pool mends by itself.
  const debug = (message: unknown) => log.debug({ knex: message }, 'database client');
  return createKnex({
    client: 'pg',
    connection: () => ({ ...connection, types }) as Knex.PgConnectionConfig,
    pool,
    compileSqlOnError: false,
    log: { debug, warn: debug, error: debug, deprecate: debug, enableColors: false },
  });
}

/** There is one session, so every statement queues for it. `ssl` is given so that PGSSLMODE cannot turn it on. */
export const connectToEmbedded = (embedded: Embedded, log: Log): Knex =>
  createPool(
    { stream: () => embedded.connect(), user: 'postgres', database: 'postgres', ssl: false },
    { min: 1, max: 1, acquireTimeoutMillis: 30_000, afterCreate: prepareSession(SESSION_SETTINGS) },
    log,
  );

export async function connectToServer(url: string, log: Log): Promise<Knex> {
  const connection: pg.ClientConfig = {
    connectionString: url,
    fallback_application_name: 'buckslip',
    connectionTimeoutMillis: 4000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 5000,
  };
  const place = describePlace(connection);
  const pool = { min: 8, max: 8, acquireTimeoutMillis: 5000, afterCreate: prepareSession(SERVER_SETTINGS) };
  const knex = createPool(connection, pool, log);
  try {
    const { rows } = await knex.raw<{ rows: [ServerFacts] }>(`
      select current_setting('server_version_num')::int / 10000 as version,
        current_setting('server_encoding') as encoding,
        current_setting('transaction_read_only')::bool as "readOnly",
        current_setting('fsync')::bool as fsync`);
    checkServer(rows[0], log);
    return knex;
  } catch (error) {
    await knex.destroy();
    throw new StartError(`Cannot use ${place}: ${reasonOf(error)}. Check DATABASE_URL.`);
  }
}

/** Names the database without its password. */
function describePlace(connection: pg.ClientConfig): string {
  const advice = 'Write postgres://user:password@host:5432/database, and percent-encode any / ? # @ in the password.';
  const malformed = new StartError(`DATABASE_URL is not a PostgreSQL URL. ${advice}`);
  // An unescaped / ? or # ends the authority early (RFC 3986 §3.2), and the password would pass for a host or a path.
  if (!/^postgres(ql)?:\/\/[^/?#]*(\/[^@?#]*)?(\?([^#@=]*=[^#]*)?)?$/.test(connection.connectionString ?? '')) {
    throw malformed;
  }
  try {
    const { database, host, port } = new pg.Client(connection);
    return `the database "${database}" at ${host}:${port}`;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_INVALID_URL') throw malformed;
    throw new StartError(`Cannot use DATABASE_URL: ${reasonOf(error)}.`);
  }
}

interface ServerFacts {
  version: number;
  encoding: string;
  readOnly: boolean;
  fsync: boolean;
}

export function checkServer({ version, encoding, readOnly, fsync }: ServerFacts, log: Log): void {
  if (version < OLDEST_SERVER) throw new Error(`it is PostgreSQL ${version}, and ${OLDEST_SERVER} or later is needed`);
  if (encoding !== 'UTF8') throw new Error(`its encoding is ${encoding}, and UTF8 is needed`);
  if (readOnly) throw new Error('it is read-only');
  if (!fsync) log.warn('The database server runs with fsync off, so a power cut can lose or corrupt data.');
}

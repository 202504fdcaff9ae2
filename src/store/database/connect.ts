import type { Socket } from 'node:net';
import createKnex, { type Knex } from 'knex';
import pg from 'pg';
import { StartError } from '../../model/problem.ts';
import type { Log } from '../../runtime/log.ts';
import type { Embedded } from './embedded.ts';
import { isTimeout, reasonOf } from './errors.ts';
import { supportIndexPlans } from './index-plans.ts';

const MIN_SERVER_VERSION = 15;
/** A request waits this long for a connection, and is then answered with 503. */
const ACQUIRE_MS = 5000;
/** The first connection may take longer, on a machine that is starting many things at once. */
const START_MS = 30_000;

const SESSION_SETTINGS = `
  -- An acknowledged commit must be on disk. A stricter level that the operator chose is kept.
  select set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false);
  set default_transaction_isolation = 'read committed';
  set timezone = 'UTC';
  set datestyle = 'ISO';
  set jit = off;
`;

/** With these, the server frees the locks of a node within 20 s if that has frozen or its machine has vanished. */
const SERVER_SETTINGS = `${SESSION_SETTINGS}
  set tcp_keepalives_idle = 10;
  set tcp_keepalives_interval = 3;
  set tcp_keepalives_count = 3;
  set tcp_user_timeout = '19s';
  set idle_in_transaction_session_timeout = '15s';
`;

type Prepare = (client: pg.Client) => Promise<void>;
type Pool = { size: number; acquireMs: number; prepare: Prepare };

async function prepareSession(client: pg.Client, settings: string): Promise<void> {
  // pg tells only the running query of a FATAL error, so the pool would lend the dying connection to the next one.
  client.connection.on('errorMessage', (error: pg.DatabaseError) => {
    if (error.severity === 'FATAL') client.emit('error', error);
  });
  await client.query(settings);
  await supportIndexPlans(client);
}

async function prepareServerSession(client: pg.Client, connection: pg.ClientConfig): Promise<void> {
  const session: { pid?: number } = {};
  endIfSilent(client, connection, () => session.pid);
  await prepareSession(client, SERVER_SETTINGS);
  // The process ID that pg was given on connecting is made up if there is a pooler in between.
  Object.assign(session, (await client.query('select pg_backend_pid() as pid')).rows[0]);
}

function createPool(connection: pg.ClientConfig, { size, acquireMs, prepare }: Pool, log: Log): Knex {
  const afterCreate = (client: pg.Client, done: (error?: Error) => void) =>
    void prepare(client).then(() => done(), done);
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  // knex reports only what it also throws, or what the pool mends by itself.
  const debug = (message: unknown) => log.debug({ knex: message }, 'database client');
  return createKnex({
    client: 'pg',
    connection: () => ({ ...connection, types }) as Knex.PgConnectionConfig,
    pool: { min: size, max: size, acquireTimeoutMillis: acquireMs, afterCreate },
    compileSqlOnError: false,
    log: { debug, warn: debug, error: debug, deprecate: debug, enableColors: false },
  });
}

/** There is one session, so every statement queues for it. `ssl` is given so that PGSSLMODE cannot turn it on. */
export const connectToEmbedded = (embedded: Embedded, log: Log): Knex =>
  createPool(
    { stream: () => embedded.connect(), user: 'postgres', database: 'postgres', ssl: false },
    { size: 1, acquireMs: 30_000, prepare: (client) => prepareSession(client, SESSION_SETTINGS) },
    log,
  );

export async function connectToServer(url: string, log: Log): Promise<Knex> {
  const connection: pg.ClientConfig = {
    connectionString: url,
    fallback_application_name: 'buckslip',
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 5000,
  };
  const place = describeDatabase(connection);
  const prepare: Prepare = (client) => prepareServerSession(client, connection);
  const knex = createPool(connection, { size: 8, acquireMs: ACQUIRE_MS, prepare }, log);
  try {
    checkServer(await readServerFacts(knex, performance.now() + START_MS), log);
    return knex;
  } catch (error) {
    await knex.destroy();
    throw new StartError(`Cannot use ${place}: ${reasonOf(error)}. Check DATABASE_URL.`);
  }
}

async function readServerFacts(knex: Knex, deadline: number): Promise<ServerFacts> {
  try {
    const { rows } = await knex.raw<{ rows: [ServerFacts] }>(`
      select current_setting('server_version_num')::int / 10000 as version,
        current_setting('server_encoding') as encoding,
        current_setting('transaction_read_only')::bool as "readOnly",
        current_setting('fsync')::bool as fsync`);
    return rows[0];
  } catch (error) {
    if (!isTimeout(error)) throw error;
    if (performance.now() < deadline) return readServerFacts(knex, deadline);
    throw new Error(`it did not answer within ${START_MS / 1000} s`, { cause: error });
  }
}

/** Names the database without its password. */
function describeDatabase(connection: pg.ClientConfig): string {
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
  if (version < MIN_SERVER_VERSION)
    throw new Error(`it is PostgreSQL ${version}, and ${MIN_SERVER_VERSION} or later is needed`);
  if (encoding !== 'UTF8') throw new Error(`its encoding is ${encoding}, and UTF8 is needed`);
  if (readOnly) throw new Error('it is read-only');
  if (!fsync) log.warn('The database server runs with fsync off, so a power cut can lose or corrupt data.');
}

/** After this long without a byte either way, a statement is either slow or lost. */
const QUIET_MS = 4000;

/** A session that has only just begun to wait for us may have its answer on the way. */
const IS_SESSION_BUSY = `
  select from pg_stat_activity
  where pid = $1 and (wait_event_type is distinct from 'Client' or state_change > now() - interval '2 seconds')`;

async function isSessionBusy(connection: pg.ClientConfig, pid: number | undefined): Promise<boolean> {
  const probe = new pg.Client({ ...connection, query_timeout: connection.connectionTimeoutMillis });
  probe.on('error', () => {});
  try {
    await probe.connect();
    return (await probe.query(IS_SESSION_BUSY, [pid])).rowCount === 1;
  } catch (error) {
    // A server that has no room for one more session is there, and may well be working.
    return error instanceof pg.DatabaseError;
  } finally {
    probe.connection.stream.destroy();
  }
}

/**
 * Ends a connection whose answer will never come, as after a failover or behind a proxy that has hung, which TCP may
 * not notice. A time limit would also end migrations and backups, so the server is asked over another connection.
 */
function endIfSilent(client: pg.Client, connection: pg.ClientConfig, pidOf: () => number | undefined): void {
  const socket = client.connection.stream as Socket;
  async function check(): Promise<void> {
    if ((client as { readyForQuery?: boolean }).readyForQuery) return;
    const bytesRead = socket.bytesRead;
    if ((await isSessionBusy(connection, pidOf())) || socket.bytesRead > bytesRead) socket.setTimeout(QUIET_MS);
    else socket.destroy(Object.assign(new Error('the database server has gone silent'), { code: 'ETIMEDOUT' }));
  }
  socket.setTimeout(QUIET_MS).on('timeout', () => void check());
}

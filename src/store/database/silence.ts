import type { Socket } from 'node:net';
import pg from 'pg';

/** After this long without a byte either way, a statement is either slow or lost. */
const QUIET_MS = 4000;

/** A session that has only just begun to wait for us may have its answer on the way. */
const IS_AT_WORK = `
  select from pg_stat_activity
  where pid = $1 and (wait_event_type is distinct from 'Client' or state_change > now() - interval '2 seconds')`;

async function isAtWork(connection: pg.ClientConfig, pid: number | undefined): Promise<boolean> {
  const probe = new pg.Client({ ...connection, query_timeout: connection.connectionTimeoutMillis });
  probe.on('error', () => {});
  try {
    await probe.connect();
    return (await probe.query(IS_AT_WORK, [pid])).rowCount === 1;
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
export function endIfSilent(client: pg.Client, connection: pg.ClientConfig, pidOf: () => number | undefined): void {
  const socket = client.connection.stream as Socket;
  async function look(): Promise<void> {
    if ((client as { readyForQuery?: boolean }).readyForQuery) return;
    const heard = socket.bytesRead;
    if ((await isAtWork(connection, pidOf())) || socket.bytesRead > heard) socket.setTimeout(QUIET_MS);
    else socket.destroy(Object.assign(new Error('the database server has gone silent'), { code: 'ETIMEDOUT' }));
  }
  socket.setTimeout(QUIET_MS).on('timeout', () => void look());
}

import { messageOf } from '../../model/problem.ts';

// The five-character codes are from appendix A of the PostgreSQL manual.
const CONFLICTS = new Set([
  '23503', // foreign_key_violation: a body was swept away just as it was being stored again
  '23505', // unique_violation
  '40001', // serialization_failure
  '40P01', // deadlock_detected
]);

const OUTAGES = [
  /^08(?!P01)/, // connection_exception, but for protocol_violation, which is a fault of ours
  /^(25006|25P03)$/, // read_only_sql_transaction, idle_in_transaction_session_timeout
  /^(28...|3D000)$/, // on reconnecting, the password or the database is gone
  /^53...$/, // insufficient_resources: disk, memory, connections
  /^57P0.$/, // the server is stopping or starting, or ended the session
  /^58030$/, // io_error
  /^E(CONN(REFUSED|RESET|ABORTED)|PIPE|TIMEDOUT|(HOST|NET)(UNREACH|DOWN)|ADDRNOTAVAIL|NOTFOUND|AI_AGAIN)$/,
];

/** pg and knex give these no code. */
const LOST_CONNECTION = [
  'Connection terminated',
  'Connection terminated unexpectedly',
  'is not queryable',
  'timeout expired',
  'Unable to acquire a connection',
];

type Failure = Error & { code?: string; severity?: string; syscall?: string };

const fieldsOf = (error: unknown): Partial<Failure> => (typeof error === 'object' && error ? error : {});

/** The transaction lost a race. It was certainly rolled back, and deciding again may succeed. */
export const isConflict = (error: unknown): boolean => CONFLICTS.has(fieldsOf(error).code ?? '');

/** The database is out of reach or cannot take writes. A commit that fails in this way may still have happened. */
export function isUnavailable(error: unknown): boolean {
  const { code, name, message, severity, syscall } = fieldsOf(error);
  if (name === 'KnexTimeoutError' || severity === 'FATAL' || severity === 'PANIC' || syscall === 'connect') return true;
  if (code) return OUTAGES.some((outage) => outage.test(code));
  return LOST_CONNECTION.some((ending) => message?.endsWith(ending));
}

/** Nothing refused, but nothing answered in time. */
export function isTimeout(error: unknown): boolean {
  const { code, name, message = '' } = fieldsOf(error);
  return name === 'KnexTimeoutError' || code === 'ETIMEDOUT' || message.endsWith('timeout expired');
}

/** The cause in one line, without the statement that knex puts before it. */
export function reasonOf(error: unknown): string {
  const { code, message = messageOf(error) } = fieldsOf(error);
  // When every address of a host refuses, Node.js gives a code and no message.
  return (message.split(' - ').at(-1) || String(code)).replaceAll(/\s+/g, ' ');
}

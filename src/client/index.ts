import {
  connectionCalls,
  footerCalls,
  listCalls,
  replyCalls,
  routingCalls,
  sourceCalls,
  transportCalls,
  watchCalls,
  webhookCalls,
} from './configurations.ts';
import { Connection, type ClientOptions, type Method, type RequestOptions } from './connection.ts';
import { eventCalls } from './events.ts';
import { dryRunCalls, itemCalls } from './items.ts';
import { outboxCalls, suppressionCalls } from './outbox.ts';
import {
  auditCalls,
  folderCalls,
  holdCalls,
  incidentCalls,
  scriptCalls,
  siteCalls,
  tableCalls,
  userCalls,
} from './site.ts';

export type { Finding, Problem, ProblemCode } from '../model/problem.ts';
export type { ClientOptions, Once, RequestOptions, WriteOptions } from './connection.ts';
export { BuckslipError, type ErrorCode } from './connection.ts';
export type { EventOptions, HeardEvent } from './events.ts';
export type { Steering } from './outbox.ts';
export type * from './shapes.ts';
export type * from './types.generated.ts';

export function createClient(options: ClientOptions) {
  const connection = new Connection(options);
  return {
    items: itemCalls(connection),
    /** The writes of `items`, decided and not committed. */
    dryRun: dryRunCalls(connection),
    audit: auditCalls(connection),
    holds: holdCalls(connection),
    tables: tableCalls(connection),
    scripts: scriptCalls(connection),
    folders: folderCalls(connection),
    users: userCalls(connection),
    incidents: incidentCalls(connection),
    outbox: outboxCalls(connection),
    suppressions: suppressionCalls(connection),
    sources: sourceCalls(connection),
    routing: routingCalls(connection),
    footers: footerCalls(connection),
    replies: replyCalls(connection),
    watches: watchCalls(connection),
    transports: transportCalls(connection),
    webhooks: webhookCalls(connection),
    connections: connectionCalls(connection),
    lists: listCalls(connection),
    site: siteCalls(connection),
    events: eventCalls(options),
    /** For any other JSON route, by its path below `/api`. */
    request: <T = unknown>(method: Method, route: string, request?: RequestOptions) =>
      connection.json<T>(method, route, request),
  };
}

export type Client = ReturnType<typeof createClient>;

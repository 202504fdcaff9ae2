import { path, type Connection } from './connection.ts';
import type { Configured } from './shapes.ts';
import type * as Api from './types.generated.ts';

/**
 * The calls that all kinds of named settings share. A secret is read as `(hidden)`, and is kept if that is put back.
 */
function namedCalls<Settings, Status>(connection: Connection, plural: string) {
  type View = Configured<Settings, Status>;
  return {
    /** Adds one, or replaces all its settings. */
    put: async (name: string, settings: Settings) =>
      connection.json<View>('PUT', path`/${plural}/${name}`, { body: settings }),
    get: async (name: string) => connection.json<View>('GET', path`/${plural}/${name}`),
    delete: async (name: string) => connection.json<void>('DELETE', path`/${plural}/${name}`),
    list: () => connection.rows<View>(path`/${plural}`, plural),
  };
}

export const sourceCalls = (connection: Connection) => ({
  ...namedCalls<Api.SourceSettings, Api.SourceStatus>(connection, 'sources'),
  /** Signs in and looks, and takes nothing. */
  test: async (name: string) => connection.json<Api.SourceTest>('POST', path`/sources/${name}/test`),
  poll: async (name: string) =>
    connection.json<{ finished: boolean; status: Api.SourceStatus }>('POST', path`/sources/${name}/poll`),
});

export const routingCalls = (connection: Connection) => ({
  /** Replaces all the rules. */
  put: (routing: Api.Routing) => connection.json<Api.Routing>('PUT', '/routing', { body: routing }),
  get: () => connection.json<Api.Routing>('GET', '/routing'),
  /** Says where such a message would go. */
  test: (sample: Api.RoutingSample) =>
    connection.json<Api.RoutingExplanation>('POST', '/routing/test', { body: sample }),
});

export const footerCalls = (connection: Connection) => namedCalls<Api.FooterSettings, never>(connection, 'footers');

export const replyCalls = (connection: Connection) => ({
  /** Says how such a reply would be read, and why. */
  read: (sample: Api.ReplySample) => connection.json<Api.ReplyReading>('POST', '/replies/read', { body: sample }),
});

export const watchCalls = (connection: Connection) => ({
  ...namedCalls<Api.WatchSettings, Api.WatchStatus>(connection, 'watches'),
  run: async (name: string) => connection.json<void>('POST', path`/watches/${name}/run`),
});

export const transportCalls = (connection: Connection) => ({
  ...namedCalls<Api.TransportSettings, Api.TransportStatus>(connection, 'transports'),
  status: async (name: string) => connection.json<Api.TransportStatus>('GET', path`/transports/${name}/status`),
  /** Connects and signs in. With `to`, it sends a mail too. */
  test: async (name: string, mail: Api.TestMail = {}) =>
    connection.json<Api.TransportTest>('POST', path`/transports/${name}/test`, { body: mail }),
  /** Says which transport each recipient of such a message would get. */
  explain: async (name: string, sample: Api.TransportSample) =>
    connection.under<Api.TransportChoice[]>('recipients', 'POST', path`/transports/${name}/explain`, { body: sample }),
});

export const webhookCalls = (connection: Connection) => ({
  ...namedCalls<Api.WebhookSettings, Api.WebhookStatus>(connection, 'webhooks'),
  test: async (name: string) => connection.json<Api.WebhookTest>('POST', path`/webhooks/${name}/test`),
  rotate: async (name: string, rotation: Api.Rotation = {}) =>
    connection.json<Api.NewSecret>('POST', path`/webhooks/${name}/rotate`, { body: rotation }),
});

export const connectionCalls = (connection: Connection) => ({
  ...namedCalls<Api.ConnectionSettings, Api.ConnectionStatus>(connection, 'connections'),
  /** Sends one GET, to the connection's URL or to a path below it. */
  test: async (name: string, below?: string) =>
    connection.json<Api.ConnectionTest>('POST', path`/connections/${name}/test`, { body: { path: below } }),
});

type ListOptions = Omit<Api.ListEditQuery, 'dryRun'> & { dryRun?: boolean; ifVersion?: number };

export const listCalls = (connection: Connection) => ({
  /** Takes rows and settings, or the bytes of a CSV or XLSX file. */
  put: async (name: string, body: Api.ListEdit | Uint8Array, { ifVersion, ...query }: ListOptions = {}) =>
    connection.json<Api.ListChange>('PUT', path`/lists/${name}`, { body, query, ifVersion }),
  get: async (name: string, version?: number) =>
    connection.json<Api.List>('GET', path`/lists/${name}`, { query: { version } }),
  delete: async (name: string) => connection.json<void>('DELETE', path`/lists/${name}`),
  list: () => connection.rows<Api.ListSummary>('/lists', 'lists'),
  versions: async (name: string) =>
    connection.under<Api.ListVersion[]>('versions', 'GET', path`/lists/${name}/versions`),
});

import { pages, path, type Connection } from './connection.ts';
import type { AuditEntry, Filter, Folder, User } from './shapes.ts';
import type * as Api from './types.generated.ts';

export const auditCalls = (connection: Connection) => ({
  /** Oldest first. The `seq` of the last entry that you saw serves as a cursor. */
  list: (filter?: Filter<Api.AuditQuery>) => connection.rows<AuditEntry>('/audit', 'entries', filter),
  /** The public key, as PEM, with which receipts are checked. */
  key: () => connection.under<string>('publicKey', 'GET', '/audit/key'),
  checkpoint: () => connection.json<Api.Checkpoint>('GET', '/audit/checkpoint'),
  verify: (exported?: Api.Checkpoint) =>
    connection.json<Api.Verification>('GET', '/audit/verify', { query: { checkpoint: JSON.stringify(exported) } }),
});

/** Legal holds, by item. */
export const holdCalls = (connection: Connection) => ({
  put: async (id: string, reason: string) =>
    connection.json<Api.Hold>('PUT', path`/items/${id}/hold`, { body: { reason } }),
  delete: async (id: string) => connection.json<void>('DELETE', path`/items/${id}/hold`),
  list: () => connection.rows<Api.Hold>('/holds', 'holds'),
});

export const scriptCalls = (connection: Connection) => ({
  put: async (name: string, source: string) =>
    connection.json<Api.StoredScript>('PUT', path`/scripts/${name}`, { body: { source } }),
  get: async (name: string) => connection.json<Api.StoredScript>('GET', path`/scripts/${name}`),
  list: () => connection.rows<Api.StoredScript>('/scripts', 'scripts'),
});

export const tableCalls = (connection: Connection) => ({
  publish: async (name: string, table: Api.Table) =>
    connection.json<Api.Publication>('PUT', path`/workflows/${name}`, { body: table }),
  get: async (name: string, version?: number) =>
    connection.json<Api.PublishedTable>('GET', path`/workflows/${name}`, { query: { version } }),
  list: () => connection.rows<Api.TableSummary>('/workflows', 'workflows'),
  /** A page of items is migrated at each turn of the loop. It is a dry run unless the plan says `apply`. */
  migrate(name: string, plan: Api.MigrationPlan) {
    const route = path`/workflows/${name}/migrations`;
    const load = (cursor?: string) => connection.json<Api.MigrationPage>('POST', route, { body: { ...plan, cursor } });
    return pages(load, plan.cursor);
  },
});

export const folderCalls = (connection: Connection) => ({
  /** Adds a folder, or replaces all its settings. */
  put: async (name: string, settings: Api.FolderSettings) =>
    connection.json<Folder>('PUT', path`/folders/${name}`, { body: settings }),
  get: async (name: string) => connection.json<Folder>('GET', path`/folders/${name}`),
  list: () => connection.rows<Folder>('/folders', 'folders'),
  retention: async (name: string) => connection.json<Api.Retention>('GET', path`/folders/${name}/retention`),
  setRetention: async (name: string, retention: Api.Retention) =>
    connection.json<Api.Retention>('PUT', path`/folders/${name}/retention`, { body: retention }),
  import: async (name: string, batch: Api.Import) =>
    connection.json<Api.ImportResult>('POST', path`/folders/${name}/imports`, { body: batch }),
  /** Streams the folder's items as an mbox. */
  export: (folder: string, filter?: Filter<Omit<Api.ExportQuery, 'folder'>>) =>
    connection.stream('GET', '/export', { ...filter, folder }),
  /** Replays the folder's history through a draft table. The last line is the summary. */
  backtest: (name: string, backtest: Api.Backtest) =>
    connection.lines<Api.BacktestLine>(path`/folders/${name}/backtest`, backtest),
});

export const userCalls = (connection: Connection) => ({
  me: () => connection.json<Api.Me>('GET', '/me'),
  /** Adds a user, or replaces all that is known of one. */
  put: async (email: string, settings: Api.UserSettings) =>
    connection.json<User>('PUT', path`/users/${email}`, { body: settings }),
  get: async (email: string) => connection.json<User>('GET', path`/users/${email}`),
  list: () => connection.rows<User>('/users', 'users'),
  /** What is remembered of their mail signature. */
  signature: async (email: string) => connection.json<Api.Signature>('GET', path`/users/${email}/signature`),
  forgetSignature: async (email: string) => connection.json<void>('DELETE', path`/users/${email}/signature`),
  issueToken: async (email: string, request: Api.TokenRequest = {}) =>
    connection.json<Api.IssuedToken>('POST', path`/users/${email}/tokens`, { body: request }),
  revokeToken: async (email: string, id: string) => connection.json<void>('DELETE', path`/users/${email}/tokens/${id}`),
});

export const incidentCalls = (connection: Connection) => ({
  /** By default, those that are open. */
  list: (filter?: Filter<Api.IncidentQuery>) => connection.rows<Api.Incident>('/incidents', 'incidents', filter),
  retry: async (id: string) => connection.json<Api.Incident>('POST', path`/incidents/${id}/retry`),
  dismiss: async (id: string) => connection.json<Api.Incident>('POST', path`/incidents/${id}/dismiss`),
});

export const siteCalls = (connection: Connection) => ({
  nodes: () => connection.json<Api.Nodes>('GET', '/nodes'),
  doctor: () => connection.under<Api.Diagnosis[]>('findings', 'POST', '/doctor'),
  /** It needs the server's own token. */
  backup: () => connection.stream('POST', '/backup'),
});

// What administrators set up: the site row, folders, action tables, shared scripts and named configurations.
import type { ChainEnd } from '../model/audit.ts';
import type { Folder } from '../model/folder.ts';
import type { JsonObject } from '../model/json.ts';
import { ADHOC_PREFIX, type Published, type SharedScript } from '../model/table.ts';
import { given, query, queryOne, type Db } from './sql.ts';

/** Both are null until the first start. */
export interface StoredSettings {
  secretFingerprint: string | null;
  settings: JsonObject | null;
}

export interface Site extends StoredSettings {
  chain: ChainEnd;
}

const SITE = `SELECT json_build_object('length', audit_length, 'hash', audit_hash) AS chain,
  secret_fingerprint AS "secretFingerprint", settings FROM site`;

async function readSite(db: Db, sql: string): Promise<Site> {
  const site = await queryOne<Site>(db, sql);
  if (!site) throw new Error('the site row is missing');
  return site;
}

/** Changes to users, folders and tables run one at a time, under a lock on this row. Events never wait for it. */
export const lockSite = (trx: Db): Promise<Site> => readSite(trx, `${SITE} FOR UPDATE`);

export async function saveSiteChain(trx: Db, { length, hash }: ChainEnd): Promise<void> {
  await trx('site').update({ audit_length: length, audit_hash: hash });
}

export const loadSiteSettings = (db: Db): Promise<StoredSettings> => readSite(db, SITE);

export async function saveSiteSettings(trx: Db, secretFingerprint: string, settings: JsonObject): Promise<void> {
  await trx('site').update({ secret_fingerprint: secretFingerprint, settings: JSON.stringify(settings) });
}

/** A number that grows with every change to users, tokens, folders and tables. */
export const siteVersion = async (db: Db): Promise<number> =>
  (await queryOne<{ version: number }>(db, 'SELECT audit_length AS version FROM site', [], 'site-version'))?.version ??
  0;

export async function loadFolders(db: Db): Promise<Folder[]> {
  const rows = await query<{ doc: Omit<Folder, 'workflow'>; workflow: string | null; version: number }>(
    db,
    `SELECT doc, workflow, (SELECT max(version) FROM workflows WHERE name = f.workflow) AS version
     FROM folders f ORDER BY name`,
  );
  return rows.map(({ doc, workflow: name, version }) => ({ ...doc, workflow: name ? { name, version } : null }));
}

export async function saveFolder(trx: Db, { workflow, ...doc }: Folder): Promise<void> {
  await trx('folders')
    .insert({ name: doc.name, workflow: workflow?.name ?? null, doc: JSON.stringify(doc) })
    .onConflict('name')
    .merge();
}

export interface Workflow extends Published {
  publishedAt: Date;
}

const WORKFLOW_COLUMNS = ['name', 'version', { publishedBy: 'published_by', publishedAt: 'published_at' }];

/** The latest version, unless one is named. */
export const findWorkflow = (db: Db, name: string, version?: number): Promise<Workflow | undefined> =>
  db('workflows')
    .select(WORKFLOW_COLUMNS)
    .select('source', 'uses')
    .where(given({ name, version }))
    .orderBy('version', 'desc')
    .first();

export const listVersions = (db: Db, name: string): Promise<Omit<Workflow, 'source' | 'uses'>[]> =>
  db('workflows').select(WORKFLOW_COLUMNS).where({ name }).orderBy('version', 'desc');

/** The latest version of each action table, without the tables that came with an item. */
export const listWorkflows = (db: Db): Promise<Omit<Workflow, 'source' | 'uses'>[]> =>
  db('workflows')
    .distinctOn('name')
    .select(WORKFLOW_COLUMNS)
    .whereNot('name', 'like', `${ADHOC_PREFIX}%`)
    .orderBy('name')
    .orderBy('version', 'desc');

/** The latest version of every shared script, or of those that are named. */
export function latestScripts(db: Db, names?: string[]): Promise<SharedScript[]> {
  const rows = db('scripts').distinctOn('name').select('name', 'version', 'source', { publishedBy: 'published_by' });
  return (names ? rows.whereIn('name', names) : rows).orderBy('name').orderBy('version', 'desc');
}

export async function saveScript(trx: Db, { publishedBy, ...script }: SharedScript, now: Date): Promise<void> {
  await trx('scripts').insert({ ...script, published_by: publishedBy, published_at: now });
}

export interface StoredConfiguration {
  kind: string;
  name: string;
  doc: unknown;
  /**
   * Its earlier settings, newest first, from when it had another type. Only those with secrets that `doc` lacks are
   * kept.
   */
  former: unknown[];
}

export const loadConfigurations = (db: Db): Promise<StoredConfiguration[]> =>
  query(db, 'SELECT kind, name, doc, former FROM configurations ORDER BY kind, name');

export const findConfiguration = (db: Db, kind: string, name: string): Promise<StoredConfiguration | undefined> =>
  db<StoredConfiguration>('configurations').where({ kind, name }).first();

export async function saveConfiguration(db: Db, { kind, name, doc, former }: StoredConfiguration): Promise<void> {
  await db('configurations')
    .insert({ kind, name, doc: JSON.stringify(doc), former: JSON.stringify(former) })
    .onConflict(['kind', 'name'])
    .merge();
}

/** Returns whether there was one. */
export const deleteConfiguration = async (db: Db, kind: string, name: string): Promise<boolean> =>
  (await db('configurations').where({ kind, name }).delete()) > 0;

/**
 * Takes the right to use a refresh token, unless another node has it. `sealed` is the token that replaced it, if any.
 */
export function leaseRefreshToken(db: Db, hash: string, now: Date, until: Date) {
  const sql = `INSERT INTO refresh_tokens AS t (first_hash, leased_until) VALUES (?, ?)
    ON CONFLICT (first_hash) DO UPDATE SET leased_until = excluded.leased_until
    WHERE t.leased_until IS NULL OR t.leased_until <= ? RETURNING sealed`;
  return queryOne<{ sealed: string | null }>(db, sql, [hash, until, now]);
}

export async function releaseRefreshToken(db: Db, hash: string, successor: string | undefined): Promise<void> {
  await db('refresh_tokens').where({ first_hash: hash }).update({ leased_until: null, sealed: successor });
}

export async function deleteRefreshTokensBut(db: Db, hashes: string[]): Promise<void> {
  await query(db, 'DELETE FROM refresh_tokens WHERE first_hash <> ALL (?::text[])', [hashes]);
}

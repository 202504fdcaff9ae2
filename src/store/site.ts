import type { ChainEnd } from '../model/audit.ts';
import type { Folder } from '../model/folder.ts';
import type { JsonObject } from '../model/json.ts';
import { ADHOC_PREFIX, type Published, type SharedScript } from '../model/table.ts';
import { given, query, type Db } from './sql.ts';

/** Both are null until the first start. */
export interface StoredSettings {
  secretFingerprint: string | null;
  settings: JsonObject | null;
}

export interface Site extends StoredSettings {
  chain: ChainEnd;
}

/** Changes to users, folders and tables take turns on this row. Events never wait for it. */
export async function lockSite(trx: Db): Promise<Site> {
  const [site] = await query<Site>(
    trx,
    `SELECT json_build_object('length', audit_length, 'hash', audit_hash) AS chain,
       secret_fingerprint AS "secretFingerprint", settings FROM site FOR UPDATE`,
  );
  if (!site) throw new Error('the site row is missing');
  return site;
}

export async function saveSiteChain(trx: Db, { length, hash }: ChainEnd): Promise<void> {
  await trx('site').update({ audit_length: length, audit_hash: hash });
}

export async function loadSiteSettings(db: Db): Promise<StoredSettings> {
  const [site] = await query<StoredSettings>(
    db,
    'SELECT secret_fingerprint AS "secretFingerprint", settings FROM site',
  );
  if (!site) throw new Error('the site row is missing');
  return site;
}

export async function saveSiteSettings(trx: Db, secretFingerprint: string, settings: JsonObject): Promise<void> {
  await trx('site').update({ secret_fingerprint: secretFingerprint, settings: JSON.stringify(settings) });
}

/** It grows with every change to users, tokens, folders and tables. */
export async function siteVersion(db: Db): Promise<number> {
  const [site] = await query<{ version: number }>(db, 'SELECT audit_length AS version FROM site', [], 'site-version');
  return site?.version ?? 0;
}

type Stored = Omit<Folder, 'workflow'>;

export async function loadFolders(db: Db): Promise<Folder[]> {
  const rows = await query<{ doc: Stored; workflow: string | null; version: number }>(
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

const FACTS = ['name', 'version', { publishedBy: 'published_by', publishedAt: 'published_at' }];

/** The latest version, unless one is named. */
export const findWorkflow = (db: Db, name: string, version?: number): Promise<Workflow | undefined> =>
  db('workflows')
    .select(FACTS)
    .select('source', 'uses')
    .where(given({ name, version }))
    .orderBy('version', 'desc')
    .first();

/** Newest first. */
export const listVersions = (db: Db, name: string): Promise<Omit<Workflow, 'source' | 'uses'>[]> =>
  db('workflows').select(FACTS).where({ name }).orderBy('version', 'desc');

/** The latest version of each, but for those that came with an item. */
export const listWorkflows = (db: Db): Promise<Omit<Workflow, 'source' | 'uses'>[]> =>
  db('workflows')
    .distinctOn('name')
    .select(FACTS)
    .whereNot('name', 'like', `${ADHOC_PREFIX}%`)
    .orderBy('name')
    .orderBy('version', 'desc');

/** The latest version of each, or of each that is named. */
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
  /** What it was before changes of its type, newest first, as far as that holds secrets which `doc` lacks. */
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

/** It says whether there was one. */
export const deleteConfiguration = async (db: Db, kind: string, name: string): Promise<boolean> =>
  (await db('configurations').where({ kind, name }).delete()) > 0;

/** Takes the turn to use a refresh token, unless another node has it. It gives the latest successor, if there is one. */
export async function leaseRefreshToken(db: Db, hash: string, now: Date, until: Date) {
  const [row] = await query<{ sealed: string | null }>(
    db,
    `INSERT INTO refresh_tokens AS t (first_hash, leased_until) VALUES (?, ?)
     ON CONFLICT (first_hash) DO UPDATE SET leased_until = excluded.leased_until
     WHERE t.leased_until IS NULL OR t.leased_until <= ? RETURNING sealed`,
    [hash, until, now],
  );
  return row;
}

export async function releaseRefreshToken(db: Db, hash: string, successor: string | undefined): Promise<void> {
  await db('refresh_tokens').where({ first_hash: hash }).update({ leased_until: null, sealed: successor });
}

export async function deleteRefreshTokensBut(db: Db, hashes: string[]): Promise<void> {
  await query(db, 'DELETE FROM refresh_tokens WHERE first_hash <> ALL (?::text[])', [hashes]);
}

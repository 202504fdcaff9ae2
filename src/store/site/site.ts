import type { ChainEnd } from '../../model/audit.ts';
import type { JsonObject } from '../../model/json.ts';
import { query, type Db } from '../sql.ts';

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

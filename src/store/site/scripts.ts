import type { SharedScript } from '../../model/table.ts';
import type { Db } from '../sql.ts';

/** The latest version of each, or of each that is named. */
export function latestScripts(db: Db, names?: string[]): Promise<SharedScript[]> {
  const rows = db('scripts').distinctOn('name').select('name', 'version', 'source', { publishedBy: 'published_by' });
  return (names ? rows.whereIn('name', names) : rows).orderBy('name').orderBy('version', 'desc');
}

export async function saveScript(trx: Db, { publishedBy, ...script }: SharedScript, now: Date): Promise<void> {
  await trx('scripts').insert({ ...script, published_by: publishedBy, published_at: now });
}

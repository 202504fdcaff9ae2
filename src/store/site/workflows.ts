import { ADHOC_PREFIX, type Published } from '../../model/table.ts';
import { given, type Db } from '../sql.ts';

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

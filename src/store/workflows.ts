import type { TableSource, WorkflowRef } from '../model/table.ts';
import { given, type Db } from './sql.ts';

export interface Workflow extends WorkflowRef {
  source: TableSource;
  publishedBy: string;
  publishedAt: Date;
}

const FACTS = ['name', 'version', { publishedBy: 'published_by', publishedAt: 'published_at' }];

/** The latest version, unless one is named. */
export const findWorkflow = (db: Db, name: string, version?: number): Promise<Workflow | undefined> =>
  db('workflows').select(FACTS).select('source').where(given({ name, version })).orderBy('version', 'desc').first();

/** The latest version of each. */
export const listWorkflows = (db: Db): Promise<Omit<Workflow, 'source'>[]> =>
  db('workflows').distinctOn('name').select(FACTS).orderBy('name').orderBy('version', 'desc');

export async function saveWorkflow(trx: Db, workflow: Workflow): Promise<void> {
  const { name, version, source, publishedBy, publishedAt } = workflow;
  const row = { name, version, source: JSON.stringify(source), published_by: publishedBy, published_at: publishedAt };
  await trx('workflows').insert(row);
}

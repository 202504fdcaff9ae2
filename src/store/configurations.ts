import { query, type Db } from './sql.ts';

export interface StoredConfiguration {
  kind: string;
  name: string;
  doc: unknown;
}

export const loadConfigurations = (db: Db): Promise<StoredConfiguration[]> =>
  query(db, 'SELECT kind, name, doc FROM configurations ORDER BY kind, name');

export async function findConfiguration(db: Db, kind: string, name: string): Promise<unknown> {
  return (await db<StoredConfiguration>('configurations').where({ kind, name }).first('doc'))?.doc;
}

export async function saveConfiguration(db: Db, { kind, name, doc }: StoredConfiguration): Promise<void> {
  await db('configurations')
    .insert({ kind, name, doc: JSON.stringify(doc) })
    .onConflict(['kind', 'name'])
    .merge();
}

/** It says whether there was one. */
export const deleteConfiguration = async (db: Db, kind: string, name: string): Promise<boolean> =>
  (await db('configurations').where({ kind, name }).delete()) > 0;

import { query, type Db } from '../sql.ts';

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

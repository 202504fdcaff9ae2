import type { Folder } from '../../model/folder.ts';
import { query, type Db } from '../sql.ts';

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

import { badValue } from '../model/problem.ts';
import { didYouMean } from '../model/schema.ts';
import { loadFolders } from '../store/site.ts';
import type { Db } from '../store/sql.ts';

/** Refuses a document that names a folder which does not exist. The names are given by their places in it. */
export async function requireFolders(db: Db, named: Record<string, string | null | undefined>): Promise<void> {
  const known = (await loadFolders(db)).map(({ name }) => name);
  for (const [path, name] of Object.entries(named)) {
    if (name && !known.includes(name)) {
      throw badValue(path, `is "${name}", which is no folder; ${didYouMean(name, known) ?? 'make it first'}`);
    }
  }
}

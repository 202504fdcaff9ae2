import { setTimeout as sleep } from 'node:timers/promises';
import type { Folder } from '../model/folder.ts';
import { FOLDER_KEYS, hasKey } from '../model/keys.ts';
import type { Actor } from '../model/user.ts';
import { addKeys, pageOfFields } from '../store/items/keys.ts';
import { findConfiguration, saveConfiguration } from '../store/site.ts';
import { allPages } from '../store/sql.ts';
import { administer, type AdminParts } from './administer.ts';

/** Every node has heard of a change to the site by then, and has committed what it decided before. */
const SETTLE_MS = 1000;

/**
 * Indexes a folder's items under the keys of a table, before the folder gets that table. From the first step on, every
 * commit keeps those keys up to date, so `find` misses no item. If this is interrupted, the table is not put in force,
 * and the next try starts again.
 */
export async function indexKeys(parts: AdminParts, actor: Actor, name: string, wanted: string[][] = []): Promise<void> {
  const { db, registry } = parts;
  const folder: Folder | undefined = await registry.folder(name);
  const inForce = folder?.workflow ? (await registry.table(folder.workflow)).keys : [];
  const added = wanted.filter((key) => !hasKey(inForce, key));
  if (added.length === 0) return;
  await administer(parts, actor, async ({ trx, audit }) => {
    const { keys = [] } = ((await findConfiguration(trx, FOLDER_KEYS.noun, name))?.doc ?? {}) as { keys?: string[][] };
    for (const key of added) if (!hasKey(keys, key)) keys.push(key);
    await saveConfiguration(trx, { kind: FOLDER_KEYS.noun, name, doc: { keys }, former: [] });
    audit(FOLDER_KEYS.noun, name, { keys });
  });
  if (!folder) return;
  await sleep(SETTLE_MS);
  for await (const items of allPages((cursor) => pageOfFields(db, name, cursor))) await addKeys(db, added, items);
}

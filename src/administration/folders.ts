import type { Folder, FolderSettings } from '../model/folder.ts';
import { badValue, Refusal } from '../model/problem.ts';
import { didYouMean } from '../model/schema.ts';
import type { WorkflowRef } from '../model/table.ts';
import type { Actor } from '../model/user.ts';
import { findWorkflow, listWorkflows, loadFolders, saveFolder } from '../store/site.ts';
import type { Db } from '../store/sql.ts';
import { administer, type AdminParts, type AdminWork } from './administer.ts';
import { indexKeys } from './keys.ts';
import { storeSchedules } from './schedules.ts';

/**
 * Refuses a document that names a folder which does not exist. `named` maps each path in the document to the name
 * there.
 */
export async function requireFolders(db: Db, named: Record<string, string | null | undefined>): Promise<void> {
  const known = (await loadFolders(db)).map(({ name }) => name);
  for (const [path, name] of Object.entries(named)) {
    if (name && !known.includes(name)) {
      throw badValue(path, `is "${name}", which is no folder; ${didYouMean(name, known) ?? 'make it first'}`);
    }
  }
}

async function latestVersion(trx: Db, name: string): Promise<WorkflowRef> {
  const published = await listWorkflows(trx);
  const found = published.find((workflow) => workflow.name === name);
  if (found) return { name, version: found.version };
  const names = published.map((workflow) => workflow.name);
  throw new Refusal('not_found', `There is no table "${name}"; ${didYouMean(name, names) ?? 'publish it first.'}`);
}

export async function storeFolder(
  { trx, audit }: AdminWork,
  settings: FolderSettings,
  domain: string,
): Promise<Folder> {
  const addressesOf = ({ name, aliases }: Pick<Folder, 'name' | 'aliases'>) => [`${name}@${domain}`, ...aliases];
  const wanted = addressesOf(settings);
  for (const other of await loadFolders(trx)) {
    const taken = other.name !== settings.name && addressesOf(other).find((address) => wanted.includes(address));
    if (taken) throw new Refusal('conflict', `${taken} is already an address of the folder ${other.name}.`);
  }
  const folder = { ...settings, workflow: settings.workflow ? await latestVersion(trx, settings.workflow) : null };
  await saveFolder(trx, folder);
  audit('folder', folder.name, settings);
  return folder;
}

export async function putFolder(parts: AdminParts & { domain: string }, actor: Actor, settings: FolderSettings) {
  const table = settings.workflow ? await findWorkflow(parts.db, settings.workflow) : undefined;
  await indexKeys(parts, actor, settings.name, table?.source.keys);
  return administer(parts, actor, async (work) => {
    await storeSchedules(work, actor, settings);
    return storeFolder(work, settings, parts.domain);
  });
}

import { packagePath } from '../../runtime/package.ts';
import { Api, path } from './api.ts';
import { readText } from './files.ts';
import { publishFile } from './table-file.ts';

interface Samples {
  users: Record<string, object>;
  folders: Record<string, { workflow?: string }>;
  items: { by: string; folder: string; item: object }[];
}

/** The path is that from the compiled file, in dist/. */
const sampleFile = (name: string) => packagePath(`workflows/${name}.json`);

const readSamples = async () => JSON.parse(await readText(sampleFile('setup/samples'))) as Samples;

/** Nobody has put anything here, so the samples can overwrite nothing. A start that failed leaves a site so. */
export async function isUntouched(api: Api): Promise<boolean> {
  const { workflows } = await api.get<{ workflows: unknown[] }>('/workflows');
  if (workflows.length > 0) return false;
  const { users } = await api.get<{ users: unknown[] }>('/users');
  const { folders } = await api.get<{ folders: { name: string }[] }>('/folders');
  return users.length === 1 && folders.every(({ name }) => name === 'postmaster');
}

/** Gives the names of the folders. */
export async function loadSamples(api: Api): Promise<string[]> {
  const { users, folders } = await readSamples();
  for (const [email, user] of Object.entries(users)) await api.put(path`/users/${email}`, user);
  for (const [name, folder] of Object.entries(folders)) {
    if (folder.workflow) await publishFile(api, sampleFile(folder.workflow));
    await api.put(path`/folders/${name}`, folder);
  }
  return Object.keys(folders);
}

/** Each is submitted by one of the sample people, with a token that soon expires. */
export async function submitSamples(api: Api): Promise<void> {
  for (const { by, folder, item } of (await readSamples()).items) {
    const expiresAt = new Date(Date.now() + 60_000).toISOString();
    const { token } = await api.post<{ token: string }>(path`/users/${by}/tokens`, { name: 'Samples', expiresAt });
    await new Api(api.url, token).post(path`/folders/${folder}/items`, item);
  }
}

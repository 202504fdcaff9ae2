import { isRefusal, path, type Api } from '../client/api.ts';
import { clientCommand, withApi, type ClientOptions } from '../client/command.ts';
import { Failure } from '../client/failure.ts';
import { warn } from '../client/terminal.ts';

interface Folder {
  workflow: string | null;
  address: string;
}

async function findFolder(api: Api, name: string): Promise<Folder | undefined> {
  return api.get<Folder>(path`/folders/${name}`).catch((error: unknown) => {
    if (!isRefusal(error, 'not_found')) throw error;
    return undefined;
  });
}

/** Gives the table a folder of its own name, unless there is one, and says how things stand. */
async function ensureFolder(api: Api, name: string): Promise<string> {
  const found = await findFolder(api, name);
  if (found?.workflow === name) return `New items in the folder ${name} use it.`;
  if (found) return `The folder ${name} does not use it, and is left as it is.`;
  try {
    const { address } = await api.put<Folder>(path`/folders/${name}`, { workflow: name });
    return `Created the folder ${name}, at ${address}. Anyone may submit to it.`;
  } catch (error) {
    if (isRefusal(error, 'forbidden')) return 'An administrator can set up a folder for it.';
    if (isRefusal(error, 'conflict')) return `No folder was created: ${error.problem.detail}`;
    throw error;
  }
}

/** One file's faults do not hold back the others. */
async function publish(api: Api, files: string[]) {
  const { publishFile, tablesAmong } = await import('../client/table-file.ts');
  const results = [];
  const lines = [];
  for (const file of tablesAmong(files)) {
    try {
      const { name, version, warnings } = await publishFile(api, file);
      warn(warnings);
      lines.push(`Published ${name}, version ${version}.`);
      lines.push(await ensureFolder(api, name));
      results.push({ file, name, version, warnings });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      warn(error.lines);
      results.push({ file, problems: error.lines });
      process.exitCode = 1;
    }
  }
  return { value: { results }, lines };
}

export const publishCommand = () =>
  clientCommand('publish')
    .description('check and publish action tables, and give each a folder if it has none')
    .argument('<file...>', 'a table in JSON; comments and trailing commas are fine')
    .action((files: string[], options: ClientOptions) => withApi(options, (api) => publish(api, files)));

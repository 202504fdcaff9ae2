import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, normalize } from 'node:path';
import type { Suite } from '../../../authoring/scenarios/report.ts';
import { isObject } from '../../../model/json.ts';
import { messageOf, type Finding } from '../../../model/problem.ts';
import { pointerStep } from '../../../model/schema.ts';
import { Failure } from '../../client/failure.ts';
import { readText } from '../../client/files.ts';
import { JsonDocument } from '../../client/json-document.ts';
import { leadOf } from '../../client/table-file.ts';
import { readDraftFile } from './table-operand.ts';

const ENDING = '.test.json';

async function filesBelow(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
    // A server's data folder may lie here, closed to this user.
    if (error.code === 'EACCES') return [];
    throw error;
  });
  const found = [];
  for (const entry of entries.filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) found.push(...(await filesBelow(path)));
    else if (path.endsWith(ENDING)) found.push(path);
  }
  return found.sort();
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) {
    return [normalize(path.endsWith(ENDING) ? path : path.replace(/(?:\.json)?$/, ENDING))];
  }
  const found = await filesBelow(path);
  if (found.length) return found;
  throw new Failure(`There is no scenario file in ${path}. Those for NAME.json go beside it, in NAME${ENDING}.`);
}

/** A table stands for its scenario file, so `*.json` names each once. */
export const findScenarioFiles = async (paths: string[]): Promise<string[]> => [
  ...new Set((await Promise.all(paths.map(filesAt))).flat()),
];

/** What is wrong with the shape of `scripts` is left to the check of the whole file. */
async function readScripts(file: string, document: JsonDocument): Promise<Record<string, string>> {
  const named = isObject(document.value) && isObject(document.value.scripts) ? document.value.scripts : {};
  const sources: [string, string][] = [];
  for (const [name, path] of Object.entries(named)) {
    const place = document.placeOf(`/scripts${pointerStep(name)}`);
    if (typeof path !== 'string') continue;
    if (!path.endsWith('.js')) throw new Failure(`${place}: it must name a .js file`);
    const source = await readText(join(dirname(file), path)).catch((error: unknown) => {
      throw new Failure(`${place}: ${messageOf(error)}`);
    });
    sources.push([name, source]);
  }
  return Object.fromEntries(sources);
}

export interface SuiteFile {
  suite: Suite;
  /** FILE:LINE:COLUMN of a path into the suite. */
  placeOf(this: void, path: string): string;
  /** A fault of either file, with its place. */
  described(this: void, finding: Finding): string;
}

export async function readSuite(file: string): Promise<SuiteFile> {
  const document = new JsonDocument(file, await readText(file));
  const tableFile = `${file.slice(0, -ENDING.length)}.json`;
  const { source, text } = await readDraftFile(tableFile);
  const table = new JsonDocument(tableFile, text);
  const scripts = await readScripts(file, document);
  const within = (path: string) => path.replace(/^\/\w+/, '');
  const placeOf = (path: string) => (path.startsWith('/table') ? table : document).placeOf(within(path));
  return {
    suite: { table: source, name: basename(file, ENDING).toLowerCase(), tests: document.value, scripts },
    placeOf,
    described: ({ path, message }) => `${placeOf(path)}: ${leadOf(within(path))}${message}`,
  };
}

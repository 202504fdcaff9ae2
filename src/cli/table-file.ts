import { basename, dirname, extname, join } from 'node:path';
import { findingLocator, type LocatedFinding } from '../authoring/locate-finding.ts';
import { isObject, type JsonObject } from '../model/json.ts';
import { messageOf, type Finding } from '../model/problem.ts';
import type { WorkflowRef } from '../model/table.ts';
import { isRefusal, path, type Api } from './api.ts';
import { readText } from './files.ts';
import { JsonDocument } from './json-document.ts';
import { Failure } from './terminal.ts';

/** The script must be beside the table, so that publishing someone else's table cannot upload any other file. */
const SCRIPT_NAME = /^(?:\.\/)?[^/\\]+\.js$/;

/** Puts `scriptFile` into the table as a list of lines, so that line endings do not make systems differ. */
async function inlineScript(file: string, { scriptFile: name, ...table }: JsonObject, place: string) {
  if (name === undefined) return { table };
  if (typeof name !== 'string' || !SCRIPT_NAME.test(name)) {
    throw new Failure(`${place}: scriptFile must name a .js file beside the table`);
  }
  if ('script' in table) throw new Failure(`${place}: there is both script and scriptFile; remove one`);
  const scriptFile = join(dirname(file), name);
  const script = await readText(scriptFile).catch((error: unknown) => {
    throw new Failure(`${place}: ${messageOf(error)}`);
  });
  return { table: { ...table, script: script.split(/\r\n?|\n/) } as JsonObject, scriptFile };
}

/** Reads a table without checking it. `place` gives the file, line and column of a finding. */
export async function readTableFile(file: string) {
  const text = await readText(file);
  const document = new JsonDocument(file, text);
  if (!isObject(document.value)) throw new Failure(`${document.placeOf('')}: a table is an object with "rows"`);
  const { table, scriptFile } = await inlineScript(file, document.value, document.placeOf('/scriptFile'));
  return { table, text, place: findingLocator({ file, text, scriptFile }) };
}

/** Turns a pointer into the start of a message, counting from 1: `/rows/2/by/0` becomes `row 3, by: `. */
export function pointerPrefix(pointer: string): string {
  const words = pointer
    .replace(
      /\/(row|rule|scenario|step)s\/(\d+)/g,
      (_, noun: string, index: string) => `/${noun} ${Number(index) + 1},`,
    )
    .replace(/(,|\/\d+)$/, '')
    .replaceAll(',/', ', ');
  return words && `${words.slice(1)}: `;
}

export const findingLine = (
  { file, line, column, path: pointer, message }: LocatedFinding,
  kind: 'error' | 'warning',
) => `${file}:${line}:${column}: ${kind}: ${pointerPrefix(pointer)}${message}`;

/** Scenario files are left out, so that `*.json` can be given. */
export function tablesAmong(files: string[]): string[] {
  const tables = files.filter((file) => !file.endsWith('.test.json'));
  if (tables.length === 0) throw new Failure('Those are scenarios. Name a table, or run "buckslip test".');
  return tables;
}

export async function publishFile(api: Api, file: string): Promise<WorkflowRef & { warnings: string[] }> {
  const { table, place } = await readTableFile(file);
  const name = typeof table.name === 'string' && table.name ? table.name : basename(file, extname(file)).toLowerCase();
  try {
    const { version, warnings } = await api.put<{ version: number; warnings: Finding[] }>(
      path`/workflows/${name}`,
      table,
    );
    return { name, version, warnings: warnings.map((one) => findingLine(place(one), 'warning')) };
  } catch (error) {
    if (isRefusal(error, 'bad_request')) throw new Failure(`${file}: ${error.problem.detail}`);
    if (!isRefusal(error, 'invalid_workflow') || !error.problem.problems) throw error;
    throw new Failure(error.problem.problems.map((one) => findingLine(place(one), 'error')));
  }
}

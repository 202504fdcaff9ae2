import { basename, dirname, extname, join } from 'node:path';
import { isObject, type JsonObject } from '../../model/json.ts';
import { messageOf, type Finding } from '../../model/problem.ts';
import type { WorkflowRef } from '../../model/table.ts';
import { isRefusal, path, type Api } from './api.ts';
import { Failure } from './failure.ts';
import { readText } from './files.ts';
import { JsonDocument } from './json-document.ts';

export interface Published extends WorkflowRef {
  /** Each is FILE:LINE:COLUMN: warning: message. */
  warnings: string[];
}

/** Only a script beside the table, so that publishing somebody's table cannot upload any other file. */
const SCRIPT_NAME = /^(?:\.\/)?[^/\\]+\.js$/;

/** As a list of lines, the script is the same on every system, and a finding names its line. */
async function inlineScript(file: string, { scriptFile, ...table }: JsonObject, place: string) {
  if (scriptFile === undefined) return { table };
  if (typeof scriptFile !== 'string' || !SCRIPT_NAME.test(scriptFile)) {
    throw new Failure(`${place}: scriptFile must name a .js file beside the table`);
  }
  if ('script' in table) throw new Failure(`${place}: there is both script and scriptFile; remove one`);
  const scriptPath = join(dirname(file), scriptFile);
  const script = await readText(scriptPath).catch((error: unknown) => {
    throw new Failure(`${place}: ${messageOf(error)}`);
  });
  return { table: { ...table, script: script.split(/\r\n?|\n/) }, scriptPath };
}

export async function publishFile(api: Api, file: string): Promise<Published> {
  const document = new JsonDocument(file, await readText(file));
  if (!isObject(document.value)) throw new Failure(`${document.placeOf('')}: a table is an object with "rows"`);
  const { table, scriptPath } = await inlineScript(file, document.value, document.placeOf('/scriptFile'));
  const { name: ownName } = document.value;
  const name = typeof ownName === 'string' && ownName ? ownName : basename(file, extname(file)).toLowerCase();

  function described({ path: pointer, message }: Finding, kind = ''): string {
    const [, key, index = 0] = pointer.split('/');
    if (scriptPath && key === 'script') {
      const [place = '', column = 1] = /^line \d+, column (\d+): /.exec(message) ?? [];
      return `${scriptPath}:${Number(index) + 1}:${column}: ${kind}${message.slice(place.length)}`;
    }
    return `${document.placeOf(pointer)}: ${kind}${pointer && `${pointer.slice(1)}: `}${message}`;
  }

  try {
    const { version, warnings } = await api.put<{ version: number; warnings: Finding[] }>(
      path`/workflows/${name}`,
      table,
    );
    return { name, version, warnings: warnings.map((warning) => described(warning, 'warning: ')) };
  } catch (error) {
    if (isRefusal(error, 'bad_request')) throw new Failure(`${file}: ${error.problem.detail}`);
    if (!isRefusal(error, 'invalid_workflow') || !error.problem.problems) throw error;
    throw new Failure(error.problem.problems.map((problem) => described(problem)));
  }
}

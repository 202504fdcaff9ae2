import { call } from '../../../api/call.ts';
import { setAt } from './json-edits.ts';
import { lineAt, printJson, readJson } from './json-text.ts';

async function textOf(file: File): Promise<string> {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as JSON or CSV, in UTF-8.`);
  }
}

/** Imports a CSV file, and puts the findings above the table as comments. */
async function fromRows(file: File): Promise<string> {
  const { table, findings } = await call('POST /authoring/rows/import', { body: { csv: await textOf(file) } });
  const remarks = findings.map(({ line, message }) =>
    `// ${file.name}${line ? `, line ${line}` : ''}: ${message}`.replace(/\s+/g, ' '),
  );
  return [...remarks, printJson(table), ''].join('\n');
}

/** Reads a table from a JSON file, inlining its script file, or from a CSV file. */
export async function tableFromFiles(files: File[]): Promise<string> {
  const [file, second] = files.filter(({ name }) => !/\.(js|test\.json)$/i.test(name));
  if (!file || second) throw new Error('Choose one table, and its script file if it has one.');
  if (/\.[ct]sv$/i.test(file.name)) return fromRows(file);
  const text = await textOf(file);
  const { value: table, faults } = readJson(text);
  if (!table) throw new Error(`${file.name}, line ${lineAt(text, faults[0]!.offset)}: ${faults[0]!.message}.`);
  const { scriptFile } = table;
  if (typeof scriptFile !== 'string' || 'script' in table) return text;
  const script = files.find(({ name }) => name === scriptFile.replace(/^\.\//, ''));
  if (!script) throw new Error(`${file.name} needs ${scriptFile}. Choose both files.`);
  return setAt(setAt(text, ['scriptFile'], undefined), ['script'], (await textOf(script)).split('\n'));
}

/** If a table has a `name`, it must be the name under which it is published. */
export const named = (text: string, name: string): string =>
  readJson(text).value?.name === undefined ? text : setAt(text, ['name'], name);

import { statSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { distance } from 'fastest-levenshtein';
import { SCRIPT_SETTINGS } from '../../model/limits.ts';
import { VARIABLES, type Environment } from '../../server/setting-list.ts';
import { Failure } from './failure.ts';
import { readText } from './files.ts';

// Node's `parseEnv` passes over what it cannot read, which would leave a default in force without a word. So the file
// is cut into entries here, and `parseEnv` is given one value at a time.

const BLANKS = String.raw`[^\S\n]*`;
const COMMENT = String.raw`${BLANKS}(?:#[^\n]*)?`;
const QUOTED = String.raw`(?<quoted>"[^"]*"|'[^']*'|\x60[^\x60]*\x60)${COMMENT}`;
const ASSIGNMENT = String.raw`(?:export\b${BLANKS})?(?<name>[\w.-]+)${BLANKS}=${BLANKS}(?:${QUOTED}|(?<bare>[^\n]*))`;
/** Every line matches. Only a value in quotes can go on over further lines. */
const ENTRY = new RegExp(String.raw`${BLANKS}(?:${ASSIGNMENT}|${COMMENT}|(?<unreadable>[^\n]+))(?:\n|$)`, 'gy');

/** Whether a name is meant for Buckslip, even if misspelt. Other programs may keep theirs in the same file. */
const isOurs = (name: string) =>
  /^DATABASE_URL$/i.test(name) || distance(name.slice(0, 8).toUpperCase(), 'BUCKSLIP') <= 2;

async function nameFault(name: string): Promise<string | undefined> {
  if (VARIABLES.includes(name) || name.startsWith(SCRIPT_SETTINGS)) return undefined;
  const { suggestVariable } = await import('../../server/settings.ts');
  const advice =
    suggestVariable(name) ?? `"buckslip serve --help" lists them. Those for scripts begin ${SCRIPT_SETTINGS}`;
  return `${name} is no setting; ${advice}`;
}

/** A value is never shown, since it may be a secret. `bare` is the rest of the line, unless the value is in quotes. */
function valueFault(name: string, value: string, entry: string, bare = ''): string | undefined {
  if (/^["'`]/.test(bare)) return `The quotes around the value of ${name} do not close at its end.`;
  if (/^[“”„‘’«]/.test(bare)) return `The value of ${name} is in curly quotes. Use straight ones.`;
  if (bare && /^[^#]*[^\s#]#/.test(entry)) {
    return `The value of ${name} runs into a "#". Put the value in quotes, or a space before the comment.`;
  }
  if (value.includes('\n') && !name.startsWith(SCRIPT_SETTINGS)) {
    return `The value of ${name} has a line break. Close its quotes, and use single quotes around a backslash.`;
  }
  return undefined;
}

/** Gives Buckslip's own variables. It fails on anything by which one of them could be lost or misread. */
export async function parseEnvFile(file: string): Promise<Environment> {
  const values: Environment = {};
  const lineOf = new Map<string, number>();
  let line = 1;
  for (const { 0: entry, groups } of file.replace(/\r\n?/g, '\n').matchAll(ENTRY)) {
    const { name, quoted = '', bare, unreadable } = groups as Partial<Record<string, string>>;
    const failure = (fault: string) => new Failure(`.env:${line}: ${fault}`);
    if (unreadable) throw failure('This line cannot be read. Write NAME=value, with no "set" or "$env:" before it.');
    const swallowed = /\n[^\S\n]*(?:export +)?(BUCKSLIP_\w+|DATABASE_URL) *=/.exec(quoted)?.[1];
    if (swallowed) throw failure(`The quotes that open here do not close until after ${swallowed}.`);
    if (name && isOurs(name)) {
      if (lineOf.has(name)) throw failure(`${name} is already set on line ${lineOf.get(name)}. Keep one of the two.`);
      const { value = '' } = parseEnv(`value=${bare ?? quoted}\n`);
      const fault = (await nameFault(name)) ?? valueFault(name, value, entry, bare);
      if (fault) throw failure(fault);
      values[name] = value;
      lineOf.set(name, line);
    }
    line += entry.split('\n').length - 1;
  }
  return values;
}

/** The environment, laid over `.env` in the working folder. Python users often have a folder of that name. */
export async function readEnvironment(): Promise<Environment> {
  const isThere = statSync('.env', { throwIfNoEntry: false })?.isDirectory() === false;
  return { ...(isThere && (await parseEnvFile(await readText('.env')))), ...process.env };
}

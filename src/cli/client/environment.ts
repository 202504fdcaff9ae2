import { statSync } from 'node:fs';
import { parseEnv } from 'node:util';
import type { Environment } from '../../server/settings.ts';
import { Failure } from './failure.ts';
import { readText } from './files.ts';

const OUR_SETTING = /^[ \t]*(?:export )?(BUCKSLIP_\w+|DATABASE_URL)\b/;

/** `parseEnv` passes over what it cannot read, which would leave a default in force without a word. */
export function parseEnvFile(text: string): Environment {
  const lines = text.split(/\r\n?|\n/);
  // Node.js 20 takes an indented comment, or a line of blanks, for the start of the next name.
  const values = parseEnv(`${lines.map((line) => line.trim()).join('\n')}\n`) as Environment;
  lines.forEach((line, index) => {
    const name = OUR_SETTING.exec(line)?.[1];
    if (!name || name in values) return;
    throw new Failure(`.env:${index + 1}: ${name} cannot be read. Write each line up to this one as NAME=value.`);
  });
  return values;
}

/** The environment, laid over `.env` in the working folder. Python users often have a folder of that name. */
export async function readEnvironment(): Promise<Environment> {
  const isThere = statSync('.env', { throwIfNoEntry: false })?.isDirectory() === false;
  return { ...(isThere && parseEnvFile(await readText('.env'))), ...process.env };
}

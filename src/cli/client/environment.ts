import { existsSync } from 'node:fs';
import { parseEnv } from 'node:util';
import type { Environment } from '../settings.ts';
import { readText } from './files.ts';

/** The environment, laid over `.env` in the working folder. */
export async function readEnvironment(): Promise<Environment> {
  const fromFile = existsSync('.env') ? parseEnv(await readText('.env')) : {};
  return { ...fromFile, ...process.env };
}

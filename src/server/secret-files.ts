import { randomBytes } from 'node:crypto';
import { link, mkdir, open, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, StartError } from '../model/problem.ts';

export type SecretName = 'secret' | 'admin-token';

const hasCode = (error: unknown, code: string) => (error as NodeJS.ErrnoException).code === code;

export async function readSecretFile(dataDir: string, name: SecretName): Promise<string | undefined> {
  try {
    return (await readFile(join(dataDir, name), 'utf8')).trim();
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}

/**
 * Writes the file atomically, and flushes it before the database depends on it. If two processes race, the first one
 * wins.
 */
async function makeSecret(dataDir: string, name: SecretName): Promise<void> {
  const draft = join(dataDir, `${name}.${process.pid}`);
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await writeFile(draft, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true });
  await link(draft, join(dataDir, name)).catch((error: unknown) => {
    if (!hasCode(error, 'EEXIST')) throw error;
  });
  await rm(draft);
  if (process.platform === 'win32') return;
  await using folder = await open(dataDir);
  await folder.sync();
}

/** A random value that is made at first start, and kept in the data folder, outside the database. */
export async function ensureSecretFile(dataDir: string, name: SecretName): Promise<string> {
  let value: string | undefined;
  try {
    if ((await readSecretFile(dataDir, name)) === undefined) await makeSecret(dataDir, name);
    value = await readSecretFile(dataDir, name);
  } catch (error) {
    throw new StartError(`The file ${join(dataDir, name)} cannot be kept: ${messageOf(error)}`);
  }
  if (!value || value.length < 32) throw new StartError(`The file ${join(dataDir, name)} is too short to be a secret.`);
  return value;
}

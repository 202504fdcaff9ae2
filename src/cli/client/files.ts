import { readFile } from 'node:fs/promises';
import { messageOf } from '../../model/problem.ts';
import { Failure } from './failure.ts';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'this user may not read it',
};

export function cannotRead(path: string, error: unknown): Failure {
  const reason = REASONS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
  return new Failure(`Cannot read ${path}: ${reason}.`);
}

export async function readBytes(path: string): Promise<Buffer> {
  try {
    return await readFile(path);
  } catch (error) {
    throw cannotRead(path, error);
  }
}

/** The decoder drops a byte order mark. */
export async function readText(path: string): Promise<string> {
  const bytes = await readBytes(path);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Failure(`Cannot read ${path}: it is not UTF-8 text. Save it as UTF-8.`);
  }
}

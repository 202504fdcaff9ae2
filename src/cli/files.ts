import { readFile, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Command } from 'commander';
import { messageOf, Refusal } from '../model/problem.ts';
import { Failure, print } from './terminal.ts';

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

/** Reads UTF-8 text, and drops a byte order mark. */
export async function readText(path: string): Promise<string> {
  const bytes = await readBytes(path);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Failure(`Cannot read ${path}: it is not UTF-8 text. Save it as UTF-8.`);
  }
}

export interface OutputOptions {
  output?: string;
  force?: boolean;
}

export const withOutputOptions = (command: Command): Command =>
  command
    .option('-o, --output <file>', 'write to this file')
    .option('--force', 'overwrite the file if it exists')
    .option('--url <url>', "the server's address, for a published table");

export async function writeDocument(text: string, { output, force }: OutputOptions): Promise<void> {
  if (output !== undefined) {
    await writeFile(output, text, { flag: force ? 'w' : 'wx' }).catch((error: NodeJS.ErrnoException) => {
      const reason = error.code === 'EEXIST' ? 'it exists. Add --force to overwrite it.' : messageOf(error);
      throw new Failure(`Cannot write ${output}: ${reason}`);
    });
  } else if (process.stdout.isTTY) print(text.trimEnd().split(/\r?\n/));
  else console.log('%s', text.replace(/\n$/, ''));
}

/** Runs a library function, and turns its refusal into a failure that names this file. */
export function withFileErrors<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { detail, problems } = error.problem;
    const placed = problems?.map(({ path, message }) => `${file}:${path.replace('/lines/', '')}: ${message}`);
    throw new Failure(placed ?? `${file}: ${detail}`);
  }
}

/** A file as the API takes an attachment. */
export async function uploadOf(file: string) {
  const { detectMimeType } = await import('nodemailer/lib/mime-funcs');
  const base64 = (await readBytes(file)).toString('base64');
  return { filename: basename(file), contentType: detectMimeType(basename(file)), base64 };
}

import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { messageOf, Refusal } from '../../../model/problem.ts';
import { Failure } from '../../client/failure.ts';
import { print } from '../../client/terminal.ts';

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

/** Runs a library function, and has its refusal shown as a failure about this file. */
export function about<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { detail, problems } = error.problem;
    const placed = problems?.map(({ path, message }) => `${file}:${path.replace('/lines/', '')}: ${message}`);
    throw new Failure(placed ?? `${file}: ${detail}`);
  }
}

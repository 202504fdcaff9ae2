import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { editorFiles, starterFiles } from '../../../authoring/starter.ts';
import { messageOf } from '../../../model/problem.ts';
import { checker, describeFindings, Name } from '../../../model/schema.ts';
import { Failure } from '../../client/failure.ts';
import { columns, print } from '../../client/terminal.ts';

async function writeNew(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { flag: 'wx' });
  } catch (error) {
    throw new Failure(`Cannot write ${file}: ${messageOf(error)}`);
  }
}

/** The editor's files serve every table in the folder, so those that are there already are no obstacle. */
export async function writeStarter(name: string): Promise<void> {
  const { findings } = checker(Name)(name);
  if (findings) throw new Failure(`The name ${describeFindings(findings)}.`);
  const starter = starterFiles(name);
  const taken = Object.keys(starter).find((file) => existsSync(file));
  if (taken) throw new Failure(`${taken} is there already, so nothing was written. Choose another name.`);

  for (const [file, text] of Object.entries({ ...starter, ...(await editorFiles()) })) {
    const isThere = existsSync(file);
    if (!isThere) await writeNew(file, text);
    print([`${isThere ? 'Kept ' : 'Wrote'} ${file}`]);
  }
  const next = [
    [`check ${name}.json`, 'looks for mistakes, and proves the rules'],
    [`test ${name}.json`, 'plays the scenarios'],
    ['serve --samples', 'in another terminal, in this folder: starts a server with some people'],
    [`publish ${name}.json`, 'puts the table on that server'],
  ];
  print(['', 'Next:', ...columns(next).map((line) => `  buckslip ${line}`)]);
}

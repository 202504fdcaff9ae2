import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { editorFiles, starterFiles } from '../../../authoring/init/starter.ts';
import { messageOf } from '../../../model/problem.ts';
import { checker, describeFindings, Name } from '../../../model/schema.ts';
import { Failure } from '../../client/failure.ts';
import { print } from '../../client/terminal.ts';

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
  print(['', 'Next:', ...['check', 'test', 'publish'].map((command) => `  buckslip ${command} ${name}.json`)]);
}
